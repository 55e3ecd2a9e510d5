/* Commands that were given as one string, and commands shown as one. */
#ifndef PPTOP_CLI_BENCH_WORDS_H
#define PPTOP_CLI_BENCH_WORDS_H

#include "core/buffer.h"

#include <stdbool.h>

/* Start from all zeroes. It owns its items, which end with NULL. */
struct words {
    char **items;
    size_t count, capacity;
};

void words_add(struct words *words, const char *word);
/* Whether it is more than a program and its arguments, perhaps quoted. */
bool words_need_shell(const char *command);
/* Adds the command's words; or those that hand it to the shell. */
void words_split(struct words *words, const char *command, bool by_shell);
/* Appends them as one would type them. */
void words_join(struct buffer *out, char *const *words);
void words_free(struct words *words);

#endif

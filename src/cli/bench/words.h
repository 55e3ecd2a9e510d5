/* Commands that were given as one string, and commands shown as one. */
#ifndef PPTOP_CLI_BENCH_WORDS_H
#define PPTOP_CLI_BENCH_WORDS_H

#include "core/bench/provenance.h"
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
/* Adds the command's words: it heeds quotes and backslashes, and expands nothing. False, with none
 * added, for an open quote. */
bool words_split_plain(struct words *words, const char *command);
/* Adds the words that hand the command to `shell`, which is a command line; NULL for /bin/sh. */
void words_for_shell(struct words *words, const char *shell, const char *command);
/* Adds the command's words; or those that hand it to /bin/sh. */
void words_split(struct words *words, const char *command, bool by_shell);
/* Appends them as one would type them. */
void words_join(struct buffer *out, char *const *words);
void words_free(struct words *words);

struct parameters {
    struct {
        const char *name, *value;
    } items[PARAMS_MAX];
    size_t count;
};

/* `text` with each {NAME} replaced by its value. Valid until the next use of `out`. */
const char *words_substitute(struct buffer *out, const char *text,
                             const struct parameters *parameters);

#endif

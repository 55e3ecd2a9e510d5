/* What a measurement is of, and where it was made. */
#ifndef PPTOP_CORE_BENCH_PROVENANCE_H
#define PPTOP_CORE_BENCH_PROVENANCE_H

#include <stddef.h>

enum { PARAMS_MAX = 32 };

/* Start from all zeroes. The texts have passed text_clean, and are NULL if unknown. */
struct provenance {
    char *command, *label, *processor;
    struct {
        char *key, *value;
    } params[PARAMS_MAX];
    size_t param_count;
};

/* Replaces `*field` by a clean copy of `text`, which may be NULL. */
void provenance_set(char **field, const char *text);
void provenance_add_param(struct provenance *about, const char *key, const char *value);
void provenance_free(struct provenance *about);

#endif

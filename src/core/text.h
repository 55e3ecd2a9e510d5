/* Untrusted text made safe, and the small parsers that options and files share. */
#ifndef PPTOP_CORE_TEXT_H
#define PPTOP_CORE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL

/* Truncates to fit. */
void text_copy(char *to, size_t size, const char *from);
/*
 * Leaves valid UTF-8 that cannot drive a terminal: each control character, direction override
 * and stray byte becomes '?'.
 */
void text_clean(char *text);
/* Cuts white space off both ends, in place. */
char *text_trim(char *text);

/* A whole decimal number within [least, most], and nothing else. */
bool text_to_count(const char *text, uint64_t least, uint64_t most, uint64_t *count);
/* "250ms", "0.5s", "2m", "1h"; a bare number is in units of `bare_ns`. */
bool text_to_duration(const char *text, uint64_t bare_ns, uint64_t *ns);

enum { NEAREST_MAX = 3 };

/* Collects the names most like a misspelt one. Start from `{.wanted = name}`. */
struct nearest {
    const char *wanted;
    struct {
        char name[128];
        size_t distance;
    } best[NEAREST_MAX];
    size_t count;
    char hint[512];
};

void nearest_offer(struct nearest *nearest, const char *name);
/* " (did you mean a, b?)", or "" if nothing came close. */
const char *nearest_hint(struct nearest *nearest);

#endif

/* Functions that turn an option's value into a setting. */
#ifndef PPTOP_CLI_OPTION_VALUES_H
#define PPTOP_CLI_OPTION_VALUES_H

#include "core/buffer.h"
#include "core/error.h"

/* `value` is NULL for an option without an argument. */
typedef bool option_taker(void *field, const char *value, struct error *error);

enum { OPTION_LIST_MAX = 128 };

struct option_list {
    const char *items[OPTION_LIST_MAX];
    size_t count;
};

struct option_ids {
    int items[1024];
    size_t count;
};

option_taker option_flag;     /* bool */
option_taker option_string;   /* const char * */
option_taker option_append;   /* struct option_list */
option_taker option_count;    /* uint64_t, from 1 */
option_taker option_ids;      /* struct option_ids, separated by commas or spaces */
option_taker option_duration; /* uint64_t nanoseconds, from 10 ms; a bare number is in ms */

/* The first `length` bytes as a whole number from 1: "4096", "10k", "1e6", "64Mi". */
bool option_size(const char *text, size_t length, double *size, struct error *error);
/* The index of `value` among `names`, which end with NULL; or -1. */
int option_choose(const char *value, const char *const *names);

/* `names` ends with NULL. */
void option_list_add_all(struct option_list *list, const char *const *names);
/* Appends "a, b or c", and returns the whole text. */
const char *option_list_join(const struct option_list *list, struct buffer *text);

#endif

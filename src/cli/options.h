/* Command-line options: one table gives both the parser and the help. */
#ifndef PPTOP_CLI_OPTIONS_H
#define PPTOP_CLI_OPTIONS_H

#include "core/error.h"

/* `value` is NULL for an option without an argument. */
typedef bool option_taker(void *field, const char *value, struct error *error);

struct option_spec {
    char letter; /* or 0 */
    const char *name;
    const char *argument; /* its name in the help, or NULL; "VAR LIST" takes two words in turn */
    option_taker *take;
    size_t offset;    /* of the field in the group's settings */
    const char *help; /* NULL for a spelling that the help leaves out */
};

struct option_group {
    const char *title;               /* NULL continues the group before */
    const struct option_spec *specs; /* a NULL name ends them; NULL ends a list of groups */
    void *settings;
};

/* Another tool's option that the command does not take. */
struct refused_option {
    char letter; /* or 0 */
    const char *name;
    const char *advice; /* the nearest way to do it */
};

struct usage {
    const char *command;                  /* "pptop stat" */
    const char *before;                   /* the help before the options: synopsis and purpose */
    const char *after;                    /* examples */
    bool takes_program;                   /* options end at the first word that is none */
    const struct refused_option *refused; /* a NULL name ends them; or NULL */
};

/* Returns the index of the first operand. After -h or an error it prints, and exits. */
int options_parse(int argc, char **argv, const struct usage *usage,
                  const struct option_group *groups);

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
int option_choose(const char *value, const char *const *names, struct error *error);

#endif

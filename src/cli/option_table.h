/* A command's table of options. It gives the parser, the help, the man page and the completions. */
#ifndef PPTOP_CLI_OPTION_TABLE_H
#define PPTOP_CLI_OPTION_TABLE_H

#include "cli/option_values.h"

#include <getopt.h>

struct option_spec {
    char letter; /* or 0 */
    const char *name;
    /*
     * The value's name in the help, or NULL; "VAR LIST" takes two words. The shells' scripts choose
     * what to complete by this name: FILE, EVENTS, VIEW and so on.
     */
    const char *argument;
    option_taker *take; /* NULL for those that print the help or the version */
    size_t offset;      /* of the field in the group's settings */
    const char *help;
    /*
     * Lists the values to offer, which replace the %s in `help`; or NULL. For an unknown value,
     * `take` may then return false without setting the error.
     */
    void (*choices)(struct option_list *names);
    bool is_common; /* is in the short help */
};

struct option_group {
    const char *title;               /* NULL continues the group before */
    const struct option_spec *specs; /* a NULL name ends them; NULL ends a list of groups */
    size_t offset;                   /* of the group's settings in the command's */
};

/* Another tool's option that the command does not take. */
struct refused_option {
    char letter; /* or 0 */
    const char *name;
    const char *advice; /* the nearest way to do it */
};

struct usage {
    const char *command; /* "pptop stat" */
    const char *before;  /* the help before the options: synopsis and purpose */
    const char *after;   /* examples */
    const struct option_group *groups;
    /* The first release's long names, or NULL. A new option must not take their abbreviations. */
    const char *first_options;
    const char *operand; /* what follows the options, named like an option's value; or NULL */
    bool takes_program;  /* options end at the first word that is none */
    const struct refused_option *refused; /* a NULL name ends them; or NULL */
};

enum { OPTIONS_MAX = 96 };

/* A command's options, in the form that getopt_long takes. */
struct option_reader {
    struct option longs[OPTIONS_MAX + 1];
    const struct option_spec *specs[OPTIONS_MAX];
    size_t offsets[OPTIONS_MAX]; /* of their fields in the command's settings */
    size_t count;
    const char *first_options;
    char letters[2 * OPTIONS_MAX + 3];
};

enum option_result { OPTION_FOUND, OPTION_LACKS_VALUE, OPTION_UNKNOWN, OPTIONS_END };

void option_reader_init(struct option_reader *reader, const struct usage *usage);
/* Moves getopt's variables on. For the first two results it sets `index`, into `reader->specs`. */
enum option_result option_reader_next(const struct option_reader *reader, int argc, char **argv,
                                      size_t *index);
/* `names` is separated by spaces. */
bool option_is_among(const char *name, const char *names);
/* Whether the word continues the ids of -p or -t, as in `-p $(pidof app)`. */
bool option_is_id_word(const char *word);

#endif

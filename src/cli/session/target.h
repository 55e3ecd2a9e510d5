/* What a command measures: running processes or threads, a program to launch, or a recording. */
#ifndef PPTOP_CLI_SESSION_TARGET_H
#define PPTOP_CLI_SESSION_TARGET_H

#include "cli/selection.h"
#include "collect/monitor.h"

/* How target_describe names -a. */
#define TARGET_ALL "all processes"

/* Start from all zeroes, and let the options and target_take_operands fill it. */
struct target {
    struct option_ids pids, tids;
    struct process_query query;
    char *const *program;   /* ends with NULL; or NULL */
    char *const *companion; /* running processes are watched while it runs; or NULL */
    const char *recording;
    struct follow follow;
    uint64_t timeout_ns; /* ends a launched program, or the watching of running ones; or 0 */
    bool has_span; /* only a recording's intervals that end from `from_ns` to `to_ns` are used */
    uint64_t from_ns, to_ns;
};

/* All take a `struct target`: -p, -t, -a, --name and the cgroups; --timeout; --no-children,
 * --no-preload and --alloc. */
extern const struct option_spec target_options[], timeout_options[], follow_options[];

/*
 * `operands` is the rest of argv after the options: a program if "--" is before it, else one
 * recording. Fails unless there is exactly one kind of target.
 */
bool target_take_operands(struct target *target, char **operands, const struct usage *usage,
                          struct error *error);
/* Whether the options name running processes or threads. */
bool target_attaches(const struct target *target);
/* Appends what they name: "process 12,34", "every process", "unit nginx". */
void target_describe(const struct target *target, struct buffer *text);
/* For commands that need samples. A bare number is milliseconds, but often meant as seconds. */
void target_note_short_timeout(const struct target *target, struct notices *notices);
/*
 * Call it after selection_resolve and before planning. It adds the columns of --alloc, and refuses
 * events that need libpptop where that is not used.
 */
bool target_prepare(struct target *target, struct selection *selection, struct error *error);

#endif

/* Where, when and how a run was measured. Recordings keep this, and documents end with it. */
#ifndef PPTOP_IO_RUN_FACTS_H
#define PPTOP_IO_RUN_FACTS_H

#include "core/buffer.h"
#include "core/events/event.h"
#include "io/wall_clock.h"

enum run_fact {
    FACT_HOST,
    FACT_KERNEL,
    FACT_MACHINE,
    FACT_PROCESSOR,
    FACT_PROCESSORS,
    FACT_STARTED,
    FACT_COMMAND,
    FACT_BACKEND,
    RUN_FACTS
};

/* As recordings name them. */
extern const char *const run_fact_keys[RUN_FACTS];
/* The fact that holds a `struct wall_clock`. */
#define FACT_TIME_ZERO "time_zero"

/* How the measuring was started; any member may be left 0. */
struct origin {
    const char *backend;
    char *const *program; /* the launched command, which ends with NULL */
    const char *attached; /* or what was attached to: "process 12,34" */
    uint64_t interval_ns;
    bool has_stacks; /* or waits: only then does a recording keep them, and its version is 2 */
};

/* Start from all zeroes. */
struct run_facts {
    char *items[RUN_FACTS];      /* NULL or "" if not known */
    struct wall_clock clock;     /* changes if the system's clock is set during the run */
    const struct schema *schema; /* of a recording, which lacks the notices; or NULL */
};

struct reader;

/* Appends this machine's processor, as the fact of that name has it. */
void run_facts_processor(struct buffer *name);
/* Describes this machine, now. */
void run_facts_of_origin(struct run_facts *facts, const struct origin *origin);
void run_facts_of_recording(struct run_facts *facts, const struct reader *reader);
/* What the command's fact says was asked for, as "all processes"; NULL for a program or ids. */
const char *run_facts_query(const char *command);
void run_facts_free(struct run_facts *facts);

/* As of the reader's latest frame. Unknown for a benchmark, whose runs have gaps between them. */
struct wall_clock recorded_clock(const struct reader *reader);

#endif

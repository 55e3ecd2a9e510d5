/* Reads what a thread is blocked in, and names it by the rules. It never stops the thread. */
#ifndef PPTOP_COLLECT_WAITS_WAIT_READER_H
#define PPTOP_COLLECT_WAITS_WAIT_READER_H

#include "backends/proc/accounts.h"
#include "collect/stacks/unwinder.h"
#include "collect/waits/descriptors.h"
#include "core/why/wait_rules.h"
#include "core/why/wait_tally.h"

/* What the reader keeps for a thread. Start from all zeroes, and set its ids. */
struct wait_source {
    struct account_files files;
    struct waiter waiter;
    uint64_t last_place;     /* a hash of the call and its object, when it was last seen blocked */
    uint64_t early_until_ns; /* a wake-up before then is not from its poll's timeout */
    bool is_repeated;        /* it has run, and come back to that place */
    bool is_denied;          /* its `syscall` file */
};

struct wait_reading {
    struct sighting seen;
    const struct wait_rule *rule; /* NULL unless it is blocked */
    uint64_t address;             /* of its futex */
    bool has_timeout;
    bool may_change; /* reading it again may tell more, even if it does not run */
};

/* All must outlive the reader. */
struct wait_context {
    const struct wait_rules *rules;
    struct wait_table *table;
    struct unwinder *unwinder;
    struct notices *notices;
};

struct wait_reader;

struct wait_reader *wait_reader_new(const struct wait_context *context);
void wait_reader_free(struct wait_reader *reader);
void wait_reader_next_round(struct wait_reader *reader, uint64_t now_ns);

/* `before` has just been read. `has_run`: since it was last read. */
struct wait_reading wait_reader_read(struct wait_reader *reader, struct wait_source *source,
                                     const char *thread_name, const struct schedstat *before,
                                     bool has_run);
/* The thread whose tid is at that address; 0 if there is none. */
int wait_reader_holder(struct wait_reader *reader, const struct waiter *waiter, uint64_t address);

#endif

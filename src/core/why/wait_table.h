/*
 * The distinct things that threads were blocked in, each kept once and known by its index. The
 * table only grows, so an index or a string stays valid while the table lives.
 */
#ifndef PPTOP_CORE_WHY_WAIT_TABLE_H
#define PPTOP_CORE_WHY_WAIT_TABLE_H

#include "core/why/stack_table.h"

/* Each has an event: "lock" has lock-wait. */
enum wait_kind {
    WAIT_LOCK,
    WAIT_DISK,
    WAIT_NETWORK,
    WAIT_PIPE,
    WAIT_CHILD,
    WAIT_SLEEP,
    WAIT_IDLE,
    WAIT_OTHER,
    WAIT_KINDS
};

/* A cause that is narrower than the kind. */
enum wait_cause { WAIT_CAUSE_NONE, WAIT_CAUSE_GC, WAIT_CAUSE_PAGING, WAIT_CAUSES };

/* Both end with NULL. */
extern const char *const wait_kind_names[], *const wait_cause_names[];

enum { WAIT_TEXT_MAX = 512, WAITS_MAX = 1 << 17 };

/* All text is cleaned by text_clean, and never NULL. */
struct wait {
    enum wait_kind kind;
    enum wait_cause cause;
    /*
     * From the rule that matched. It follows "spend 80% of their time", and the object follows
     * it: "waiting for the mutex", "syncing", "waiting for a reply from".
     */
    const char *doing;
    const char *call; /* "futex"; the kernel's function where only that may be read; or "" */
    /* "ledger_lock", "0x7f3a10", "/var/db/journal", "10.0.0.7:5432", "gzip (4313)", or "". */
    const char *object;
    int peer;       /* the tid or pid of the child, the joined thread or a pipe's other end */
    uint32_t stack; /* STACK_NONE if it may not be read */
    uint32_t program_stack; /* `stack` without the inner frames that are the runtime's */
};

/* Every table starts with these. */
enum {
    WAIT_NONE,    /* not known */
    WAIT_RUNNING, /* not blocked: on a processor, or ready for one */
    WAIT_UNSEEN,  /* blocked, but never at a sample; its kind is WAIT_OTHER */
    WAITS_RESERVED
};

struct wait_table {
    const struct stack_table *stacks;
    struct wait **items;
    size_t count, capacity;
    void *index;
};

struct wait_table *wait_table_new(const struct stack_table *stacks);
/* Takes NULL. */
void wait_table_free(struct wait_table *table);
/*
 * Copies the text, in which NULL counts as "". When the table is nearly full a new wait loses its
 * object, peer and stacks; when it is full the result is WAIT_UNSEEN.
 */
uint32_t wait_table_add(struct wait_table *table, const struct wait *wait);

static inline const struct wait *wait_table_get(const struct wait_table *table, uint32_t wait)
{
    return table->items[wait];
}

#endif

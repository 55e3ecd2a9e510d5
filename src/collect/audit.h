/* Decides at each tick which processes' ledgers are worth reading, and reports what they show. */
#ifndef PPTOP_COLLECT_AUDIT_H
#define PPTOP_COLLECT_AUDIT_H

#include "collect/roster.h"

/* Start from all zeroes, and set the first two. */
struct audit {
    struct roster *roster;
    bool children; /* whether child processes count */
    uint64_t id, unattributed_ns;
};

/* Before the threads are read. */
void audit_begin(struct audit *audit, uint64_t now_ns);
/* After it: adds the unattributed time to the frame, and forgets the processes that are gone. */
void audit_finish(struct audit *audit);

#endif

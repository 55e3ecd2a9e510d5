/* A scripted run with a multiplexed PMU, the same on every machine. */
#ifndef PPTOP_TESTS_SCRIPTED_H
#define PPTOP_TESTS_SCRIPTED_H

#include "cli/selection.h"
#include "core/rows/model.h"

enum { SCRIPT_EVENTS = 16 };

/* It is large: keep it static. */
struct script {
    struct selection selection;
    struct model model;
    struct frame frame;
    struct stack_table *stacks;
    struct wait_table *waits;
    bool samples_stacks, samples_waits;
    struct reading readings[16][SCRIPT_EVENTS];
};

void script_open(struct script *script);
/* One second more, in which every thread may be twice as busy as usual. */
struct interval *script_next(struct script *script, bool marked, bool doubled);
void script_close(struct script *script);

#endif

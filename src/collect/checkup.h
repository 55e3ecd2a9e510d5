/* What this machine allows pptop, and how to get the rest. It only looks. */
#ifndef PPTOP_COLLECT_CHECKUP_H
#define PPTOP_COLLECT_CHECKUP_H

#include <stddef.h>

enum { FINDINGS_MAX = 24 };

struct finding {
    const char *subject;
    char text[512];
    char remedy[256]; /* "" unless it is a problem */
};

/* Start from all zeroes. */
struct checkup {
    struct finding items[FINDINGS_MAX];
    size_t count;
};

void checkup_run(struct checkup *checkup);

#endif

/* What this machine allows pptop, and how to get the rest. It only looks. */
#ifndef PPTOP_CLI_DOCTOR_DOCTOR_CHECKS_H
#define PPTOP_CLI_DOCTOR_DOCTOR_CHECKS_H

#include <stddef.h>

enum { DOCTOR_CHECKS_MAX = 24 };

struct doctor_check {
    const char *subject;
    char text[512];
    char remedy[256]; /* "" unless it is a problem */
};

/* Start from all zeroes. */
struct doctor_checks {
    struct doctor_check items[DOCTOR_CHECKS_MAX];
    size_t count;
};

void doctor_checks_run(struct doctor_checks *checks);

#endif

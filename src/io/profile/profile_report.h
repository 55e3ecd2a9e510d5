/* The report of `pptop profile`. */
#ifndef PPTOP_IO_PROFILE_PROFILE_REPORT_H
#define PPTOP_IO_PROFILE_PROFILE_REPORT_H

#include "core/why/thread_profiles.h"
#include "io/report/report.h"

struct profile_view {
    const struct thread_profiles *profiles; /* sorted */
    uint64_t top;         /* functions to list; 0 for the first screenful, or for all in a file */
    const char *function; /* whose callers and callees text shows; NULL for the first one's */
};

void profile_report(struct report *report, const struct profile_view *view);
/* Says where the shares rest on less than they seem to. */
void profile_warn(const struct profile *profile, struct notices *notices);
/* STACK_NONE if no sampled function has that name. */
uint32_t profile_find_function(const struct profile *profile, const char *name);

#endif

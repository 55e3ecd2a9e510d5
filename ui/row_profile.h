/* One row's stack samples, added up as intervals arrive. */
#ifndef PPTOP_UI_ROW_PROFILE_H
#define PPTOP_UI_ROW_PROFILE_H

#include "core/why/profile.h"
#include "ui/dashboard_state.h"

/* Start from all zeroes, and set the first part. Clear it after changing that. */
struct row_profile {
    struct row_id row; /* a thread, pool or process; any other kind stands for all threads */
    bool with_blocked;

    struct profile profile;
    uint64_t start_ns, end_ns; /* of the intervals that it holds; both 0 if there are none */
    uint64_t next_index;
    unsigned resets; /* the dashboard's, when it was begun */
};

/*
 * Makes it hold the unbroken run of sampled intervals that ends at the one shown, or after the end
 * of measuring the last such run. Returns whether it has changed.
 */
bool row_profile_update(struct row_profile *rows, const struct dashboard_state *dash);
/* Also frees it. */
void row_profile_clear(struct row_profile *rows);

#endif

/* A whole run's samples by the names of their threads, in bounded memory. */
#ifndef PPTOP_CORE_WHY_THREAD_PROFILES_H
#define PPTOP_CORE_WHY_THREAD_PROFILES_H

#include "core/rows/model.h"
#include "core/why/profile.h"

/* Past either, further samples go to the thread "(other)". */
enum { PROFILE_NAMES_MAX = 4096, PROFILE_ITEMS_MAX = 1 << 19 };

struct thread_profile {
    char name[TASK_NAME_MAX]; /* first, as the key of the index */
    struct profile profile;
};

/* Start from all zeroes, and set the first part. */
struct thread_profiles {
    bool with_blocked;
    const char *only; /* the name of the threads that are wanted, as a glob; NULL for all */

    struct profile all;
    struct thread_profile **items;
    size_t count, capacity;
    void *by_name;
    size_t stack_count;  /* of all the items */
    uint64_t sampled_ns; /* the length of the intervals that were sampled */
};

void thread_profiles_add(struct thread_profiles *profiles, const struct model *model,
                         const struct interval *interval);
/* By falling weight. */
void thread_profiles_sort(struct thread_profiles *profiles);
void thread_profiles_free(struct thread_profiles *profiles);

#endif

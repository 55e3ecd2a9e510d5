/* What the sampler's files share: sampler.c sets it up, sampler_serve.c and sampler_tick.c run it.
 */
#ifndef PPTOP_COLLECT_SAMPLER_STATE_H
#define PPTOP_COLLECT_SAMPLER_STATE_H

#include "collect/audit.h"
#include "collect/clock.h"
#include "collect/discover.h"
#include "collect/regions.h"
#include "collect/sampler.h"
#include "collect/totals.h"

struct sampler {
    struct setup *setup;
    struct roster roster;
    struct discovery discovery;
    struct audit audit;
    struct frame frames[2]; /* the one handed out, and the next */
    struct regions regions;
    struct totals totals; /* its pid is 0 unless exact totals are wanted */
    bool follows_threads;
    bool has_callers_fd;
    bool in_burst; /* threads are being made in quick succession */
    uint64_t last_birth_ns;
};

static inline uint64_t sampler_now(const struct sampler *sampler)
{
    return roster_time(&sampler->roster, clock_now());
}

/* Follows the threads that are expected to announce themselves, and have not. */
void sampler_stop_expecting(struct sampler *sampler);

#endif

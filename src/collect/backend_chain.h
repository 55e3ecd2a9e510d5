/* The chain of backends that a run uses, and their plans for its events. */
#ifndef PPTOP_COLLECT_BACKEND_CHAIN_H
#define PPTOP_COLLECT_BACKEND_CHAIN_H

#include "backends/backend.h"

/* An index of backend_choices: 0, or one more than the source that the chain starts with. */
enum backend_choice { BACKEND_AUTO, BACKEND_SIM = SOURCE_SIM + 1, BACKEND_LAST = SOURCES };

extern const char *const backend_choices[]; /* ends with NULL */

/* A plan's index is its source, plus SOURCES for an extra plan. */
enum { PLANS = 2 * SOURCES };

struct backend_chain {
    enum backend_choice choice;
    const struct backend *backends[SOURCES]; /* NULL where one is not used */
    struct plan *plans[PLANS];
    struct schema *schema;
    struct notices *notices;
};

/* Probes the backends. `auto` falls back to /proc with a notice; a named one must work. */
bool chain_init(struct backend_chain *chain, enum backend_choice choice, struct schema *schema,
                struct notices *notices, struct error *error);
/*
 * Plans for the schema's wanted events, with a notice for whatever is not counted as asked.
 * No counters of an earlier plan may be open.
 */
void chain_plan(struct backend_chain *chain, const struct columns *const *columns,
                size_t columns_count);
/* The same without the notices. */
void chain_plan_silently(struct backend_chain *chain, const struct columns *const *columns,
                         size_t count);
/*
 * Keeps what chain_plan made, whose counters may stay open, and makes extra plans for the wanted
 * events that it lacks. No counters of earlier extra plans may be open.
 */
void chain_plan_extra(struct backend_chain *chain, const struct columns *const *columns,
                      size_t columns_count);
/* The first backend in use: "perf_event", "PAPI" or "/proc". */
const char *chain_name(const struct backend_chain *chain);
/* The plan of the first backend in use that has the capability, or NULL. */
const struct plan *chain_plan_with(const struct backend_chain *chain, enum capability capability);
/* How many events are counted by backends that have none of the capabilities. */
size_t chain_claimed_without(const struct backend_chain *chain, unsigned capabilities);
/* The reading of an event that nothing has counted. */
struct reading chain_blank_reading(const struct schema *schema, size_t event);
void chain_free(struct backend_chain *chain);

#endif

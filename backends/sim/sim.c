/* The backend that counts on Valgrind's simulated processor: its events, and its plan. */
#include "backends/sim/sim.h"

#include "backends/library.h"
#include "backends/sim/callgrind_dump.h"
#include "core/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#define OF(cost) (1U << COST_##cost)

static const struct {
    const char *name;
    unsigned costs;
    const char *help;
} events[] = {
    {"instructions", OF(IR), "Instructions executed"},
    {"branches", OF(BC) | OF(BI), "Conditional and indirect branches"},
    {"branch-misses", OF(BCM) | OF(BIM), "Those that a simple predictor gets wrong"},
    {"cache-references", OF(I1MR) | OF(D1MR) | OF(D1MW), "Accesses to the last-level cache"},
    {"cache-misses", OF(ILMR) | OF(DLMR) | OF(DLMW), "Accesses that miss the last-level cache"},
    {"L1-dcache-loads", OF(DR), "Data reads"},
    {"L1-dcache-load-misses", OF(D1MR), "Data reads that miss the first-level cache"},
    {"L1-dcache-stores", OF(DW), "Data writes"},
    {"L1-dcache-store-misses", OF(D1MW), "Data writes that miss the first-level cache"},
    {"L1-icache-load-misses", OF(I1MR), "Instruction fetches that miss the first-level cache"},
    {"LLC-loads", OF(D1MR), "Data reads from the last-level cache"},
    {"LLC-load-misses", OF(DLMR), "Data reads that miss the last-level cache"},
    {"LLC-stores", OF(D1MW), "Data writes to the last-level cache"},
    {"LLC-store-misses", OF(DLMW), "Data writes that miss the last-level cache"},
};

unsigned sim_costs(const struct event *event)
{
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (strcasecmp(event->name, events[i].name) == 0)
            return !event->modes || event->modes == MODE_USER ? events[i].costs : 0;
    return 0;
}

static bool sim_probe(struct error *error)
{
    char path[PATH_MAX];

    return find_program("valgrind", path, sizeof path) ||
           error_set(error, ERROR_SYSTEM,
                     "--backend sim needs Valgrind, which is not in PATH; install it, as "
                     "with 'sudo apt install valgrind' or 'sudo dnf install valgrind'");
}

static void sim_list(event_visitor *visit, void *context)
{
    for (size_t i = 0; i < COUNT_OF(events); i++)
        visit(context, events[i].name, "simulated", events[i].help);
}

static struct plan *sim_plan(struct schema *schema, const struct columns *const *columns,
                             size_t columns_count, struct notices *notices)
{
    struct plan *plan = mem_alloc(1, sizeof *plan);

    (void)columns, (void)columns_count, (void)notices;
    plan->backend = &sim_backend;
    schema->plans[EVENT_TASK_CLOCK].optional = true;
    for (size_t i = 0; i < schema->count; i++) {
        struct event_plan *planned = &schema->plans[i];
        if (planned->wanted && sim_costs(&schema->events[i])) {
            planned->source = SOURCE_SIM;
            plan->claimed++;
        } else if (planned->wanted) {
            event_plan_refuse(planned, VALUE_UNSUPPORTED,
                              "the simulation has no time, cycles or kernel; 'pptop list --backend "
                              "sim' shows what it counts");
        }
    }
    return plan;
}

static void sim_free_plan(struct plan *plan)
{
    free(plan);
}

const struct backend sim_backend = {
    .name = "callgrind",
    .source = SOURCE_SIM,
    .capabilities = CAN_SIMULATE,
    .probe = sim_probe,
    .list = sim_list,
    .plan = sim_plan,
    .free_plan = sim_free_plan,
};

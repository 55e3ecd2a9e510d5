/* Decides which events PAPI counts, by trying them in an event set on pptop's own thread. */
#include "backends/papi/papi_library.h"

#include "backends/perf/trial.h"
#include "core/memory.h"
#include "core/text.h"

#include <errno.h>

#define CACHE(cache, operation, result)                                                            \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |    \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

/* A generic event whose preset this processor lacks is left to perf_event. */
static const struct {
    uint32_t type;
    uint64_t config;
    const char *preset;
} presets[] = {
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "PAPI_TOT_CYC"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "PAPI_TOT_INS"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, "PAPI_L3_TCA"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, "PAPI_L3_TCM"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "PAPI_BR_INS"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, "PAPI_BR_MSP"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "PAPI_STL_ICY"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "PAPI_RES_STL"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, "PAPI_REF_CYC"},
    {CACHE(L1D, READ, ACCESS), "PAPI_L1_DCR"},
    {CACHE(L1D, READ, MISS), "PAPI_L1_LDM"},
    {CACHE(L1D, WRITE, ACCESS), "PAPI_L1_DCW"},
    {CACHE(L1D, WRITE, MISS), "PAPI_L1_STM"},
    {CACHE(L1I, READ, MISS), "PAPI_L1_ICM"},
    {CACHE(LL, READ, ACCESS), "PAPI_L3_DCR"},
    {CACHE(LL, READ, MISS), "PAPI_L3_LDM"},
    {CACHE(ITLB, READ, MISS), "PAPI_TLB_IM"},
};

/* NULL if PAPI has no name for it. */
static const char *name_in_papi(const struct event *event)
{
    struct encoding encoding;
    struct error ignored;

    if (papi_is_preset(event->name))
        return event->name;
    if (!encode_event(event, NULL, &encoding, &ignored) || encoding.class == ENCODING_NONE ||
        trial_is_filtered(event, &encoding))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(presets); i++)
        if (presets[i].type == encoding.attr.type && presets[i].config == encoding.attr.config)
            return presets[i].preset;
    /* Events of the kernel alone would count 0 in a set narrowed to user mode. */
    return encoding.native && trial_can_narrow(&encoding.attr) ? event->name : NULL;
}

static int domain_of(unsigned modes)
{
    return (!modes || modes & MODE_USER ? PAPI_DOM_USER : 0) |
           (!modes || modes & MODE_KERNEL ? PAPI_DOM_KERNEL : 0) |
           (!modes || modes & MODE_HYPERVISOR ? PAPI_DOM_SUPERVISOR : 0);
}

/* A set can take one event too many, and fail only when it is read. */
static bool set_works(const struct papi_plan *plan)
{
    long long values[plan->base.claimed];
    int set;

    if (papi_start_set(plan, 0, &set) != PAPI_OK)
        return false;
    bool ok = papi.PAPI_read(set, values) == PAPI_OK;
    papi_end_set(set);
    return ok;
}

/* Adds the event if the set works with it, if need be by multiplexing. */
static bool add(struct papi_plan *plan, int event, int code)
{
    bool was_multiplexed = plan->multiplexed;

    plan->events[plan->base.claimed] = event;
    plan->codes[plan->base.claimed++] = code;
    if (set_works(plan))
        return true;
    plan->multiplexed = true;
    if (!was_multiplexed && set_works(plan))
        return true;
    plan->multiplexed = was_multiplexed;
    plan->base.claimed--;
    return false;
}

/* perf_event is tried next for any name but a preset, and gives its own cause. */
static void reject(const struct event *event, struct event_plan *planned, const char *cause)
{
    if (papi_is_preset(event->name))
        event_plan_refuse(planned, VALUE_UNSUPPORTED, cause);
}

static void claim(struct papi_plan *plan, struct schema *schema, int index, const char *name)
{
    const struct event *event = &schema->events[index];
    struct event_plan *planned = &schema->plans[index];
    const struct encoding cycles = {ENCODING_HARDWARE, .attr.size = sizeof cycles.attr};
    int code, domain = domain_of(event->modes);
    bool narrowed = (domain & PAPI_DOM_KERNEL) && !trial_may_count_kernel();
    PAPI_event_info_t info;

    if (narrowed)
        domain &= PAPI_DOM_USER;
    if (plan->base.claimed == 0)
        plan->domain = domain;
    if (!papi_find_code(name, &code) ||
        (papi_is_preset(name) &&
         (papi.PAPI_get_event_info(code, &info) != PAPI_OK || info.count == 0))) {
        reject(event, planned,
               "PAPI has no such preset for this processor; 'pptop list papi' shows those "
               "it has");
    } else if (event->modes & MODE_GUEST) {
        reject(event, planned, "PAPI cannot count in a guest alone; leave out ':G'");
    } else if (domain && domain != plan->domain) {
        reject(event, planned,
               "PAPI counts all of a thread's events in the same modes; give its presets "
               "the same modifiers");
    } else if (domain && add(plan, index, code)) {
        planned->source = SOURCE_PAPI;
        planned->narrowed = narrowed;
    } else if (papi_is_preset(event->name)) {
        trial_reject(planned, &cycles, domain ? ENOENT : EACCES);
    }
}

struct plan *papi_make_plan(struct schema *schema, const struct columns *const *columns,
                            size_t columns_count, struct notices *notices)
{
    struct papi_plan *plan = mem_alloc(1, sizeof *plan);

    (void)columns, (void)columns_count;
    plan->base.backend = &papi_backend;
    /* Presets go first and so choose the modes, since nothing else can count them. */
    for (int presets_turn = 1; presets_turn >= 0; presets_turn--) {
        for (size_t i = 0; i < schema->count; i++) {
            const struct event *event = &schema->events[i];
            bool is_due = schema->plans[i].wanted && papi_is_preset(event->name) == presets_turn;
            const char *name = is_due ? name_in_papi(event) : NULL;
            if (name)
                claim(plan, schema, (int)i, name);
        }
    }
    plan->misses_cores = sysfs_cores((struct pmu[CORES_MAX]){0}) > 1;
    for (size_t i = 0; i < plan->base.claimed; i++) {
        struct event_plan *planned = &schema->plans[plan->events[i]];
        planned->running_hidden = plan->multiplexed;
        planned->misses_cores = plan->misses_cores;
        planned->group = plan->multiplexed ? (int)i + 1 : 1;
    }
    if (plan->multiplexed)
        notices_add(notices,
                    "the events do not fit the counters, so PAPI multiplexes them: their "
                    "values are estimates, from a share of the time that it does not tell");
    return &plan->base;
}

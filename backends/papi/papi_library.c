#include "backends/papi/papi_library.h"

#include "backends/perf/trial.h"
#include "core/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

struct papi_functions papi;
static struct error failure;

const char *papi_version(void)
{
    static char version[16];

    snprintf(version, sizeof version, "%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
             PAPI_VERSION_MINOR(PAPI_VERSION));
    return version;
}

/*
 * Only the version that pptop was built with will do, since PAPI's structures differ in each. Its
 * file has both numbers in its name, or in older packages the first alone.
 */
static bool open_library(void)
{
    static const char *const names[] = {PAPI_FUNCTIONS(LIBRARY_NAME) NULL};
    struct error missing, ignored;
    char file[32];

    snprintf(file, sizeof file, "libpapi.so.%s", papi_version());
    if (library_load(file, names, &papi, &missing))
        return true;
    *strrchr(file, '.') = '\0';
    if (library_load(file, names, &papi, &ignored))
        return true;
    failure = missing;
    return false;
}

/* It is never shut down, which would break libpfm4 for everyone else. */
static bool load(void)
{
    static bool tried;

    if (!tried && open_library()) {
        int status = papi.PAPI_library_init(PAPI_VER_CURRENT);
        if (status == PAPI_VER_CURRENT)
            status = papi.PAPI_multiplex_init();
        if (status != PAPI_OK)
            error_set(&failure, ERROR_SYSTEM, "%s",
                      status < 0 ? papi.PAPI_strerror(status) : "it is another version");
    }
    tried = true;
    return !*failure.text;
}

static int component(void)
{
    return papi.PAPI_get_component_index("perf_event");
}

bool papi_probe(struct error *error)
{
    if (!load())
        return error_set(
            error, ERROR_SYSTEM,
            "PAPI does not start: %.500s; leave out '--backend papi', or see 'pptop doctor'",
            failure.text);
    const PAPI_component_info_t *info = papi.PAPI_get_component_info(component());
    if (!info || info->disabled)
        return error_set(error, ERROR_SYSTEM,
                         "PAPI's perf_event component is disabled: %.140s; see 'pptop doctor'",
                         info ? info->disabled_reason : "it was built without one");
    /*
     * Before 7.1, PAPI reads even an attached set with rdpmc, and so gets pptop's own counters. It
     * has no option against that, but this is the flag that it goes by.
     */
    ((PAPI_component_info_t *)info)->fast_counter_read = 0;
    if (trial_pmu_is_dead())
        return error_set(error, ERROR_SYSTEM, "PAPI cannot count here: %s", trial_dead_cause);
    /* On a processor that it knows, it stays enabled and fails at each attach. */
    return trial_has_pmu() || error_set(error, ERROR_SYSTEM,
                                        "PAPI cannot attach to threads, as no hardware counters "
                                        "can be opened here; see 'pptop doctor'");
}

bool papi_find_code(const char *name, int *code)
{
    char spelt[EVENT_TEXT_MAX];

    text_copy(spelt, sizeof spelt, name);
    for (char *c = spelt; papi_is_preset(name) && *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return papi.PAPI_event_name_to_code(spelt, code) == PAPI_OK;
}

bool papi_may_know(const char *name)
{
    int code;

    return !load() || papi_find_code(name, &code);
}

void papi_list(event_visitor *visit, void *context)
{
    int code = PAPI_PRESET_MASK;
    PAPI_event_info_t info;

    for (int step = PAPI_ENUM_FIRST; load() && papi.PAPI_enum_event(&code, step) == PAPI_OK;
         step = PAPI_ENUM_EVENTS)
        if (papi.PAPI_get_event_info(code, &info) == PAPI_OK)
            visit(context, info.symbol, "PAPI", info.long_descr);
}

/* Were a failure to attach passed over, PAPI would count pptop instead of the thread. */
static int fill_set(const struct papi_plan *plan, int tid, int set)
{
    PAPI_option_t domain = {.domain = {.eventset = set, .domain = plan->domain}};
    int status = papi.PAPI_assign_eventset_component(set, component());

    if (status == PAPI_OK)
        status = papi.PAPI_set_opt(PAPI_DOMAIN, &domain);
    if (status == PAPI_OK && plan->multiplexed)
        status = papi.PAPI_set_multiplex(set);
    if (status == PAPI_OK && tid)
        status = papi.PAPI_attach(set, (unsigned long)tid);
    for (size_t i = 0; status == PAPI_OK && i < plan->base.claimed; i++)
        status = papi.PAPI_add_event(set, plan->codes[i]);
    return status == PAPI_OK ? papi.PAPI_start(set) : status;
}

int papi_start_set(const struct papi_plan *plan, int tid, int *set)
{
    *set = PAPI_NULL;
    int status = papi.PAPI_create_eventset(set);

    if (status == PAPI_OK && (status = fill_set(plan, tid, *set)) != PAPI_OK) {
        int cause = errno;
        papi_end_set(*set);
        errno = cause;
    }
    return status;
}

void papi_end_set(int set)
{
    papi.PAPI_stop(set, NULL);
    papi.PAPI_cleanup_eventset(set);
    papi.PAPI_destroy_eventset(&set);
}

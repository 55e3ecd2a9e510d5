/* The processor's own event names and unit masks, as libpfm4 knows them. */
#include "backends/names/encode.h"

#include "backends/library.h"
#include "core/text.h"

#include <stdio.h>
#include <string.h>

/* libpfm4's own copy of the kernel's header would clash with the kernel's. */
#define __PERFMON_PERF_EVENT_H__
#include <perfmon/pfmlib_perf_event.h>

#define FUNCTIONS(each)                                                                            \
    each(pfm_initialize) each(pfm_strerror) each(pfm_get_os_event_encoding) each(pfm_get_pmu_info) \
        each(pfm_get_event_next) each(pfm_get_event_info) each(pfm_get_event_attr_info)

static struct {
    FUNCTIONS(LIBRARY_POINTER)
} lib;
static struct error failure;

/* It is never terminated, which would break PAPI's use of it. */
static bool load(void)
{
    static const char *const names[] = {FUNCTIONS(LIBRARY_NAME) NULL};
    static bool tried;

    if (!tried && library_load("libpfm.so.4", names, &lib, &failure)) {
        int code = lib.pfm_initialize();
        if (code != PFM_SUCCESS)
            error_set(&failure, ERROR_SYSTEM, "%s", lib.pfm_strerror(code));
    }
    tried = true;
    return !*failure.text;
}

static int look_up(const char *name, struct perf_event_attr *attr)
{
    pfm_perf_encode_arg_t request = {.attr = attr, .size = sizeof request};

    return lib.pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3 | PFM_PLMH, PFM_OS_PERF_EVENT,
                                         &request);
}

bool encode_native(const char *name, struct encoding *encoding)
{
    struct perf_event_attr attr = {.size = sizeof attr};

    if (!load() || look_up(name, &attr) != PFM_SUCCESS)
        return false;
    encoding->attr = attr;
    encoding->native = true;
    encoding->class = attr.type == PERF_TYPE_SOFTWARE || attr.type == PERF_TYPE_TRACEPOINT
                          ? ENCODING_SOFTWARE
                          : ENCODING_HARDWARE;
    return true;
}

bool encode_explain_native(const char *name, struct error *error)
{
    struct perf_event_attr attr = {.size = sizeof attr};
    int code = load() ? look_up(name, &attr) : PFM_SUCCESS;

    if (*failure.text)
        error_set(error, ERROR_USAGE, "native names need libpfm4: %.500s", failure.text);
    else if (code == PFM_ERR_NOTFOUND || code == PFM_SUCCESS)
        return false;
    else
        error_set(error, ERROR_USAGE, "libpfm4 says '%s'; 'pptop list %.*s' shows its unit masks",
                  lib.pfm_strerror(code),
                  (int)(strrchr(name, ':') ? strrchr(name, ':') - name : 99), name);
    return true;
}

/* An event that has unit masks is listed once with each of them. */
static void list_event(const pfm_pmu_info_t *pmu, const pfm_event_info_t *event,
                       event_visitor *visit, void *context)
{
    char stem[EVENT_TEXT_MAX / 2], name[EVENT_TEXT_MAX], help[1024];
    bool has_masks = false;

    snprintf(stem, sizeof stem, "%s%s%s", pmu->is_dfl ? "" : pmu->name,
             pmu->is_dfl ? "" : "::", event->name);
    for (int i = 0; i < event->nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (lib.pfm_get_event_attr_info(event->idx, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        snprintf(name, sizeof name, "%s:%s", stem, mask.name);
        snprintf(help, sizeof help, "%s [%s]", mask.desc, event->desc);
        visit(context, name, "libpfm4", help);
        has_masks = true;
    }
    if (!has_masks)
        visit(context, stem, "libpfm4", event->desc);
}

/* Start `pmu` from all zeroes. The `perf` PMU is passed over: it repeats the generic names. */
static bool next_core(pfm_pmu_info_t *pmu)
{
    for (pfm_pmu_t id = pmu->pmu + 1; load() && id < PFM_PMU_MAX; id++) {
        *pmu = (pfm_pmu_info_t){.size = sizeof *pmu};
        if (lib.pfm_get_pmu_info(id, pmu) == PFM_SUCCESS && pmu->is_present &&
            pmu->type == PFM_PMU_TYPE_CORE)
            return true;
    }
    return false;
}

bool encode_native_processor(char *name, size_t size)
{
    bool known = false;

    load();
    text_copy(name, size, *failure.text ? failure.text : "it does not know this processor");
    for (pfm_pmu_info_t pmu = {0}; next_core(&pmu); known = true)
        if (!known || pmu.is_dfl)
            text_copy(name, size, pmu.desc);
    return known;
}

void encode_list_native(event_visitor *visit, void *context)
{
    for (pfm_pmu_info_t pmu = {0}; next_core(&pmu);) {
        for (int i = pmu.first_event; i != -1; i = lib.pfm_get_event_next(i)) {
            pfm_event_info_t event = {.size = sizeof event};
            if (lib.pfm_get_event_info(i, PFM_OS_NONE, &event) == PFM_SUCCESS)
                list_event(&pmu, &event, visit, context);
        }
    }
}

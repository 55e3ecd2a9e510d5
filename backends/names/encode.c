#include "backends/names/encode.h"

#include "backends/papi/papi.h"
#include "core/events/modifiers.h"
#include "core/memory.h"
#include "core/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Copied from the catalog that names were last looked up in; the planner has no catalog. */
static struct named_event retired_operations;

bool encode_retired_operations(struct encoding *encoding)
{
    return *retired_operations.name && encode_named(&retired_operations, NULL, encoding);
}

static void encode_generic(const struct generic_event *generic, struct encoding *encoding)
{
    bool hardware = generic->kind == GENERIC_HARDWARE;

    encoding->class = hardware                            ? ENCODING_HARDWARE
                      : generic->kind == GENERIC_SOFTWARE ? ENCODING_SOFTWARE
                                                          : ENCODING_NONE;
    encoding->attr.type = hardware ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE;
    encoding->attr.config = generic->config;
}

bool encode_raw(const char *name, uint64_t *config)
{
    if (tolower((unsigned char)*name++) != 'r')
        return false;
    name += strncasecmp(name, "0x", 2) == 0 ? 2 : 0;
    size_t digits = strspn(name, "0123456789abcdefABCDEF");
    *config = strtoull(name, NULL, 16);
    return digits > 0 && digits <= 16 && !name[digits];
}

/* perf has these names too; they are of too little use to be listed. */
static bool encode_rare_software(const char *name, struct encoding *encoding)
{
    static const char *const names[] = {"dummy", "bpf-output", "cgroup-switches"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcasecmp(name, names[i]) == 0) {
            encoding->class = ENCODING_SOFTWARE;
            encoding->attr.type = PERF_TYPE_SOFTWARE;
            encoding->attr.config = PERF_COUNT_SW_DUMMY + i;
            return true;
        }
    }
    return false;
}

/* libpfm4 comes last, since it has to be loaded first. */
static bool encode_name(const char *name, const struct pmu *core, struct encoding *encoding,
                        struct error *error)
{
    uint64_t config;

    if (strncasecmp(name, "mem:", 4) == 0)
        return encode_breakpoint(name, encoding, error);
    if (strchr(name, '/'))
        return encode_terms(name, encoding, error);
    if (encode_raw(name, &config)) {
        encoding->class = ENCODING_HARDWARE;
        encoding->attr.type = core ? core->type : PERF_TYPE_RAW;
        encoding->attr.config = config;
        return true;
    }
    if (papi_is_preset(name))
        return true;
    *error->text = '\0';
    return encode_cache(name, encoding) || encode_rare_software(name, encoding) ||
           encode_tracepoint(name, encoding) || encode_alias(name, core, encoding) ||
           encode_native(name, encoding);
}

static void fit_to_core(const struct pmu *core, struct encoding *encoding)
{
    struct perf_event_attr *attr = &encoding->attr;

    if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE)
        attr->config |= (uint64_t)core->type << PERF_PMU_TYPE_SHIFT;
    else if (attr->type != core->type)
        encoding->class = ENCODING_NONE;
}

bool encode_event(const struct event *event, const struct pmu *core, struct encoding *encoding,
                  struct error *error)
{
    struct perf_event_attr *attr = &encoding->attr;

    *encoding = (struct encoding){.attr.size = sizeof *attr, .scale = 1};
    bool is_encoded = event->named && encode_named(event->named, core, encoding);
    if (event->generic && !is_encoded)
        encode_generic(event->generic, encoding);
    else if (!event->named && !encode_name(event->name, core, encoding, error))
        return false;
    if (event->modes && !(event->generic && event->generic->ignores_mode)) {
        attr->exclude_user = !(event->modes & MODE_USER);
        attr->exclude_kernel = !(event->modes & MODE_KERNEL);
        attr->exclude_hv = !(event->modes & MODE_HYPERVISOR);
        attr->exclude_guest = (event->modes & MODE_HOST) != 0;
        attr->exclude_host = (event->modes & MODE_GUEST) != 0;
    }
    attr->pinned = event->pinned && encoding->class == ENCODING_HARDWARE;
    /* The kernel would open it, and count in the host. */
    if ((event->modes & MODE_GUEST) && encoding->class != ENCODING_HARDWARE && !encoding->cause) {
        encoding->class = ENCODING_NONE;
        encoding->cause = "only hardware events can be counted in a guest alone; leave out ':G'";
    }
    if (attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK &&
        encoding->class == ENCODING_SOFTWARE)
        text_copy(encoding->unit, sizeof encoding->unit, "ns");
    if (core && encoding->class == ENCODING_HARDWARE)
        fit_to_core(core, encoding);
    return true;
}

void encode_list(event_visitor *visit, void *context)
{
    for (const struct generic_event *generic = generic_events; generic->name; generic++)
        if (generic->kind == GENERIC_HARDWARE || generic->kind == GENERIC_SOFTWARE)
            visit(context, generic->name,
                  generic->kind == GENERIC_HARDWARE ? "hardware" : "software", generic->help);
    encode_list_caches(visit, context);
    encode_list_aliases(visit, context);
    encode_list_native(visit, context);
}

/* "cpu/mem-loads/" and "skl::INST_RETIRED" are also known without their PMU. */
static void offer(void *context, const char *name, const char *kind, const char *help)
{
    struct nearest *nearest = context;
    const char *slash = strchr(name, '/'), *colons = strstr(name, "::");
    char bare[EVENT_TEXT_MAX];

    (void)kind, (void)help;
    text_copy(bare, sizeof bare, slash ? slash + 1 : colons ? colons + 2 : name);
    bare[strcspn(bare, "/")] = '\0';
    nearest_offer(nearest, strstr(nearest->wanted, "::") ? name : bare);
    const struct generic_event *generic = generic_find(bare);
    if (generic && generic->alias)
        nearest_offer(nearest, generic->alias);
}

/* As "cycles-1" does in a formula. */
static bool reads_as_difference(const char *name, const struct catalog *catalog)
{
    char left[EVENT_TEXT_MAX];

    text_copy(left, sizeof left, name);
    for (char *hyphen; (hyphen = strrchr(left, '-'));) {
        *hyphen = '\0';
        if (generic_find(left) || catalog_metric(catalog, left))
            return true;
    }
    return false;
}

static bool reject_unknown(const char *name, const struct catalog *catalog, struct error *error)
{
    struct nearest nearest = {.wanted = name};
    bool is_like_tracepoint =
        islower((unsigned char)*name) && strchr(name, ':') && !strstr(name, "::");

    if (papi_is_preset(name)) {
        papi_backend.list(offer, &nearest);
    } else {
        encode_list(offer, &nearest);
        proc_backend.list(offer, &nearest);
        for (size_t i = 0; i < catalog->metrics.count; i++)
            nearest_offer(&nearest, catalog->metrics.items[i].name);
        for (size_t i = 0; i < catalog->events.count; i++)
            nearest_offer(&nearest, catalog->events.items[i].name);
    }
    if (is_like_tracepoint)
        backend_list_tracepoints(offer, &nearest);
    if (encode_explain_native(name, error) ||
        (nearest.count == 0 && is_like_tracepoint && encode_explain_tracefs(error)))
        return error_prefix(error, "unknown event '%s'%s: ", name, nearest_hint(&nearest));
    return error_set(error, ERROR_USAGE, "unknown event '%s'%s; %s'pptop list' shows the names",
                     name, nearest_hint(&nearest),
                     reads_as_difference(name, catalog) ? "to subtract, put spaces around the '-'; "
                                                        : "");
}

static bool resolve_name(struct event *event, const struct catalog *catalog, struct error *error)
{
    struct encoding encoding;

    const struct named_event *retired = named_events_find(&catalog->events, "retired-operations");
    if (retired)
        retired_operations = *retired;
    event->named = named_events_find(&catalog->events, event->name);
    if (papi_is_preset(event->name))
        return papi_may_know(event->name) || reject_unknown(event->name, catalog, error);
    if (!encode_event(event, NULL, &encoding, error))
        return *error->text ? error_prefix(error, "in the event '%s': ", event->name)
                            : reject_unknown(event->name, catalog, error);
    event->scale = encoding.scale;
    if (*encoding.unit)
        text_copy(event->unit, sizeof event->unit, encoding.unit);
    return true;
}

/* In "a:e" and "a/period=1/", the end is perf's syntax unless libpfm4 or a PMU has a use for it. */
bool backend_resolve(struct event *event, const struct catalog *catalog, struct error *error)
{
    struct event bare = *event;
    struct error ignored;

    if (resolve_name(event, catalog, error))
        return true;
    if (!event_cut_suffixes(&bare) || !resolve_name(&bare, catalog, &ignored))
        return false;
    *event = bare;
    return true;
}

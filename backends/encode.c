#include "backends/encode.h"

#include "core/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void encode_generic(const struct generic_event *generic, struct encoding *encoding)
{
    bool hardware = generic->kind == GENERIC_HARDWARE;

    encoding->class = generic->kind == GENERIC_ACCOUNT ? ENCODING_NONE
                      : hardware                       ? ENCODING_HARDWARE
                                                       : ENCODING_SOFTWARE;
    encoding->attr.type = hardware ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE;
    encoding->attr.config = generic->config;
}

static bool encode_raw(const char *name, struct encoding *encoding)
{
    if (tolower((unsigned char)*name) != 'r')
        return false;
    size_t digits = strspn(name + 1, "0123456789abcdefABCDEF");
    if (digits == 0 || digits > 16 || name[1 + digits])
        return false;
    encoding->class = ENCODING_HARDWARE;
    encoding->attr.type = PERF_TYPE_RAW;
    encoding->attr.config = strtoull(name + 1, NULL, 16);
    return true;
}

bool encode_event(const struct event *event, struct encoding *encoding)
{
    *encoding = (struct encoding){.attr.size = sizeof encoding->attr};
    if (event->generic)
        encode_generic(event->generic, encoding);
    else if (!encode_raw(event->name, encoding) && !encode_cache(event->name, encoding))
        return false;
    if (event->modes && !(event->generic && event->generic->ignores_mode)) {
        encoding->attr.exclude_user = !(event->modes & MODE_USER);
        encoding->attr.exclude_kernel = !(event->modes & MODE_KERNEL);
        encoding->attr.exclude_hv = !(event->modes & MODE_HYPERVISOR);
    }
    return true;
}

void encode_list(event_visitor *visit, void *context)
{
    for (const struct generic_event *generic = generic_events; generic->name; generic++)
        if (generic->kind != GENERIC_ACCOUNT)
            visit(context, generic->name,
                  generic->kind == GENERIC_HARDWARE ? "hardware" : "software", generic->help);
    encode_list_caches(visit, context);
}

bool backend_resolve(struct event *event, const struct catalog *catalog, struct error *error)
{
    struct nearest nearest = {.wanted = event->name};
    struct encoding encoding;

    if (encode_event(event, &encoding))
        return true;
    for (const struct generic_event *generic = generic_events; generic->name; generic++)
        nearest_offer(&nearest, generic->name);
    for (size_t i = 0; i < catalog->metrics.count; i++)
        nearest_offer(&nearest, catalog->metrics.items[i].name);
    return error_set(error, ERROR_USAGE, "unknown event '%s'%s; 'pptop list' shows the names",
                     event->name, nearest_hint(&nearest));
}

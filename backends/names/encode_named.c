/* Events that an [event] section defines. */
#include "backends/names/encode.h"

#include "core/events/named_events.h"

#include <stdio.h>

static bool encode_on(const struct named_event *event, const struct pmu *core,
                      struct encoding *encoding)
{
    const char *terms = named_event_terms(event, core->name);
    char name[ENTRY_SIZE + sizeof event->encodings->terms + 2];
    struct encoding tried = *encoding;
    struct error ignored;

    snprintf(name, sizeof name, "%s/%s/", core->name, terms);
    if (!*terms || !encode_terms(name, &tried, &ignored))
        return false;
    *encoding = tried;
    return true;
}

bool encode_named(const struct named_event *event, const struct pmu *core,
                  struct encoding *encoding)
{
    struct pmu cores[CORES_MAX];
    size_t count = core ? 0 : sysfs_cores(cores);
    bool found = core && encode_on(event, core, encoding);

    for (size_t i = 0; !found && i < count; i++)
        found = encode_on(event, &cores[i], encoding);
    if (found)
        return true;
    encoding->cause =
        !core && count == 0
            ? "this machine has no hardware counters; a virtual machine needs its PMU enabled"
        : *event->missing ? event->missing
                          : "this processor's PMU lacks it, or a term of its encoding (see the "
                            "PMU's folder in sysfs)";
    return false;
}

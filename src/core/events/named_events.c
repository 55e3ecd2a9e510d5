#include "core/events/named_events.h"

#include "core/events/event.h"
#include "core/memory.h"
#include "core/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { NAMED_EVENTS_MAX = 1000 };

static struct named_event *find(const struct named_events *events, const char *name)
{
    for (size_t i = 0; i < events->count; i++)
        if (strcasecmp(events->items[i].name, name) == 0)
            return &events->items[i];
    return NULL;
}

const struct named_event *named_events_find(const struct named_events *events, const char *name)
{
    return find(events, name);
}

static size_t find_encoding(const struct named_event *event, const char *pmu)
{
    size_t i = 0;

    while (i < event->encoding_count && strcasecmp(event->encodings[i].pmu, pmu) != 0)
        i++;
    return i;
}

const char *named_event_terms(const struct named_event *event, const char *pmu)
{
    size_t index = find_encoding(event, pmu);

    return event->encodings[index < event->encoding_count ? index : 0].terms;
}

static bool is_made_of(const char *text, const char *others)
{
    while (isalnum((unsigned char)*text) || (*text && strchr(others, *text)))
        text++;
    return !*text;
}

static bool set_text(char *field, size_t size, const char *text, struct error *error)
{
    text_copy(field, size, text);
    text_clean(field);
    return strlen(text) < size ||
           error_set(error, ERROR_USAGE,
                     "'%.40s...' is longer than the limit of %zu bytes; shorten it", text,
                     size - 1);
}

static bool set_encoding(struct named_event *event, const char *pmu, const char *text,
                         struct error *error)
{
    size_t index = find_encoding(event, pmu);

    if (!is_made_of(text, "_-=, "))
        return error_set(error, ERROR_USAGE,
                         "'%.80s' is not an encoding: write terms without the PMU and its slashes, "
                         "as in event=0x9c,umask=0x1, or a name from sysfs",
                         text);
    if (index == NAMED_ENCODINGS_MAX)
        return error_set(error, ERROR_USAGE,
                         "an event has encodings for at most %d PMUs; remove some",
                         NAMED_ENCODINGS_MAX - 1);
    event->encoding_count += index == event->encoding_count;
    struct named_encoding *encoding = &event->encodings[index];
    if (!set_text(encoding->pmu, sizeof encoding->pmu, pmu, error) ||
        !set_text(encoding->terms, sizeof encoding->terms, text, error))
        return false;
    for (char *space; (space = strchr(encoding->terms, ' '));)
        memmove(space, space + 1, strlen(space));
    return true;
}

bool named_events_set(struct named_events *events, const char *name, const char *key,
                      const char *text, struct error *error)
{
    const struct generic_event *generic = generic_find(name);
    struct named_event *event = find(events, generic ? generic->name : name);

    if (!isalpha((unsigned char)*name) || !is_made_of(name, "_-.") ||
        (generic && generic->kind != GENERIC_HARDWARE))
        return error_set(error, ERROR_USAGE,
                         "'%s' cannot name a processor's event: use letters, digits, '_', '-' and "
                         "'.', starting with a letter, and no software event's name",
                         name);
    if (!event && events->count == NAMED_EVENTS_MAX)
        return error_set(error, ERROR_USAGE,
                         "too many events: the limit is %d; remove some from the configuration",
                         NAMED_EVENTS_MAX);
    if (!event) {
        event = LIST_PUSH(events);
        *event = (struct named_event){.encoding_count = 1};
        text_copy(event->name, sizeof event->name, generic ? generic->name : name);
    }
    if (strcasecmp(key, "encoding") == 0)
        return set_encoding(event, "", text, error);
    if (strncasecmp(key, "encoding.", 9) == 0)
        return set_encoding(event, key + 9, text, error);
    if (strcasecmp(key, "help") == 0)
        return set_text(event->help, sizeof event->help, text, error);
    if (strcasecmp(key, "missing") == 0)
        return set_text(event->missing, sizeof event->missing, text, error);
    return error_set(error, ERROR_USAGE,
                     "an event has no key '%s'; it has encoding, encoding.PMU, help and missing",
                     key);
}

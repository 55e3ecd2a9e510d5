/* Event lists: each event that parses is encoded, and parses again from its own name. */
#include "core/events/grammar.h"
#include "backends/names/encode.h"
#include "fuzzing.h"

static void fuzz_text(const char *text)
{
    static struct event_list list;
    struct error error;

    list.count = 0;
    list.groups = 0;
    if (!grammar_parse(text, &list, &error)) {
        assert(error.kind == ERROR_USAGE && *error.text);
        return;
    }
    for (const struct event *event = list.items; event < list.items + list.count; event++) {
        struct event again;
        struct encoding encoding;
        bool parses = grammar_parse_one(event->name, &again, &error);
        assert(parses && strcmp(again.name, event->name) == 0 && again.modes == 0);
        /* Any other name is looked up, which is slow and parses nothing. */
        if (strchr(event->name, '/') || strncmp(event->name, "mem:", 4) == 0)
            encode_event(event, NULL, &encoding, &error);
        else
            encode_cache(event->name, &encoding);
    }
}

/*
 * The syntax of event lists. What a name means on this machine is the backends' business.
 *
 *   list  = item {"," item}
 *   item  = event | ("{" | "(") event {"," event} ("}" | ")") [":" modifiers]
 *   event = name [":" modifiers] | (pmu | name) "/" terms "/" [[":"] modifiers]
 */
#ifndef PPTOP_CORE_EVENTS_GRAMMAR_H
#define PPTOP_CORE_EVENTS_GRAMMAR_H

#include "core/events/event.h"

enum { GRAMMAR_TEXT_MAX = 8192 };

/* Start from all zeroes. */
struct event_list {
    struct event items[EVENTS_MAX];
    size_t count;
    int groups;
};

/* Appends the events of `text` to `list`. */
bool grammar_parse(const char *text, struct event_list *list, struct error *error);
/* The syntax alone. */
bool grammar_check(const char *text, struct error *error);
/* Exactly one event. */
bool grammar_parse_one(const char *text, struct event *event, struct error *error);

#endif

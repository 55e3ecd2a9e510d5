/* What may follow an event's name in perf's syntax: modifiers, and terms that select nothing. */
#ifndef PPTOP_CORE_EVENTS_MODIFIERS_H
#define PPTOP_CORE_EVENTS_MODIFIERS_H

#include "core/buffer.h"
#include "core/events/event.h"

#define MODIFIERS_EXPECTED "modifiers: any of u, k, h, H, G, I, p, P, S, D, W, e and b"

/* Flags beside those of enum event_mode. */
enum {
    MODIFIER_PINNED = MODES_END,
    MODIFIER_OTHER = 2 * MODES_END, /* it has no effect on a thread's count */
};

/* 0 unless all of `text` is modifiers. */
unsigned modifiers_parse(const char *text, size_t length);
/*
 * Removes the trailing ones, as in "a:u", "a:u:k" and "pmu/x/u". Unless `all` is set it stops at
 * letters other than u, k, h and H, which may be libpfm4's or a breakpoint's.
 */
unsigned modifiers_cut(char *name, bool all);
/* A member's own choice of user, kernel or hypervisor mode overrides its group's. */
unsigned modifiers_in_group(unsigned own, unsigned group);
/* Adds them to the event's `modes` and `pinned`. */
void modifiers_apply(struct event *event, unsigned modifiers);
/* Appends ":" and the event's modifiers, if it has any. */
void modifiers_write(struct buffer *out, const struct event *event);

/* Whether a term such as "period=1000" leaves the event that is counted as it is. */
bool term_is_neutral(const char *term);
/* Whether slashes follow the name, with only such terms between them. */
bool terms_are_neutral(const char *name);
/*
 * For a name that is no PMU and has no unit masks: moves the modifiers and neutral terms out of
 * the event's name. False if it has none.
 */
bool event_cut_suffixes(struct event *event);

#endif

#include "cli/session/listener.h"

#include <errno.h>

static bool any_wants_more(const struct listeners *listeners)
{
    for (size_t i = 0; i < listeners->count; i++)
        if (!listeners->items[i].failed && !listeners->items[i].discards)
            return true;
    return false;
}

static bool call(const struct listener *listener, enum stage stage, const struct tick *tick,
                 struct error *error)
{
    if (stage == STAGE_TAKE)
        return !listener->take || listener->take(listener->context, tick, error);
    bool (*function)(void *, struct error *) = stage == STAGE_END ? listener->end : listener->begin;
    return !function || function(listener->context, error);
}

bool listeners_call(struct listeners *listeners, enum stage stage, const struct tick *tick,
                    struct error *error)
{
    bool goes_on = true;

    error->kind = 0;
    for (size_t i = 0; i < listeners->count; i++) {
        struct listener *listener = &listeners->items[i];
        struct error own;
        if (listener->failed || call(listener, stage, tick, &own))
            continue;
        listener->failed = true;
        goes_on &= (own.code == EPIPE || own.code == ETIME) && any_wants_more(listeners);
        if (!error->kind || error->code == EPIPE)
            *error = own;
    }
    return goes_on;
}

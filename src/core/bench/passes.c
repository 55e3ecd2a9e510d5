#include "core/bench/passes.h"

#include <string.h>

enum { UNPLACED = -2 };

const char *const pass_anchors[] = {"cycles", "instructions", "ref-cycles", NULL};

struct packing {
    const struct schema *schema;
    passes_fit *fit;
    void *context;
    int *pass_of;
    int count;
};

int passes_find_anchor(const struct schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->count; i++) {
        const struct event *event = &schema->events[i];
        const struct event_plan *planned = &schema->plans[i];
        if (planned->wanted && planned->state == VALUE_EXACT && strcmp(event->name, name) == 0)
            return (int)i;
    }
    return -1;
}

/* Puts the events in the first pass that has room, which may be a new one. */
static bool place(struct packing *packing, const bool *events)
{
    const struct schema *schema = packing->schema;
    int *pass_of = packing->pass_of;

    for (int pass = 0; pass <= packing->count; pass++) {
        bool chosen[schema->count];
        for (size_t i = 0; i < schema->count; i++)
            chosen[i] = events[i] || pass_of[i] == pass ||
                        (pass_of[i] == PASS_EVERY && schema->plans[i].group);
        if (!packing->fit(packing->context, chosen))
            continue;
        for (size_t i = 0; i < schema->count; i++)
            pass_of[i] = events[i] ? pass : pass_of[i];
        packing->count += pass == packing->count;
        return true;
    }
    return false;
}

int passes_assign(const struct schema *schema, passes_fit *fit, void *context, int *pass_of)
{
    struct packing packing = {schema, fit, context, pass_of, 0};

    for (size_t i = 0; i < schema->count; i++)
        pass_of[i] = schema->plans[i].group ? UNPLACED : PASS_EVERY;
    for (const char *const *name = pass_anchors; *name; name++) {
        int anchor = passes_find_anchor(schema, *name);
        if (anchor >= 0)
            pass_of[anchor] = PASS_EVERY;
    }
    for (size_t first = 0; first < schema->count; first++) {
        bool group[schema->count], alone[schema->count];
        if (pass_of[first] != UNPLACED)
            continue;
        for (size_t i = 0; i < schema->count; i++) {
            group[i] =
                pass_of[i] == UNPLACED && schema->plans[i].group == schema->plans[first].group;
            alone[i] = i == first;
        }
        /* An event that does not fit even beside the anchors alone is multiplexed with them. */
        if (!place(&packing, group) && !place(&packing, alone))
            pass_of[first] = packing.count++;
    }
    return packing.count ? packing.count : 1;
}

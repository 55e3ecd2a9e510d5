#include "ui/pane.h"

#include "core/memory.h"
#include "ui/widgets.h"

#include <stdlib.h>
#include <string.h>

/*
 * Each is `NAME_pane` in ui/panes/NAME.c. This is their order in the body, from the top, and the
 * order of their keys in the help and the footer.
 */
#define PANES(X)                                                                                   \
    X(help)                                                                                        \
    X(functions)                                                                                   \
    X(table)                                                                                       \
    X(legend) X(header) X(picker) X(detail) X(findings) X(welcome) X(output) X(notice) X(footer)

#define DECLARE(name) extern const struct pane_ops name##_pane;
#define ADDRESS(name) &name##_pane,
PANES(DECLARE)
static const struct pane_ops *const pane_table[] = {PANES(ADDRESS)};

void panes_open(struct dashboard_state *dash)
{
    dash->panes = mem_alloc(COUNT_OF(pane_table) + 1, sizeof *dash->panes);
    for (size_t i = 0; i < COUNT_OF(pane_table); i++)
        dash->panes[i] = (struct pane){
            .ops = pane_table[i], .dash = dash, .data = mem_alloc(1, pane_table[i]->data_size + 1)};
}

/* The last pane chooses first, so that the table gets the lines that are left. */
static void place_panes(struct dashboard_state *dash, enum pane_place place, struct box *room)
{
    const struct box whole = *room;

    for (size_t i = COUNT_OF(pane_table); i-- > 0;) {
        struct pane *pane = &dash->panes[i];
        if (pane->ops->place != place)
            continue;
        bool covers = pane->ops->covers && pane_has_focus(pane);
        int lines = pane->ops->measure ? pane->ops->measure(pane, covers ? whole : *room) : 0;
        pane->box = (place == PANE_TOP ? box_take_top : box_take_bottom)(room, lines);
        if (place == PANE_BODY && dash->focus && dash->focus->ops->covers)
            pane->box = covers ? whole : (struct box){0};
    }
}

void panes_measure(struct dashboard_state *dash)
{
    struct box room = {0, 0, dash->canvas->width, dash->canvas->height};

    dash->wanted = (struct sampling_wanted){0};
    place_panes(dash, PANE_TOP, &room);
    place_panes(dash, PANE_BOTTOM, &room);
    place_panes(dash, PANE_BODY, &room);
}

void panes_draw(struct dashboard_state *dash)
{
    canvas_clear(dash->canvas);
    for (struct pane *pane = dash->panes; pane->ops; pane++)
        if (pane->box.height > 0)
            pane->ops->draw(pane);
}

static const struct binding *find_binding(const struct pane *pane, const struct binding *keys,
                                          int key)
{
    for (const struct binding *binding = keys; binding && binding->keys; binding++)
        if ((binding->situations & pane->dash->situation) && keys_direction(binding, key))
            return binding;
    return NULL;
}

static struct command send_input(struct pane *pane, struct input input)
{
    input.x -= pane->box.x;
    input.y -= pane->box.y;
    return pane->ops->key ? pane->ops->key(pane, input) : COMMAND_NONE;
}

struct command panes_input(struct dashboard_state *dash, struct input input)
{
    const struct binding *binding =
        dash->focus ? find_binding(dash->focus, dash->focus->ops->focus_keys, input.key) : NULL;
    struct pane *owner = dash->panes;

    dash->message[0] = '\0';
    dash->had_input = true;
    for (size_t i = 0; i < dash->notices->count; i++)
        if (dash->notice_states[i] == NOTICE_SHOWN)
            dash->notice_states[i] = NOTICE_DISMISSED;
    dash->stats.valid = false;
    while (!binding && owner->ops &&
           !(binding = find_binding(owner, owner->ops->keys, input.key)) &&
           !(input.key == INPUT_CLICK && is_within(input.y, owner->box.y, owner->box.height)))
        owner++;
    if (binding) {
        input.binding = binding->forth[0];
        input.direction = keys_direction(binding, input.key);
    }
    struct command command =
        dash->focus ? send_input(dash->focus, input) : (struct command){ACTION_PASS_ON, 0};
    if (command.action != ACTION_PASS_ON)
        return command;
    if (binding && binding->action)
        return (struct command){binding->action, input.direction};
    return owner->ops ? send_input(owner, input) : COMMAND_NONE;
}

void panes_close(struct dashboard_state *dash)
{
    for (struct pane *pane = dash->panes; pane->ops; pane++) {
        if (pane->ops->close)
            pane->ops->close(pane);
        free(pane->data);
    }
    free(dash->panes);
}

bool pane_toggle(struct pane *pane, struct input input)
{
    if (pane_has_focus(pane) && input.binding != INPUT_ESCAPE && input.binding != 'q' &&
        !find_binding(pane, pane->ops->keys, input.key))
        return false;
    if (!pane_has_focus(pane))
        pane->opener = pane->dash->focus;
    pane->dash->focus = pane_has_focus(pane) ? pane->opener : pane;
    return true;
}

static int hint_width(const struct binding *key)
{
    return (int)(strlen(key->keys) + strlen(key->hint)) + 3;
}

void panes_draw_hints(const struct dashboard_state *dash, struct pen *pen)
{
    enum { HINTS_MAX = 64, RANKS = 10 };
    const struct binding *hints[HINTS_MAX];
    bool shown[HINTS_MAX] = {false};
    int count = 0, room = pen_room(pen) + 1;

    for (const struct pane *pane = dash->panes; pane->ops; pane++) {
        const struct binding *key = !dash->focus           ? pane->ops->keys
                                    : pane_has_focus(pane) ? pane->ops->focus_keys
                                                           : NULL;
        for (; key && key->keys && count < HINTS_MAX; key++)
            if (key->hint && (key->situations & dash->situation))
                hints[count++] = key;
    }
    for (int rank = 0; rank < RANKS; rank++)
        for (int i = 0; i < count; i++)
            if (hints[i]->rank == rank)
                shown[i] = (room -= hint_width(hints[i])) >= 0 || rank == 0;
    for (int i = 0; i < count; i++)
        if (shown[i])
            widget_hint(pen, hints[i]->keys, hints[i]->hint);
}

void pane_prompt_scroll(struct pane *pane, struct pen *pen)
{
    (void)pane;
    widget_hint(pen, "Up Down PgUp PgDn", "scroll");
    widget_hint(pen, "Esc", "back");
}

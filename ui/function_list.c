#include "ui/function_list.h"

#include "ui/widgets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHARE_WIDTH = 7, METER_WIDTH = 8 };

bool function_matches(const struct stack_table *table, uint32_t function, const char *query)
{
    return strcasestr(table->functions.items[function].name, query) ||
           strcasestr(table->functions.items[function].module, query);
}

static const struct function_share *at_cursor(const struct share_list *part)
{
    return part->shares.count ? &part->shares.items[part->cursor] : NULL;
}

/* The cursor goes to that function, or to the first. */
static void set_shares(struct share_list *part, struct function_shares shares, uint32_t function)
{
    free(part->shares.items);
    part->shares = shares;
    part->cursor = 0;
    for (size_t i = 0; i < shares.count; i++)
        part->cursor = shares.items[i].function == function ? (int)i : part->cursor;
}

static void load_calls(struct function_list *list, const struct profile *profile)
{
    const struct function_share *selected = at_cursor(&list->parts[LIST_FUNCTIONS]);

    for (enum list_part i = LIST_CALLERS; i <= LIST_CALLEES; i++) {
        const struct function_share *before =
            i == list->current ? at_cursor(&list->parts[i]) : NULL;
        set_shares(&list->parts[i],
                   (i == LIST_CALLERS ? profile_callers : profile_callees)(
                       profile, selected ? selected->function : STACK_NONE),
                   before ? before->function : STACK_NONE);
    }
    if (list->parts[list->current].shares.count == 0)
        list->current = LIST_FUNCTIONS;
}

static int compare_totals(const void *a, const void *b)
{
    const struct function_share *first = a, *second = b;

    if (first->total != second->total)
        return first->total > second->total ? -1 : 1;
    return (first->function > second->function) - (first->function < second->function);
}

void function_list_load(struct function_list *list, const struct profile *profile,
                        const char *query)
{
    struct function_shares shares = profile_functions(profile);
    size_t kept = 0;

    for (size_t i = 0; i < shares.count; i++)
        if (function_matches(profile->stacks.table, shares.items[i].function, query))
            shares.items[kept++] = shares.items[i];
    shares.count = kept;
    if (list->by_total && kept > 0)
        qsort(shares.items, kept, sizeof *shares.items, compare_totals);
    set_shares(&list->parts[LIST_FUNCTIONS], shares, list->chosen);
    load_calls(list, profile);
}

/* The share on a line of the box, or NULL. It sets the pen to that line, highlighted at the cursor.
 */
static const struct function_share *start_line(const struct share_list *part, bool has_cursor,
                                               int line, struct pen *pen)
{
    if (part->top + line >= (int)part->shares.count)
        return NULL;
    if (has_cursor && part->top + line == part->cursor)
        pen_select(pen);
    return &part->shares.items[part->top + line];
}

static void fit_page(struct share_list *part, int lines)
{
    part->page = most(lines, 1);
    part->top = clamp(part->top, most(part->cursor - part->page + 1, 0),
                      least(part->cursor, (int)part->shares.count - part->page));
}

static void draw_share(struct pen *pen, enum style style, const struct profile *profile,
                       uint64_t weight)
{
    double pct = profile_pct(profile, weight);

    if (weight > 0 && pct < 0.05)
        pen_right(pen, STYLE_DIM, SHARE_WIDTH, "<0.1 ");
    else
        pen_format(pen, weight ? style : STYLE_DIM, "%*.1f ", SHARE_WIDTH - 1, pct);
}

/* "bank.c:88", or without line numbers the module. */
static void draw_source(struct pen *pen, const struct stack_table *table,
                        const struct function_share *share)
{
    const struct stack_frame *frame = &table->frames.items[share->hottest_frame];
    const char *module = table->functions.items[share->function].module;
    const char *slash = strrchr(frame->file, '/');
    char text[STACK_TEXT_MAX + CELL_MAX];

    bool is_wide = pen_room(pen) >= 44;
    snprintf(text, sizeof text, "%s:%u%s", slash ? slash + 1 : frame->file, frame->line,
             frame->inlined && is_wide ? " inlined" : "");
    if (frame->line && is_wide) {
        pen_name(pen, STYLE_PLAIN, pen_room(pen) * 3 / 5, text);
        pen_text(pen, STYLE_PLAIN, " ");
        pen_name(pen, STYLE_DIM, pen_room(pen), module);
    } else {
        pen_name(pen, frame->line ? STYLE_PLAIN : STYLE_DIM, pen_room(pen),
                 frame->line ? text : module);
    }
}

static void draw_functions(struct function_list *list, const struct profile *profile,
                           struct canvas *canvas, struct box box)
{
    struct share_list *part = &list->parts[LIST_FUNCTIONS];
    const struct stack_table *table = profile->stacks.table;
    struct pen pen = pen_at(canvas, box_take_top(&box, 1), 0);
    int meter = box.width >= 72 ? METER_WIDTH : 0;
    int rest = box.width - (2 + (profile->blocked > 0)) * SHARE_WIDTH - meter - 1;
    int name_width = rest < 36 ? rest : least(rest * 5 / 8, most(rest - 60, 72));

    pen_text(&pen, list->by_total ? STYLE_BAR : STYLE_BAR_ACTIVE,
             list->by_total ? " SELF% " : " SELF%▾");
    pen_text(&pen, list->by_total ? STYLE_BAR_ACTIVE : STYLE_BAR,
             list->by_total ? "TOTAL%▾" : "TOTAL% ");
    pen_format(&pen, STYLE_BAR, "%s%*s %-*s %s", profile->blocked ? "BLOCK% " : "", meter, "",
               name_width, "FUNCTION", "SOURCE");
    pen_repeat(&pen, STYLE_BAR, " ", pen_room(&pen));
    fit_page(part, box.height);
    for (int line = 0; line < box.height; line++) {
        pen = pen_at(canvas, box, line);
        const struct function_share *share =
            start_line(part, list->current == LIST_FUNCTIONS, line, &pen);
        if (!share)
            break;
        draw_share(&pen, list->by_total ? STYLE_PLAIN : STYLE_BOLD, profile, share->self);
        draw_share(&pen, list->by_total ? STYLE_BOLD : STYLE_PLAIN, profile, share->total);
        if (profile->blocked)
            draw_share(&pen, STYLE_ACCENT, profile, share->blocked);
        if (meter)
            widget_meter(&pen, STYLE_GOOD,
                         profile_pct(profile, list->by_total ? share->total : share->self) / 100,
                         meter);
        pen_text(&pen, STYLE_PLAIN, " ");
        pen_name(&pen, share->function < STACKS_RESERVED ? STYLE_WARN : STYLE_PLAIN, name_width,
                 table->functions.items[share->function].name);
        pen_text(&pen, STYLE_PLAIN, " ");
        draw_source(&pen, table, share);
    }
}

static void draw_calls(struct function_list *list, enum list_part which,
                       const struct profile *profile, struct canvas *canvas, struct box box)
{
    struct share_list *part = &list->parts[which];
    struct pen pen = pen_at(canvas, box_take_top(&box, 1), 0);

    pen_text(&pen, STYLE_ACCENT, which == LIST_CALLERS ? "TOTAL% ◂ called by" : "TOTAL% ▸ calls");
    if (part->shares.count == 0 || (int)part->shares.count > box.height)
        pen_format(&pen, STYLE_DIM, part->shares.count ? " %zu functions" : " none",
                   part->shares.count);
    fit_page(part, box.height);
    for (int line = 0; line < box.height; line++) {
        pen = pen_at(canvas, box, line);
        const struct function_share *share = start_line(part, list->current == which, line, &pen);
        if (!share)
            break;
        draw_share(&pen, STYLE_PLAIN, profile, share->total);
        pen_name(&pen, STYLE_PLAIN, pen_room(&pen) - 1,
                 profile->stacks.table->functions.items[share->function].name);
    }
}

void function_list_draw(struct function_list *list, const struct profile *profile,
                        struct canvas *canvas, struct box box)
{
    const struct function_share *selected = at_cursor(&list->parts[LIST_FUNCTIONS]);
    struct box calls = box_take_bottom(&box, box.height >= 9 ? box.height / 3 : 0);
    struct pen pen = pen_at(canvas, box_take_top(&calls, 1), 0);

    draw_functions(list, profile, canvas, box);
    if (!selected) {
        widget_paragraph(canvas, box_indent(box, 2), 2, STYLE_WARN,
                         "No function matches; Esc clears the search.");
        return;
    }
    const struct function *function = &profile->stacks.table->functions.items[selected->function];
    pen_text(&pen, STYLE_DIM, "─ ");
    pen_text(&pen, STYLE_TITLE, function->name);
    pen_format(&pen, STYLE_PLAIN, *function->module ? " in %s " : " ", function->module);
    pen_repeat(&pen, STYLE_DIM, "─", pen_room(&pen));
    draw_calls(list, LIST_CALLEES, profile, canvas, box_indent(calls, calls.width / 2));
    calls.width /= 2;
    draw_calls(list, LIST_CALLERS, profile, canvas, calls);
}

bool function_list_key(struct function_list *list, const struct profile *profile, int key)
{
    struct share_list *part = &list->parts[list->current];
    int count = (int)part->shares.count, lines = keys_motion(key, count, part->page);

    if (count == 0 || (!lines && key != INPUT_LEFT && key != INPUT_RIGHT && key != INPUT_ENTER))
        return false;
    part->cursor = clamp(part->cursor + lines, 0, count - 1);
    bool follows_call = key == INPUT_ENTER && list->current != LIST_FUNCTIONS;
    list->chosen = at_cursor(follows_call ? part : &list->parts[LIST_FUNCTIONS])->function;
    if (key == INPUT_LEFT || key == INPUT_RIGHT) {
        enum list_part side = key == INPUT_LEFT ? LIST_CALLERS : LIST_CALLEES;
        list->current =
            list->current == LIST_FUNCTIONS || list->current == side ? side : LIST_FUNCTIONS;
    }
    if (follows_call)
        list->current = LIST_FUNCTIONS;
    load_calls(list, profile);
    return follows_call;
}

void function_list_free(struct function_list *list)
{
    for (int i = 0; i < LIST_PARTS; i++)
        free(list->parts[i].shares.items);
    *list = (struct function_list){0};
}

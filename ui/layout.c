#include "ui/layout.h"

#include <string.h>

enum {
    TABLE_LINES_MIN = 7,
    CHART_LINES = 8,
    SIDE_BY_SIDE_WIDTH = 150,
    ID_WIDTH = 7,
    NAME_WIDTH = 15,
    NAME_WIDTH_MAX = 40,
    CELL_WIDTH = 6,
    HEADING_WIDTH_MAX = 24,
    RUNNING_WIDTH = 4,
    HISTORY_WIDTH = 8,
};

static struct box take_top(struct box *box, int lines)
{
    struct box part = {box->x, box->y, box->width, clamp(lines, 0, box->height)};

    box->y += part.height;
    box->height -= part.height;
    return part;
}

static struct box take_bottom(struct box *box, int lines)
{
    lines = clamp(lines, 0, box->height);
    box->height -= lines;
    return (struct box){box->x, box->y + box->height, box->width, lines};
}

static void place_detail(struct panes *panes, struct pane_needs needs)
{
    struct box *rest = &panes->table;
    int room = least(rest->height - TABLE_LINES_MIN, rest->height * 11 / 20) - 1;
    int charts = clamp(rest->height / 3, CHART_LINES, 2 * CHART_LINES);

    if (needs.detail == DETAIL_NONE || room < 3)
        return;
    if (needs.detail == DETAIL_CHARTS) {
        panes->charts = take_bottom(rest, room);
    } else if (rest->width >= SIDE_BY_SIDE_WIDTH) {
        panes->figures = panes->charts =
            take_bottom(rest, least(most(needs.figures, charts), room));
        panes->figures.width = clamp(rest->width / 2, FIGURES_WIDTH + 10, FIGURES_WIDTH + 42);
        panes->charts.x = panes->figures.width + 1;
        panes->charts.width -= panes->charts.x;
    } else {
        if (room - needs.figures >= CHART_LINES - 2)
            panes->charts = take_bottom(rest, least(room - needs.figures, charts));
        panes->figures = take_bottom(rest, least(needs.figures, room));
    }
    panes->detail_title = take_bottom(rest, 1);
}

struct panes layout_panes(int width, int height, struct pane_needs needs)
{
    struct box rest = {0, 0, width, height};
    struct panes panes = {0};

    panes.title = take_top(&rest, height >= 5);
    panes.gauges = take_top(&rest, height >= 12);
    panes.timeline = take_top(&rest, needs.timeline && height >= 7);
    panes.tabs = take_top(&rest, height >= 9);
    panes.footer = take_bottom(&rest, height >= 4);
    panes.body = rest;
    panes.notice = take_bottom(&rest, least(needs.notice, height / 10));
    panes.output =
        take_bottom(&rest, least(needs.output, height < 12 ? 0 : most(height / 12 - 1, 1)));
    panes.table = rest;
    place_detail(&panes, needs);
    return panes;
}

/* Columns are numbered as for sorting. */
struct fitting {
    const struct columns *columns;
    int count, room;
    int widths[COLUMNS_MAX + 1];
    bool shown[COLUMNS_MAX + 1];
};

static int value_width(const struct columns *columns, int index, enum rate rate)
{
    const struct column *column = &columns->items[index];
    char heading[HEADING_MAX];

    present_heading(column, columns->schema, rate, heading);
    return clamp((int)strlen(heading), CELL_WIDTH + (rate_is_total(rate) && !column->metric),
                 HEADING_WIDTH_MAX);
}

/* Takes as much of `wanted` as there is, if that is `needed` or more. */
static int claim(int *room, int needed, int wanted)
{
    int granted = *room >= needed ? most(least(*room, wanted), 0) : 0;

    *room -= granted;
    return granted;
}

static bool show(struct fitting *fit, int column)
{
    if (!fit->shown[column])
        fit->shown[column] = claim(&fit->room, fit->widths[column] + 1, fit->widths[column] + 1);
    return fit->shown[column];
}

/* Ratios say more than the counts that they are made of, and RUN% says how far to trust both. */
static void show_by_priority(struct fitting *fit)
{
    int count = (int)fit->columns->count;

    if (fit->count > count)
        show(fit, count);
    for (int i = 0; i < count; i++)
        if (fit->columns->items[i].metric)
            show(fit, i);
    for (int i = 0; i < count; i++)
        if (!fit->columns->items[i].optional)
            show(fit, i);
    for (int i = 0; i < count && show(fit, i); i++)
        continue;
}

/* Spare room goes between the figures first, as far as it makes them easier to read. */
static void loosen(struct fitting *fit)
{
    int extra = least(fit->room / most(2 * fit->count, 1), 3);

    for (int i = 0; i < fit->count; i++)
        fit->widths[i] += fit->shown[i] ? claim(&fit->room, 1, extra) : 0;
}

static void add_field(struct fields *fields, enum field_kind kind, int sort, int width)
{
    const struct field *last = fields->count ? &fields->items[fields->count - 1] : NULL;

    if (width > 0)
        fields->items[fields->count++] =
            (struct field){kind, sort, last ? last->x + last->width + 1 : 0, width};
}

void layout_fields(struct fields *fields, int width, int name_width, const struct columns *columns,
                   const struct state *state)
{
    int values = (int)columns->count;
    struct fitting fit = {
        .columns = columns, .count = values + columns_use_pmu(columns), .room = width};

    for (int i = 0; i < fit.count; i++)
        fit.widths[i] = i < values ? value_width(columns, i, state->rate) : RUNNING_WIDTH;
    int name = claim(&fit.room, 1, clamp(width - CELL_WIDTH - 1, 8, NAME_WIDTH + 1));
    show(&fit, COLUMN_CPU);
    int id = width >= 48 && !state->regions ? claim(&fit.room, 1, ID_WIDTH + 1) : 0;
    int history = width >= 64 ? claim(&fit.room, 1, HISTORY_WIDTH + 1) : 0;
    if (state_is_nested(state) && width >= 64)
        name += claim(&fit.room, 1, least(name_width + 1 - name, 6));
    if (state->scroll > 0) {
        for (int i = least(state->scroll, fit.count - 1); i < fit.count && show(&fit, i); i++)
            continue;
    } else {
        show(&fit, clamp(state->sort, 0, fit.count - 1));
        show_by_priority(&fit);
    }
    name += claim(&fit.room, 1, least(name_width, NAME_WIDTH_MAX) + 1 - name);
    history += history ? claim(&fit.room, 1, 8) : 0;
    int meter = claim(&fit.room, 9, clamp(fit.room / 4, 9, 21));
    loosen(&fit);
    history += history ? claim(&fit.room, 1, HISTORY_WIDTH_MAX + 1 - history) : 0;

    *fields = (struct fields){0};
    add_field(fields, FIELD_ID, SORT_ID, id - 1);
    add_field(fields, FIELD_NAME, SORT_NAME, name - 1);
    for (int i = 0; i < fit.count; i++) {
        add_field(fields, i < values ? FIELD_VALUE : FIELD_RUNNING, i,
                  fit.shown[i] * fit.widths[i]);
        add_field(fields, FIELD_METER, i, i == COLUMN_CPU ? meter - 1 : 0);
        add_field(fields, FIELD_HISTORY, state->chosen, i == COLUMN_CPU ? history - 1 : 0);
        fields->hidden += !fit.shown[i];
        fields->hidden_right |=
            !fit.shown[i] && i >= state->scroll && state->scroll + 1 < fit.count;
    }
}

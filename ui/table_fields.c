#include "ui/table_fields.h"

#include "ui/canvas.h"

#include <string.h>

enum {
    ID_WIDTH = 7,
    NAME_WIDTH = 15,
    NAME_WIDTH_MAX = 40,
    COMMAND_WIDTH_MAX = 90,
    CELL_WIDTH = 6,
    HEADING_WIDTH_MAX = 24,
    RUNNING_WIDTH = 4,
    HISTORY_WIDTH = 8,
    BAR_WIDTH = 20,
    BAR_WIDTH_MAX = 50,
};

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
static int take_room(int *room, int needed, int wanted)
{
    int granted = *room >= needed ? most(least(*room, wanted), 0) : 0;

    *room -= granted;
    return granted;
}

static bool show(struct fitting *fit, int column)
{
    if (!fit->shown[column])
        fit->shown[column] =
            take_room(&fit->room, fit->widths[column] + 1, fit->widths[column] + 1);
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
static void widen(struct fitting *fit)
{
    int extra = least(fit->room / most(2 * fit->count, 1), 3);

    for (int i = 0; i < fit->count; i++)
        fit->widths[i] += fit->shown[i] ? take_room(&fit->room, 1, extra) : 0;
}

static void add_field(struct fields *fields, enum field_kind kind, int sort, int width)
{
    const struct field *last = fields->count ? &fields->items[fields->count - 1] : NULL;

    if (width > 0)
        fields->items[fields->count++] =
            (struct field){kind, sort, last ? last->x + last->width + 1 : 0, width};
}

void fields_lay_out(struct fields *fields, int width, int name_width, bool has_commands,
                    bool with_bar, const struct columns *columns, const struct settings *settings)
{
    int values = (int)columns->count;
    struct fitting fit = {
        .columns = columns, .count = values + columns_use_pmu(columns), .room = width};

    for (int i = 0; i < fit.count; i++)
        fit.widths[i] = i < values ? value_width(columns, i, settings->rate) : RUNNING_WIDTH;
    int name = take_room(&fit.room, 1, clamp(width - CELL_WIDTH - 1, 8, NAME_WIDTH + 1));
    show(&fit, COLUMN_CPU);
    int id = width >= 48 && !settings->regions ? take_room(&fit.room, 1, ID_WIDTH + 1) : 0;
    int bar =
        with_bar ? take_room(&fit.room, 6, clamp(width / 4, BAR_WIDTH, BAR_WIDTH_MAX) + 1) : 0;
    int history = width >= 64 && !bar ? take_room(&fit.room, 1, HISTORY_WIDTH + 1) : 0;
    if (settings_is_nested(settings) && width >= 64)
        name += take_room(&fit.room, 1, least(name_width + 1 - name, 6));
    /* Processes are told apart by their arguments, which are worth more than a further column. */
    if (has_commands && width >= 64)
        name += take_room(&fit.room, 1, least(name_width, width * 2 / 5) + 1 - name);
    if (settings->scroll > 0) {
        for (int i = least(settings->scroll, fit.count - 1); i < fit.count && show(&fit, i); i++)
            continue;
    } else {
        show(&fit, clamp(settings->sort, 0, fit.count - 1));
        show_by_priority(&fit);
    }
    name +=
        take_room(&fit.room, 1,
                  least(name_width, has_commands ? COMMAND_WIDTH_MAX : NAME_WIDTH_MAX) + 1 - name);
    history += history ? take_room(&fit.room, 1, 8) : 0;
    bar += bar ? take_room(&fit.room, 1, BAR_WIDTH_MAX + 1 - bar) : 0;
    int meter = bar ? 0 : take_room(&fit.room, 9, clamp(fit.room / 4, 9, 21));
    widen(&fit);
    history += history ? take_room(&fit.room, 1, HISTORY_WIDTH_MAX + 1 - history) : 0;

    *fields = (struct fields){0};
    add_field(fields, FIELD_ID, SORT_ID, id - 1);
    add_field(fields, FIELD_NAME, SORT_NAME, name - 1);
    for (int i = 0; i < fit.count; i++) {
        add_field(fields, i < values ? FIELD_VALUE : FIELD_RUNNING, i,
                  fit.shown[i] * fit.widths[i]);
        add_field(fields, FIELD_METER, i, i == COLUMN_CPU ? meter - 1 : 0);
        add_field(fields, FIELD_BAR, i, i == COLUMN_CPU ? bar - 1 : 0);
        add_field(fields, FIELD_HISTORY, settings->chosen, i == COLUMN_CPU ? history - 1 : 0);
        fields->hidden += !fit.shown[i];
        fields->hidden_right |=
            !fit.shown[i] && i >= settings->scroll && settings->scroll + 1 < fit.count;
    }
}

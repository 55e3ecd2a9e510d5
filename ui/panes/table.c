/* The table: its headings, its selection, and the keys that choose and order its rows. */
#include "core/text.h"
#include "ui/pane.h"
#include "ui/table_lines.h"
#include "ui/widgets.h"

#include <stdio.h>

struct table_pane {
    int name_width; /* only grows, so that the columns do not move */
    int page;       /* the lines under the headings and the total */
};

/* clang-format off */
static const struct binding keys[] = {
    {{INPUT_UP, 'k'}, {INPUT_DOWN, 'j'}, WHEN_ALWAYS, "Up Down", .help = "select a row (also k, j)"},
    {{INPUT_PAGE_UP}, {INPUT_PAGE_DOWN}, WHEN_ALWAYS, "PgUp PgDn", .help = "move by a page"},
    {{INPUT_HOME}, {INPUT_END}, WHEN_ALWAYS, "Home End", .help = "first or last row"},
    {{INPUT_LEFT}, {INPUT_RIGHT}, WHEN_LIVE, "Left Right", .help = "scroll sideways; paused, step in time"},
    {{INPUT_LEFT}, {INPUT_RIGHT}, WHEN_REPLAYING, "Left Right", "step by one interval", "step", .rank = 3, ACTION_STEP},
    {{'h'}, {'l'}, WHEN_ALWAYS, "h l", .help = "scroll sideways"},
    {{0}, {'/'}, WHEN_ALWAYS, "/", "filter by name, id or command line", "filter", .rank = 2},
    {{'<', ','}, {'>', '.'}, WHEN_ALWAYS, "< >", "sort by another column", "sort", .rank = 2},
    {{0}, {'r'}, WHEN_ALWAYS, "r", .help = "reverse the order"},
    {{0}, {'g'}, WHEN_ALWAYS, "g", "threads, pools, processes, programs, cgroups", "group", .rank = 3},
    {{0}, {INPUT_ENTER}, WHEN_ALWAYS, "Enter", .help = "fold or unfold a row's threads"},
    {{0}, {'f'}, WHEN_ALWAYS, "f", .help = "fold or unfold all"},
    {{0}, {'i'}, WHEN_ALWAYS, "i", "hide or show idle rows", "idle", .rank = 8},
    {{0}, {'x'}, WHEN_ALWAYS, "x", "show or hide exited threads", "exited", .rank = 9},
    {{0}, {'t'}, WHEN_ALWAYS, "t", "per second, per CPU second or totals", "totals", .rank = 6},
    {.keys = NULL},
};
/* clang-format on */

static void load_rows(struct dashboard_state *dash)
{
    struct settings *settings = &dash->settings;

    if (settings->paused && table_view_holds(&dash->table, dash->model, settings))
        return;
    if (!settings->paused || rate_is_total(settings->rate))
        settings->shown = dash->history.count - 1;
    table_view_load(&dash->table, dash->model, dash_interval(dash), settings);
    if (settings->paused && rate_is_total(settings->rate))
        table_view_freeze(&dash->table);
}

static double cpu_of(const struct dashboard_state *dash, int line)
{
    return dash->table.items[line].row->values[EVENT_TASK_CLOCK].amount;
}

/* The line to select for a user who has chosen none: the first, or in a tree the busiest. */
static int default_line(const struct dashboard_state *dash, int current, int page)
{
    int last = least((int)dash->table.count - 1, page), best = least(1, last);

    if (dash->settings.sort != COLUMN_CPU || dash->settings.reversed || dash->settings.regions)
        return best;
    for (int line = 2; line <= last; line++)
        best = cpu_of(dash, line) > cpu_of(dash, best) ? line : best;
    /* Changing rows at every small change of rank would make the detail pane unreadable. */
    return current >= 1 && current <= last && 2 * cpu_of(dash, current) > cpu_of(dash, best)
               ? current
               : best;
}

static void follow_selection(struct dashboard_state *dash, int page)
{
    struct settings *settings = &dash->settings;
    int count = (int)dash->table.count;
    int found = table_view_find(&dash->table, settings->selected);

    if (!settings->pinned) {
        found = default_line(dash, found, page);
        settings->selected = row_id_of(dash->table.items[found].row);
    }
    /* A chosen row that is out of sight for now is selected again when it comes back. */
    settings->cursor = found >= 0 ? found : clamp(settings->cursor, count > 1, count - 1);
    settings->top = clamp(settings->top, settings->cursor - page + 1, settings->cursor);
    settings->top = settings->pinned ? clamp(settings->top, 1, count - page) : 1;
}

static int measure(struct pane *pane, struct box room)
{
    struct dashboard_state *dash = pane->dash;
    struct table_pane *own = pane->data;

    own->page = most(room.height - 2, 1);
    dash->table.count = 0;
    if (dash->history.count > 0) {
        load_rows(dash);
        table_view_arrange(&dash->table, dash_columns(dash), &dash->settings);
        follow_selection(dash, own->page);
    }
    int end = least((int)dash->table.count, dash->settings.top + own->page);
    for (int i = dash->settings.top; i < end; i++)
        own->name_width =
            most(own->name_width, table_lines_name_width(dash, &dash->table.items[i]));
    fields_lay_out(&dash->fields, room.width, own->name_width, dash->table.has_commands,
                   dash_bar(dash) != NULL, dash_columns(dash), &dash->settings);
    return room.height;
}

static void heading_of(const struct dashboard_state *dash, const struct field *field,
                       char heading[HEADING_MAX])
{
    const struct columns *columns = dash_columns(dash);
    const struct settings *settings = &dash->settings;

    if (field->kind == FIELD_VALUE || (field->kind == FIELD_HISTORY && field->sort != COLUMN_CPU))
        present_heading(&columns->items[field->sort], columns->schema,
                        field->kind == FIELD_VALUE ? settings->rate : dash_track(dash, NULL).rate,
                        heading);
    else if (field->kind == FIELD_NAME)
        snprintf(heading, HEADING_MAX, "%s%s", settings_is_nested(settings) ? "  " : "",
                 settings->regions ? "REGION" : row_kinds[settings->by].heading);
    else
        text_copy(heading, HEADING_MAX,
                  field->kind == FIELD_ID        ? settings->by == ROW_PROCESS ? "PID/TID" : "TID"
                  : field->kind == FIELD_HISTORY ? "HISTORY"
                  : field->kind == FIELD_RUNNING ? "RUN%"
                                                 : "");
}

static void draw_headings(const struct dashboard_state *dash, struct pen pen)
{
    const struct settings *settings = &dash->settings;
    char heading[HEADING_MAX];

    pen_repeat(&pen, STYLE_BAR, " ", pen_room(&pen));
    for (int i = 0; i < dash->fields.count; i++) {
        const struct field *field = &dash->fields.items[i];
        bool is_picture =
            field->kind == FIELD_HISTORY || field->kind == FIELD_METER || field->kind == FIELD_BAR;
        bool sorted = field->sort == settings->sort && !is_picture;
        enum style style = sorted ? STYLE_BAR_ACTIVE : STYLE_BAR;
        heading_of(dash, field, heading);
        pen.x = field->x;
        (field->kind == FIELD_NAME ? pen_left : pen_right)(&pen, style, field->width, heading);
        pen_text(&pen, style,
                 !sorted                                      ? " "
                 : (settings->sort < 0) != settings->reversed ? "▴"
                                                              : "▾");
    }
}

/* Says why rows are missing, on the free lines. */
static void draw_remarks(const struct dashboard_state *dash, struct box box, int line)
{
    char text[512] = "";

    box.x += 2;
    box.width -= 4;
    if (dash->table.count == 0)
        text_copy(text, sizeof text, "Measuring…");
    else if (dash->table.count == 1 && dash->settings.regions && !*dash->settings.filter)
        text_copy(text, sizeof text,
                  dash->situation == WHEN_ATTACHED
                      ? "Regions need a launch: pptop -- CMD, with pptop_region_begin and "
                        "pptop_region_end from <pptop.h> in CMD."
                      : "No region yet: put pptop_region_begin(\"name\") and "
                        "pptop_region_end(\"name\") from <pptop.h> around a part of the program.");
    else if (dash->table.count == 1)
        text_copy(text, sizeof text,
                  *dash->settings.filter       ? "Nothing matches the filter; Esc clears it."
                  : dash->settings.active_only ? "No thread ran; i shows the idle ones."
                                               : "No thread is left; x shows those that exited.");
    widget_paragraph(dash->canvas, box, line + 1, STYLE_WARN, text);
}

static void draw(struct pane *pane)
{
    struct box box = pane->box;

    draw_headings(pane->dash, pen_at(pane->dash->canvas, box_take_top(&box, 1), 0));
    draw_remarks(pane->dash, box, table_lines_draw(pane->dash, box));
}

static void move_cursor(struct dashboard_state *dash, int lines)
{
    if (dash->table.count == 0)
        return;
    dash->settings.cursor = clamp(dash->settings.cursor + lines, 0, (int)dash->table.count - 1);
    dash->settings.selected = row_id_of(dash_selected(dash));
    dash->settings.pinned = true;
}

/* On a member, it folds the set above. */
static void fold(struct dashboard_state *dash)
{
    const struct line *line = &dash->table.items[dash->settings.cursor];
    int depth = line->depth;

    if (!line->has_members && depth == 0)
        return;
    if (!line->has_members)
        while (line->depth >= depth)
            line--;
    dash->settings.selected = row_id_of(line->row);
    dash->settings.pinned = true;
    uint64_t id = settings_fold_key(line->row);
    key_map_set(&dash->settings.toggled, id, key_map_get(&dash->settings.toggled, id) + 1);
}

static void sort_by(struct dashboard_state *dash, int sort)
{
    dash->settings.sort = sort;
    dash->settings.reversed = false;
    dash->settings.scroll = 0;
    dash->settings.chosen = is_within(sort, 0, (int)dash_columns(dash)->count) ? sort : COLUMN_CPU;
}

static void click(struct dashboard_state *dash, int x, int y)
{
    struct settings *settings = &dash->settings;
    int line = y == 1 ? 0 : settings->top + y - 2;

    for (int i = 0; y == 0 && i < dash->fields.count; i++) {
        const struct field *field = &dash->fields.items[i];
        if (!is_within(x, field->x, field->width + 1))
            continue;
        if (field->sort == settings->sort)
            settings->reversed ^= true;
        else
            sort_by(dash, field->sort);
    }
    if (y == 0 || line >= (int)dash->table.count)
        return;
    if (line == settings->cursor && settings->pinned)
        fold(dash);
    else
        move_cursor(dash, line - settings->cursor);
}

static void move_sideways(struct dashboard_state *dash, struct input input)
{
    struct settings *settings = &dash->settings;

    if (input.binding == INPUT_RIGHT && settings->paused) {
        settings->shown =
            clamp((int)settings->shown + input.direction, 0, (int)dash->history.count - 1);
        /* Only the latest totals are kept. */
        if (rate_is_total(settings->rate))
            settings_set_rate(settings, RATE_WALL);
    } else if (input.direction < 0 || dash->fields.hidden_right) {
        settings->scroll = most(settings->scroll + input.direction, 0);
    }
}

static struct command key(struct pane *pane, struct input input)
{
    struct dashboard_state *dash = pane->dash;
    struct settings *settings = &dash->settings;
    const struct table_pane *own = pane->data;
    int sorts = (int)dash_columns(dash)->count + columns_use_pmu(dash_columns(dash)) - SORT_ID;

    if (pane_has_focus(pane)) {
        if (keys_edit(settings->filter, sizeof settings->filter, input.key))
            return COMMAND_NONE;
        dash->focus = NULL;
        return (struct command){input.key == INPUT_ENTER ? ACTION_NONE : ACTION_PASS_ON, 0};
    }
    switch (input.binding ? input.binding : input.key) {
    case INPUT_CLICK:
        click(dash, input.x, input.y);
        break;
    case INPUT_RIGHT:
    case 'l':
        move_sideways(dash, input);
        break;
    case '/':
        dash->focus = pane;
        break;
    case '>':
        sort_by(dash, cycle(settings->sort - SORT_ID, input.direction, sorts) + SORT_ID);
        break;
    case 'r':
        settings->reversed ^= true;
        break;
    case 'g':
        do
            settings->by = cycle((int)settings->by, !settings->regions, ROW_KINDS);
        while (!row_kinds[settings->by].groups_threads);
        settings->folds_flipped = false;
        break;
    case INPUT_ENTER:
        if (dash->table.count > 0)
            fold(dash);
        break;
    case 'f':
        settings->folds_flipped ^= true;
        key_map_free(&settings->toggled);
        break;
    case 'i':
        settings->active_only ^= true;
        break;
    case 'x':
        settings->with_exited ^= true;
        break;
    case 't':
        settings_set_rate(settings,
                          cycle((int)settings->rate, 1, settings->regions ? RATES : RATE_NONE + 1));
        break;
    default:
        move_cursor(dash, keys_motion(input.key, (int)dash->table.count, own->page));
    }
    return COMMAND_NONE;
}

static void prompt(struct pane *pane, struct pen *pen)
{
    widget_query(pen, "filter", pane->dash->settings.filter);
    pen_format(pen, STYLE_DIM, " %zu hidden", pane->dash->table.hidden);
}

const struct pane_ops table_pane = {.keys = keys,
                                    .data_size = sizeof(struct table_pane),
                                    .measure = measure,
                                    .draw = draw,
                                    .key = key,
                                    .prompt = prompt};

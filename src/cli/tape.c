#include "cli/tape.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

/* The recording's metrics replace the configured ones, and -M replaces both. True if it did. */
static bool define_metrics(struct tape *tape)
{
    struct selection *selection = &tape->selection;
    bool replaced = false;
    struct error ignored;

    reader_define_metrics(&tape->player.reader, &selection->catalog);
    for (size_t i = 0; i < selection->metric_options.count; i++) {
        char *text = mem_string(selection->metric_options.items[i]), *formula = text;
        const char *name = text_trim(strsep(&formula, "="));
        if (formula && catalog_metric(&tape->player.reader.metrics, name))
            replaced |= catalog_set_metric(&selection->catalog, name, "formula", formula, &ignored);
        free(text);
    }
    return replaced;
}

struct rebinding {
    const struct catalog *catalog;
    const struct formula *operands;
    size_t next;
};

/* Names get the events that they had when recording, whatever was added to the schema later. */
static bool bind_as_recorded(void *context, const char *name, struct operand *operand,
                             struct error *error)
{
    struct rebinding *binding = context;
    const struct metric *metric = catalog_metric(binding->catalog, name);

    if (!metric && binding->next == binding->operands->count)
        return error_set(error, ERROR_USAGE, "the operand '%s' is not recorded", name);
    if (metric)
        operand->formula = metric->formula;
    else
        operand->event = binding->operands->items[binding->next++].event;
    return true;
}

static void add_event_column(struct columns *columns, int event)
{
    struct column *column = &columns->items[columns->count++];

    *column = (struct column){.name = columns->schema->events[event].label, .event = event};
    *LIST_PUSH(&column->formula) = (struct step){.kind = STEP_EVENT, .event = event};
}

static bool add_recorded(struct columns *columns, const struct recorded_column *recorded,
                         bool by_name, struct error *error)
{
    const struct metric *metric = catalog_metric(columns->catalog, recorded->metric);
    struct rebinding binding = {columns->catalog, &recorded->operands, 0};
    int first = recorded->operands.count > 0 ? recorded->operands.items[0].event : -1;

    if (metric ? columns_find(columns, metric->name) >= 0 : first < 0)
        return true;
    if (columns->count == COLUMNS_MAX)
        return error_set(error, ERROR_USAGE, "too many columns: the limit is %d", COLUMNS_MAX);
    if (!metric) {
        add_event_column(columns, first);
        return true;
    }
    if (by_name)
        return columns_add_list(columns, metric->name, false, error);
    struct column *column = &columns->items[columns->count++];
    *column = (struct column){.name = metric->name, .metric = metric, .event = first};
    return formula_compile(&column->formula, metric->formula, bind_as_recorded, &binding, error) ||
           error_prefix(error, "in the recorded formula of %s: ", metric->name);
}

static bool add_default_columns(struct tape *tape, struct columns *columns, bool by_name,
                                struct error *error)
{
    const struct reader *reader = &tape->player.reader;

    for (size_t i = 0; i < reader->columns.count; i++)
        if (!add_recorded(columns, &reader->columns.items[i], by_name, error))
            return false;
    for (size_t i = 0; reader->columns.count == 0 && i < columns->schema->count; i++)
        if (tape->player.recorded[i])
            add_event_column(columns, (int)i);
    return true;
}

static struct columns *start_columns(struct tape *tape, struct error *error)
{
    struct columns *columns = mem_alloc(1, sizeof *columns);

    columns->schema = &tape->selection.schema;
    columns->catalog = &tape->selection.catalog;
    if (columns_add_list(columns, "cpu_pct", false, error))
        return columns;
    columns_free(columns);
    return NULL;
}

/* The first event that the column needs and the file lacks, or -1. */
static int missing_event(const struct tape *tape, const struct column *column)
{
    for (size_t i = 0; i < column->formula.count; i++) {
        const struct step *step = &column->formula.items[i];
        if (step->kind == STEP_EVENT && !tape->player.recorded[step->event])
            return step->event;
    }
    return -1;
}

static bool not_recorded(const struct tape *tape, int event, struct error *error)
{
    const struct schema *schema = &tape->selection.schema;
    struct buffer known = {0};

    for (size_t i = 0; i < schema->count; i++)
        if (tape->player.recorded[i])
            buffer_format(&known, "%s%s", known.length ? ", " : "", schema->events[i].label);
    error_set(error, ERROR_USAGE, "%s was not counted in %s, which has %s",
              schema->events[event].label, tape->player.reader.name, buffer_string(&known));
    buffer_free(&known);
    return false;
}

/* Columns whose events the file lacks are an error, or are left out if `optional`. */
static bool add_list(struct tape *tape, struct columns *columns, const char *list, bool optional,
                     struct error *error)
{
    size_t events = columns->schema->count, kept = columns->count;
    bool ok = columns_add_list(columns, list, optional, error);

    for (size_t i = kept; i < columns->count; i++) {
        int missing = missing_event(tape, &columns->items[i]);
        if (missing < 0) {
            columns->items[kept++] = columns->items[i];
            continue;
        }
        ok = ok && (optional || not_recorded(tape, missing, error));
        formula_free(&columns->items[i].formula);
    }
    columns->count = kept;
    columns->schema->count = events;
    return ok;
}

static bool add_view(struct tape *tape, struct columns *columns, const struct view *view,
                     struct error *error)
{
    size_t before = columns->count;

    if (!add_list(tape, columns, view->columns, true, error) ||
        (*view->fallback && !columns_use_pmu(columns) &&
         !add_list(tape, columns, view->fallback, true, error)))
        return false;
    if (columns->count == before)
        text_copy(columns->why_empty, sizeof columns->why_empty,
                  "none of its events is in the recording");
    return true;
}

struct columns *tape_view(struct tape *tape, const struct view *view, struct error *error)
{
    struct columns *columns = start_columns(tape, error);

    if (columns && add_view(tape, columns, view, error))
        return columns;
    columns_free(columns);
    return NULL;
}

bool tape_has(struct tape *tape, const char *name, struct error *error)
{
    struct columns *columns = start_columns(tape, error);
    bool ok = columns && add_list(tape, columns, name, false, error);

    columns_free(columns);
    return ok;
}

/* -e and --view replace the recorded columns; -M adds to them. */
static bool make_columns(struct tape *tape, bool by_name, struct error *error)
{
    struct selection *selection = &tape->selection;
    struct columns *columns = selection->columns = start_columns(tape, error);
    bool ok = columns && (selection->view || selection->events.count > 0 ||
                          add_default_columns(tape, columns, by_name, error));

    for (size_t i = 0; ok && i < selection->events.count; i++)
        ok = add_list(tape, columns, selection->events.items[i], false, error);
    for (size_t i = 0; ok && i < selection->metrics.count; i++)
        ok = add_list(tape, columns, selection->metrics.items[i], false, error);
    if (!ok || !selection->view)
        return ok;
    ok = add_view(tape, columns, selection->view, error);
    if (*columns->why_empty)
        notices_add(&selection->notices, "the view %s is empty: %s", selection->view->name,
                    columns->why_empty);
    return ok;
}

static bool load(struct tape *tape, const char *path, bool with_index, struct error *error)
{
    struct selection *selection = &tape->selection;
    struct player *player = &tape->player;

    if (!selection_load(selection, error) ||
        !player_open(player, path, &selection->schema, &selection->notices, error))
        return false;
    if (!selection->view_name)
        selection->view = NULL;
    bool is_file = player->reader.sheet.size > 0;
    if (with_index && !is_file)
        return error_set(error, ERROR_USAGE,
                         "the dashboard needs a file that it can seek in; for a pipe, add -b");
    /* Later frames may bring events that the options name, or that a later pass counts. */
    bool looks_ahead =
        with_index || selection->view || selection->events.count > 0 || player->reader.at.run > 0;
    for (size_t i = 0; !looks_ahead && i < selection->metrics.count; i++)
        looks_ahead = !tape_has(tape, selection->metrics.items[i], error);
    if (looks_ahead && is_file && !player_scan(player, with_index, error))
        return false;
    size_t events = selection->schema.count;
    if (!make_columns(tape, define_metrics(tape), error))
        return false;
    return selection->schema.count == events || not_recorded(tape, (int)events, error);
}

struct tape *tape_open(const char *path, const struct selection *options, bool with_index,
                       struct error *error)
{
    struct tape *tape = mem_alloc(1, sizeof *tape);

    tape->selection = *options;
    if (load(tape, path, with_index, error))
        return tape;
    tape_close(tape);
    return NULL;
}

void tape_close(struct tape *tape)
{
    if (!tape)
        return;
    player_close(&tape->player);
    selection_free(&tape->selection);
    free(tape);
}

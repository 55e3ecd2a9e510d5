#include "cli/replay/tape.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

/* The recording's metrics replace the configured ones, and -M replaces both. */
static void define_metrics(struct tape *tape)
{
    struct selection *selection = &tape->selection;
    struct error ignored;

    reader_define_metrics(&tape->player.reader, &selection->catalog);
    for (size_t i = 0; i < selection->metric_options.count; i++) {
        char *text = mem_string(selection->metric_options.items[i]), *formula = text;
        const char *name = text_trim(strsep(&formula, "="));
        if (formula)
            catalog_set_metric(&selection->catalog, name, "formula", formula, &ignored);
        free(text);
    }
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
static bool make_columns(struct tape *tape, struct error *error)
{
    struct selection *selection = &tape->selection;
    struct columns *columns = selection->columns =
        selection->view || selection->events.count > 0
            ? start_columns(tape, error)
            : reader_columns(&tape->player.reader, &selection->catalog, error);
    bool ok = columns != NULL;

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
    define_metrics(tape);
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
    if (!make_columns(tape, error))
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

#include "cli/replay/replay_input.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

/* The recording's metrics replace the configured ones, and -M replaces both. */
static void define_metrics(struct replay_input *input)
{
    struct selection *selection = &input->selection;
    struct error ignored;

    reader_define_metrics(&input->player.reader, &selection->catalog);
    for (size_t i = 0; i < selection->metric_options.count; i++) {
        char *text = mem_string(selection->metric_options.items[i]), *formula = text;
        const char *name = text_trim(strsep(&formula, "="));
        if (formula)
            catalog_set_metric(&selection->catalog, name, "formula", formula, &ignored);
        free(text);
    }
}

static struct columns *start_columns(struct replay_input *input, struct error *error)
{
    struct columns *columns = mem_alloc(1, sizeof *columns);

    columns->schema = &input->selection.schema;
    columns->catalog = &input->selection.catalog;
    if (columns_add_list(columns, "cpu_pct", false, error))
        return columns;
    columns_free(columns);
    return NULL;
}

/* The first event that the column needs and the file lacks, or -1. */
static int missing_event(const struct replay_input *input, const struct column *column)
{
    for (size_t i = 0; i < column->formula.count; i++) {
        const struct step *step = &column->formula.items[i];
        if (step->kind == STEP_EVENT && !player_has_event(&input->player, (size_t)step->event))
            return step->event;
    }
    return -1;
}

static bool not_recorded(const struct replay_input *input, int event, struct error *error)
{
    const struct schema *schema = &input->selection.schema;
    struct buffer known = {0};

    for (size_t i = 0; i < schema->count; i++)
        if (player_has_event(&input->player, i))
            buffer_format(&known, "%s%s", known.length ? ", " : "", schema->events[i].label);
    error_set(error, ERROR_USAGE,
              "%s was not counted in %s; record again with -e %s, or use what it has: %s",
              schema->events[event].label, input->player.reader.name, schema->events[event].label,
              buffer_string(&known));
    buffer_free(&known);
    return false;
}

/* Columns whose events the file lacks are an error, or are left out if `optional`. */
static bool add_list(struct replay_input *input, struct columns *columns, const char *list,
                     bool optional, struct error *error)
{
    size_t events = columns->schema->count, kept = columns->count;
    bool ok = columns_add_list(columns, list, optional, error);

    for (size_t i = kept; i < columns->count; i++) {
        int missing = missing_event(input, &columns->items[i]);
        if (missing < 0) {
            columns->items[kept++] = columns->items[i];
            continue;
        }
        ok = ok && (optional || not_recorded(input, missing, error));
        formula_free(&columns->items[i].formula);
    }
    columns->count = kept;
    columns->schema->count = events;
    return ok;
}

static bool add_view(struct replay_input *input, struct columns *columns, const struct view *view,
                     struct error *error)
{
    size_t before = columns->count;

    if (!add_list(input, columns, view->columns, true, error) ||
        (*view->fallback && !columns_use_pmu(columns) &&
         !add_list(input, columns, view->fallback, true, error)))
        return false;
    if (columns->count == before)
        text_copy(columns->why_empty, sizeof columns->why_empty,
                  "none of its events is in the recording");
    return true;
}

struct columns *replay_input_view(struct replay_input *input, const struct view *view,
                                  struct error *error)
{
    struct columns *columns = start_columns(input, error);

    if (columns && add_view(input, columns, view, error))
        return columns;
    columns_free(columns);
    return NULL;
}

bool replay_input_has(struct replay_input *input, const char *name, struct error *error)
{
    struct columns *columns = start_columns(input, error);
    bool ok = columns && add_list(input, columns, name, false, error);

    columns_free(columns);
    return ok;
}

/* -e and --view replace the recorded columns; -M adds to them. */
static bool make_columns(struct replay_input *input, struct error *error)
{
    struct selection *selection = &input->selection;
    struct columns *columns = selection->columns =
        selection->view || selection->events.count > 0
            ? start_columns(input, error)
            : reader_columns(&input->player.reader, &selection->catalog, error);
    bool ok = columns != NULL;

    for (size_t i = 0; ok && i < selection->events.count; i++)
        ok = add_list(input, columns, selection->events.items[i], false, error);
    for (size_t i = 0; ok && i < selection->metrics.count; i++)
        ok = add_list(input, columns, selection->metrics.items[i], false, error);
    if (!ok || !selection->view)
        return ok;
    ok = add_view(input, columns, selection->view, error);
    if (*columns->why_empty)
        notices_add(&selection->notices, "the view %s is empty: %s", selection->view->name,
                    columns->why_empty);
    return ok;
}

static bool load(struct replay_input *input, const char *path, bool with_index, struct error *error)
{
    struct selection *selection = &input->selection;
    struct player *player = &input->player;

    selection->is_for_other_machine = true;
    if (!selection_load(selection, error) ||
        !player_open(player, path, &selection->schema, &selection->notices, error))
        return false;
    if (schema_is_simulated(&selection->schema))
        return error_set(error, ERROR_USAGE,
                         "%s holds simulated counts, which have no time; use it with 'pptop "
                         "compare' or --baseline",
                         player->reader.name);
    define_metrics(input);
    if (!selection->view_name)
        selection->view = NULL;
    bool is_file = player->reader.csv.size > 0;
    if (with_index && !is_file)
        return error_set(error, ERROR_USAGE,
                         "the dashboard needs a file that it can seek in; for a pipe, add -b");
    /* Later frames may bring events that the options name, or that a later pass counts. */
    bool looks_ahead =
        with_index || selection->view || selection->events.count > 0 || player->reader.at.run > 0;
    for (size_t i = 0; !looks_ahead && i < selection->metrics.count; i++)
        looks_ahead = !replay_input_has(input, selection->metrics.items[i], error);
    if (looks_ahead && is_file && !player_scan(player, with_index, error))
        return false;
    size_t events = selection->schema.count;
    if (!make_columns(input, error))
        return false;
    return selection->schema.count == events || not_recorded(input, (int)events, error);
}

struct replay_input *replay_input_open(const char *path, const struct selection *options,
                                       bool with_index, struct error *error)
{
    struct replay_input *input = mem_alloc(1, sizeof *input);

    input->selection = *options;
    if (load(input, path, with_index, error))
        return input;
    replay_input_close(input);
    return NULL;
}

void replay_input_close(struct replay_input *input)
{
    if (!input)
        return;
    player_close(&input->player);
    selection_free(&input->selection);
    free(input);
}

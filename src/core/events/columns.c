#include "core/events/columns.h"

#include "core/events/grammar.h"
#include "core/events/modifiers.h"
#include "core/memory.h"
#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* How a formula's names become events. */
struct binding {
    const struct columns *columns;
    unsigned modes; /* for operands that name none */
    bool existing;  /* only events that are columns already will do */
};

static bool is_event_column(const struct columns *columns, int event)
{
    for (size_t i = 0; i < columns->count; i++)
        if (!columns->items[i].metric && columns->items[i].event == event)
            return true;
    return false;
}

/* In `{cycles}:u` the label is "cycles", which must not mix its modes into a ratio of others. */
static int find_labelled(const struct binding *binding, const char *name)
{
    const struct schema *schema = binding->columns->schema;
    int index = schema_find_label(schema, name);
    const struct event *event = &schema->events[index < 0 ? 0 : index];
    bool has_other_modes =
        event->modes != binding->modes && !(event->generic && event->generic->ignores_mode);
    bool is_bare_name = strcasecmp(name, event->name) == 0 ||
                        (event->generic && generic_find(name) == event->generic);

    return has_other_modes && is_bare_name ? -1 : index;
}

static bool bind_operand(void *context, const char *name, struct operand *operand,
                         struct error *error)
{
    const struct binding *binding = context;
    struct schema *schema = binding->columns->schema;
    const struct metric *metric = catalog_metric(binding->columns->catalog, name);
    struct event event;

    if (metric) {
        operand->formula = metric->formula;
        return true;
    }
    operand->event = find_labelled(binding, name);
    if (operand->event < 0) {
        if (!grammar_parse_one(name, &event, error))
            return false;
        if (!event.modes && !(event.generic && event.generic->ignores_mode))
            event.modes = binding->modes;
        operand->event = binding->existing ? schema_find(schema, event.name, event.modes)
                                           : schema_find_or_add(schema, &event, error);
    }
    return operand->event >= 0 && (!binding->existing || operand->event == EVENT_TASK_CLOCK ||
                                   is_event_column(binding->columns, operand->event));
}

/* With `-e cycles:u,instructions:u`, ipc means those two and opens no others. */
static bool bind_to_columns(const struct columns *columns, const struct metric *metric,
                            struct formula *formula)
{
    struct error ignored;

    for (unsigned modes = 0; modes < MODES_END; modes++) {
        struct binding binding = {.columns = columns, .modes = modes, .existing = true};
        if (formula_compile(formula, metric->formula, bind_operand, &binding, &ignored))
            return true;
        formula_free(formula);
    }
    return false;
}

static int first_event(const struct formula *formula)
{
    for (size_t i = 0; i < formula->count; i++)
        if (formula->items[i].kind == STEP_EVENT)
            return formula->items[i].event;
    return -1;
}

static int find_clocked_cycles(const struct formula *formula, const struct schema *schema)
{
    int cycles = 0;
    bool has_clock = false;

    for (const struct step *step = formula->items; step < formula->items + formula->count; step++) {
        const struct event *event = step->kind == STEP_EVENT ? &schema->events[step->event] : NULL;
        has_clock |= event && event_account(event) == ACCOUNT_CPU_TIME;
        if (event && strcmp(event->name, "cycles") == 0)
            cycles = step->event;
    }
    return has_clock ? cycles : 0;
}

bool columns_append(struct columns *columns, struct column column, struct error *error)
{
    if (columns->count == COLUMNS_MAX) {
        formula_free(&column.formula);
        return error_set(error, ERROR_USAGE,
                         "too many columns: the limit is %d; ask for fewer events and metrics",
                         COLUMNS_MAX);
    }
    column.event = first_event(&column.formula);
    column.clocked_cycles = find_clocked_cycles(&column.formula, columns->schema);
    column.schema = columns->schema;
    column.name = column.metric ? column.metric->name : columns->schema->events[column.event].label;
    columns->items[columns->count++] = column;
    return true;
}

int columns_find(const struct columns *columns, const char *name)
{
    for (size_t i = 0; i < columns->count; i++)
        if (strcasecmp(columns->items[i].name, name) == 0)
            return (int)i;
    return -1;
}

/* True if the column is there already; asked for by name, it stops being optional. */
static bool keep_existing(struct columns *columns, const char *name, bool optional)
{
    int index = columns_find(columns, name);

    if (index >= 0)
        columns->items[index].optional &= optional;
    return index >= 0;
}

static bool add_event(struct columns *columns, int event, bool optional, struct error *error)
{
    struct column column = {.optional = optional};

    if (event < 0)
        return false;
    const char *label = columns->schema->events[event].label;
    if (catalog_metric(columns->catalog, label) || catalog_is_fixed_column(label))
        return error_set(error, ERROR_USAGE,
                         "'%s' already names a metric or a column; choose another name", label);
    if (keep_existing(columns, label, optional))
        return true;
    *LIST_PUSH(&column.formula) = (struct step){.kind = STEP_EVENT, .event = event};
    return columns_append(columns, column, error);
}

static bool add_metric(struct columns *columns, const struct metric *metric, bool optional,
                       struct error *error)
{
    struct column column = {.metric = metric, .optional = optional};
    struct binding binding = {.columns = columns};

    if (keep_existing(columns, metric->name, optional))
        return true;
    if (bind_to_columns(columns, metric, &column.formula) ||
        formula_compile(&column.formula, metric->formula, bind_operand, &binding, error))
        return columns_append(columns, column, error);
    formula_free(&column.formula);
    return error_prefix(error, "in the formula of %s: ", metric->name);
}

static bool add_named_metric(struct columns *columns, const char *name, struct error *error)
{
    const struct metric *metric = catalog_metric(columns->catalog, name);
    struct nearest nearest = {.wanted = name};

    if (metric)
        return add_metric(columns, metric, false, error);
    for (size_t i = 0; i < columns->catalog->metrics.count; i++)
        nearest_offer(&nearest, columns->catalog->metrics.items[i].name);
    return error_set(error, ERROR_USAGE,
                     "unknown metric '%s'%s; see 'pptop list', or define it with -M 'NAME=FORMULA'",
                     name, nearest_hint(&nearest));
}

/* An event typed twice is counted twice, as a test of multiplexing needs. */
static int place_typed(struct columns *columns, const struct event *event, struct error *error)
{
    struct schema *schema = columns->schema;

    for (size_t i = 0; i < schema->count; i++) {
        const struct event *old = &schema->events[i];
        bool same_group = old->typed_group == event->typed_group || i == EVENT_TASK_CLOCK;
        size_t stem = strcspn(old->label, "#");
        if (same_group && old->modes == event->modes && old->pinned == event->pinned &&
            strcasecmp(old->name, event->name) == 0 && stem == strlen(event->label) &&
            strncmp(old->label, event->label, stem) == 0 && !is_event_column(columns, (int)i))
            return (int)i;
    }
    return schema_add(schema, event, error);
}

/* Reuses an event of the schema where there is one, which a replay depends on. */
static bool add_listed(struct columns *columns, const struct event *event, bool optional,
                       struct error *error)
{
    const struct metric *metric = catalog_metric(columns->catalog, event->name);

    if (metric && event->modes && strcmp(metric->name, METRIC_DURATION) != 0)
        return error_set(error, ERROR_USAGE,
                         "%s is a metric; give the modifier to its events, which are in '%s'",
                         metric->name, metric->formula);
    if (metric)
        return add_metric(columns, metric, optional, error);
    int index = schema_find_label(columns->schema, event->label);
    if (index < 0)
        index = schema_find_or_add(columns->schema, event, error);
    return add_event(columns, index, optional, error);
}

bool columns_add_list(struct columns *columns, const char *list, bool optional, struct error *error)
{
    struct event_list *parsed = mem_alloc(1, sizeof *parsed);

    /* Keeps these groups apart from those of -e and of other lists. */
    parsed->groups = EVENTS_MAX;
    for (size_t i = 0; i < columns->schema->count; i++)
        if (columns->schema->events[i].typed_group > parsed->groups)
            parsed->groups = columns->schema->events[i].typed_group;
    bool ok = grammar_parse(list, parsed, error);
    for (size_t i = 0; ok && i < parsed->count; i++)
        ok = add_listed(columns, &parsed->items[i], optional, error);
    free(parsed);
    return ok;
}

static int typed_group_of(const struct columns *columns, size_t index)
{
    return index < columns->count && !columns->items[index].metric
               ? columns->schema->events[columns->items[index].event].typed_group
               : 0;
}

void columns_write_list(const struct columns *columns, struct buffer *list)
{
    for (size_t i = 0; i < columns->count; i++) {
        const struct column *column = &columns->items[i];
        const struct event *event = column->metric ? NULL : &columns->schema->events[column->event];
        int group = typed_group_of(columns, i);
        buffer_text(list, i ? "," : "");
        buffer_text(list, group && group != typed_group_of(columns, i - 1) ? "{" : "");
        char label[EVENT_TEXT_MAX];
        snprintf(label, sizeof label, "%.*s", (int)strcspn(column->name, "#"), column->name);
        /* An alias stays as it was typed. */
        buffer_text(list, !event || (!event->modes && generic_find(label)) ? label : event->name);
        if (event)
            modifiers_write(list, event);
        buffer_text(list, group && group != typed_group_of(columns, i + 1) ? "}" : "");
    }
}

static bool add_typed(struct columns *columns, const struct column_request *request,
                      struct error *error)
{
    struct event_list *parsed = mem_alloc(1, sizeof *parsed);
    bool ok = true;

    for (size_t i = 0; ok && i < request->event_count; i++)
        ok = grammar_parse(request->events[i], parsed, error);
    for (size_t i = 0; ok && i < parsed->count; i++) {
        struct event *event = &parsed->items[i];
        bool is_metric = catalog_metric(columns->catalog, event->name);
        if (!is_metric && !event->modes && !(event->generic && event->generic->ignores_mode))
            event->modes = request->modes;
        ok = is_metric ? add_listed(columns, event, false, error)
                       : add_event(columns, place_typed(columns, event, error), false, error);
    }
    free(parsed);
    return ok;
}

/*
 * The metrics with a note, which is the mark of one that explains an event. Generic events that
 * were asked for by name keep their ratio where the processor has a formula of its own.
 */
static void add_implied(struct columns *columns)
{
    struct error ignored;

    for (size_t i = 0; i < columns->catalog->metrics.count; i++) {
        struct column column = {.metric = &columns->catalog->metrics.items[i]};
        if (!*column.metric->note || columns_find(columns, column.metric->name) >= 0)
            continue;
        while (column.metric && !bind_to_columns(columns, column.metric, &column.formula))
            column.metric = column.metric->generic;
        if (column.metric)
            columns_append(columns, column, &ignored);
    }
}

struct columns *columns_create(struct schema *schema, const struct catalog *catalog,
                               const struct column_request *request, struct error *error)
{
    struct columns *columns = mem_alloc(1, sizeof *columns);

    columns->schema = schema;
    columns->catalog = catalog;
    bool ok = add_named_metric(columns, "cpu_pct", error) && add_typed(columns, request, error);
    for (size_t i = 0; ok && i < request->metric_count; i++)
        ok = add_named_metric(columns, request->metrics[i], error);
    if (ok && request->view)
        ok = columns_add_list(columns, request->view, true, error);
    else if (ok)
        add_implied(columns);
    if (ok)
        return columns;
    columns_free(columns);
    return NULL;
}

void columns_free(struct columns *columns)
{
    for (size_t i = 0; columns && i < columns->count; i++)
        formula_free(&columns->items[i].formula);
    free(columns);
}

void columns_want(const struct columns *columns)
{
    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        for (size_t i = 0; !column->lacks_counter && i < column->formula.count; i++) {
            if (column->formula.items[i].kind != STEP_EVENT)
                continue;
            struct event_plan *planned = &columns->schema->plans[column->formula.items[i].event];
            planned->optional = column->optional && (planned->optional || !planned->wanted);
            planned->prefer_proc = column->is_unseen && (planned->prefer_proc || !planned->wanted);
            planned->wanted = true;
        }
    }
}

static bool is_false_frequency(const struct column *column)
{
    return column->clocked_cycles &&
           !schema_counts_all_time(column->schema, column->clocked_cycles);
}

struct value column_evaluate(const struct column *column, const struct value *events,
                             double seconds)
{
    return is_false_frequency(column) ? (struct value){.state = VALUE_UNDEFINED}
                                      : formula_evaluate(&column->formula, events, seconds);
}

static bool column_countable(const struct column *column, const struct schema *schema)
{
    for (size_t i = 0; i < column->formula.count; i++) {
        const struct step *step = &column->formula.items[i];
        if (step->kind == STEP_EVENT && schema->plans[step->event].state != VALUE_EXACT)
            return false;
    }
    return !is_false_frequency(column);
}

static void columns_remove(struct columns *columns, size_t index)
{
    struct column *column = &columns->items[index];

    formula_free(&column->formula);
    memmove(column, column + 1, (--columns->count - index) * sizeof *column);
}

void columns_drop_uncountable(struct columns *columns)
{
    for (size_t i = columns->count; i-- > 0;)
        if (columns->items[i].optional && !column_countable(&columns->items[i], columns->schema))
            columns_remove(columns, i);
}

/* How many PMU groups a column's operands are in: 0, 1, or 2 for more. */
static int count_groups(const struct column *column, const struct schema *schema)
{
    int first = 0;

    for (size_t i = 0; i < column->formula.count; i++) {
        const struct step *step = &column->formula.items[i];
        int group = step->kind == STEP_EVENT ? schema->plans[step->event].group : 0;
        if (group && first && group != first)
            return 2;
        first = first ? first : group;
    }
    return first != 0;
}

bool column_crosses_groups(const struct column *column, const struct schema *schema)
{
    return count_groups(column, schema) > 1;
}

bool columns_use_pmu(const struct columns *columns)
{
    for (size_t i = 0; i < columns->count; i++)
        if (count_groups(&columns->items[i], columns->schema) > 0)
            return true;
    return false;
}

/* Makes a recording's columns again. */
#include "core/memory.h"
#include "io/recording/reader.h"

#include <string.h>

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

static bool add_event_column(struct columns *columns, int event, struct error *error)
{
    struct column column = {0};

    *LIST_PUSH(&column.formula) = (struct step){.kind = STEP_EVENT, .event = event};
    return columns_append(columns, column, error);
}

static bool add_recorded(struct columns *columns, const struct recorded_column *recorded,
                         bool by_name, struct error *error)
{
    const struct metric *metric = catalog_metric(columns->catalog, recorded->metric);
    struct rebinding binding = {columns->catalog, &recorded->operands, 0};
    int first = recorded->operands.count > 0 ? recorded->operands.items[0].event : -1;

    if (metric ? columns_find(columns, metric->name) >= 0 : first < 0)
        return true;
    if (!metric)
        return add_event_column(columns, first, error);
    if (by_name)
        return columns_add_list(columns, metric->name, false, error);
    struct column column = {.metric = metric};
    if (formula_compile(&column.formula, metric->formula, bind_as_recorded, &binding, error))
        return columns_append(columns, column, error);
    formula_free(&column.formula);
    return error_prefix(error, "in the recorded formula of %s: ", metric->name);
}

/* Such as a metric that -M defines anew, whose operands are not the recorded ones. */
static bool any_redefined(const struct reader *reader, const struct catalog *catalog)
{
    for (size_t i = 0; i < reader->metrics.metrics.count; i++) {
        const struct metric *recorded = &reader->metrics.metrics.items[i];
        const struct metric *metric = catalog_metric(catalog, recorded->name);
        if (!metric || strcmp(metric->formula, recorded->formula) != 0)
            return true;
    }
    return false;
}

struct columns *reader_columns(const struct reader *reader, const struct catalog *catalog,
                               struct error *error)
{
    struct columns *columns = mem_alloc(1, sizeof *columns);
    bool by_name = any_redefined(reader, catalog);

    columns->schema = reader->schema;
    columns->catalog = catalog;
    bool ok = columns_add_list(columns, "cpu_pct", false, error);
    for (size_t i = 0; ok && i < reader->columns.count; i++)
        ok = add_recorded(columns, &reader->columns.items[i], by_name, error);
    for (size_t i = 0; ok && reader->columns.count == 0 && i < reader->schema->count; i++)
        if (reader->schema->plans[i].wanted)
            ok = add_event_column(columns, (int)i, error);
    if (ok)
        return columns;
    columns_free(columns);
    return NULL;
}

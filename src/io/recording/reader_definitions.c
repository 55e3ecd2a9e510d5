/* The rows that say how to read the frames. Keys that a later pptop may add are ignored. */
#include "core/memory.h"
#include "core/text.h"
#include "io/recording/reader.h"
#include "io/recording/reader_rows.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The part after a colon is the user's, as in param:N, and its case matters. */
static struct fact *find_fact(const struct reader *reader, const char *key)
{
    for (size_t i = 0; i < reader->facts.count; i++)
        if ((strchr(key, ':') ? strcmp : strcasecmp)(reader->facts.items[i].key, key) == 0)
            return &reader->facts.items[i];
    return NULL;
}

const char *reader_fact(const struct reader *reader, const char *key)
{
    const struct fact *fact = find_fact(reader, key);

    return fact ? fact->text : "";
}

bool reader_take_fact(struct reader *reader, struct error *error)
{
    const char *key = cell_text(reader, FIELD_KEY);
    struct fact *fact = find_fact(reader, key);

    if (!fact && reader->facts.count == RECORDING_FACTS_MAX)
        return error_set(error, ERROR_USAGE, "more facts than the limit of %d",
                         RECORDING_FACTS_MAX);
    if (!fact) {
        fact = LIST_PUSH(&reader->facts);
        *fact = (struct fact){.key = mem_string(key)};
    }
    free(fact->text);
    fact->text =
        mem_string(cell_text(reader, *reader->csv.cells[FIELD_VALUE] ? FIELD_VALUE : FIELD_TEXT));
    return true;
}

static bool add_event(struct reader *reader, size_t id, const char *label, struct error *error)
{
    struct schema *schema = reader->schema;
    int same = schema_find_label(schema, label);

    if (id != reader->at.event_count || !*label || (same >= 0 && (size_t)same != id))
        return error_set(error, ERROR_USAGE,
                         "event %zu is out of order, or has no label of its own", id);
    recording_blank_event(schema, id);
    text_copy(schema->events[id].label, sizeof schema->events[id].label, label);
    /* After a seek, the later events are there already. */
    if (++reader->at.event_count > schema->count)
        schema->count = reader->at.event_count;
    reader->readings = mem_resize(reader->readings, schema->count, sizeof *reader->readings);
    return true;
}

static bool set_event_text(struct event *event, struct event_plan *planned, const char *key,
                           const char *text, struct error *error)
{
    if (strcasecmp(key, "name") == 0) {
        text_copy(event->name, sizeof event->name, text);
        event->generic = generic_find(text);
    } else if (strcasecmp(key, "unit") == 0) {
        text_copy(event->unit, sizeof event->unit, text);
    } else if (strcasecmp(key, "cause") == 0) {
        text_copy(planned->cause, sizeof planned->cause, text);
    } else if (strcasecmp(key, "state") == 0) {
        return cell_state(text, &planned->state, error);
    } else if (strcasecmp(key, "source") == 0) {
        int source = cell_choose(text, recording_sources, "source", error);
        planned->source = source < 0 ? SOURCE_NONE : (enum event_source)source;
    } else if (strcasecmp(key, "scale") == 0) {
        char *end;
        event->scale = strtod(text, &end);
        return (!*end && event->scale > 1e-100 && event->scale < 1e100) ||
               error_set(error, ERROR_USAGE, "the scale '%.40s' is not a positive number", text);
    }
    return true;
}

static void set_event_number(struct event *event, struct event_plan *planned, const char *key,
                             int number)
{
    if (strcasecmp(key, "modes") == 0)
        event->modes = (unsigned)number;
    else if (strcasecmp(key, "typed_group") == 0)
        event->typed_group = number;
    else if (strcasecmp(key, "group") == 0)
        planned->group = number;
    else if (strcasecmp(key, "wanted") == 0)
        planned->wanted = number;
    else if (strcasecmp(key, "narrowed") == 0)
        planned->narrowed = number;
    else if (strcasecmp(key, "running_hidden") == 0)
        planned->running_hidden = number;
}

bool reader_take_event(struct reader *reader, struct error *error)
{
    const char *key = cell_text(reader, FIELD_KEY), *text = cell_text(reader, FIELD_TEXT);
    uint64_t id, number;

    if (!cell_number(reader, FIELD_ID, COUNT_OF(reader->schema->events) - 1, &id, error) ||
        !cell_number(reader, FIELD_VALUE, SHRT_MAX, &number, error))
        return false;
    if (reader->rows > 0)
        return error_set(error, ERROR_USAGE, "an event is defined in the middle of a frame");
    if (strcasecmp(key, "label") == 0)
        return add_event(reader, id, text, error);
    if (id >= reader->at.event_count)
        return error_set(error, ERROR_USAGE, "event %d has no label yet", (int)id);
    struct event *event = &reader->schema->events[id];
    struct event_plan *planned = &reader->schema->plans[id];
    set_event_number(event, planned, key, (int)number);
    return set_event_text(event, planned, key, text, error);
}

bool reader_take_metric(struct reader *reader, struct error *error)
{
    const char *key = cell_text(reader, FIELD_KEY), *text = cell_text(reader, FIELD_TEXT);
    struct catalog *catalog = &reader->metrics;

    if (reader->has_columns)
        return true;
    if (strcasecmp(key, "name") == 0)
        return catalog_set_metric(catalog, text, "formula", "", error);
    if (catalog->metrics.count == 0)
        return error_set(error, ERROR_USAGE, "a metric has no name");
    /* The other keys only say how it is shown. */
    return catalog_set_metric(catalog, catalog->metrics.items[catalog->metrics.count - 1].name, key,
                              text, error) ||
           strcasecmp(key, "formula") != 0;
}

void reader_define_metrics(const struct reader *reader, struct catalog *catalog)
{
    for (size_t i = 0; i < reader->metrics.metrics.count; i++) {
        const struct metric *from = &reader->metrics.metrics.items[i];
        const char *const keys[][2] = {
            {"formula", from->formula}, {"heading", from->heading},
            {"help", from->help},       {"note", from->note},
            {"advice", from->advice},   {"rest_advice", from->rest_advice},
            {"part_of", from->part_of}};
        struct error ignored;
        for (size_t k = 0; k < COUNT_OF(keys); k++)
            catalog_set_metric(catalog, from->name, keys[k][0], keys[k][1], &ignored);
        struct metric *to = (struct metric *)catalog_metric(catalog, from->name);
        if (to) {
            to->low = from->low;
            to->high = from->high;
            to->better = from->better;
            to->decimals = from->decimals;
        }
    }
}

static bool add_operand(struct reader *reader, const char *label, struct error *error)
{
    struct formula *operands = &reader->columns.items[reader->columns.count - 1].operands;
    int event = reader_find_event(reader, label, error);

    if (event >= 0)
        *LIST_PUSH(operands) = (struct step){.kind = STEP_EVENT, .event = event};
    return event >= 0;
}

bool reader_take_column(struct reader *reader, struct error *error)
{
    const char *key = cell_text(reader, FIELD_KEY), *text = cell_text(reader, FIELD_TEXT);
    bool is_metric = strcasecmp(key, "metric") == 0;

    if (reader->has_columns)
        return true;
    if (strcasecmp(key, "operand") == 0 && reader->columns.count > 0)
        return add_operand(reader, text, error);
    if (!is_metric && strcasecmp(key, "event") != 0)
        return true;
    if (reader->columns.count == COLUMNS_MAX)
        return error_set(error, ERROR_USAGE, "more columns than the limit of %d", COLUMNS_MAX);
    struct recorded_column *column = LIST_PUSH(&reader->columns);
    *column = (struct recorded_column){0};
    if (!is_metric)
        return add_operand(reader, text, error);
    text_copy(column->metric, sizeof column->metric, text);
    return catalog_metric(&reader->metrics, text) ||
           error_set(error, ERROR_USAGE, "no earlier row defines the metric '%.80s'", text);
}

#include "io/export/interval_json.h"

#include "core/memory.h"
#include "core/text.h"
#include "io/export/interval_csv.h"

#include <math.h>
#include <stdlib.h>

json_t *jsonl_number(bool known, double number)
{
    if (!known || !isfinite(number))
        return json_null();
    return number == floor(number) && fabs(number) < 0x1p63 ? json_integer((json_int_t)number)
                                                            : json_real(number);
}

json_t *jsonl_text(const char *text)
{
    char *clean = mem_string(text);

    text_clean(clean);
    json_t *string = json_string(clean);
    free(clean);
    return string;
}

json_t *jsonl_flags(unsigned flags)
{
    json_t *names = json_array();

    for (; flags; flags &= flags - 1)
        json_array_append_new(names, json_string(row_flag_name(flags & -flags)));
    return names;
}

static int append(const char *bytes, size_t size, void *out)
{
    buffer_bytes(out, bytes, size);
    return 0;
}

static void dump(struct buffer *out, json_t *object, size_t flags)
{
    json_dump_callback(object, append, out, JSON_COMPACT | JSON_REAL_PRECISION(15) | flags);
    json_decref(object);
}

void jsonl_line(struct buffer *out, json_t *object)
{
    dump(out, object, 0);
    buffer_char(out, '\n');
}

static json_t *values_of(const struct columns *columns, const struct row *row)
{
    json_t *events = json_object(), *metrics = json_object();

    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        struct value value = row_value(row, column);
        json_t *cell =
            json_pack("{so ss}", "value", jsonl_number(value_known(&value), value.amount), "state",
                      value_state_name(value.state));
        json_t *name = jsonl_text(column->name);
        if (!column->metric) {
            double pct = 0;
            bool has_pct = value_running_pct(&value, &pct);
            json_object_set_new(cell, "per_s",
                                jsonl_number(value_known(&value), value.amount / row->seconds));
            json_object_set_new(cell, "running_pct", jsonl_number(has_pct, pct));
        }
        json_object_set_new(column->metric ? metrics : events, json_string_value(name), cell);
        json_decref(name);
    }
    return json_pack("{so so}", "events", events, "metrics", metrics);
}

static void put_id(struct buffer *out, const char *key, int id)
{
    buffer_text(out, key);
    if (id > 0)
        buffer_integer(out, (uint64_t)id);
    else
        buffer_text(out, "null");
}

/* Building an object for each idle thread would be most of the export's cost. */
static void put_identity(struct buffer *out, const struct row *row)
{
    buffer_text(out, ",\"kind\":\"");
    buffer_text(out, row_kind_name(row->kind));
    put_id(out, "\",\"pid\":", row->pid);
    put_id(out, ",\"tid\":", row->tid);
    buffer_text(out, ",\"name\":");
    dump(out, jsonl_text(row->name), JSON_ENCODE_ANY);
    buffer_char(out, ',');
}

static json_t *details_of(const struct columns *columns, const struct table *table,
                          const struct row *row)
{
    json_t *object =
        json_pack("{so}", "flags",
                  jsonl_flags(row->values == table->idle ? row->flags : row_flags(row, columns)));

    if (table->options.by != ROW_THREAD) {
        json_object_set_new(object, "members", jsonl_number(row->members, (double)row->members));
        json_object_set_new(object, "busiest_pct", jsonl_number(true, row->busiest_pct));
    }
    if (row_kinds[row->kind].has_calls) {
        const struct region_events extra = region_events_of(columns);
        for (const int *event = extra.items; event < extra.items + extra.count; event++)
            json_object_set_new(
                object, columns->schema->events[*event].name,
                jsonl_number(value_known(&row->values[*event]), row->values[*event].amount));
    }
    if (row->kind == ROW_TOTAL && table->interval->marked)
        json_object_set_new(object, "marked", json_true());
    json_object_update_new(object, values_of(columns, row));
    return object;
}

void jsonl_rows(struct buffer *out, const struct columns *columns, const struct table *table)
{
    /* All rows start alike, and most are idle and end alike, so those parts are made once. */
    struct buffer start = {0}, idle = {0};

    buffer_char(&start, '{');
    dump(&start,
         json_pack("{sf sf}", "time", (double)table->interval->end_ns / 1e9, "interval",
                   (double)table->interval->length_ns / 1e9),
         JSON_EMBED);
    for (const struct row *row = table->items; row < table->items + table->count; row++) {
        bool is_plain = row->kind == ROW_THREAD && row->values == table->idle && !row->flags;
        buffer_bytes(out, start.data, start.length);
        put_identity(out, row);
        if (!is_plain || idle.length == 0)
            dump(is_plain ? &idle : out, details_of(columns, table, row), JSON_EMBED);
        if (is_plain)
            buffer_bytes(out, idle.data, idle.length);
        buffer_text(out, "}\n");
    }
    buffer_free(&start);
    buffer_free(&idle);
}

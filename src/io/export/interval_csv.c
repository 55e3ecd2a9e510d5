#include "io/export/interval_csv.h"

#include <csv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static bool is_plain(char c)
{
    return (c >= '-' && c <= ':') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '_' ||
           c == ' ' || c == '#' || c == '(' || c == ')';
}

void csv_text(struct buffer *out, const char *text)
{
    const char *start = text;
    struct buffer inert = {0};
    size_t length = 0;

    while (*start == ' ')
        start++;
    bool is_formula = *start == '=' || *start == '+' || *start == '-' || *start == '@';
    while (is_plain(text[length]))
        length++;
    if (!text[length] && !is_formula && start == text && (length == 0 || text[length - 1] != ' ')) {
        buffer_bytes(out, text, length);
        return;
    }
    buffer_text(&inert, is_formula ? "'" : "");
    buffer_text(&inert, text);
    size_t room = 2 * inert.length + 2;
    out->length += csv_write(buffer_reserve(out, room), room, buffer_string(&inert), inert.length);
    buffer_free(&inert);
}

static void put_heading(struct buffer *out, const char *name, const char *suffix)
{
    char heading[EVENT_TEXT_MAX + 16];

    snprintf(heading, sizeof heading, "%s%s", name, suffix);
    buffer_char(out, ',');
    csv_text(out, heading);
}

struct region_events region_events_of(const struct columns *columns)
{
    struct region_events found = {0};

    for (const struct generic_event *generic = generic_events; generic->name; generic++) {
        int event =
            generic->kind == GENERIC_REGION ? schema_find(columns->schema, generic->name, 0) : -1;
        if (event >= 0 && columns_find(columns, columns->schema->events[event].label) < 0)
            found.items[found.count++] = event;
    }
    return found;
}

void csv_header(struct buffer *out, const struct columns *columns, enum row_kind by)
{
    const struct region_events extra = region_events_of(columns);

    buffer_text(out, "time,interval,kind,pid,tid,name");
    for (size_t i = 0; i < columns->count; i++) {
        if (!columns->items[i].metric) {
            put_heading(out, columns->items[i].name, "");
            put_heading(out, columns->items[i].name, "_per_s");
            put_heading(out, columns->items[i].name, "_running_pct");
        }
    }
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i].metric)
            put_heading(out, columns->items[i].name, "");
    buffer_text(out, by == ROW_THREAD ? "" : ",members,busiest_pct");
    for (size_t i = 0; i < extra.count; i++)
        put_heading(out, columns->schema->events[extra.items[i]].label, "");
    buffer_text(out, ",flags\n");
}

void csv_number(struct buffer *out, bool known, double number)
{
    buffer_char(out, ',');
    if (known)
        buffer_number(out, number);
}

static void put_values(struct buffer *out, const struct columns *columns, const struct row *row)
{
    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        if (column->metric)
            continue;
        const struct value *value = &row->values[column->event];
        double pct = 0;
        bool has_pct = value_running_pct(value, &pct);
        csv_number(out, value_known(value), value->amount);
        csv_number(out, value_known(value), value->amount / row->seconds);
        csv_number(out, has_pct, pct < 100 ? fmin(pct, 99.999) : pct);
    }
    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        if (column->metric) {
            struct value value = row_value(row, column);
            csv_number(out, value_known(&value), value.amount);
        }
    }
}

static void put_id(struct buffer *out, int id)
{
    buffer_char(out, ',');
    if (id > 0)
        buffer_integer(out, (uint64_t)id);
}

void csv_flags(struct buffer *out, unsigned flags)
{
    for (; flags; flags &= flags - 1) {
        buffer_text(out, row_flag_name(flags & -flags));
        if (flags & (flags - 1))
            buffer_char(out, ' ');
    }
}

static void put_start(struct buffer *out, const struct interval *interval, const struct row *row)
{
    buffer_fixed(out, (double)interval->end_ns / 1e9, 9);
    buffer_char(out, ',');
    buffer_fixed(out, row->seconds, 9);
    buffer_char(out, ',');
    buffer_text(out, row_kind_name(row->kind));
    put_id(out, row->pid);
}

static void put_end(struct buffer *out, const struct columns *columns, const struct table *table,
                    const struct region_events *extra, const struct row *row)
{
    put_values(out, columns, row);
    if (table->options.by != ROW_THREAD) {
        csv_number(out, row->members > 0, (double)row->members);
        csv_number(out, !isnan(row->busiest_pct), row->busiest_pct);
    }
    for (const int *event = extra->items; event < extra->items + extra->count; event++)
        csv_number(out, value_known(&row->values[*event]), row->values[*event].amount);
    buffer_char(out, ',');
    csv_flags(out, row_flags(row, columns));
    buffer_char(out, '\n');
}

void csv_rows(struct buffer *out, const struct columns *columns, const struct table *table)
{
    const struct region_events extra = region_events_of(columns);
    /* Most rows are idle, and start and end alike, so those parts are made once. */
    struct buffer start = {0}, idle_end = {0};
    const struct row *idle = NULL;

    for (const struct row *row = table->items; row < table->items + table->count; row++) {
        if (row == table->items || row->seconds != row[-1].seconds || row->kind != row[-1].kind ||
            row->pid != row[-1].pid) {
            start.length = 0;
            put_start(&start, table->interval, row);
        }
        buffer_bytes(out, start.data, start.length);
        put_id(out, row->tid);
        buffer_char(out, ',');
        csv_text(out, row->name);
        if (row->values != table->idle) {
            put_end(out, columns, table, &extra, row);
            continue;
        }
        if (!idle || row->seconds != idle->seconds || row->flags != idle->flags ||
            row->members != idle->members) {
            idle = row;
            idle_end.length = 0;
            put_end(&idle_end, columns, table, &extra, row);
        }
        buffer_bytes(out, idle_end.data, idle_end.length);
    }
    buffer_free(&start);
    buffer_free(&idle_end);
}

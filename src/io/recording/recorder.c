#include "io/recording/recorder.h"

#include "core/memory.h"
#include "core/rows/table.h"
#include "core/text.h"
#include "io/config.h"
#include "io/recording/host_rows.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Any row but those of tasks. `id` is left out if negative, and `value` if NULL. */
static void put_row(struct buffer *out, const char *record, int64_t id, const char *key,
                    const int64_t *value, const char *text)
{
    buffer_format(out, "%s,,", record);
    if (id >= 0)
        buffer_integer(out, (uint64_t)id);
    buffer_char(out, ',');
    put_text(out, key);
    buffer_char(out, ',');
    if (value)
        buffer_format(out, "%lld", (long long)*value);
    buffer_text(out, ",,,,,,,,,");
    put_text(out, text);
    buffer_char(out, '\n');
}

void recorder_fact(struct recorder *recorder, const char *key, const char *text)
{
    put_row(&recorder->text, "fact", -1, key, NULL, text);
}

static void put_origin(struct recorder *recorder, const struct origin *origin)
{
    struct run_facts facts = {0};

    run_facts_of_origin(&facts, origin);
    for (enum run_fact i = 0; i < RUN_FACTS; i++)
        if (i == FACT_PROCESSORS)
            put_row(&recorder->text, "fact", -1, run_fact_keys[i],
                    &(int64_t){strtol(facts.items[i], NULL, 10)}, "");
        else if (facts.items[i])
            recorder_fact(recorder, run_fact_keys[i], facts.items[i]);
    run_facts_free(&facts);
    if (origin->interval_ns)
        put_row(&recorder->text, "fact", -1, "interval_ns",
                &(int64_t){(int64_t)origin->interval_ns}, "");
}

void recorder_begin(struct recorder *recorder, const struct schema *schema,
                    const struct origin *origin)
{
    recorder->schema = schema;
    recorder->has_stacks = origin->has_stacks;
    recorder->written = mem_alloc(1, sizeof *recorder->written);
    for (size_t i = 0; i < FIELDS; i++)
        buffer_format(&recorder->text, "%s%c", recording_fields[i], i + 1 < FIELDS ? ',' : '\n');
    put_row(&recorder->text, "pptop", -1, "version",
            &(int64_t){origin->has_stacks ? RECORDING_VERSION : 1}, PACKAGE_STRING);
    put_origin(recorder, origin);
}

static void put_event(struct buffer *out, int id, const struct schema *written,
                      const struct schema *schema)
{
    const struct event *old = &written->events[id], *new = &schema->events[id];
    const struct event_plan *old_plan = &written->plans[id], *new_plan = &schema->plans[id];
    const struct {
        const char *key, *old, *new;
    } texts[] = {
        {"name", old->name, new->name},
        {"unit", old->unit, new->unit},
        {"source", recording_sources[old_plan->source], recording_sources[new_plan->source]},
        {"state", value_state_name(old_plan->state), value_state_name(new_plan->state)},
        {"cause", old_plan->cause, new_plan->cause},
    };
    const struct {
        const char *key;
        int64_t old, new;
    } numbers[] = {
        {"modes", old->modes, new->modes},
        {"typed_group", old->typed_group, new->typed_group},
        {"group", old_plan->group, new_plan->group},
        {"wanted", old_plan->wanted, new_plan->wanted},
        {"narrowed", old_plan->narrowed, new_plan->narrowed},
        {"running_hidden", old_plan->running_hidden, new_plan->running_hidden},
    };
    char scale[32];

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (strcmp(texts[i].old, texts[i].new) != 0)
            put_row(out, "event", id, texts[i].key, NULL, texts[i].new);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (numbers[i].old != numbers[i].new)
            put_row(out, "event", id, numbers[i].key, &numbers[i].new, "");
    if (old->scale != new->scale) {
        snprintf(scale, sizeof scale, "%.17g", new->scale);
        put_row(out, "event", id, "scale", NULL, scale);
    }
}

/* Whatever has changed among the first `count` events. */
static void put_schema(struct recorder *recorder, size_t count)
{
    struct schema *written = recorder->written;

    for (size_t i = 0; i < count; i++) {
        const struct event *event = &recorder->schema->events[i];
        if (i == written->count) {
            put_row(&recorder->text, "event", (int)i, "label", NULL, event->label);
            recorder->labels = mem_resize(recorder->labels, i + 1, sizeof *recorder->labels);
            recorder->labels[i] = (struct buffer){0};
            put_text(&recorder->labels[i], event->label);
            recording_blank_event(written, written->count++);
        }
        put_event(&recorder->text, (int)i, written, recorder->schema);
        written->events[i] = *event;
        written->plans[i] = recorder->schema->plans[i];
    }
}

static void put_metric(struct buffer *out, int id, const struct metric *metric)
{
    char low[32], high[32], decimals[16];

    snprintf(low, sizeof low, "%.15g", metric->low);
    snprintf(high, sizeof high, "%.15g", metric->high);
    snprintf(decimals, sizeof decimals, "%d", metric->decimals);
    const char *const keys[][2] = {
        {"name", metric->name},
        {"formula", metric->formula},
        {"heading", metric->heading},
        {"help", metric->help},
        {"note", metric->note},
        {"advice", metric->advice},
        {"rest_advice", metric->rest_advice},
        {"part_of", metric->part_of},
        {"low", isnan(metric->low) ? "" : low},
        {"high", isnan(metric->high) ? "" : high},
        {"better", recording_betters[metric->better]},
        {"decimals", metric->decimals < 0 ? "" : decimals},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (*keys[i][1])
            put_row(out, "metric", id, keys[i][0], NULL, keys[i][1]);
}

struct metric_use {
    const struct catalog *catalog;
    bool used[CATALOG_ENTRIES_MAX];
};

static bool note_use(void *context, const char *name, struct operand *operand, struct error *error)
{
    struct metric_use *use = context;
    const struct metric *metric = catalog_metric(use->catalog, name);

    (void)error;
    *operand = (struct operand){.formula = metric ? metric->formula : NULL};
    if (metric)
        use->used[metric - use->catalog->metrics.items] = true;
    return true;
}

/*
 * The user's own, this processor's, and the generic ones that the columns use: a later pptop may
 * change those.
 */
static void put_metrics(struct buffer *out, const struct columns *columns)
{
    const struct catalog *catalog = columns->catalog;
    struct metric_use use = {catalog, {0}};
    struct catalog built_in = {.defers_waits = true};
    struct error ignored;

    for (size_t i = 0; i < columns->count; i++) {
        struct formula formula = {0};
        if (columns->items[i].metric)
            formula_compile(&formula, columns->items[i].name, note_use, &use, &ignored);
        formula_free(&formula);
    }
    config_load(&built_in, "/dev/null", &ignored);
    for (size_t i = 0, id = 0; i < catalog->metrics.count; i++) {
        const struct metric *metric = &catalog->metrics.items[i];
        const struct metric *original = catalog_metric(&built_in, metric->name);
        int shown = columns_find(columns, metric->name);
        /* A column may have the generic formula in place of the processor's. */
        if (shown >= 0 && columns->items[shown].metric)
            metric = columns->items[shown].metric;
        if (use.used[i] || !original || strcmp(original->formula, metric->formula) != 0 ||
            strcmp(original->help, metric->help) != 0)
            put_metric(out, (int)id++, metric);
    }
    catalog_free(&built_in);
}

void recorder_columns(struct recorder *recorder, const struct columns *columns)
{
    struct buffer *out = &recorder->text;

    put_schema(recorder, recorder->schema->count);
    put_metrics(out, columns);
    for (int i = 0; i < (int)columns->count; i++) {
        const struct column *column = &columns->items[i];
        put_row(out, "column", i, column->metric ? "metric" : "event", NULL, column->name);
        for (size_t s = 0; column->metric && s < column->formula.count; s++)
            if (column->formula.items[s].kind == STEP_EVENT)
                put_row(out, "column", i, "operand", NULL,
                        recorder->schema->events[column->formula.items[s].event].label);
    }
}

void recorder_run(struct recorder *recorder, uint64_t run, uint64_t pass)
{
    put_row(&recorder->text, "run", (int64_t)run, "pass", &(int64_t){(int64_t)pass}, "");
}

void recorder_measure(struct recorder *recorder, const struct recorded_measure *measure)
{
    put_row(&recorder->text, "measure", -1, measure->name, &measure->value, "");
}

static void put_task(struct buffer *out, uint64_t time_ns, const struct task_info *info)
{
    put_start(out, "task", time_ns, info->id);
    buffer_text(out, task_kind_names[info->kind]);
    buffer_text(out, ",,,,");
    row_write_flags(out, info->flags);
    put_number(out, info->pid > 0, (uint64_t)info->pid);
    put_number(out, info->tid > 0, (uint64_t)info->tid);
    put_number(out, info->ppid > 0, (uint64_t)info->ppid);
    put_number(out, true, info->born_ns);
    put_number(out, info->exit_ns > 0, info->exit_ns);
    buffer_char(out, ',');
    put_text(out, info->name);
    buffer_char(out, '\n');
}

static void put_readings(struct recorder *recorder, const struct frame *frame, size_t entry,
                         struct row_tally *tally)
{
    const struct reading *reading = frame_readings(frame, entry);
    struct buffer *out = &recorder->text;

    for (size_t i = 0; i < frame->event_count; i++, reading++) {
        bool has_numbers =
            reading_known(reading) || (reading->value | reading->enabled | reading->running) != 0;
        if (!has_numbers && i != EVENT_TASK_CLOCK &&
            reading->state == recorder->schema->plans[i].state)
            continue;
        /* These have rows of their own. */
        if (event_is_of(&recorder->schema->events[i], GENERIC_WAIT) ||
            event_is_of(&recorder->schema->events[i], GENERIC_LEVEL))
            continue;
        put_start(out, "reading", frame->time_ns, frame->items[entry].info.id);
        buffer_bytes(out, recorder->labels[i].data, recorder->labels[i].length);
        put_number(out, has_numbers, reading->value);
        put_number(out, has_numbers, reading->enabled);
        put_number(out, has_numbers, reading->running);
        buffer_char(out, ',');
        buffer_text(out, value_state_name(reading->state));
        buffer_text(out, ",,,,,,\n");
        tally->rows++;
        tally->check = recording_check(tally->check, reading);
    }
}

static void put_spread(struct recorder *recorder, uint64_t time_ns,
                       const struct spread_value *spread)
{
    const struct buffer *label = &recorder->labels[spread->event];

    put_start(&recorder->text, "spread", time_ns, spread->task);
    buffer_bytes(&recorder->text, label->data, label->length);
    buffer_format(&recorder->text, ",%lld,,,%s,,,,,,\n", (long long)spread->count,
                  spread_names[spread->statistic]);
}

static void put_details(struct recorder *recorder, const struct frame *frame)
{
    for (size_t i = 0; i < frame->details.count; i++) {
        const struct process_detail *detail = &frame->details.items[i];
        if (detail->detail == DETAIL_CMDLINE && !recorder->with_cmdline)
            continue;
        put_start(&recorder->text, "process", frame->time_ns, detail->task);
        buffer_format(&recorder->text, "%s,,,,,,,,,,", detail_names[detail->detail]);
        put_text(&recorder->text, detail->text);
        buffer_char(&recorder->text, '\n');
    }
}

bool recorder_write_header(struct recorder *recorder, struct error *error)
{
    struct sink *sink = &recorder->sink;

    return (sink_is_file(sink) && sink->status.st_size > 0) ||
           sink_write(sink, &recorder->text, error);
}

bool recorder_frame(struct recorder *recorder, const struct frame *frame, struct error *error)
{
    struct buffer *out = &recorder->text;
    struct row_tally tally = {frame->count, 0};

    recorder->has_frames = true;
    put_schema(recorder, frame->event_count);
    for (size_t i = 0; i < frame->count; i++) {
        put_task(out, frame->time_ns, &frame->items[i].info);
        if (frame->items[i].has_readings)
            put_readings(recorder, frame, i, &tally);
    }
    for (size_t i = 0; i < frame->spreads.count; i++)
        put_spread(recorder, frame->time_ns, &frame->spreads.items[i]);
    if (recorder->has_stacks) {
        put_stack_rows(out, &recorder->stacks, frame, &tally);
        put_host_rows(out, frame, &tally);
    }
    put_details(recorder, frame);
    if (frame->marked) {
        put_start(out, "mark", frame->time_ns, 0);
        buffer_text(out, ",,,,,,,,,,\n");
    }
    buffer_text(out, "frame");
    put_number(out, true, frame->time_ns);
    put_number(out, true, tally.rows);
    buffer_text(out, ",check");
    put_number(out, true, tally.check);
    buffer_text(out, ",,,,,,,,,\n");
    return sink_write(&recorder->sink, out, error);
}

bool recorder_finish(struct recorder *recorder, struct error *error)
{
    if (!recorder->has_frames || recorder->sink.failed)
        return true;
    put_row(&recorder->text, "end", -1, "", NULL, "");
    return sink_write(&recorder->sink, &recorder->text, error);
}

/* Without the end row, every version of pptop warns of the file. */
bool recorder_finish_short(struct recorder *recorder, const char *why, struct error *error)
{
    if (!recorder->has_frames || recorder->sink.failed)
        return true;
    recorder_fact(recorder, "short", why);
    return sink_write(&recorder->sink, &recorder->text, error);
}

void recorder_close(struct recorder *recorder)
{
    /* A new file with only the header is removed. */
    recorder->sink.begun &= recorder->has_frames;
    sink_close(&recorder->sink);
    buffer_free(&recorder->text);
    for (size_t i = 0; recorder->written && i < recorder->written->count; i++)
        buffer_free(&recorder->labels[i]);
    free(recorder->labels);
    free(recorder->written);
    *recorder = (struct recorder){0};
}

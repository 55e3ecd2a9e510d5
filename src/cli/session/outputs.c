#include "cli/session/outputs.h"

#include "cli/messages.h"
#include "collect/clock.h"
#include "collect/waits/waits.h"
#include "core/memory.h"
#include "io/output_name.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The sinks of -o, then the recording's if it is open, then NULL. */
static struct sink *sink_at(struct outputs *outputs, size_t i)
{
    if (i < outputs->count)
        return &outputs->items[i].sink;
    return i == outputs->count && outputs->recorder.sink.name ? &outputs->recorder.sink : NULL;
}

static bool is_stdout(const char *path)
{
    return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}

bool outputs_exclude_screen(const struct outputs *outputs)
{
    bool uses_stdout = is_stdout(outputs->record_path);

    for (size_t i = 0; i < outputs->paths.count; i++)
        uses_stdout |= is_stdout(outputs->paths.items[i]);
    return outputs->batch || (uses_stdout && isatty(STDOUT_FILENO)) ||
           (outputs->paths.count == 0 && (outputs->summary || outputs->format));
}

static bool open_sink(struct outputs *outputs, struct sink *sink, const char *pattern,
                      struct error *error)
{
    char *path = output_name_expand(pattern, error);
    bool appends = outputs->appends && sink != &outputs->recorder.sink;
    bool ok = path && (appends ? sink_open_appending : sink_open)(sink, path, error);

    free(path);
    sink->keeps_old = outputs->keeps_old;
    for (size_t i = 0; ok && i < outputs->count && sink_at(outputs, i) != sink; i++)
        if (sink_shares(sink_at(outputs, i), sink->fd) && !S_ISCHR(sink->status.st_mode))
            return error_set(error, ERROR_USAGE,
                             "two outputs would both go to %s; name another file", sink->name);
    return ok;
}

/* Among several names, --format is for those whose ending names no format. */
static const struct format *format_of(const struct outputs *outputs, const char *path)
{
    const struct format *by_name = format_for(NULL, path);

    return outputs->paths.count > 1 && by_name != &format_text ? by_name
                                                               : format_for(outputs->format, path);
}

bool outputs_have_pools(const struct outputs *outputs)
{
    for (size_t i = 0; !outputs->by_given && (i == 0 || i < outputs->paths.count); i++)
        if (format_of(outputs, outputs->paths.items[i]) == &format_prometheus)
            return true;
    return outputs->by == ROW_POOL;
}

bool outputs_have_document(const struct outputs *outputs)
{
    for (size_t i = 0; i == 0 || i < outputs->paths.count; i++)
        if (format_of(outputs, outputs->paths.items[i])->is_document)
            return true;
    return false;
}

#define REPORT_FORMATS "another format, such as text, csv, json or html"

/* `path` is NULL for the stream. */
static bool open_exporter(struct outputs *outputs, const char *path, struct error *error)
{
    struct exporter *exporter = &outputs->items[outputs->count++];

    exporter->format = format_of(outputs, path);
    if (exporter->format->of_intervals && !outputs->intervals)
        return error_set(error, ERROR_USAGE,
                         "%s: a report has no %s form; choose " REPORT_FORMATS
                         ", or convert a recording with 'pptop replay'",
                         outputs->format == exporter->format ? "--format" : path,
                         exporter->format == &format_trace ? "trace" : "Prometheus");
    if (exporter->format->of_stacks && !outputs->of_stacks)
        return error_set(error, ERROR_USAGE,
                         "%s: only 'pptop profile' writes folded stacks; choose " REPORT_FORMATS,
                         outputs->format == exporter->format ? "--format" : path);
    if (exporter->format->of_perf && !outputs->of_perf)
        return error_set(error, ERROR_USAGE,
                         "%s: only 'pptop stat' writes perf's formats; choose " REPORT_FORMATS,
                         outputs->format == exporter->format ? "--format" : path);
    if (!path)
        sink_open_stream(&exporter->sink, outputs->stream);
    else if (!open_sink(outputs, &exporter->sink, path, error))
        return false;
    exporter->sink.keeps_old |=
        outputs->summary || !outputs->intervals || exporter->format->is_document;
    return true;
}

bool outputs_open(struct outputs *outputs, struct error *error)
{
    /* Intervals give way to a recording on their stream; a command's report does not. */
    bool has_stream = outputs->stream && !(outputs->intervals && outputs->stream == STDOUT_FILENO &&
                                           is_stdout(outputs->record_path));
    size_t count = outputs->paths.count > 0 ? outputs->paths.count : has_stream;

    outputs->items = mem_alloc(count + COUNT_OF(outputs->extras), sizeof *outputs->items);
    for (size_t i = 0; i < count; i++)
        if (!open_exporter(outputs, outputs->paths.items[i], error))
            return false;
    for (size_t i = 0; i < COUNT_OF(outputs->extras); i++) {
        if (!outputs->extras[i].path)
            continue;
        struct exporter *exporter = &outputs->items[outputs->count++];
        exporter->format = outputs->extras[i].format;
        if (!open_sink(outputs, &exporter->sink, outputs->extras[i].path, error))
            return false;
        exporter->sink.keeps_old = true;
    }
    return !outputs->record_path ||
           open_sink(outputs, &outputs->recorder.sink, outputs->record_path, error);
}

bool outputs_spare(struct outputs *outputs, const char *input, struct error *error)
{
    for (size_t i = 0; sink_at(outputs, i); i++)
        if (!sink_spares(sink_at(outputs, i), input, error))
            return false;
    return true;
}

bool outputs_spare_program(struct outputs *outputs, char *const *program, struct error *error)
{
    for (size_t i = 0; program && sink_at(outputs, i); i++) {
        const struct sink *sink = sink_at(outputs, i);
        bool ok = !sink->owned || sink_spares(sink, "-", error);
        for (char *const *word = program; ok && sink->owned && *word; word++)
            ok = sink_spares(sink, *word, error);
        if (!ok)
            return false;
    }
    return true;
}

void outputs_begin_recording(struct outputs *outputs, const struct columns *columns,
                             const struct origin *origin)
{
    struct recorder *recorder = &outputs->recorder;
    struct origin with_waits = *origin;

    if (!recorder->sink.name)
        return;
    with_waits.has_stacks |=
        waits_are_counted(columns->schema) || schema_is_simulated(columns->schema);
    recorder_begin(recorder, columns->schema, &with_waits);
    recorder->with_cmdline = outputs->cmdline;
    if (outputs->by_given)
        recorder_fact(recorder, "by", row_kind_name(outputs->by));
    if (outputs->active)
        recorder_fact(recorder, "active", "yes");
    recorder_columns(recorder, columns);
}

void outputs_read_clock(struct outputs *outputs, uint64_t elapsed_ns)
{
    /* A smaller difference is a delay between the two readings, not a change of the clock. */
    enum { LEAST_CHANGE_MS = 50 };
    struct wall_clock *clock = &outputs->facts.clock;
    char text[WALL_TEXT_MAX];
    uint64_t now_ns = 0;

    clock_read(CLOCK_REALTIME, &now_ns);
    int64_t zero_ms = (int64_t)(now_ns - elapsed_ns) / (int64_t)NS_PER_MS;
    if (llabs(zero_ms - clock->zero_ms) < LEAST_CHANGE_MS)
        return;
    clock->zero_ms = zero_ms;
    if (outputs->recorder.sink.name && wall_clock_utc(clock, 0, text))
        recorder_fact(&outputs->recorder, FACT_TIME_ZERO, text);
}

static bool begin_recording(void *recorder, struct error *error)
{
    return recorder_write_header(recorder, error);
}

static bool record_tick(void *recorder, const struct tick *tick, struct error *error)
{
    return recorder_frame(recorder, tick->frame, error);
}

static bool end_recording(void *recorder, struct error *error)
{
    return recorder_finish(recorder, error) &&
           sink_commit(&((struct recorder *)recorder)->sink, error);
}

static bool export_tick(void *exporter, const struct tick *tick, struct error *error)
{
    return export_interval(exporter, tick->model, tick->interval, error);
}

static bool observe_tick(void *exporter, const struct tick *tick, struct error *error)
{
    (void)error;
    export_observe(exporter, tick->model, tick->interval);
    return true;
}

static bool end_export(void *exporter, struct error *error)
{
    return export_finish(exporter, error) &&
           sink_commit(&((struct exporter *)exporter)->sink, error);
}

void outputs_listen(struct outputs *outputs, const struct columns *columns,
                    const struct notices *notices, struct listeners *listeners)
{
    if (outputs->recorder.sink.name)
        *LIST_PUSH(listeners) = (struct listener){.context = &outputs->recorder,
                                                  .begin = begin_recording,
                                                  .take = record_tick,
                                                  .end = end_recording};
    for (size_t i = 0; i < outputs->count; i++) {
        struct exporter *exporter = &outputs->items[i];
        const struct sink *sink = &exporter->sink;
        if (exporter->format->is_document) {
            exporter->overview = overview_new(exporter->format, columns, outputs->profile);
            exporter->report.facts = &outputs->facts;
            exporter->report.notices = notices;
        }
        if (!outputs->intervals) {
            if (exporter->format == &format_html)
                *LIST_PUSH(listeners) = (struct listener){exporter, .take = observe_tick};
            continue;
        }
        exporter->facts = &outputs->facts;
        exporter->columns = columns;
        exporter->options =
            (struct table_options){.by = outputs->by, .active_only = outputs->active};
        exporter->with_cmdline = outputs->cmdline;
        exporter->at_end = outputs->summary || exporter->format->is_document;
        if (exporter->format == &format_prometheus) {
            /* A stream cannot be replaced, and a series may appear only once in it. */
            exporter->at_end |= !sink_is_file(sink) || outputs->keeps_old;
            exporter->options.by = outputs->by_given ? outputs->by : ROW_POOL;
        }
        *LIST_PUSH(listeners) =
            (struct listener){.context = exporter,
                              .take = export_tick,
                              .end = end_export,
                              .discards = S_ISCHR(sink->status.st_mode) && !isatty(sink->fd)};
    }
}

void outputs_forget_run(struct outputs *outputs)
{
    for (size_t i = 0; i < outputs->count; i++) {
        overview_free(outputs->items[i].overview);
        outputs->items[i].overview = NULL;
    }
    run_facts_free(&outputs->facts);
    outputs->facts = (struct run_facts){0};
}

bool outputs_report(struct outputs *outputs, report_writer *write, void *context,
                    struct error *error)
{
    struct error cause;
    bool ok = true;

    for (size_t i = 0; i < outputs->count; i++) {
        struct sink *sink = &outputs->items[i].sink;
        struct report report = {
            .is_file = sink->owned, .format = outputs->items[i].format, .facts = &outputs->facts};
        write(context, &report);
        overview_charts(outputs->items[i].overview, &report);
        report_end(&report);
        bool written = sink_write(sink, &report.out, &cause) &&
                       (outputs->is_short || sink_commit(sink, &cause));
        report_free(&report);
        if (written || cause.code == EPIPE)
            continue;
        if (!ok)
            print_error(error);
        *error = cause;
        ok = false;
    }
    return ok;
}

static void on_writable(void *outputs)
{
    outputs_send_queued(outputs);
}

void outputs_send_queued(struct outputs *outputs)
{
    struct error ignored; /* the sink's next write fails in the same way */
    struct sink *sink;

    outputs->writable = (struct loop_handler){on_writable, outputs};
    for (size_t i = 0; outputs->loop && (sink = sink_at(outputs, i)); i++) {
        sink->queues = true;
        if (sink->queue.length > 0 && sink_flush(sink, &ignored) && sink->queue.length > 0)
            loop_await_writable(outputs->loop, sink->fd, &outputs->writable);
    }
}

bool outputs_flush(struct outputs *outputs, struct error *error)
{
    struct error cause;
    struct sink *sink;
    bool ok = true;

    outputs->loop = NULL;
    for (size_t i = 0; (sink = sink_at(outputs, i)); i++) {
        sink->queues = false;
        if (sink->queue.length > 0 && !sink_flush(sink, &cause) && cause.code != EPIPE) {
            *error = cause;
            ok = false;
        }
    }
    return ok;
}

void outputs_hurry(struct outputs *outputs)
{
    for (size_t i = 0; sink_at(outputs, i); i++)
        sink_at(outputs, i)->hurried = true;
}

bool outputs_own_stderr(const struct outputs *outputs)
{
    for (size_t i = 0; i < outputs->count; i++) {
        const struct sink *sink = &outputs->items[i].sink;
        /* Behind a reader that has stalled, more text would be stuck too. */
        if (sink->failed && !S_ISREG(sink->status.st_mode) && sink_shares(sink, STDERR_FILENO))
            return true;
        if (outputs->items[i].format->of_perf && sink_shares(sink, STDERR_FILENO))
            return true;
        if (sink->fd == STDERR_FILENO &&
            (outputs->items[i].format != &format_text || outputs->summary))
            return true;
    }
    return false;
}

void outputs_close(struct outputs *outputs)
{
    const struct sink *sink;

    for (size_t i = 0; (sink = sink_at(outputs, i)); i++)
        if (sink->draft)
            print_message("%s is left as it was; what was measured is in %s", sink->name,
                          sink->draft);
    for (size_t i = 0; i < outputs->count; i++)
        export_close(&outputs->items[i]);
    free(outputs->items);
    recorder_close(&outputs->recorder);
    run_facts_free(&outputs->facts);
}

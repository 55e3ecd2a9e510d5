#include "cli/bench/interval_lines.h"

#include "core/memory.h"

#include <errno.h>
#include <stdlib.h>

/* A reader that has gone is no failure. Once none is left, the next interval is the last. */
static bool send_all(struct interval_lines *intervals, struct error *error)
{
    struct session *session = intervals->session;
    bool has_reader = false;

    for (size_t i = 0; i < session->outputs.count; i++) {
        struct sink *sink = &session->outputs.items[i].sink;
        struct buffer *text = &intervals->reports[i].out;
        if (!sink->failed && text->length > 0 && !sink_write(sink, text, error) &&
            error->code != EPIPE)
            return false;
        text->length = 0;
        has_reader |= !sink->failed;
    }
    if (!has_reader && !session->outputs.record_path)
        session->count = session->model->intervals + 1;
    return true;
}

static bool take_tick(void *context, const struct tick *tick, struct error *error)
{
    struct interval_lines *intervals = context;
    const struct window *window = intervals->window;
    uint64_t time_ns = tick->interval->end_ns + window->pause.skipped_ns - window->start_ns;

    for (size_t i = 0; i < intervals->session->outputs.count; i++) {
        if (!intervals->reports[i].in_table)
            perf_lines_begin(&intervals->reports[i], intervals->lines);
        perf_lines_interval(&intervals->reports[i], intervals->lines, tick->model, tick->interval,
                            (double)time_ns / 1e9);
    }
    return send_all(intervals, error);
}

void interval_lines_listen(struct interval_lines *intervals)
{
    struct outputs *outputs = &intervals->session->outputs;

    intervals->reports = mem_alloc(outputs->count, sizeof *intervals->reports);
    for (size_t i = 0; i < outputs->count; i++) {
        struct exporter *output = &outputs->items[i];
        intervals->reports[i] =
            (struct report){.format = output->format, .is_file = output->sink.owned};
        output->sink.keeps_old = false;
    }
    session_listen(intervals->session, (struct listener){intervals, .take = take_tick});
}

bool interval_lines_finish(struct interval_lines *intervals, const struct results *results,
                           const struct subject *focus, struct error *error)
{
    size_t count = intervals->session->outputs.count;

    for (struct report *report = intervals->reports; report < intervals->reports + count;
         report++) {
        if (!report->in_table)
            continue;
        report_end_row(report);
        /* Without the word "summary" the lines have a field less, so they start anew. */
        if (report->format->of_perf)
            report->rows = 0;
        if (focus)
            perf_lines_results(report, intervals->lines, results, focus);
        report_end(report);
    }
    bool ok = send_all(intervals, error);
    for (size_t i = 0; i < count; i++)
        report_free(&intervals->reports[i]);
    free(intervals->reports);
    return ok;
}

/* A line for each event, as `perf stat` prints them: for an interval, or for whole runs. */
#ifndef PPTOP_IO_BENCH_PERF_LINES_H
#define PPTOP_IO_BENCH_PERF_LINES_H

#include "core/bench/results.h"
#include "io/report/report.h"

struct perf_lines {
    const struct columns *columns;
    bool per_thread;
    bool user_only;     /* the user may not count in the kernel, so that perf would add ":u" */
    bool has_variance;  /* several runs were asked for */
    bool marks_summary; /* the totals follow intervals, and have "summary" in the place of a time */
    const char *separator;
    time_t started;

    const struct column *items[COLUMNS_MAX]; /* the events and metrics that get lines */
    size_t count;
};

/* Set the first part first. Of the metrics, those named get lines; with `all_metrics`, all. */
void perf_lines_choose(struct perf_lines *lines, const char *const *metrics, size_t metric_count,
                       bool all_metrics);
/* Starts the report's one table. */
void perf_lines_begin(struct report *report, const struct perf_lines *lines);
/* `time` is what the lines are stamped with, in seconds. */
void perf_lines_interval(struct report *report, const struct perf_lines *lines,
                         const struct model *model, const struct interval *interval, double time);
/* The means over the runs, of one subject or of each thread. */
void perf_lines_results(struct report *report, const struct perf_lines *lines,
                        const struct results *results, const struct subject *focus);

#endif

/* What the reports of stat, compare and fit have in common. */
#ifndef PPTOP_IO_BENCH_BENCH_CELLS_H
#define PPTOP_IO_BENCH_BENCH_CELLS_H

#include "core/bench/verdict.h"
#include "io/report/report.h"

/* The layout of their tables for people. */
enum { BENCH_TABLE = TABLE_SPACED | TABLE_INDENTED };

enum digits { DIGITS_ALL, DIGITS_FEW /* at most 7 characters, for wide tables */ };

/* "1,234,567", "12.3ms", "4.10MiB"; "-" for NAN. */
struct report_amount measure_amount(double number, const struct measure *measure,
                                    enum digits digits);
/* The mean behind its mark, or the mark for why there is none. `series` may be NULL. */
struct report_amount measure_mean(const struct run_series *series, const struct measure *measure,
                                  enum digits digits);
/* "3.20ns/byte", "244/Mbyte"; "" for 0 or NAN. */
struct report_amount measure_per_unit(double number, const struct measure *measure,
                                      const char *unit);
/* Marks what rises with each number of the series, such as its median or its mean per call. */
struct report_amount series_marked(const struct run_series *series, struct report_amount amount);
/* Whether every run gave 0. */
bool series_is_zero(const struct run_series *series);

/* "total", "thread worker-1". Returned by value, to be an argument. */
struct subject_title {
    char text[TASK_NAME_MAX + 64];
} subject_title(const struct subject *subject);
/* "BEFORE 5 runs MIDDLE of COMMAND  [label, key=value]". */
void report_runs(struct report *report, enum line_kind kind, const char *before, const char *middle,
                 const struct results *results);
/* The change and its interval. */
void report_change(struct report *report, const struct change *change);
/* The facts: the command, label, parameters, processor and number of runs. */
void report_facts(struct report *report, const struct results *results);
/* A cell for the label and one for each parameter, in a format that has no facts. */
void report_provenance(struct report *report, const struct provenance *about);

#endif

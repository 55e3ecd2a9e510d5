/* How measures read in the text reports of stat, compare and fit. */
#ifndef PPTOP_IO_BENCH_FIGURE_H
#define PPTOP_IO_BENCH_FIGURE_H

#include "core/bench/verdict.h"

/* Returned by value, so that several can be arguments of one call. */
struct figure {
    char text[TASK_NAME_MAX + 64];
};

/* With all its digits if it is a count: "1,234,567", "12.3ms", "4.10MiB". "-" for NAN. */
struct figure figure_amount(double amount, const struct measure *measure);
/* The same in at most 7 characters, for wide tables. */
struct figure figure_short(double amount, const struct measure *measure);
/* Marks what rises with each number of the series, such as its median or its mean per call. */
struct figure figure_level(const struct run_series *series, struct figure figure);
/* Marks what a lower bound does not bound: a deviation, a difference, a share or a fit. */
struct figure figure_derived(enum value_state state, struct figure figure);
/* The mean behind the mark of its quality, or the mark for why there is none; takes NULL. */
struct figure figure_mean(const struct run_series *series, const struct measure *measure,
                          bool brief);
/* "3.20ns/byte", "244/Mbyte"; "" for 0 or NAN. */
struct figure figure_per_unit(double amount, const struct measure *measure, const char *unit);
/* "3.2%", with `sign` "+3.2%"; "-" for NAN. */
struct figure figure_percent(double pct, bool sign);
/* "+2.3%" and "+1.2% to +3.4%", with their marks. */
struct figure figure_change(const struct change *change);
struct figure figure_interval(const struct change *change);
/* "total", "thread worker-1". */
struct figure figure_subject(const struct subject *subject);
/* The first where the locale has it. */
const char *figure_glyph(const char *unicode, const char *ascii);

/* "COMMAND  [label, key=value]", and a newline. */
void figure_title(struct buffer *out, const struct provenance *about);
/* Whether every run gave 0. */
bool figure_is_zero(const struct run_series *series);

#endif

/* A number with its state, and the text that people read for it. */
#ifndef PPTOP_IO_REPORT_AMOUNT_H
#define PPTOP_IO_REPORT_AMOUNT_H

#include "core/rows/present.h"

#include <math.h>

/* Passed by value, so that several can be arguments of one call. */
struct report_amount {
    double number; /* NAN if there is none */
    enum value_state state;
    size_t width; /* of its column in a streamed table, if that is not the usual one */
    char text[3 * CELL_MAX];
};

/* An empty cell. */
#define AMOUNT_NONE ((struct report_amount){.number = NAN, .state = VALUE_UNDEFINED})

struct report_amount amount_text(double number, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* "1,234,567", "4.10MiB", "12.3ms", "1.23M". */
struct report_amount amount_count(double count);
struct report_amount amount_bytes(double bytes);
struct report_amount amount_duration(double ns);
struct report_amount amount_si(double number);
/* "3.2%", and "+3.2%"; "-" for NAN. */
struct report_amount amount_percent(double pct);
struct report_amount amount_change(double pct);
/* A column's value, with its mark, as on the screen. */
struct report_amount amount_of_column(struct value value, const struct column *column,
                                      const struct schema *schema, enum rate rate);
/* Puts `mark` in front, unless there is no number. */
struct report_amount amount_marked(enum value_state state, const char *mark,
                                   struct report_amount amount);
/* Marks what a lower bound does not bound: a deviation, a difference, a share or a fit. */
struct report_amount amount_derived(enum value_state state, struct report_amount amount);

#define plural(count) ((count) == 1 ? "" : "s")

/* The first where the locale has it. */
const char *unicode_or(const char *unicode, const char *ascii);

#endif

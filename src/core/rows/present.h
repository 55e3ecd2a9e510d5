/* How columns read on a screen or in a text report: headings, units and the marks of quality. */
#ifndef PPTOP_CORE_ROWS_PRESENT_H
#define PPTOP_CORE_ROWS_PRESENT_H

#include "core/rows/table.h"

enum { CELL_MAX = 32, HEADING_MAX = EVENT_TEXT_MAX + 16 };

/* What an event's count is divided by. Metrics are never divided. */
enum rate { RATE_WALL, RATE_CPU, RATE_NONE, RATE_CALL, RATE_UNIT, RATES };

/* Whether it is for totals rather than for an interval. */
static inline bool rate_is_total(enum rate rate)
{
    return rate >= RATE_NONE;
}

/* A column's value as people are shown it: a rate, and for a clock's rate a percentage. */
struct value present_value(const struct row *row, const struct column *column,
                           const struct schema *schema, enum rate rate);
/* "CYCLES/s", "USER%", "IPC". */
void present_heading(const struct column *column, const struct schema *schema, enum rate rate,
                     char heading[HEADING_MAX]);
/* An amount that came from present_value, in at most 7 characters. */
void present_amount(double amount, const struct column *column, const struct schema *schema,
                    enum rate rate, char text[CELL_MAX]);
/*
 * The amount behind its mark: '~' scaled, '≈' sampled, '>' partial, '!' partial and no bound, '*' a
 * ratio of events that were counted at different times. Without an amount: "-" undefined, "?" not
 * counted, "n/a", or "denied".
 */
void present_cell(const struct value *value, const struct column *column,
                  const struct schema *schema, enum rate rate, char text[CELL_MAX]);
const char *present_mark(enum value_state state, bool crossed, bool unbounded);
/* The mark of a deviation, change, share or fit of values in that state. */
const char *present_derived_mark(enum value_state state);
/* The lowest running percentage among the columns' hardware events: "62", "?" or "-". */
struct value present_running(const struct row *row, const struct columns *columns,
                             char text[CELL_MAX]);

/* The same for one event's value. */
struct value present_event_running(const struct value *value, char text[CELL_MAX]);
/* "low" or "high" where a row's value should draw the eye; else NULL. */
const char *present_concern(const struct row *row, const struct column *column,
                            const struct schema *schema);

/* A row's name, and for a pool of several their number: "worker ×8". */
void present_name(struct buffer *out, const struct row *row);

/* Three significant digits: "0", "7.25", "861M". */
void present_si(double amount, char text[CELL_MAX]);
/* "850ns", "12.3ms", "4.20s". */
void present_duration(double ns, char text[CELL_MAX]);
const char *present_help(const struct column *column, const struct schema *schema);

#endif

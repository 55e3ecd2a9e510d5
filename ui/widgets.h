/* Small pieces that several panes draw. */
#ifndef PPTOP_UI_WIDGETS_H
#define PPTOP_UI_WIDGETS_H

#include "core/rows/present.h"
#include "ui/canvas.h"

struct shown_value {
    char text[CELL_MAX];
    enum style style;
};

/* A value of `row`, or with a NULL one a statistic, in at most `width` cells. */
struct shown_value widget_value(const struct row *row, const struct value *value,
                                const struct column *column, const struct schema *schema,
                                enum rate rate, int width);
/* For the share of the time that something was counted. */
enum style widget_running_style(const struct value *pct);
/* The greatest, at least `floor`; NAN is passed over. */
double widget_peak(const double *amounts, int count, double floor);
/* A warning colour for a thread that nearly fills a processor. */
enum style widget_load_style(double amount, bool is_cpu_pct);
/* One character for each amount: blank for NAN, and a dim baseline for 0. */
void widget_sparkline(struct pen *pen, const double *amounts, int count, double peak,
                      bool is_cpu_pct);
/* The part of a bar, `height` lines at its peak, that lies on the line `level` from the bottom. */
void widget_bar(struct pen *pen, enum style style, double share, int level, int height);
void widget_meter(struct pen *pen, enum style style, double share, int width);
/* Divides `width` cells among the bar's parts by their values in the row; "?" if one is unknown. */
void widget_stacked_bar(struct pen *pen, const struct view_bar *bar, const struct row *row,
                        const struct columns *columns, int width);
enum style widget_part_style(const struct view_bar *bar, int part);
/* Wraps the text, from that line of the box on. Returns the line after it. */
int widget_paragraph(struct canvas *canvas, struct box box, int line, enum style style,
                     const char *text);
/* A key and what it does, as in the footer. */
void widget_hint(struct pen *pen, const char *keys, const char *hint);
/* The footer while a filter is being typed. */
void widget_query(struct pen *pen, const char *label, const char *text);
/* "02:14", or with `tenths` "02:14.3"; hours where needed. */
void widget_clock(uint64_t ns, bool tenths, char text[CELL_MAX]);

#endif

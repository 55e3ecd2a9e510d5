#include "core/rows/summary_report.h"

#include "core/memory.h"
#include "core/text.h"

#include <math.h>
#include <stdlib.h>

static struct summary_report_cell empty_cell(enum value_state state)
{
    return (struct summary_report_cell){
        {.state = state}, NAN, moments_summary(&(struct moments){0}), state};
}

static void add_line(struct summary_report *report, const struct row_stats *stats,
                     const struct row_stats_line *from, const char *kind, const char *name)
{
    const struct row *row = &from->row;
    struct summary_report_line *line = LIST_PUSH(report);

    *line = (struct summary_report_line){
        .kind = kind,
        .name = mem_string(name),
        .pid = row->pid,
        .tid = row->tid,
        .flags = row_flags(row, stats->columns),
        .seconds = row->seconds,
        .cells = mem_alloc(report->columns->count, sizeof *line->cells)};
    text_clean(line->name);
    for (size_t i = 0; i < report->columns->count; i++) {
        int own = columns_find(stats->columns, report->columns->items[i].name);
        struct summary_report_cell *cell = &line->cells[i];
        *cell = empty_cell(VALUE_NOT_COUNTED);
        if (own < 0)
            continue;
        cell->total = row_value(row, &stats->columns->items[own]);
        if (!stats->columns->items[own].metric && value_known(&cell->total))
            cell->per_s = cell->total.amount / row->seconds;
        cell->samples = series_summary(&from->series[own]);
        if (cell->samples.n > 0)
            cell->samples_state = from->series[own].state;
    }
}

void summary_report_add_rows(struct summary_report *report, const struct row_stats *stats)
{
    report->intervals = stats->intervals;
    for (const struct row_stats_line *line = stats->items; line < stats->items + stats->count;
         line++)
        add_line(report, stats, line, row_kind_name(line->row.kind), line->row.name);
}

void summary_report_add_recording(struct summary_report *report, const struct row_stats *stats,
                                  const char *name)
{
    for (size_t i = 0; i < stats->count; i++)
        if (stats->items[i].row.kind == ROW_TOTAL)
            add_line(report, stats, &stats->items[i], "recording", name);
}

void summary_report_find_spread(struct summary_report *report)
{
    double *totals = mem_alloc(report->count + 1, sizeof *totals);

    report->spread = mem_alloc(report->columns->count, sizeof *report->spread);
    for (size_t column = 0; column < report->columns->count; column++) {
        struct summary_report_cell *spread = &report->spread[column];
        size_t known = 0;
        *spread = empty_cell(VALUE_EXACT);
        for (size_t i = 0; i < report->count; i++) {
            const struct value *total = &report->items[i].cells[column].total;
            if (!value_known(total))
                continue;
            totals[known++] = total->amount;
            if (total->state > spread->total.state)
                spread->total.state = total->state;
        }
        if (known == 0)
            spread->total.state = VALUE_NOT_COUNTED;
        spread->samples = statistics_summary(totals, known);
        spread->samples_state = spread->total.state;
    }
    free(totals);
}

double summary_report_imbalance_pct(const struct summary *spread)
{
    return spread->mean > 0 ? 100 * (spread->max / spread->mean - 1) : NAN;
}

void summary_report_free(struct summary_report *report)
{
    for (size_t i = 0; i < report->count; i++) {
        free(report->items[i].name);
        free(report->items[i].cells);
    }
    free(report->items);
    free(report->spread);
    *report = (struct summary_report){0};
}

#include "core/recap.h"

#include "core/memory.h"
#include "core/text.h"

#include <math.h>
#include <stdlib.h>

static struct recap_cell empty_cell(enum value_state state)
{
    return (struct recap_cell){{.state = state}, NAN, moments_summary(&(struct moments){0}), state};
}

static void add_line(struct recap *recap, const struct digest *digest,
                     const struct digest_line *from, const char *kind, const char *name)
{
    const struct row *row = &from->row;
    struct recap_line *line = LIST_PUSH(recap);

    *line = (struct recap_line){.kind = kind,
                                .name = mem_string(name),
                                .pid = row->pid,
                                .tid = row->tid,
                                .flags = row_flags(row, digest->columns),
                                .seconds = row->seconds,
                                .cells = mem_alloc(recap->columns->count, sizeof *line->cells)};
    text_clean(line->name);
    for (size_t i = 0; i < recap->columns->count; i++) {
        int own = columns_find(digest->columns, recap->columns->items[i].name);
        struct recap_cell *cell = &line->cells[i];
        *cell = empty_cell(VALUE_NOT_COUNTED);
        if (own < 0)
            continue;
        cell->total = row_value(row, &digest->columns->items[own]);
        if (!digest->columns->items[own].metric && value_known(&cell->total))
            cell->per_s = cell->total.amount / row->seconds;
        cell->samples = series_summary(&from->series[own]);
        if (cell->samples.n > 0)
            cell->samples_state = from->series[own].state;
    }
}

void recap_add_rows(struct recap *recap, const struct digest *digest)
{
    recap->intervals = digest->intervals;
    for (const struct digest_line *line = digest->items; line < digest->items + digest->count;
         line++)
        add_line(recap, digest, line, row_kind_name(line->row.kind), line->row.name);
}

void recap_add_recording(struct recap *recap, const struct digest *digest, const char *name)
{
    for (size_t i = 0; i < digest->count; i++)
        if (digest->items[i].row.kind == ROW_TOTAL)
            add_line(recap, digest, &digest->items[i], "recording", name);
}

void recap_find_spread(struct recap *recap)
{
    double *totals = mem_alloc(recap->count + 1, sizeof *totals);

    recap->spread = mem_alloc(recap->columns->count, sizeof *recap->spread);
    for (size_t column = 0; column < recap->columns->count; column++) {
        struct recap_cell *spread = &recap->spread[column];
        size_t known = 0;
        *spread = empty_cell(VALUE_EXACT);
        for (size_t i = 0; i < recap->count; i++) {
            const struct value *total = &recap->items[i].cells[column].total;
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

double recap_imbalance_pct(const struct summary *spread)
{
    return spread->mean > 0 ? 100 * (spread->max / spread->mean - 1) : NAN;
}

void recap_free(struct recap *recap)
{
    for (size_t i = 0; i < recap->count; i++) {
        free(recap->items[i].name);
        free(recap->items[i].cells);
    }
    free(recap->items);
    free(recap->spread);
    *recap = (struct recap){0};
}

/* What `perf stat -x` and `perf stat -j` write. The rows come from io/bench/perf_lines.c. */
#include "io/report/format.h"

#include <math.h>

static void begin_table(struct report *report)
{
    char date[32];

    if (report->is_file && ctime_r(&report->started, date))
        buffer_format(&report->out, "# started on %s\n", date);
}

/* perf quotes nothing, so a thread's name must not hold the separator or start a formula. */
static void put_thread(struct report *report, const char *name)
{
    for (const char *c = name; *c; c++) {
        bool is_formula = c == name && strchr("=+-@\"", *c);
        if (is_formula || strncmp(c, report->separator, strlen(report->separator)) == 0)
            buffer_char(&report->out, '_');
        else
            buffer_char(&report->out, *c);
    }
}

static void put_field(struct report *report, const struct report_cell *cell)
{
    buffer_text(&report->out, report->cells ? report->separator : "");
    if (cell->text && strcmp(cell->name, "thread") == 0)
        put_thread(report, cell->text);
    else if (cell->text)
        buffer_text(&report->out, cell->text);
}

static void end_line(struct report *report)
{
    buffer_char(&report->out, '\n');
}

static void put_member(struct report *report, const struct report_cell *cell)
{
    struct buffer *out = &report->out;
    bool has_number = cell->type != CELL_TEXT && isfinite(cell->number);

    buffer_format(out, "%s\"%s\" : ", report->cells ? ", " : "{", cell->name);
    if (strcmp(cell->name, "counter-value") == 0 && has_number)
        buffer_format(out, "\"%f\"", cell->number);
    else if (strcmp(cell->name, "metric-value") == 0)
        buffer_format(out, "%f", has_number ? cell->number : 0);
    else if (has_number)
        buffer_text(out, cell->text);
    else
        json_text(out, cell->text);
}

static void end_object(struct report *report)
{
    buffer_text(&report->out, "}\n");
}

const struct format format_perf_csv = {.names = {"perf-csv"},
                                       .of_perf = true,
                                       .begin_table = begin_table,
                                       .cell = put_field,
                                       .end_row = end_line};
const struct format format_perf_json = {.names = {"perf-json"},
                                        .nested = true,
                                        .of_perf = true,
                                        .begin_table = begin_table,
                                        .cell = put_member,
                                        .end_row = end_object};

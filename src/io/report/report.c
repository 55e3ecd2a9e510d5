#include "io/report/report.h"

#include "core/text.h"

#include <math.h>

static const char *cleaned(struct report *report, const char *text)
{
    const char *end = text;

    while (*end >= ' ' && *end <= '~')
        end++;
    if (!*end)
        return text;
    report->scratch.length = 0;
    buffer_text(&report->scratch, text);
    text_clean(buffer_string(&report->scratch));
    return report->scratch.data;
}

static const char *text_of_number(struct report *report, const struct report_cell *cell)
{
    report->scratch.length = 0;
    if (cell->type != CELL_TEXT && isfinite(cell->number))
        buffer_number(&report->scratch, cell->number);
    return buffer_string(&report->scratch);
}

static void call(struct report *report, void (*function)(struct report *report))
{
    if (function)
        function(report);
}

void report_end_row(struct report *report)
{
    struct buffer *out = &report->out, *heading = &report->heading;

    if (report->in_row && report->rows == 0)
        report->columns = report->cells;
    /* An empty row separates the parts of a table in plain text; a document leaves it out. */
    if (report->in_row && report->columns > 0 &&
        (report->cells > 0 || !report->format->is_document)) {
        while (!report->format->nested && report->cells < report->columns)
            report_text(report, "", NULL);
        call(report, report->format->end_row);
        report->rows++;
    }
    report->in_row = false;
    if (heading->length > 0) {
        buffer_bytes(heading, out->data + report->row_start, out->length - report->row_start);
        out->length = report->row_start;
        buffer_bytes(out, heading->data, heading->length);
        heading->length = 0;
    }
}

static void end_table(struct report *report)
{
    report_end_row(report);
    if (report->in_table)
        call(report, report->format->end_table);
    report->in_table = false;
}

void report_line(struct report *report, enum line_kind kind, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;

    if (!report->format->for_people)
        return;
    end_table(report);
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    report->format->line(report, kind, cleaned(report, buffer_string(&text)));
    buffer_free(&text);
}

void report_empty_line(struct report *report)
{
    report_line(report, LINE_EMPTY, "%s", "");
}

void report_table(struct report *report, unsigned style)
{
    if (report->in_table && !report->format->for_people)
        return;
    end_table(report);
    report->style = style;
    report->rows = 0;
    call(report, report->format->begin_table);
    report->in_table = true;
}

void report_row(struct report *report)
{
    if (report->in_row)
        report_end_row(report);
    report->in_row = true;
    report->cells = 0;
    report->row_start = report->out.length;
}

void report_end(struct report *report)
{
    end_table(report);
    call(report, report->format->end);
}

void report_free(struct report *report)
{
    end_table(report);
    buffer_free(&report->out);
    buffer_free(&report->heading);
    buffer_free(&report->scratch);
}

void report_cell(struct report *report, struct report_cell *cell)
{
    const struct format *format = report->format;
    bool has_column = report->in_row && (report->rows == 0 || report->cells < report->columns);

    if (!format->nested && (!has_column || cell->type >= CELL_OBJECT))
        return;
    if (format->for_people && !cell->text)
        cell->text = text_of_number(report, cell);
    /* A bound that stands in for an uncounted value has a sign of its own. */
    if (cell->state <= VALUE_PARTIAL || !isfinite(cell->number))
        report->states |= 1U << cell->state;
    else
        report->has_upper_bound = true;
    format->cell(report, cell);
    report->cells++;
}

void report_text(struct report *report, const char *name, const char *text)
{
    report_cell(report, &(struct report_cell){CELL_TEXT, name,
                                              .text = text ? cleaned(report, text) : NULL});
}

void report_textf(struct report *report, const char *name, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    report_text(report, name, buffer_string(&text));
    buffer_free(&text);
}

void report_number(struct report *report, const char *name, double number)
{
    report_cell(report, &(struct report_cell){.type = CELL_NUMBER, .name = name, .number = number});
}

void report_positive(struct report *report, const char *name, double number)
{
    report_number(report, name, number > 0 ? number : NAN);
}

void report_amount(struct report *report, const char *name, struct report_amount amount)
{
    report_cell(report, &(struct report_cell){CELL_NUMBER, name, cleaned(report, amount.text),
                                              amount.number, amount.state, amount.width});
}

void report_nest(struct report *report, enum cell_type type, const char *name)
{
    report_cell(report, &(struct report_cell){.type = type, .name = name});
}

void report_remember(struct report *report, struct cell_cache *cache)
{
    buffer_bytes(&cache->bytes, report->out.data + cache->start, report->out.length - cache->start);
    cache->cells = report->cells - cache->cells;
}

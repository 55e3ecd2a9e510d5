/* One page that needs no other file. Its text and tables also show without the script. */
#include "io/report/html.h"

#include "io/report/document.h"
#include "io/report/format.h"

/* The texts of data/report.css and data/report.js. */
extern const char report_css[], report_js[];

static void put_text(struct buffer *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&", *text))
            buffer_text(out, *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;");
        else
            buffer_char(out, *text);
    }
}

static void put_element(struct buffer *out, const char *tag, const char *attributes,
                        const char *text)
{
    buffer_format(out, "<%s%s>", tag, attributes);
    put_text(out, text);
    buffer_format(out, "</%s>", tag);
}

static void put_head(struct buffer *out, const char *title)
{
    buffer_text(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                     "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
    put_element(out, "title", "", title);
    buffer_format(out, "\n<style>\n%s</style>\n</head>\n<body>\n<main>\n<h1>pptop report</h1>\n",
                  report_css);
}

/* `state` names the list or drawing that is open, or is NULL. */
static void begin_block(struct report *report, const char *container, const char *title)
{
    if (report->out.length == 0)
        put_head(&report->out, title);
    if (report->state == container)
        return;
    if (report->state)
        buffer_format(&report->out, "</%s>\n", (const char *)report->state);
    if (container)
        buffer_format(&report->out, "<%s>\n", container);
    report->state = (void *)container;
}

static void put_line(struct report *report, enum line_kind kind, const char *text)
{
    static const struct {
        const char *tag, *container;
    } elements[LINE_KINDS] = {[LINE_TITLE] = {"h2", NULL},
                              [LINE_SUBTITLE] = {"h3", NULL},
                              [LINE_SENTENCE] = {"p", NULL},
                              [LINE_ITEM] = {"li", "ul"},
                              [LINE_DRAWING] = {"span", "pre"}};

    if (kind == LINE_EMPTY)
        return;
    begin_block(report, elements[kind].container, text);
    put_element(&report->out, elements[kind].tag, "", text);
    buffer_char(&report->out, '\n');
}

static void begin_table(struct report *report)
{
    begin_block(report, NULL, "pptop");
}

static void put_cell(struct report *report, const struct report_cell *cell)
{
    const char *attributes = cell->type == CELL_TEXT ? " class=t" : "";

    if (report->rows == 0 && report->cells == 0)
        buffer_text(&report->heading, "<div class=table><table>\n<thead><tr>");
    if (report->rows == 0)
        put_element(&report->heading, "th", attributes, cell->name);
    buffer_text(&report->out, report->cells == 0 ? "<tr>" : "");
    put_element(&report->out, "td", attributes, cell->text);
}

static void end_row(struct report *report)
{
    buffer_text(&report->heading, report->rows == 0 ? "</tr></thead>\n" : "");
    buffer_text(&report->out, "</tr>\n");
}

static void end_table(struct report *report)
{
    buffer_text(&report->out, report->rows > 0 ? "</table></div>\n" : "");
}

static void end(struct report *report)
{
    document_end(report);
    begin_block(report, NULL, "pptop");
    buffer_format(&report->out, "</main>\n<script>\n%s</script>\n</body>\n</html>\n", report_js);
}

const struct format format_html = {
    .names = {"html", "htm"},
    .for_people = true,
    .is_document = true,
    .line = put_line,
    .begin_table = begin_table,
    .cell = put_cell,
    .end_row = end_row,
    .end_table = end_table,
    .end = end,
};

struct report html_begin_chart(const char *kind)
{
    struct report chart = {.format = &format_json};

    report_row(&chart);
    report_text(&chart, "kind", kind);
    return chart;
}

void html_end_chart(struct report *report, struct report *chart)
{
    report_empty_line(report);
    begin_block(report, NULL, "pptop");
    report_end(chart);
    buffer_text(&report->out, "<script type=\"application/json\">");
    /* Only a '<' could end the element or start a comment, and JSON has one only in a string. */
    for (const char *at = buffer_string(&chart->out); *at; at++) {
        if (*at == '<')
            buffer_text(&report->out, "\\u003c");
        else
            buffer_char(&report->out, *at);
    }
    buffer_text(&report->out, "</script>\n");
    report->states |= chart->states;
    report_free(chart);
}

void html_numbers(struct report *chart, const char *name, const double *numbers, size_t count)
{
    report_nest(chart, CELL_LIST, name);
    for (size_t i = 0; i < count; i++)
        report_number(chart, NULL, numbers[i]);
    report_nest(chart, CELL_LIST_END, NULL);
}

/* Markdown, with GitHub's tables. */
#include "io/report/document.h"
#include "io/report/format.h"

#include <ctype.h>

static bool is_alphanumeric(char c)
{
    return isalnum((unsigned char)c);
}

void markdown_text(struct buffer *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        /* An underscore inside a word starts no emphasis. */
        bool is_in_word = at > text && is_alphanumeric(at[-1]) && is_alphanumeric(at[1]);
        if (*at == '<' || *at == '&') {
            buffer_text(out, *at == '<' ? "&lt;" : "&amp;");
            continue;
        }
        if (strchr("\\`*[]|~#$", *at) || (*at == '_' && !is_in_word))
            buffer_char(out, '\\');
        buffer_char(out, *at);
        /* GitHub and GitLab would notify the user @name, or link to the issue #1. */
        if ((at == text || !is_alphanumeric(at[-1])) &&
            (*at == '@' ? is_alphanumeric(at[1]) : *at == '#' && isdigit((unsigned char)at[1])))
            buffer_text(out, "<!---->");
    }
}

void markdown_code(struct buffer *out, const char *text)
{
    size_t longest = 0;

    for (const char *at = text; *at; at++)
        if (strspn(at, "`") > longest)
            longest = strspn(at, "`");
    for (size_t i = 0; i <= longest; i++)
        buffer_char(out, '`');
    buffer_text(out, longest ? " " : "");
    for (const char *at = text; *at; at++)
        buffer_format(out, *at == '|' ? "\\%c" : "%c", *at);
    buffer_text(out, longest ? " " : "");
    for (size_t i = 0; i <= longest; i++)
        buffer_char(out, '`');
}

/* An empty line goes between blocks. `state` is set while a list or a drawing is open. */
static void begin_block(struct report *report, const char *open)
{
    if (report->out.length > 0 && (!open || report->state != open))
        buffer_char(&report->out, '\n');
    report->state = (void *)open;
}

/* Also keeps its start from being read as a list, a quotation or a rule. */
static void put_paragraph(struct buffer *out, const char *text)
{
    size_t digits = strspn(text, "0123456789");
    const char *rest = text + digits;

    buffer_bytes(out, text, digits);
    if (digits ? (*rest == '.' || *rest == ')') && rest[1] == ' ' : *rest && strchr("-+>", *rest))
        buffer_char(out, '\\');
    markdown_text(out, rest);
}

static void put_line(struct report *report, enum line_kind kind, const char *text)
{
    static const char *const starts[LINE_KINDS] = {[LINE_TITLE] = "### ",
                                                   [LINE_SUBTITLE] = "#### ",
                                                   [LINE_SENTENCE] = "",
                                                   [LINE_ITEM] = "- ",
                                                   [LINE_DRAWING] = "    "};

    if (kind == LINE_EMPTY)
        return;
    begin_block(report, kind == LINE_ITEM || kind == LINE_DRAWING ? starts[kind] : NULL);
    buffer_text(&report->out, starts[kind]);
    if (kind == LINE_DRAWING)
        buffer_text(&report->out, text);
    else if (kind == LINE_TITLE || kind == LINE_SUBTITLE)
        markdown_text(&report->out, text);
    else
        put_paragraph(&report->out, text + strspn(text, " "));
    buffer_char(&report->out, '\n');
}

static void put_text_cell(struct buffer *out, const char *text)
{
    buffer_text(out, "| ");
    markdown_text(out, text + strspn(text, " "));
    buffer_char(out, ' ');
}

/* While the first row is written, `heading` has the names and `rule` the alignments. */
static void put_cell(struct report *report, const struct report_cell *cell)
{
    if (report->rows == 0) {
        put_text_cell(&report->heading, cell->name);
        buffer_text(&report->rule, cell->type == CELL_TEXT ? "|:--" : "|--:");
    }
    put_text_cell(&report->out, cell->text);
}

static void end_row(struct report *report)
{
    if (report->rows == 0) {
        struct buffer names = report->heading;
        report->heading = (struct buffer){0};
        buffer_format(&report->heading, "%s%s|\n%s|\n", report->row_start ? "\n" : "",
                      buffer_string(&names), buffer_string(&report->rule));
        buffer_free(&names);
        buffer_free(&report->rule);
        report->state = NULL;
    }
    buffer_text(&report->out, "|\n");
}

const struct format format_markdown = {
    .names = {"markdown", "md"},
    .for_people = true,
    .is_document = true,
    .line = put_line,
    .cell = put_cell,
    .end_row = end_row,
    .end = document_end,
};

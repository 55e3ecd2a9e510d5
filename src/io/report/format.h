/* The formats that reports can be written in. */
#ifndef PPTOP_IO_REPORT_FORMAT_H
#define PPTOP_IO_REPORT_FORMAT_H

#include "io/report/report.h"

extern const struct format format_text, format_csv, format_json, format_prometheus, format_perf_csv,
    format_perf_json, format_markdown, format_html, format_trace;

/* Those that --format and the endings of files name; NULL ends them. */
extern const struct format *const format_table[];

/* By any of its names; or NULL. */
const struct format *format_find(const char *word);
/* `format`, or if that is NULL the one that the ending of `path` names; else text. */
const struct format *format_for(const struct format *format, const char *path);

/* Any text as one CSV field, which a spreadsheet will not take for a formula. */
void csv_text(struct buffer *out, const char *text);
/* Clean text that stays text in Markdown, also in a table: as it is, or as a code span. */
void markdown_text(struct buffer *out, const char *text);
void markdown_code(struct buffer *out, const char *text);
/* Clean text as a JSON string. */
void json_text(struct buffer *out, const char *text);

#endif

/*
 * A report: lines of text and tables of typed cells, written in any format as it is built.
 *
 *     struct report report = {.format = format};
 *     report_line(&report, LINE_TITLE, "%zu samples", count);
 *     report_table(&report, TABLE_SPACED);
 *     for (...) {
 *         report_row(&report);
 *         report_text(&report, report_name(&report, "function", "FUNCTION"), name);
 *         report_amount(&report, report_name(&report, "self_pct", "SELF"), amount_percent(pct));
 *     }
 *     report_end(&report);
 *     ... write report.out, and call report_free
 *
 * The first row of a table fixes its columns; a later row may stop early. Formats for programs
 * leave out the lines, and have only one table. Texts may be untrusted: they are cleaned here.
 */
#ifndef PPTOP_IO_REPORT_REPORT_H
#define PPTOP_IO_REPORT_REPORT_H

#include "core/buffer.h"
#include "core/error.h"
#include "io/report/amount.h"

#include <time.h>

enum line_kind {
    LINE_TITLE,
    LINE_SUBTITLE,
    LINE_SENTENCE,
    LINE_ITEM,    /* of a list */
    LINE_DRAWING, /* its spaces matter */
    LINE_EMPTY,
    LINE_KINDS
};

/* How a table is laid out as plain text. */
enum table_style {
    TABLE_SPACED = 1, /* after an empty line, unless it has no rows */
    TABLE_INDENTED = 2,
    TABLE_TIGHT = 4,    /* one space between columns, not two */
    TABLE_STREAMED = 8, /* fixed widths, and text only in the last column; allows report_repeat */
};

enum cell_type {
    CELL_TEXT,
    CELL_NUMBER,
    CELL_SECONDS, /* a number that keeps its nanoseconds */
    /* Only for nested formats. The cells in a list have no names. */
    CELL_OBJECT,
    CELL_OBJECT_END,
    CELL_LIST,
    CELL_LIST_END,
    CELL_TRUE,
};

struct report_cell {
    enum cell_type type;
    const char *name; /* of its column: a heading for people, a key for programs */
    const char *text; /* NULL for none; in a format for people every cell has one */
    double number;    /* not finite if there is none */
    enum value_state state;
    size_t width; /* as in `struct report_amount` */
};

struct report;
struct run_facts;

/* A writer. Its functions append to `report->out`; those that it does not need are NULL. */
struct format {
    const char *names[4]; /* for --format, and as the endings of files */
    bool for_people;      /* rounded amounts, headings and sentences, in place of exact numbers */
    bool nested;          /* has objects and lists, and takes cells before the table as facts */
    bool is_document;     /* is written whole at the end, with the facts and the notices */
    bool of_intervals;    /* only for an export of intervals, which writes it; takes no report */
    bool of_stacks;       /* only for a profile, which writes it; takes no report */
    bool of_perf;         /* only for stat, which gives it the lines of `perf stat` */
    void (*line)(struct report *report, enum line_kind kind, const char *text);
    void (*begin_table)(struct report *report);
    void (*cell)(struct report *report, const struct report_cell *cell);
    void (*end_row)(struct report *report);
    void (*end_table)(struct report *report);
    void (*end)(struct report *report);
};

/* Start from all zeroes, and set `format`. */
struct report {
    const struct format *format;
    /* If set, JSON is one document with the facts, these and the rows; else a line for each row. */
    const struct notices *notices;
    const struct notices *stated;  /* those that a document has shown already; may be NULL */
    const struct run_facts *facts; /* for a document; may be NULL */
    struct buffer out;             /* may be emptied between rows */
    bool is_file;                  /* it goes to a file that -o names */
    const char *separator;         /* these two are for perf's formats */
    time_t started;

    /* For the writer. */
    unsigned style;        /* enum table_style */
    size_t rows, cells;    /* so far in this table, and in this row */
    struct buffer heading; /* what it puts here goes before the current row */
    struct buffer rule;    /* what Markdown has below the heading */
    unsigned states;       /* a bit for each `enum value_state` that has been shown */
    bool has_upper_bound;  /* one has been shown */
    void *state;

    bool in_table, in_row;
    size_t columns, row_start;
    struct buffer scratch;
};

void report_line(struct report *report, enum line_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void report_empty_line(struct report *report);
void report_table(struct report *report, unsigned style);
void report_row(struct report *report);
/* The next row, line or table also does this. */
void report_end_row(struct report *report);
void report_end(struct report *report);
void report_free(struct report *report);

/* These fill the row's next cell. */
void report_cell(struct report *report, struct report_cell *cell); /* its text must be clean */
void report_text(struct report *report, const char *name, const char *text);
void report_textf(struct report *report, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void report_number(struct report *report, const char *name, double number);
/* A pid, a tid or a count of members, which is empty unless it is positive. */
void report_positive(struct report *report, const char *name, double number);
/* People get its text, and programs its number. */
void report_amount(struct report *report, const char *name, struct report_amount amount);
/* One of the types that only nested formats have. */
void report_nest(struct report *report, enum cell_type type, const char *name);

static inline const char *report_name(const struct report *report, const char *key,
                                      const char *heading)
{
    return report->format->for_people ? heading : key;
}

/* Cells that many rows have in the same columns, formatted once. Start from all zeroes. */
struct cell_cache {
    struct buffer bytes; /* empty it when the cells change */
    size_t start, cells;
};

/* If it returns false, add the cells and then call report_remember. */
static inline bool report_repeat(struct report *report, struct cell_cache *cache)
{
    /* The first row also gives the columns their names. */
    if (report->rows == 0)
        cache->bytes.length = 0;
    if (cache->bytes.length == 0) {
        cache->start = report->out.length;
        cache->cells = report->cells;
        return false;
    }
    buffer_bytes(&report->out, cache->bytes.data, cache->bytes.length);
    report->cells += cache->cells;
    return true;
}

void report_remember(struct report *report, struct cell_cache *cache);

#endif

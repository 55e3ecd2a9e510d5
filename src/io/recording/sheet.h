/* Reads a CSV file a row at a time, also one that an editor or a spreadsheet has saved again. */
#ifndef PPTOP_IO_SHEET_H
#define PPTOP_IO_SHEET_H

#include "core/error.h"

#include <stdint.h>

enum { SHEET_LINE_MAX = 65536, SHEET_COLUMNS_MAX = 64, SHEET_TITLE_LINES_MAX = 100 };

struct sheet_place {
    uint64_t offset, line; /* the bytes and lines before it */
};

struct sheet {
    char *cells[SHEET_COLUMNS_MAX]; /* of the latest row, in the order of the names; "" if absent */
    struct sheet_place place;       /* after that row */
    bool unterminated;              /* it is the last, and has no line ending */
    uint64_t size;                  /* 0 unless it is a regular file */
    struct sheet_input *input;
};

enum sheet_result { SHEET_ROW, SHEET_END, SHEET_FAILED };

/* "-" is standard input. Close it also after a failure. */
bool sheet_open(struct sheet *sheet, const char *path, struct error *error);
/* The first bytes of the file, before the header is looked for. */
const char *sheet_preview(const struct sheet *sheet);
/* Skips to the line that has all the `names`, which end with NULL, in any order and letter case. */
bool sheet_find_header(struct sheet *sheet, const char *const *names);
/* Skips empty rows. A row is one line. */
enum sheet_result sheet_next(struct sheet *sheet, struct error *error);
/* For a regular file only. */
void sheet_seek(struct sheet *sheet, struct sheet_place place);
void sheet_close(struct sheet *sheet);

#endif

/* Reads a CSV file a row at a time, also one that an editor or a spreadsheet has saved again. */
#ifndef PPTOP_IO_RECORDING_CSV_READER_H
#define PPTOP_IO_RECORDING_CSV_READER_H

#include "core/error.h"

#include <stdint.h>

enum { CSV_LINE_MAX = 65536, CSV_COLUMNS_MAX = 64, CSV_TITLE_LINES_MAX = 100 };

struct csv_place {
    uint64_t offset, line; /* the bytes and lines before it */
};

struct csv_reader {
    char *cells[CSV_COLUMNS_MAX]; /* of the latest row, in the order of the names; "" if absent */
    struct csv_place place;       /* after that row */
    bool unterminated;            /* it is the last, and has no line ending */
    uint64_t size;                /* 0 unless it is a regular file */
    struct csv_input *input;
};

enum csv_result { CSV_ROW, CSV_END, CSV_FAILED };

/* "-" is standard input. Close it also after a failure. */
bool csv_reader_open(struct csv_reader *csv, const char *path, struct error *error);
/* The first bytes of the file, before the header is looked for. */
const char *csv_reader_preview(const struct csv_reader *csv);
/* Skips to the line that has all the `names`, which end with NULL, in any order and letter case. */
bool csv_reader_find_header(struct csv_reader *csv, const char *const *names);
/* Skips empty rows. A row is one line. */
enum csv_result csv_reader_next(struct csv_reader *csv, struct error *error);
/* For a regular file only. */
void csv_reader_seek(struct csv_reader *csv, struct csv_place place);
void csv_reader_close(struct csv_reader *csv);

#endif

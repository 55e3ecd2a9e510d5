#include "cli/screen/snapshot.h"

#include "io/export/interval_csv.h"
#include "io/sink.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static bool create(struct sink *sink, struct error *error)
{
    time_t now = time(NULL);
    char stem[48], name[64];

    strftime(stem, sizeof stem, "pptop-%Y%m%d-%H%M%S", localtime(&now));
    for (int copy = 1;; copy++) {
        snprintf(name, sizeof name, copy == 1 ? "%s.csv" : "%s-%d.csv", stem, copy);
        if (sink_create(sink, name, error))
            return true;
        if (error->code != EEXIST)
            return false;
    }
}

void snapshot_save(struct board *board)
{
    struct sink sink = {0};
    struct buffer text = {0};
    struct error error;

    if (board->sheet.count == 0) {
        board_say(board, true, "Nothing has been measured yet");
        return;
    }
    struct table table = sheet_as_table(&board->sheet);
    csv_header(&text, board_columns(board), table.options.by);
    csv_rows(&text, board_columns(board), &table);
    if (create(&sink, &error) && sink_write(&sink, &text, &error))
        board_say(board, false, "Saved %s (%zu rows)", sink.name, table.count);
    else
        board_say(board, true, "Cannot save in the current folder: %s; start pptop in another",
                  strerror(error.code));
    sink_close(&sink);
    buffer_free(&text);
    free(table.items);
}

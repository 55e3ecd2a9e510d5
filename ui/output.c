/* A launched program's output: its last lines under the table, or a pane to scroll. */
#include "ui/paint.h"

#include <stdio.h>

static void paint_lines(const struct transcript *output, struct canvas *canvas, struct box box,
                        int back)
{
    uint64_t offset = transcript_rewind(output, back + box.height);
    char text[4 * CANVAS_SIDE_MAX];

    for (int line = 0; line < box.height && offset < output->length; line++) {
        struct pen pen = pen_at(canvas, box, line);
        transcript_read(output, &offset, text, sizeof text);
        pen_left(&pen, STYLE_PLAIN, box.width, text);
    }
}

void output_paint_strip(const struct board *board, struct canvas *canvas)
{
    enum { MARGIN = 9 };
    struct box box = board->panes.output;

    for (int line = 0; line < box.height; line++) {
        struct pen pen = pen_at(canvas, box, line);
        pen_text(&pen, STYLE_DIM, line == 0 ? " output│" : "       │");
    }
    box.x += MARGIN;
    box.width -= MARGIN;
    paint_lines(&board->output, canvas, box, 0);
}

void output_paint_pane(const struct board *board, struct canvas *canvas)
{
    struct box box = board->panes.body;
    struct pen pen = pen_at(canvas, box, 0);
    int lines = transcript_lines(&board->output), back = board->state.reading;

    pen_format(&pen, STYLE_BAR, " OUTPUT  %d line%s%s", lines, lines == 1 ? "" : "s",
               transcript_dropped(&board->output) ? "; earlier ones were dropped" : "");
    if (back > 0)
        pen_format(&pen, STYLE_BAR, " · %d more below", back);
    pen_repeat(&pen, STYLE_BAR, " ", pen_room(&pen));
    box.y++;
    box.height--;
    paint_lines(&board->output, canvas, box, back);
}

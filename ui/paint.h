/* The panes' painters, one file each. They work on a prepared board. */
#ifndef PPTOP_UI_PAINT_H
#define PPTOP_UI_PAINT_H

#include "ui/board.h"

enum { PICKER_FRAME_LINES = 4 };

/* Notes where the tabs are. */
void header_paint(struct board *board, struct canvas *canvas);
/* The thousandths of the recording that lie left of `x` on the timeline. */
int header_timeline_share(const struct board *board, int x);

void rows_paint(const struct board *board, struct canvas *canvas);
int rows_name_width(const struct board *board, const struct canvas *canvas,
                    const struct line *line);

/* Brings the figures up to date. */
void detail_paint(struct board *board, struct canvas *canvas);
void charts_paint(const struct board *board, struct canvas *canvas, const struct row *row);

void output_paint_strip(const struct board *board, struct canvas *canvas);
void output_paint_pane(const struct board *board, struct canvas *canvas);

/* Returns the number of its lines. */
int help_paint(const struct board *board, struct canvas *canvas);

void picker_paint_events(const struct board *board, struct canvas *canvas);
/* A screen of its own. */
void picker_paint_processes(struct menu *menu, struct canvas *canvas);

void footer_paint(const struct board *board, struct canvas *canvas);
void footer_paint_notice(const struct board *board, struct canvas *canvas);
void footer_hint(struct pen *pen, const char *keys, const char *hint);

#endif

/* A screenful of styled characters. Panes draw on it, and only ui/screen.c knows curses. */
#ifndef PPTOP_UI_CANVAS_H
#define PPTOP_UI_CANVAS_H

#include <stdbool.h>
#include <stddef.h>

enum { CANVAS_SIDE_MAX = 1000, PART_STYLES = 9, FLAME_STYLES = 3 };

enum style {
    STYLE_PLAIN,
    STYLE_DIM,
    STYLE_BOLD,
    STYLE_ACCENT,
    STYLE_TITLE,
    STYLE_GOOD,
    STYLE_WARN,
    STYLE_ALERT,
    STYLE_BAR,
    STYLE_BAR_ACTIVE,
    STYLE_BADGE,
    /* Backgrounds: the parts of a stacked bar, and the boxes of a flame graph. */
    STYLE_PART,
    STYLE_FLAME = STYLE_PART + PART_STYLES,
    STYLE_FLAME_BLOCKED = STYLE_FLAME + FLAME_STYLES,
    STYLES,
};

struct cell {
    wchar_t code;   /* 0 in the right half of a wide character */
    wchar_t accent; /* a combining character, or 0 */
    short style, selected;
};

/* Start from all zeroes. */
struct canvas {
    struct cell *cells;
    int width, height;
    bool ascii;
};

struct box {
    int x, y, width, height;
};

/* Writes along one line. Whatever falls outside its box is dropped. */
struct pen {
    struct canvas *canvas;
    int x, y, end;
    bool selected;
};

/* Also blanks it. */
void canvas_resize(struct canvas *canvas, int width, int height);
void canvas_clear(struct canvas *canvas);
void canvas_free(struct canvas *canvas);
/* The cells that a text takes. */
int canvas_measure(const struct canvas *canvas, const char *text);

/* Both cut up to `lines` off the box, and return that part. */
struct box box_take_top(struct box *box, int lines);
struct box box_take_bottom(struct box *box, int lines);

static inline struct box box_indent(struct box box, int cells)
{
    return (struct box){box.x + cells, box.y, box.width - cells, box.height};
}

struct pen pen_at(struct canvas *canvas, struct box box, int line);
/* Highlights the rest of its line, and what it writes there. */
void pen_select(struct pen *pen);
/* Takes any bytes: what cannot be shown becomes '?'. */
void pen_text(struct pen *pen, enum style style, const char *text);
void pen_format(struct pen *pen, enum style style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void pen_repeat(struct pen *pen, enum style style, const char *text, int times);
/* A block that fills from 0 to 8 eighths of its cell. */
void pen_block(struct pen *pen, enum style style, int eighths);
/* In exactly `width` cells; a text that is too long ends in an ellipsis. */
void pen_left(struct pen *pen, enum style style, int width, const char *text);
void pen_right(struct pen *pen, enum style style, int width, const char *text);
/* Like pen_left, with the ellipsis in the middle: long names of functions differ at their ends. */
void pen_name(struct pen *pen, enum style style, int width, const char *text);
/* Against the end, which then moves before it. False, with nothing written, if it does not fit. */
bool pen_at_end(struct pen *pen, enum style style, const char *text);
/* Writes the words that fit, and returns the rest. */
const char *pen_words(struct pen *pen, enum style style, const char *text);

static inline int pen_room(const struct pen *pen)
{
    return pen->end - pen->x;
}

static inline bool is_within(int number, int start, int count)
{
    return number >= start && number < start + count;
}

/* The next or the previous of `count` numbers, in a circle. */
static inline int cycle(int number, int step, int count)
{
    return (number + step + count) % count;
}

static inline int least(int a, int b)
{
    return a < b ? a : b;
}

static inline int most(int a, int b)
{
    return a > b ? a : b;
}

/* `low` wins where the two cross. */
static inline int clamp(int number, int low, int high)
{
    return most(low, least(number, high));
}

#endif

#include "ui/canvas.h"

#include "core/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* The characters that panes draw with, and their replacements outside UTF-8. */
static const struct {
    char utf8[4], ascii;
} ascii_forms[] = {
    {"─", '-'},  {"█", '#'}, {"━", '='}, {"╸", '-'}, {"│", '|'}, {"┤", '|'}, {"┌", '/'},
    {"└", '\\'}, {"├", '|'}, {"·", '.'}, {"…", '~'}, {"×", 'x'}, {"▾", 'v'}, {"▴", '^'},
    {"▸", '>'},  {"◂", '<'}, {"●", 'O'}, {"✓", '*'}, {"┊", ':'}, {"≈", '~'},
};

struct glyph {
    wchar_t code;
    int width;
};

static wchar_t to_ascii(const char **text)
{
    const char *start = *text;

    while ((*++*text & 0xc0) == 0x80)
        continue;
    for (size_t i = 0; i < COUNT_OF(ascii_forms); i++)
        if (strncmp(start, ascii_forms[i].utf8, strlen(ascii_forms[i].utf8)) == 0)
            return ascii_forms[i].ascii;
    return '?';
}

static struct glyph next_glyph(const struct canvas *canvas, const char **text)
{
    unsigned char byte = **text;
    wchar_t code;

    if (byte < 0x80) {
        ++*text;
        return (struct glyph){byte >= ' ' && byte != 0x7f ? byte : '?', 1};
    }
    if (canvas->ascii)
        return (struct glyph){to_ascii(text), 1};
    size_t length = mbrtowc(&code, *text, strnlen(*text, 4), &(mbstate_t){0});
    int width = length <= 4 ? wcwidth(code) : -1;
    *text += length <= 4 ? length : 1;
    return width < 0 ? (struct glyph){'?', 1} : (struct glyph){code, width};
}

void canvas_resize(struct canvas *canvas, int width, int height)
{
    canvas->width = clamp(width, 1, CANVAS_SIDE_MAX);
    canvas->height = clamp(height, 1, CANVAS_SIDE_MAX);
    canvas->cells = mem_resize(canvas->cells, canvas->width * canvas->height, sizeof(struct cell));
    canvas_clear(canvas);
}

void canvas_clear(struct canvas *canvas)
{
    for (int x = 0; x < canvas->width; x++)
        canvas->cells[x] = (struct cell){.code = ' '};
    for (int y = 1; y < canvas->height; y++)
        memcpy(canvas->cells + y * canvas->width, canvas->cells,
               canvas->width * sizeof(struct cell));
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->cells);
}

int canvas_measure(const struct canvas *canvas, const char *text)
{
    int width = 0;

    while (*text)
        width += next_glyph(canvas, &text).width;
    return width;
}

struct box box_take_top(struct box *box, int lines)
{
    struct box part = {box->x, box->y, box->width, clamp(lines, 0, box->height)};

    box->y += part.height;
    box->height -= part.height;
    return part;
}

struct box box_take_bottom(struct box *box, int lines)
{
    lines = clamp(lines, 0, box->height);
    box->height -= lines;
    return (struct box){box->x, box->y + box->height, box->width, lines};
}

struct pen pen_at(struct canvas *canvas, struct box box, int line)
{
    int y = box.y + line;
    bool inside = line >= 0 && line < box.height && y >= 0 && y < canvas->height;

    return (struct pen){.canvas = canvas,
                        .x = box.x,
                        .y = inside ? y : 0,
                        .end = inside ? least(box.x + box.width, canvas->width) : box.x};
}

static void put(struct pen *pen, enum style style, struct glyph glyph)
{
    struct cell *line = pen->canvas->cells + pen->y * pen->canvas->width;
    /* Marks of direction have no width either, and would make a terminal reorder the line. */
    bool is_accent = glyph.width == 0 && (glyph.code < 0x2000 || glyph.code > 0x206f);

    if (is_accent && pen->x > 0 && pen->x <= pen->end && line[pen->x - 1].code > ' ')
        line[pen->x - 1].accent = glyph.code;
    if (glyph.width > pen_room(pen))
        glyph.code = ' ';
    for (int half = 0; half < glyph.width && pen->x < pen->end; half++)
        line[pen->x++] = (struct cell){half ? 0 : glyph.code, 0, style, pen->selected};
}

void pen_text(struct pen *pen, enum style style, const char *text)
{
    while (*text && pen->x < pen->end)
        put(pen, style, next_glyph(pen->canvas, &text));
}

void pen_format(struct pen *pen, enum style style, const char *format, ...)
{
    char text[CANVAS_SIDE_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pen_text(pen, style, text);
}

void pen_repeat(struct pen *pen, enum style style, const char *text, int times)
{
    struct glyph glyph = next_glyph(pen->canvas, &text);

    while (times-- > 0 && pen->x < pen->end)
        put(pen, style, glyph);
}

void pen_select(struct pen *pen)
{
    pen->selected = true;
    struct pen fill = *pen;
    pen_repeat(&fill, STYLE_PLAIN, " ", pen_room(pen));
}

void pen_block(struct pen *pen, enum style style, int eighths)
{
    put(pen, style,
        (struct glyph){pen->canvas->ascii ? " ..:-=+*#"[eighths] : L" ▁▂▃▄▅▆▇█"[eighths], 1});
}

void pen_left(struct pen *pen, enum style style, int width, const char *text)
{
    int end = pen->end, stop = least(pen->x + width, end);
    bool cut = canvas_measure(pen->canvas, text) > stop - pen->x;

    pen->end = stop - cut;
    pen_text(pen, style, text);
    pen->end = stop;
    pen_repeat(pen, style, cut ? "…" : " ", width);
    pen->end = end;
}

void pen_name(struct pen *pen, enum style style, int width, const char *text)
{
    int room = least(width, pen_room(pen)), length = canvas_measure(pen->canvas, text);
    int tail = length > room && room >= 12 ? room / 2 : 0;

    pen_left(pen, style, room - tail, text);
    while (tail > 0 && length > tail)
        length -= next_glyph(pen->canvas, &text).width;
    pen_left(pen, style, tail, tail > 0 ? text : "");
}

void pen_right(struct pen *pen, enum style style, int width, const char *text)
{
    int used = least(canvas_measure(pen->canvas, text), width);

    pen_repeat(pen, style, " ", width - used);
    pen_left(pen, style, used, text);
}

bool pen_at_end(struct pen *pen, enum style style, const char *text)
{
    int width = canvas_measure(pen->canvas, text);
    struct pen tail = *pen;

    if (width > pen_room(pen))
        return false;
    tail.x = pen->end -= width;
    pen_text(&tail, style, text);
    return true;
}

const char *pen_words(struct pen *pen, enum style style, const char *text)
{
    const char *fits = text, *space = NULL;

    for (int width = 0; *fits;) {
        const char *next = fits;
        space = *fits == ' ' ? fits : space;
        width += next_glyph(pen->canvas, &next).width;
        if (width > pen_room(pen) && fits > text)
            break;
        fits = next;
    }
    const char *stop = *fits && space ? space : fits;
    while (text < stop)
        put(pen, style, next_glyph(pen->canvas, &text));
    return text + strspn(text, " ");
}

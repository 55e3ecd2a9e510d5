/* A launched program's output: its last lines under the table, or a pane to scroll. */
#include "ui/pane.h"

#include <math.h>

struct output {
    int back;        /* lines scrolled up from the end */
    uint64_t breaks; /* of the transcript, when last measured */
};

/* clang-format off */
static const struct binding keys[] = {
    {{0}, {'o'}, WHEN_LAUNCHED, "o", "the program's output", "output", .rank = 6},
    {.keys = NULL},
};
/* clang-format on */

static int measure(struct pane *pane, struct box room)
{
    const struct transcript *transcript = &pane->dash->output;
    struct output *own = pane->data;
    int lines = transcript_lines(transcript), height = pane->dash->canvas->height;

    (void)room;
    /* Someone who has scrolled back stays on the same lines. */
    if (own->back > 0)
        own->back = (int)fmin(own->back + (double)(transcript->breaks - own->breaks), lines - 1);
    own->breaks = transcript->breaks;
    return least(lines, height < 12 ? 0 : most(height / 12 - 1, 1));
}

static void draw_lines(const struct transcript *output, struct canvas *canvas, struct box box,
                       int back)
{
    const char *at = transcript_rewind(output, back + box.height);
    char text[4 * CANVAS_SIDE_MAX];

    for (int line = 0; line < box.height && at != output->end; line++) {
        struct pen pen = pen_at(canvas, box, line);
        at = transcript_read(output, at, text, sizeof text);
        pen_left(&pen, STYLE_PLAIN, box.width, text);
    }
}

static void draw(struct pane *pane)
{
    enum { MARGIN = 9 };
    const struct transcript *transcript = &pane->dash->output;
    int lines = transcript_lines(transcript), back = ((const struct output *)pane->data)->back;
    struct box box = pane->box;

    if (pane_has_focus(pane)) {
        struct pen pen = pen_at(pane->dash->canvas, box_take_top(&box, 1), 0);
        pen_format(&pen, STYLE_BAR, " OUTPUT  %d line%s%s", lines, lines == 1 ? "" : "s",
                   transcript->dropped ? "; earlier ones were dropped" : "");
        if (back > 0)
            pen_format(&pen, STYLE_BAR, " · %d more below", back);
        pen_repeat(&pen, STYLE_BAR, " ", pen_room(&pen));
    } else {
        for (int line = 0; line < box.height; line++) {
            struct pen pen = pane_line(pane, line);
            pen_text(&pen, STYLE_DIM, line == 0 ? " output│" : "       │");
        }
        box.x += MARGIN;
        box.width -= MARGIN;
    }
    draw_lines(transcript, pane->dash->canvas, box, back);
}

static struct command key(struct pane *pane, struct input input)
{
    struct output *own = pane->data;
    int lines = transcript_lines(&pane->dash->output), page = pane->box.height - 1;
    int back = clamp(own->back - keys_motion(input.key, lines, page), 0, lines - page);

    own->back = pane_toggle(pane, input) ? 0 : back;
    return COMMAND_NONE;
}

const struct pane_ops output_pane = {.covers = true,
                                     .keys = keys,
                                     .data_size = sizeof(struct output),
                                     .measure = measure,
                                     .draw = draw,
                                     .key = key,
                                     .prompt = pane_prompt_scroll};

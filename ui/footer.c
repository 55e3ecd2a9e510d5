/* The last lines: notices, and then a prompt, a message or the most useful keys. */
#include "ui/paint.h"

#include <stdio.h>
#include <string.h>

void footer_hint(struct pen *pen, const char *keys, const char *hint)
{
    pen_format(pen, STYLE_TITLE, " %s", keys);
    pen_format(pen, STYLE_PLAIN, " %s ", hint);
}

static bool is_hinted(const struct binding *binding, const struct board *board, int rank)
{
    return binding->hint && binding->rank <= rank && (binding->situations & board->situation);
}

static int hints_width(const struct board *board, int rank)
{
    int width = 0;

    for (const struct binding *binding = key_bindings; binding->action; binding++)
        if (is_hinted(binding, board, rank))
            width += (int)(strlen(binding->keys) + strlen(binding->hint)) + 3;
    return width;
}

static void paint_hints(const struct board *board, struct pen *pen)
{
    int rank = 9;

    if (*board->state.filter)
        pen_format(pen, STYLE_BADGE, " filter: %s ", board->state.filter);
    if (board->state.paused) {
        footer_hint(pen, "Left Right", "step");
        pen_format(pen, STYLE_DIM, "(%zu of %zu) ", board->state.shown + 1, board->history.count);
    }
    while (rank > 0 && hints_width(board, rank) > pen_room(pen) + 1)
        rank--;
    for (const struct binding *binding = key_bindings; binding->action; binding++)
        if (is_hinted(binding, board, rank))
            footer_hint(pen, binding->keys, binding->hint);
}

static void paint_prompt(const struct board *board, struct pen *pen)
{
    switch (board->state.focus) {
    case FOCUS_TABLE:
        paint_hints(board, pen);
        break;
    case FOCUS_FILTER:
        pen_text(pen, STYLE_BADGE, " filter: ");
        pen_format(pen, STYLE_BOLD, " %s█ ", board->state.filter);
        footer_hint(pen, "Enter", "keep");
        footer_hint(pen, "Esc", "clear");
        pen_format(pen, STYLE_DIM, " %zu hidden", board->sheet.hidden);
        break;
    case FOCUS_CONFIRM:
        pen_text(pen, STYLE_BADGE, " End the program and quit? ");
        footer_hint(pen, "y", "yes (SIGTERM)");
        footer_hint(pen, "k", "kill (SIGKILL)");
        footer_hint(pen, "n", "no");
        break;
    case FOCUS_PICKER:
        footer_hint(pen, "Enter", "add or remove");
        /* fall through */
    case FOCUS_HELP:
    case FOCUS_OUTPUT:
        footer_hint(pen, "Up Down PgUp PgDn", "scroll");
        footer_hint(pen, "Esc", "back");
        break;
    }
}

void footer_paint(const struct board *board, struct canvas *canvas)
{
    struct pen pen = pen_at(canvas, board->panes.footer, 0);

    if (!*board->message) {
        paint_prompt(board, &pen);
        return;
    }
    pen_text(&pen, STYLE_PLAIN, " ");
    pen_left(&pen, board->message_is_error ? STYLE_ALERT : STYLE_GOOD, pen_room(&pen),
             board->message);
}

void footer_paint_notice(const struct board *board, struct canvas *canvas)
{
    struct box box = board->panes.notice;
    size_t count = board->notices->count, unseen = count - board->state.notices_seen;
    const char *text = box.height ? board->notices->items[count - 1] : "";
    char more[CELL_MAX];

    for (int line = 0; line < box.height; line++) {
        struct pen pen = pen_at(canvas, box, line);
        pen_text(&pen, STYLE_WARN, line == 0 ? " ! " : "   ");
        if (line + 1 < box.height) {
            text = pen_words(&pen, STYLE_WARN, text);
            continue;
        }
        snprintf(more, sizeof more, " +%zu in ? ", unseen - 1);
        pen_at_end(&pen, STYLE_DIM, unseen > 1 ? more : " Esc ");
        pen_left(&pen, STYLE_WARN, pen_room(&pen), text);
    }
}

/* The help: keys, the visible columns, the marks, and all notices. */
#include "core/memory.h"
#include "ui/paint.h"

enum { TERM_WIDTH = 12, TWO_COLUMNS = 104 };

struct page {
    struct canvas *canvas;
    struct box box;
    int line, scrolled;
};

static struct pen next_line(struct page *page)
{
    return pen_at(page->canvas, page->box, page->line++ - page->scrolled);
}

static void section(struct page *page, const char *title)
{
    page->line += page->line > 0;
    struct pen pen = next_line(page);
    pen_format(&pen, STYLE_BAR, " %-*s", page->box.width, title);
}

static void entry(struct page *page, enum style style, const char *term, const char *text)
{
    do {
        struct pen pen = next_line(page);
        /* A line out of sight still has to take its share of the words. */
        struct cell cells[CANVAS_SIDE_MAX] = {0};
        struct canvas spare = {cells, page->box.width, 1, page->canvas->ascii};
        if (pen_room(&pen) == 0)
            pen = pen_at(&spare, (struct box){0, 0, spare.width, 1}, 0);
        pen_text(&pen, style, " ");
        pen_left(&pen, style, TERM_WIDTH, term);
        text = pen_words(&pen, STYLE_PLAIN, text);
        term = "";
    } while (*text);
}

static void explain_keys(struct page *page, const struct board *board)
{
    section(page, "KEYS");
    for (const struct binding *binding = key_bindings; binding->action; binding++)
        if (binding->situations & board->situation)
            entry(page, STYLE_TITLE, binding->keys, binding->help);
    if (board->situation == WHEN_LAUNCHED)
        entry(page, STYLE_TITLE, "Ctrl-C", "interrupt the program");
}

static void explain_columns(struct page *page, const struct board *board)
{
    const struct columns *columns = board_columns(board);
    char heading[HEADING_MAX];

    section(page, "COLUMNS");
    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        present_heading(column, columns->schema, board->state.rate, heading);
        entry(page, STYLE_TITLE, heading, present_help(column, columns->schema));
    }
    entry(page, STYLE_TITLE, "HISTORY",
          "The charted column in recent intervals, newest on the right, on one scale for all rows");
    if (columns_use_pmu(columns))
        entry(page, STYLE_TITLE, "RUN%",
              "Share of the time that the row's least counted event had a hardware counter");
    entry(page, STYLE_TITLE, "gmean, dev",
          "Geometric mean; standard deviation as a share of the mean");
}

static void explain_marks(struct page *page)
{
    static const struct {
        enum style style;
        const char *mark, *meaning;
    } marks[] = {
        {STYLE_PLAIN, "~1.20G", "Scaled up from the part of the time that it was counted"},
        {STYLE_WARN, ">1.20G", "Partial: some of the work was not counted"},
        {STYLE_WARN, "!1.20", "A ratio or difference of partial counts: too high or too low"},
        {STYLE_PLAIN, "*1.20", "A ratio of events that were counted at different times"},
        {STYLE_WARN, "?", "Not counted in this interval"},
        {STYLE_DIM, "-", "Undefined, as is any ratio of a thread that did not run"},
        {STYLE_DIM, "n/a denied", "This machine cannot count it, or does not allow that"},
        {STYLE_ALERT, "0.30", "Beyond the usual range: worth a look"},
        {STYLE_DIM, "(+1.2%)", "A change at the mark that may be only noise"},
        {STYLE_TITLE, "+3▸", "Columns that are out of sight"},
    };

    section(page, "MARKS");
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        entry(page, marks[i].style, marks[i].mark, marks[i].meaning);
}

int help_paint(const struct board *board, struct canvas *canvas)
{
    struct page page = {canvas, board->panes.body, 0, board->state.reading};
    bool side_by_side = canvas->width >= TWO_COLUMNS;

    page.box.width = side_by_side ? TWO_COLUMNS / 2 + 2 : canvas->width;
    explain_keys(&page, board);
    int keys = page.line;
    if (side_by_side) {
        page.box.x = page.box.width + 1;
        page.box.width = canvas->width - page.box.x;
        page.line = 0;
    }
    explain_columns(&page, board);
    explain_marks(&page);
    if (board->notices->count > 0)
        section(&page, "NOTICES");
    for (size_t i = 0; i < board->notices->count; i++)
        entry(&page, STYLE_WARN, "note", board->notices->items[i]);
    return most(keys, page.line);
}

/* The help: keys, the visible columns, the marks, and all notices. */
#include "core/memory.h"
#include "ui/pane.h"
#include "ui/widgets.h"

enum { TERM_WIDTH = 12, TWO_COLUMNS = 104 };

struct help {
    int scrolled, lines;
};

/* clang-format off */
static const struct binding keys[] = {
    {{0}, {'?', INPUT_F1}, WHEN_ALWAYS, "?", "this help", .hint = "help"},
    {.keys = NULL},
};
/* clang-format on */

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
    int line = page->line - page->scrolled;
    struct pen pen = next_line(page);

    pen_text(&pen, style, " ");
    pen_left(&pen, style, TERM_WIDTH, term);
    if (*text)
        page->line =
            page->scrolled + widget_paragraph(page->canvas, box_indent(page->box, TERM_WIDTH + 1),
                                              line, STYLE_PLAIN, text);
}

static void list_keys(struct page *page, const struct binding *key, enum situation situation)
{
    for (; key && key->keys; key++)
        if ((key->situations & situation) && key->help)
            entry(page, STYLE_TITLE, key->keys, key->help);
}

/* The keys of the pane from which the help was opened come first. */
static void explain_keys(struct page *page, const struct dashboard_state *dash,
                         const struct pane *opener)
{
    if (opener && opener->ops->focus_keys) {
        section(page, opener->ops->title);
        list_keys(page, opener->ops->focus_keys, dash->situation);
    }
    section(page, "KEYS");
    for (const struct pane *pane = dash->panes; pane->ops; pane++)
        list_keys(page, pane->ops->keys, dash->situation);
    if (dash->situation == WHEN_LAUNCHED)
        entry(page, STYLE_TITLE, "Ctrl-C", "interrupt the program");
}

static void explain_columns(struct page *page, const struct dashboard_state *dash)
{
    const struct columns *columns = dash_columns(dash);
    char heading[HEADING_MAX];

    section(page, "COLUMNS");
    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        present_heading(column, columns->schema, dash->settings.rate, heading);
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
        {STYLE_PLAIN, "~1.20G",
         "An estimate: counted for only a part of the time, or a short user or system time"},
        {STYLE_PLAIN, "≈12.0", "Blocked time, which is exact, divided among kinds by samples"},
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

static void draw(struct pane *pane)
{
    const struct dashboard_state *dash = pane->dash;
    struct help *help = pane->data;
    struct page page = {dash->canvas, pane->box, 0, help->scrolled};
    bool side_by_side = pane->box.width >= TWO_COLUMNS;

    page.box.width = side_by_side ? TWO_COLUMNS / 2 + 2 : pane->box.width;
    explain_keys(&page, dash, pane->opener);
    int key_lines = page.line;
    if (side_by_side) {
        page.box.x = page.box.width + 1;
        page.box.width = pane->box.width - page.box.x;
        page.line = 0;
    }
    explain_columns(&page, dash);
    explain_marks(&page);
    if (dash->notices->count > 0)
        section(&page, "NOTICES");
    for (size_t i = 0; i < dash->notices->count; i++)
        entry(&page, STYLE_WARN, "note", dash->notices->items[i]);
    help->lines = most(key_lines, page.line);
}

static struct command key(struct pane *pane, struct input input)
{
    struct help *help = pane->data;
    int line = help->scrolled + keys_motion(input.key, help->lines, pane->box.height);

    help->scrolled = pane_toggle(pane, input) ? 0 : clamp(line, 0, help->lines - pane->box.height);
    return COMMAND_NONE;
}

const struct pane_ops help_pane = {.covers = true,
                                   .keys = keys,
                                   .data_size = sizeof(struct help),
                                   .draw = draw,
                                   .key = key,
                                   .prompt = pane_prompt_scroll};

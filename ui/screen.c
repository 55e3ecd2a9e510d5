#include "ui/screen.h"

#include "core/memory.h"

#include <curses.h>
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <term.h>

enum { DEFAULT = -1 };

/*
 * The terminal's own background stays. The 256 colours are mid-tones, which read on light and dark
 * alike; of the 8, yellow and blue are avoided for the same reason.
 */
static const struct style_entry {
    short rich[2], basic[2]; /* foreground and background */
    attr_t attributes, without_colour;
    short on_selection; /* a rich foreground */
} styles[STYLES] = {
    [STYLE_PLAIN] = {{DEFAULT, DEFAULT}, {DEFAULT, DEFAULT}, 0, 0, 231},
    [STYLE_DIM] = {{244, DEFAULT}, {DEFAULT, DEFAULT}, 0, A_DIM, 250},
    [STYLE_BOLD] = {{DEFAULT, DEFAULT}, {DEFAULT, DEFAULT}, A_BOLD, 0, 231},
    [STYLE_ACCENT] = {{32, DEFAULT}, {COLOR_CYAN, DEFAULT}, 0, 0, 117},
    [STYLE_TITLE] = {{32, DEFAULT}, {COLOR_CYAN, DEFAULT}, A_BOLD, A_BOLD, 117},
    [STYLE_GOOD] = {{35, DEFAULT}, {COLOR_GREEN, DEFAULT}, 0, 0, 84},
    [STYLE_WARN] = {{172, DEFAULT}, {COLOR_MAGENTA, DEFAULT}, 0, 0, 221},
    [STYLE_ALERT] = {{197, DEFAULT}, {COLOR_RED, DEFAULT}, A_BOLD, A_BOLD | A_UNDERLINE, 217},
    [STYLE_BAR] = {{16, 109}, {COLOR_BLACK, COLOR_GREEN}, 0, A_REVERSE, 231},
    [STYLE_BAR_ACTIVE] = {{231, 31}, {COLOR_BLACK, COLOR_CYAN}, 0, A_REVERSE | A_BOLD, 231},
    [STYLE_BADGE] = {{16, 214}, {COLOR_BLACK, COLOR_YELLOW}, 0, A_REVERSE | A_BOLD, 231},
    [STYLE_PART] = {{16, 77}, {COLOR_BLACK, COLOR_GREEN}, 0, 0, 0},
    [STYLE_PART + 1] = {{16, 213}, {COLOR_BLACK, COLOR_MAGENTA}, 0, 0, 0},
    [STYLE_PART + 2] = {{16, 203}, {COLOR_BLACK, COLOR_RED}, 0, 0, 0},
    [STYLE_PART + 3] = {{16, 214}, {COLOR_BLACK, COLOR_YELLOW}, 0, 0, 0},
    [STYLE_PART + 4] = {{16, 75}, {COLOR_BLACK, COLOR_CYAN}, 0, 0, 0},
    [STYLE_PART + 5] = {{16, 87}, {COLOR_BLACK, COLOR_WHITE}, 0, 0, 0},
    [STYLE_PART + 6] = {{16, 141}, {COLOR_BLACK, COLOR_MAGENTA}, 0, 0, 0},
    [STYLE_PART + 7] = {{16, 187}, {COLOR_BLACK, COLOR_CYAN}, 0, 0, 0},
    [STYLE_PART + 8] = {{16, 248}, {COLOR_BLACK, COLOR_WHITE}, 0, 0, 0},
    [STYLE_FLAME] = {{16, 209}, {COLOR_BLACK, COLOR_YELLOW}, 0, 0, 0},
    [STYLE_FLAME + 1] = {{16, 215}, {COLOR_BLACK, COLOR_YELLOW}, 0, 0, 0},
    [STYLE_FLAME + 2] = {{16, 222}, {COLOR_BLACK, COLOR_YELLOW}, 0, 0, 0},
    [STYLE_FLAME_BLOCKED] = {{16, 111}, {COLOR_BLACK, COLOR_WHITE}, 0, 0, 0},
};

static short pair_of(int style, bool selected)
{
    return (short)(style + (selected ? STYLES : 0));
}

static void define_colours(void)
{
    enum { SELECTION = 24 };

    for (int style = 0; style < STYLES; style++) {
        const struct style_entry *entry = &styles[style];
        const short *colours = COLORS >= 256 ? entry->rich : entry->basic;
        if (style != STYLE_PLAIN)
            init_pair(pair_of(style, false), colours[0], colours[1]);
        if (style >= STYLE_PART)
            init_pair(pair_of(style, true), colours[0], colours[1]);
        else if (COLORS >= 256)
            init_pair(pair_of(style, true), entry->on_selection, SELECTION);
        else
            init_pair(pair_of(style, true), style == STYLE_ALERT ? COLOR_RED : COLOR_BLACK,
                      COLOR_CYAN);
    }
}

static void find_restore_bytes(struct display *display)
{
    static const char *const capabilities[] = {"sgr0", "rmkx", "cnorm", "rmcup"};
    char *end = stpcpy(display->restore_bytes, display->mouse ? "\033[?1006;1000l" : "");

    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        const char *bytes = tigetstr(capabilities[i]);
        size_t length = bytes ? strcspn(bytes, "$") : 0;
        if (bytes && end + length < display->restore_bytes + sizeof display->restore_bytes)
            end = stpncpy(end, bytes, length);
    }
}

/* By itself ncurses would turn the keypad on at the next read, too late for the key being read. */
static void resume(void)
{
    refresh();
    keypad(stdscr, true);
}

bool screen_open(struct display *display, FILE *terminal, bool mouse, struct error *error)
{
    const char *name = getenv("TERM"), *no_colour = getenv("NO_COLOR");
    int found;

    if (setupterm(NULL, fileno(terminal), &found) == OK)
        del_curterm(cur_term);
    display->unknown_terminal = found == 0 && name && *name ? name : NULL;
    display->screen =
        newterm(display->unknown_terminal ? FALLBACK_TERMINAL : NULL, terminal, terminal);
    if (!display->screen || !tigetstr("cup")) {
        screen_close(display);
        return error_set(error, ERROR_USAGE,
                         "cannot draw on this terminal, as TERM is '%s'; set TERM=xterm, or use -b "
                         "for plain text",
                         name ? name : "");
    }
    display->colour = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
                      use_default_colors() == OK;
    if (display->colour)
        define_colours();
    cbreak();
    noecho();
    nodelay(stdscr, true);
    leaveok(stdscr, true);
    typeahead(-1);
    set_escdelay(25);
    curs_set(0);
    mouseinterval(0);
    display->mouse = mouse && mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    display->canvas.ascii = strcmp(nl_langinfo(CODESET), "UTF-8") != 0;
    find_restore_bytes(display);
    /* Until it has been left once, ncurses makes a write of its own for each cursor movement. */
    endwin();
    resume();
    screen_resize(display, COLS, LINES);
    return true;
}

void screen_resize(struct display *display, int width, int height)
{
    canvas_resize(&display->canvas, width > 0 ? width : COLS, height > 0 ? height : LINES);
    canvas_resize(&display->shown, display->canvas.width, display->canvas.height);
    resize_term(display->canvas.height, display->canvas.width);
    clear();
}

static void show_cell(const struct display *display, const struct cell *cell, int x, int y)
{
    const struct style_entry *entry = &styles[cell->style];
    attr_t attributes = entry->attributes;
    cchar_t character;

    if (!display->colour)
        attributes = entry->without_colour | (cell->selected ? A_REVERSE : 0);
    if (cell->style == STYLE_DIM && (!display->colour || COLORS < 256))
        attributes = cell->selected ? attributes & ~A_DIM : A_DIM;
    setcchar(&character, (wchar_t[]){cell->code, cell->accent, 0}, attributes,
             display->colour ? pair_of(cell->style, cell->selected) : 0, NULL);
    mvadd_wch(y, x, &character);
}

/* Only changed cells are passed to curses: passing all would be most of the cost of a tick. */
void screen_show(struct display *display)
{
    int width = display->canvas.width;

    for (int y = 0; y < display->canvas.height; y++) {
        const struct cell *cells = display->canvas.cells + y * width;
        struct cell *shown = display->shown.cells + y * width;
        if (memcmp(cells, shown, width * sizeof *cells) == 0)
            continue;
        for (int x = 0; x < width; x++)
            if (cells[x].code && memcmp(&cells[x], &shown[x], sizeof *cells) != 0)
                show_cell(display, &cells[x], x, y);
        memcpy(shown, cells, width * sizeof *cells);
    }
    if (isendwin())
        resume();
    else
        refresh();
}

static struct input read_mouse(void)
{
    MEVENT event = {0};

    getmouse(&event);
    return (struct input){.key = event.bstate & BUTTON1_PRESSED   ? INPUT_CLICK
                                 : event.bstate & BUTTON4_PRESSED ? INPUT_UP
                                 : event.bstate & BUTTON5_PRESSED ? INPUT_DOWN
                                                                  : INPUT_NONE,
                          .x = event.x,
                          .y = event.y};
}

struct input screen_read(void)
{
    static const int named[][2] = {
        {KEY_UP, INPUT_UP},           {KEY_DOWN, INPUT_DOWN},     {KEY_LEFT, INPUT_LEFT},
        {KEY_RIGHT, INPUT_RIGHT},     {KEY_PPAGE, INPUT_PAGE_UP}, {KEY_NPAGE, INPUT_PAGE_DOWN},
        {KEY_HOME, INPUT_HOME},       {KEY_END, INPUT_END},       {KEY_BTAB, INPUT_BACK_TAB},
        {KEY_F(1), INPUT_F1},         {KEY_F(10), INPUT_F10},     {KEY_ENTER, INPUT_ENTER},
        {KEY_BACKSPACE, INPUT_ERASE},
    };
    struct input input = {0};
    wint_t code;

    for (int kind; !input.key && (kind = get_wch(&code)) != ERR;) {
        if (kind != KEY_CODE_YES)
            input.key = code == '\b' ? INPUT_ERASE : (int)code;
        else if (code == KEY_MOUSE)
            input = read_mouse();
        for (size_t i = 0; kind == KEY_CODE_YES && i < COUNT_OF(named); i++)
            if (named[i][0] == (int)code)
                input.key = named[i][1];
    }
    return input;
}

void screen_keep_modes(void)
{
    def_prog_mode();
}

void screen_leave(void)
{
    if (!isendwin())
        endwin();
}

void screen_close(struct display *display)
{
    if (display->screen) {
        screen_leave();
        delscreen(display->screen);
    }
    canvas_free(&display->canvas);
    canvas_free(&display->shown);
    *display = (struct display){0};
}

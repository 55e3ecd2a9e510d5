#include "ui/keys.h"

#include "ui/canvas.h"

#include <limits.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum { LIVE = WHEN_ATTACHED | WHEN_LAUNCHED, REPLAY = WHEN_REPLAYING, ALWAYS = LIVE | REPLAY };

/* clang-format off */
const struct binding key_bindings[] = {
    {ACTION_HELP, {0}, {'?', INPUT_F1}, ALWAYS, "?", "this help", "help", 0},
    {ACTION_MOVE, {INPUT_UP, 'k'}, {INPUT_DOWN, 'j'}, ALWAYS, "Up Down", "select a row (also k, j)", NULL, 0},
    {ACTION_PAGE, {INPUT_PAGE_UP}, {INPUT_PAGE_DOWN}, ALWAYS, "PgUp PgDn", "move by a page", NULL, 0},
    {ACTION_JUMP, {INPUT_HOME}, {INPUT_END}, ALWAYS, "Home End", "first or last row", NULL, 0},
    {ACTION_ARROW, {INPUT_LEFT}, {INPUT_RIGHT}, LIVE, "Left Right", "scroll sideways; paused, step in time", NULL, 0},
    {ACTION_ARROW, {INPUT_LEFT}, {INPUT_RIGHT}, REPLAY, "Left Right", "step by one interval", "step", 3},
    {ACTION_SCROLL, {'h'}, {'l'}, ALWAYS, "h l", "scroll sideways", NULL, 0},
    {ACTION_FILTER, {0}, {'/'}, ALWAYS, "/", "filter by name or id", "filter", 2},
    {ACTION_SORT, {'<', ','}, {'>', '.'}, ALWAYS, "< >", "sort by another column", "sort", 2},
    {ACTION_REVERSE, {0}, {'r'}, ALWAYS, "r", "reverse the order", NULL, 0},
    {ACTION_GROUP, {0}, {'g'}, ALWAYS, "g", "threads, pools or a process tree", "group", 3},
    {ACTION_FOLD, {0}, {INPUT_ENTER}, ALWAYS, "Enter", "fold or unfold a pool or process", NULL, 0},
    {ACTION_FOLD_ALL, {0}, {'f'}, ALWAYS, "f", "fold or unfold all", NULL, 0},
    {ACTION_IDLE, {0}, {'i'}, ALWAYS, "i", "hide or show idle rows", "idle", 8},
    {ACTION_EXITED, {0}, {'x'}, ALWAYS, "x", "show or hide exited threads", "exited", 9},
    {ACTION_RATE, {0}, {'t'}, ALWAYS, "t", "per second, per CPU second or totals", "totals", 6},
    {ACTION_TAB, {0}, {0}, ALWAYS, "1-9", "open a view", NULL, 0},
    {ACTION_NEXT_TAB, {INPUT_BACK_TAB}, {'\t'}, ALWAYS, "Tab", "the next view", NULL, 0},
    {ACTION_PICK, {0}, {'e'}, ALWAYS, "e", "add or remove events and metrics", "events", 4},
    {ACTION_DETAIL, {0}, {'d'}, ALWAYS, "d", "detail pane: figures, charts or none", "detail", 5},
    {ACTION_CHOOSE, {'C'}, {'c'}, ALWAYS, "c C", "chart another column", "chart", 8},
    {ACTION_PAUSE, {0}, {' '}, LIVE, "space", "pause the display; sampling goes on", "pause", 4},
    {ACTION_PAUSE, {0}, {' '}, REPLAY, "space", "play or pause", "play/pause", 1},
    {ACTION_INTERVAL, {'-'}, {'+', '='}, LIVE, "+ -", "a longer or shorter interval", "interval", 9},
    {ACTION_SPEED, {'-'}, {'+', '='}, REPLAY, "+ -", "play faster or slower", "speed", 1},
    {ACTION_SEEK, {'['}, {']'}, REPLAY, "[ ]", "seek by a twentieth of the recording", "seek", 1},
    {ACTION_SEEK_TO, {'{'}, {'}'}, REPLAY, "{ }", "seek to the start or the end", NULL, 0},
    {ACTION_MARK, {0}, {'m'}, LIVE, "m", "mark: compare before with after", "mark", 7},
    {ACTION_RESTART, {0}, {'z'}, ALWAYS, "z", "restart the statistics", NULL, 0},
    {ACTION_SNAPSHOT, {0}, {'s'}, ALWAYS, "s", "save the table as a CSV file", "save", 4},
    {ACTION_OUTPUT, {0}, {'o'}, WHEN_LAUNCHED, "o", "the program's output", "output", 6},
    {ACTION_BACK, {0}, {INPUT_ESCAPE}, ALWAYS, "Esc", "go back; clear the filter and notices", NULL, 0},
    {ACTION_QUIT, {0}, {'q', INPUT_F10}, ALWAYS, "q", "quit", "quit", 0},
    {0},
};
/* clang-format on */

struct command keys_command(int key, enum situation situation)
{
    if (key >= '1' && key <= '9')
        return (struct command){ACTION_TAB, key - '1'};
    for (const struct binding *binding = key_bindings; key && binding->action; binding++) {
        bool back = key == binding->back[0] || key == binding->back[1];
        bool forth = key == binding->forth[0] || key == binding->forth[1];
        if ((binding->situations & situation) && (back || forth))
            return (struct command){binding->action, back ? -1 : 1};
    }
    return (struct command){ACTION_NONE, 0};
}

bool keys_edit(char *text, size_t size, int key)
{
    size_t length = strlen(text);

    if (key == INPUT_ERASE_LINE) {
        length = 0;
    } else if (key == INPUT_ERASE) {
        while (length > 0 && (text[--length] & 0xc0) == 0x80)
            continue;
    } else if (key < ' ' || !iswprint((wint_t)key)) {
        return false;
    } else if (length + MB_LEN_MAX < size) {
        length += most((int)wcrtomb(text + length, key, &(mbstate_t){0}), 0);
    }
    text[length] = '\0';
    return true;
}

int keys_move(struct command command, int cursor, int count, int page)
{
    int stride = command.action == ACTION_MOVE   ? 1
                 : command.action == ACTION_PAGE ? most(page, 1)
                 : command.action == ACTION_JUMP ? count
                                                 : 0;

    return clamp(cursor + command.argument * stride, 0, count - 1);
}

/* Keys, and the one table that binds and explains them. */
#ifndef PPTOP_UI_KEYS_H
#define PPTOP_UI_KEYS_H

#include <stdbool.h>
#include <stddef.h>

/* Any other key is its character. */
enum {
    INPUT_NONE = 0,
    INPUT_ENTER = '\n',
    INPUT_REPAINT = 'L' & 0x1f,
    INPUT_ERASE_LINE = 'U' & 0x1f,
    INPUT_ESCAPE = 0x1b,
    INPUT_ERASE = 0x7f,
    INPUT_UP = -100,
    INPUT_DOWN,
    INPUT_LEFT,
    INPUT_RIGHT,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_HOME,
    INPUT_END,
    INPUT_BACK_TAB,
    INPUT_F1,
    INPUT_F10,
    INPUT_CLICK,
};

struct input {
    int key;
    int x, y; /* of a click */
};

enum action {
    ACTION_NONE,
    ACTION_MOVE,
    ACTION_PAGE,
    ACTION_JUMP,
    ACTION_ARROW,
    ACTION_SCROLL,
    ACTION_SORT,
    ACTION_REVERSE,
    ACTION_FILTER,
    ACTION_GROUP,
    ACTION_FOLD,
    ACTION_FOLD_ALL,
    ACTION_IDLE,
    ACTION_EXITED,
    ACTION_RATE,
    ACTION_TAB,
    ACTION_NEXT_TAB,
    ACTION_PICK,
    ACTION_TOGGLE, /* the picker's current choice */
    ACTION_DETAIL,
    ACTION_CHOOSE,
    ACTION_PAUSE,
    ACTION_INTERVAL,
    ACTION_SPEED,
    ACTION_SEEK,
    ACTION_SEEK_TO, /* thousandths of the recording; its keys give the start and the end */
    ACTION_RESTART,
    ACTION_MARK,
    ACTION_SNAPSHOT,
    ACTION_OUTPUT,
    ACTION_HELP,
    ACTION_BACK,
    ACTION_QUIT, /* with the signal that ends a launched program, or 0 */
};

/* An action, and which way or which one. */
struct command {
    enum action action;
    int argument;
};

enum situation { WHEN_ATTACHED = 1, WHEN_LAUNCHED = 2, WHEN_REPLAYING = 4 };

struct binding {
    enum action action;
    int back[2], forth[2]; /* the keys with the arguments -1 and 1 */
    unsigned situations;
    const char *keys, *help;
    const char *hint; /* in the footer, or NULL */
    int rank;         /* the higher, the sooner a narrow footer drops it */
};

/* Ends with ACTION_NONE. */
extern const struct binding key_bindings[];

struct command keys_command(int key, enum situation situation);
/* Applies a key to a line of text that is being typed. False if it is not for that. */
bool keys_edit(char *text, size_t size, int key);
/* Where a command of motion takes a cursor among `count` lines. */
int keys_move(struct command command, int cursor, int count, int page);

#endif

/* Keys, their bindings, and the requests that they make of the command. */
#ifndef PPTOP_UI_KEYS_H
#define PPTOP_UI_KEYS_H

#include <stdbool.h>
#include <stddef.h>

enum { QUERY_MAX = 160 };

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
    int x, y; /* of a click; a pane gets them relative to its box */
    /* If the key is bound: the binding's first `forth` key, and -1 for back or 1 for forth. */
    int binding, direction;
};

/* What the panes cannot do by themselves. */
enum action {
    ACTION_NONE,
    ACTION_PASS_ON, /* from a pane that gave up the focus: handle the key as usual */
    ACTION_TAB,
    ACTION_LIST_EVENTS,
    ACTION_TOGGLE, /* the picker's current choice */
    ACTION_INTERVAL,
    ACTION_MARK,
    ACTION_SNAPSHOT,
    ACTION_PLAY,
    ACTION_STEP,
    ACTION_SPEED,
    ACTION_SEEK,
    ACTION_SEEK_TO, /* in thousandths of the recording */
    ACTION_QUIT,    /* with the signal that ends a launched program, or 0 */
};

struct command {
    enum action action;
    int argument;
};

#define COMMAND_NONE ((struct command){ACTION_NONE, 0})

enum situation {
    WHEN_ATTACHED = 1,
    WHEN_LAUNCHED = 2,
    WHEN_REPLAYING = 4,
    WHEN_LIVE = WHEN_ATTACHED | WHEN_LAUNCHED,
    WHEN_ALWAYS = WHEN_LIVE | WHEN_REPLAYING,
};

/* A list of them ends with one whose `keys` is NULL. */
struct binding {
    int back[2], forth[2];
    unsigned situations;
    const char *keys, *help;
    const char *hint;   /* in the footer, or NULL */
    int rank;           /* the higher, the sooner a narrow footer drops it */
    enum action action; /* if set, it is requested with the direction, and the pane is not asked */
};

/* -1 or 1 if the binding has that key, or else 0. */
int keys_direction(const struct binding *binding, int key);
/* Applies a key to a line of text that is being typed. False if it is not for that. */
bool keys_edit(char *text, size_t size, int key);
/* How many lines down a key moves among `count`; 0 if it is not a key of motion. */
int keys_motion(int key, int count, int page);

#endif

/* A profile's functions as a list, with the callers and callees of the selected one under it. */
#ifndef PPTOP_UI_FUNCTION_LIST_H
#define PPTOP_UI_FUNCTION_LIST_H

#include "core/why/profile.h"
#include "ui/canvas.h"
#include "ui/keys.h"

struct share_list {
    struct function_shares shares;
    int cursor, top, page;
};

enum list_part { LIST_FUNCTIONS, LIST_CALLERS, LIST_CALLEES, LIST_PARTS };

/* Start from all zeroes. */
struct function_list {
    struct share_list parts[LIST_PARTS];
    enum list_part current; /* has the cursor */
    uint32_t chosen; /* the function that the user selected; STACK_NONE to follow the first */
    bool by_total;
};

/* Whether its name or its module's has `query`, in any letter case. */
bool function_matches(const struct stack_table *table, uint32_t function, const char *query);

/* After the profile, the query or `by_total` has changed. Lists the functions that match. */
void function_list_load(struct function_list *list, const struct profile *profile,
                        const char *query);
void function_list_draw(struct function_list *list, const struct profile *profile,
                        struct canvas *canvas, struct box box);
/* Moves. Enter on a caller or callee selects that function and returns true: load the list again.
 */
bool function_list_key(struct function_list *list, const struct profile *profile, int key);
void function_list_free(struct function_list *list);

#endif

/* The lines of the table: its rows filtered, sorted, nested and folded. */
#ifndef PPTOP_UI_SHEET_H
#define PPTOP_UI_SHEET_H

#include "ui/state.h"

struct line {
    const struct row *row;
    const char *name; /* the row's; of a nested region, what its path adds */
    int depth;
    bool idle;        /* it did not run */
    bool has_members; /* it can be folded */
    bool folded;
    bool is_last;    /* of its parent's members */
    uint32_t trunks; /* bit n: the branch at depth n goes on below this line */
};

/* Start from all zeroes. */
struct sheet {
    struct table threads, sets;
    struct line *items; /* the total comes first */
    size_t count, capacity;
    size_t hidden;             /* threads that the filter leaves out */
    struct frozen_row *frozen; /* while set, the rows need no model */
    struct node *nodes;
    struct node **order;
    size_t nodes_capacity, order_capacity;
};

/* The id that a row is shown with, or 0. */
static inline int row_number(const struct row *row)
{
    return row->kind == ROW_PROCESS ? row->pid : row->tid;
}

/* Whether it is frozen with the rows that the state asks for. */
bool sheet_holds(const struct sheet *sheet, const struct model *model, const struct state *state);
/* Makes the rows, which are valid until the model changes. */
void sheet_load(struct sheet *sheet, const struct model *model, const struct interval *interval,
                const struct state *state);
/* Makes them outlast changes of the model, until the next load. */
void sheet_freeze(struct sheet *sheet);
/* Drops those copies; the rows are then to be loaded again. */
void sheet_thaw(struct sheet *sheet);
/* Makes the lines from the rows. */
void sheet_arrange(struct sheet *sheet, const struct columns *columns, const struct state *state);
/* The line of a row, or -1. */
int sheet_find(const struct sheet *sheet, struct row_id id);
/* The rows as shown, with the total last. Free only the result's `items`. */
struct table sheet_as_table(const struct sheet *sheet);
void sheet_free(struct sheet *sheet);

#endif

/* The lines of the table: its rows filtered, sorted, nested and folded. */
#ifndef PPTOP_UI_TABLE_VIEW_H
#define PPTOP_UI_TABLE_VIEW_H

#include "ui/settings.h"

struct line {
    const struct row *row;
    const char *name; /* the row's; of a nested region or a cgroup, the end of its path */
    int depth;
    bool idle;        /* it did not run */
    bool is_blank;    /* it has the values that all rows without readings share */
    bool has_command; /* it shows its process's command line */
    bool has_members; /* it can be folded */
    bool folded;
    bool is_last;      /* of its parent's members */
    uint32_t branches; /* bit n: the branch at depth n goes on below this line */
};

/* Start from all zeroes. */
struct table_view {
    struct table threads, sets;
    struct line *items; /* the total comes first */
    size_t count, capacity;
    size_t processes;          /* the model's */
    size_t hidden;             /* threads that the filter leaves out */
    bool has_commands;         /* names are long: cgroups, or several processes with arguments */
    struct frozen_row *frozen; /* while set, the rows need no model */
    struct node *nodes;
    struct node **order;
    size_t nodes_capacity, order_capacity;
    struct key_map sets_by_key; /* numbers of nodes, from 1 */
};

/* The id that a row is shown with, or 0. */
static inline int row_number(const struct row *row)
{
    return row->kind == ROW_PROCESS ? row->pid : row->tid;
}

/* What a process's command line adds to the line's name; or "". */
const char *line_arguments(const struct line *line);

/* Whether it is frozen with the rows that the settings ask for. */
bool table_view_holds(const struct table_view *view, const struct model *model,
                      const struct settings *settings);
/* Makes the rows, which are valid until the model changes. */
void table_view_load(struct table_view *view, const struct model *model,
                     const struct interval *interval, const struct settings *settings);
/* Copies them, so that they stay valid when the model changes, until the next load. */
void table_view_freeze(struct table_view *view);
/* Drops those copies; the rows are then to be loaded again. */
void table_view_thaw(struct table_view *view);
/* Makes the lines from the rows. */
void table_view_arrange(struct table_view *view, const struct columns *columns,
                        const struct settings *settings);
/* The line of a row, or -1. */
int table_view_find(const struct table_view *view, struct row_id id);
/* The rows as shown, with the total last. Free only the result's `items`. */
struct table table_view_as_table(const struct table_view *view);
void table_view_free(struct table_view *view);

#endif

#include "ui/sheet.h"

#include "core/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEPTH_MAX = 31 };

/* A copy of all that a row points to. */
struct frozen_row {
    struct frozen_row *next;
    struct task task;
    struct thread_group pool, process;
    char name[TASK_NAME_MAX];
    struct value values[];
};

struct node {
    const struct row *row;
    struct node *parent, *first_child, *next;
    double amount;    /* in the sorted column; NAN if unknown */
    double recent_ns; /* decides among equals */
    bool idle, kept, absorbed;
};

struct arranging {
    struct sheet *sheet;
    const struct columns *columns;
    const struct state *state;
    enum row_kind by;
    size_t sets, count; /* the nodes of the sets come first, by rising key */
};

static struct table_options options_for(const struct state *state, enum row_kind by)
{
    return (struct table_options){.by = by,
                                  .active_only = state->active_only && by == ROW_THREAD,
                                  .with_exited = state->with_exited,
                                  .with_parts = state->regions,
                                  .cumulative = rate_is_total(state->rate)};
}

bool sheet_holds(const struct sheet *sheet, const struct model *model, const struct state *state)
{
    return sheet->frozen && rate_is_total(state->rate) &&
           sheet->sets.options.by == state_grouping(state) &&
           sheet->threads.options.active_only == state->active_only &&
           sheet->threads.options.with_parts == state->regions &&
           sheet->threads.event_count == model->schema->count;
}

void sheet_thaw(struct sheet *sheet)
{
    while (sheet->frozen) {
        struct frozen_row *next = sheet->frozen->next;
        free(sheet->frozen);
        sheet->frozen = next;
    }
}

void sheet_load(struct sheet *sheet, const struct model *model, const struct interval *interval,
                const struct state *state)
{
    sheet_thaw(sheet);
    table_build(&sheet->threads, model, interval, options_for(state, ROW_THREAD));
    sheet->sets.count = 0;
    sheet->sets.options.by = ROW_THREAD;
    if (state_grouping(state) != ROW_THREAD)
        table_build(&sheet->sets, model, interval, options_for(state, state_grouping(state)));
}

static void freeze_table(struct sheet *sheet, struct table *table)
{
    size_t size = table->event_count * sizeof(struct value);

    for (struct row *row = table->items; row < table->items + table->count; row++) {
        struct frozen_row *copy = mem_alloc(1, sizeof *copy + size);
        copy->next = sheet->frozen;
        sheet->frozen = copy;
        snprintf(copy->name, sizeof copy->name, "%s", row->name);
        row->name = copy->name;
        if (row->values != table->idle)
            row->values = memcpy(copy->values, row->values, size);
        if (!row->task)
            continue;
        copy->task = *row->task;
        copy->task.totals = NULL;
        if (row->task->pool)
            copy->task.pool = memcpy(&copy->pool, row->task->pool, sizeof copy->pool);
        if (row->task->process)
            copy->task.process = memcpy(&copy->process, row->task->process, sizeof copy->process);
        row->task = &copy->task;
    }
}

void sheet_freeze(struct sheet *sheet)
{
    freeze_table(sheet, &sheet->threads);
    freeze_table(sheet, &sheet->sets);
}

static bool is_set(const struct row *row)
{
    return row->kind == ROW_POOL || row->kind == ROW_PROCESS;
}

static void add_node(struct arranging *work, const struct table *table, const struct row *row)
{
    work->sheet->nodes[work->count++] =
        (struct node){.row = row, .idle = row->values == table->idle};
}

static int compare_key(const void *key, const void *node)
{
    uint64_t wanted = *(const uint64_t *)key, found = ((const struct node *)node)->row->key;

    return (wanted > found) - (wanted < found);
}

static struct node *set_of(const struct arranging *work, const struct row *row)
{
    const struct thread_group *group = work->by == ROW_POOL ? row->task->pool : row->task->process;

    return group ? bsearch(&group->id, work->sheet->nodes, work->sets, sizeof(struct node),
                           compare_key)
                 : NULL;
}

static int compare_pids(const void *a, const void *b)
{
    return (*(struct node *const *)a)->row->pid - (*(struct node *const *)b)->row->pid;
}

/* A link that would close a circle, as reused pids can, is left out. */
static void link_processes(struct arranging *work)
{
    struct node *nodes = work->sheet->nodes, **by_pid = work->sheet->order;

    for (size_t i = 0; i < work->sets; i++)
        by_pid[i] = &nodes[i];
    qsort(by_pid, work->sets, sizeof *by_pid, compare_pids);
    for (struct node *node = nodes; node < nodes + work->sets; node++) {
        const struct node wanted = {.row = &(struct row){.pid = node->row->task->info.ppid}};
        struct node **found = bsearch(&(const struct node *){&wanted}, by_pid, work->sets,
                                      sizeof *by_pid, compare_pids);
        const struct node *above = found ? *found : node;
        for (int depth = 0; above && above != node && depth < DEPTH_MAX; depth++)
            above = above->parent;
        node->parent = above ? NULL : *found;
    }
}

static bool is_inside(const struct row *inner, const struct row *outer)
{
    size_t length = strlen(outer->name);

    return strncmp(inner->name, outer->name, length) == 0 && inner->name[length] == '/';
}

/* The table has regions in the order of their tree. */
static void add_parts(struct arranging *work)
{
    const struct table *table = &work->sheet->threads;

    for (const struct row *row = table->items; row->kind != ROW_TOTAL; row++) {
        if (row->kind < ROW_REGION)
            continue;
        struct node *above = work->count ? &work->sheet->nodes[work->count - 1] : NULL;
        while (above && !is_inside(row, above->row))
            above = above->parent;
        work->sheet->nodes[work->count++] = (struct node){.row = row, .parent = above};
    }
}

static void add_nodes(struct arranging *work)
{
    struct sheet *sheet = work->sheet;
    size_t room = sheet->threads.count + sheet->sets.count;

    sheet->nodes = mem_reserve(sheet->nodes, &sheet->nodes_capacity, room, sizeof *sheet->nodes);
    sheet->order =
        mem_reserve(sheet->order, &sheet->order_capacity, 2 * room, sizeof *sheet->order);
    if (work->state->regions) {
        add_parts(work);
        return;
    }
    for (size_t i = 0; i < sheet->sets.count; i++)
        if (sheet->sets.items[i].kind == work->by)
            add_node(work, &sheet->sets, &sheet->sets.items[i]);
    work->sets = work->count;
    if (work->by == ROW_PROCESS)
        link_processes(work);
    for (size_t i = 0; i + 1 < sheet->threads.count; i++) {
        const struct row *row = &sheet->threads.items[i];
        struct node *set = work->sets ? set_of(work, row) : NULL;
        /* A pool of one is shown as its thread, and a process of one thread as the process. */
        bool alone = set && set->row->members == 1;
        if (set && (is_set(row) || (alone && set->row->kind == ROW_PROCESS)))
            continue;
        add_node(work, &sheet->threads, row);
        sheet->nodes[work->count - 1].parent = alone ? NULL : set;
        if (alone)
            set->absorbed = true;
    }
}

static bool matches(const struct row *row, const char *filter)
{
    char id[CELL_MAX] = "";

    if (*filter >= '1' && *filter <= '9')
        snprintf(id, sizeof id, "%d", row->tid ? row->tid : row->pid);
    return strcasestr(row->name, filter) || strstr(id, filter);
}

static bool is_hidden(const struct node *node, const struct state *state)
{
    return node->absorbed || (node->idle && state->active_only) ||
           (rate_is_total(state->rate) && !state->with_exited && (node->row->flags & TASK_EXITED));
}

/* A match brings along the rows above it, and a set that matches brings its members. */
static void keep_matching(struct arranging *work)
{
    const char *filter = work->state->filter;

    work->sheet->hidden = 0;
    for (struct node *node = work->sheet->nodes; node < work->sheet->nodes + work->count; node++) {
        if (is_hidden(node, work->state))
            continue;
        if (!*filter || matches(node->row, filter) ||
            (node->parent && !is_set(node->row) && matches(node->parent->row, filter))) {
            for (struct node *above = node; above && !above->kept; above = above->parent)
                above->kept = true;
        } else {
            work->sheet->hidden += node->row->kind == ROW_THREAD;
        }
    }
}

static double sorted_amount(const struct arranging *work, const struct row *row)
{
    const struct columns *columns = work->columns;
    int sort = work->state->sort;
    char ignored[CELL_MAX];

    if (sort < 0)
        return sort == SORT_ID ? -(row->tid ? row->tid : row->pid) : 0;
    struct value value =
        sort < (int)columns->count
            ? present_value(row, &columns->items[sort], columns->schema, work->state->rate)
            : present_running(row, columns, ignored);
    return value_known(&value) ? value.amount : NAN;
}

/* Kinds of row that are not threads keep the table's order. */
static int section_of(const struct node *node)
{
    return node->row->kind > ROW_PROCESS ? (int)node->row->kind : 0;
}

/* Unknown values go last, whichever way the rest runs. */
static int compare_nodes(const void *a, const void *b, void *context)
{
    const struct state *state = context;
    const struct node *first = *(struct node *const *)a, *second = *(struct node *const *)b;
    int order = section_of(first) - section_of(second);

    if (order || (order = !!isnan(first->amount) - !!isnan(second->amount)))
        return order;
    order = state->sort == SORT_NAME
                ? strverscmp(first->row->name, second->row->name)
                : (first->amount < second->amount) - (first->amount > second->amount);
    if (order)
        return state->reversed ? -order : order;
    if (first->recent_ns != second->recent_ns)
        return first->recent_ns < second->recent_ns ? 1 : -1;
    return (first > second) - (first < second);
}

/* Of threads that are idle now, those that have done real work come first. */
static double notable_work(const struct arranging *work, const struct node *node)
{
    const struct task *task = node->row->task;
    double cpu_ns = !node->idle    ? node->row->values[EVENT_TASK_CLOCK].amount
                    : task->totals ? task->totals[EVENT_TASK_CLOCK].amount
                                   : 0;

    if (node->row->flags & TASK_EXITED)
        return node->idle ? -1 : cpu_ns;
    return !node->idle || cpu_ns > 1e-3 * (double)work->sheet->threads.interval->end_ns ? cpu_ns
                                                                                        : 0;
}

/* Most threads are idle and so compare equal: they are evaluated once, and merged in unsorted. */
static struct node *sort_nodes(struct arranging *work)
{
    struct node **busy = work->sheet->order, **quiet = busy + work->count, *roots = NULL;
    size_t busy_count = 0, quiet_count = 0;

    for (struct node *node = work->sheet->nodes; node < work->sheet->nodes + work->count; node++) {
        if (!node->kept)
            continue;
        node->recent_ns = notable_work(work, node);
        bool is_quiet = node->idle && node->recent_ns == 0 && work->state->sort >= 0 &&
                        node->row->kind == ROW_THREAD;
        node->amount = is_quiet && quiet_count ? quiet[0]->amount : sorted_amount(work, node->row);
        *(is_quiet ? &quiet[quiet_count++] : &busy[busy_count++]) = node;
    }
    qsort_r(busy, busy_count, sizeof *busy, compare_nodes, (void *)work->state);
    while (busy_count + quiet_count > 0) {
        bool quiet_is_later =
            !busy_count ||
            (quiet_count && compare_nodes(&busy[busy_count - 1], &quiet[quiet_count - 1],
                                          (void *)work->state) < 0);
        struct node *node = quiet_is_later ? quiet[--quiet_count] : busy[--busy_count];
        struct node **list = node->parent ? &node->parent->first_child : &roots;
        node->next = *list;
        *list = node;
    }
    return roots;
}

static void add_lines(struct arranging *work, const struct node *node, int depth, uint32_t trunks)
{
    for (; node; node = node->next) {
        bool folded = node->first_child && state_is_folded(work->state, row_id_of(node->row));
        size_t known =
            node->parent && node->row->kind == ROW_REGION ? strlen(node->parent->row->name) + 1 : 0;
        *LIST_PUSH(work->sheet) = (struct line){.row = node->row,
                                                .name = node->row->name + known,
                                                .depth = depth,
                                                .idle = node->idle,
                                                .has_members = node->first_child != NULL,
                                                .folded = folded,
                                                .is_last = !node->next,
                                                .trunks = trunks};
        if (node->first_child && !folded)
            add_lines(work, node->first_child, depth + (depth < DEPTH_MAX),
                      trunks | (uint32_t)(node->next != NULL) << depth);
    }
}

void sheet_arrange(struct sheet *sheet, const struct columns *columns, const struct state *state)
{
    struct arranging work = {
        .sheet = sheet, .columns = columns, .state = state, .by = state_grouping(state)};

    add_nodes(&work);
    keep_matching(&work);
    sheet->count = 0;
    const struct row *total = &sheet->threads.items[sheet->threads.count - 1];
    *LIST_PUSH(sheet) = (struct line){.row = total, .name = total->name};
    add_lines(&work, sort_nodes(&work), 0, 0);
}

int sheet_find(const struct sheet *sheet, struct row_id id)
{
    for (size_t i = 0; i < sheet->count; i++)
        if (row_id_equal(row_id_of(sheet->items[i].row), id))
            return (int)i;
    return -1;
}

struct table sheet_as_table(const struct sheet *sheet)
{
    struct table table = {.options = sheet->threads.options,
                          .interval = sheet->threads.interval,
                          .event_count = sheet->threads.event_count};

    table.options.by = sheet->sets.options.by;
    for (size_t i = 1; i <= sheet->count; i++)
        *LIST_PUSH(&table) = *sheet->items[i % sheet->count].row;
    return table;
}

void sheet_free(struct sheet *sheet)
{
    sheet_thaw(sheet);
    table_free(&sheet->threads);
    table_free(&sheet->sets);
    free(sheet->items);
    free(sheet->nodes);
    free(sheet->order);
}

#include "ui/table_view.h"

#include "core/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEPTH_MAX = 31 };

struct node {
    const struct row *row;
    struct node *parent, *first_child, *next;
    double amount;    /* in the sorted column; NAN if unknown */
    double recent_ns; /* breaks ties */
    bool idle, is_blank, kept, replaced;
    bool hides_members; /* it is folded, and they have no nodes */
};

struct arranging {
    struct table_view *view;
    const struct columns *columns;
    const struct settings *settings;
    enum row_kind by;
    size_t count;
    struct key_map sets_by_pid; /* numbers of nodes, from 1 */
};

static void add_node(struct arranging *work, const struct table *table, const struct row *row)
{
    work->view->nodes[work->count++] =
        (struct node){.row = row, .idle = !row->ran, .is_blank = row->values == table->idle};
}

static struct node *find_set(const struct arranging *work, const struct key_map *map, uint64_t key)
{
    uint32_t number = key_map_get(map, key);

    return number ? &work->view->nodes[number - 1] : NULL;
}

/* A link that would close a cycle, which reused pids can cause, is left out. */
static void link_processes(struct arranging *work)
{
    for (struct node *node = work->view->nodes; node < work->view->nodes + work->count; node++) {
        struct node *parent = find_set(work, &work->sets_by_pid, node->row->task->info.ppid);
        const struct node *above = parent;
        for (int depth = 0; above && above != node && depth < DEPTH_MAX; depth++)
            above = above->parent;
        node->parent = above ? NULL : parent;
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
    const struct table *table = &work->view->threads;

    for (const struct row *row = table->items; row->kind != ROW_TOTAL; row++) {
        if (row_kinds[row->kind].adds_up)
            continue;
        struct node *above = work->count ? &work->view->nodes[work->count - 1] : NULL;
        while (above && !is_inside(row, above->row))
            above = above->parent;
        work->view->nodes[work->count++] = (struct node){.row = row, .parent = above};
    }
}

static bool is_folded(const struct settings *settings, const struct row *row)
{
    bool starts_folded = row->kind == ROW_PROCESS ? settings->is_flat : row_kinds[row->kind].is_set;

    return (starts_folded + settings->folds_flipped +
            key_map_get(&settings->toggled, settings_fold_key(row))) %
           2;
}

/* A pool of one is shown as its thread, and a process of one thread as the process. */
static bool is_alone(const struct row *set)
{
    return set->members == 1 && set->kind != ROW_CGROUP;
}

static void add_set_node(struct arranging *work, const struct row *row)
{
    add_node(work, &work->view->sets, row);
    /* Only a filter needs the threads of a folded set. */
    work->view->nodes[work->count - 1].hides_members =
        !is_alone(row) && !*work->settings->filter && is_folded(work->settings, row);
    key_map_set(&work->view->sets_by_key, row->key, (uint32_t)work->count);
    if (work->by == ROW_PROCESS && !work->settings->is_flat)
        key_map_set(&work->sets_by_pid, row->pid, (uint32_t)work->count);
}

static void add_thread_nodes(struct arranging *work)
{
    const struct table *threads = &work->view->threads;
    const struct thread_group *last = NULL;
    uint32_t number = 0;

    for (const struct row *row = threads->items; row->kind != ROW_TOTAL; row++) {
        const struct thread_group *group = task_group(row->task, work->by);
        if (row_kinds[work->by].of_processes && row_kinds[row->kind].is_set)
            continue;
        if (group != last)
            number = group ? key_map_get(&work->view->sets_by_key, group->id) : 0;
        last = group;
        if (!number) {
            add_node(work, threads, row);
            continue;
        }
        struct node *set = &work->view->nodes[number - 1];
        bool alone = is_alone(set->row);
        if (row_kinds[row->kind].is_set || (alone && work->by == ROW_PROCESS))
            continue;
        if (set->hides_members)
            continue;
        add_node(work, threads, row);
        work->view->nodes[work->count - 1].parent = alone ? NULL : set;
        if (alone)
            set->replaced = true;
    }
}

static void add_nodes(struct arranging *work)
{
    struct table_view *view = work->view;
    size_t room = view->threads.count + view->sets.count;

    view->nodes = mem_reserve(view->nodes, &view->nodes_capacity, room, sizeof *view->nodes);
    view->order = mem_reserve(view->order, &view->order_capacity, 2 * room, sizeof *view->order);
    if (work->settings->regions) {
        add_parts(work);
        return;
    }
    for (size_t i = 0; i < view->sets.count; i++) {
        if (view->sets.items[i].kind != work->by)
            continue;
        add_set_node(work, &view->sets.items[i]);
    }
    if (work->by == ROW_PROCESS && !work->settings->is_flat)
        link_processes(work);
    add_thread_nodes(work);
}

/* A command line goes with a process, and with its first thread where there are several processes.
 */
static bool stands_for_process(const struct arranging *work, const struct row *row)
{
    return row->kind == ROW_PROCESS ||
           (row->processes && work->by != ROW_PROCESS && work->view->processes > 1);
}

static bool matches(const struct arranging *work, const struct row *row)
{
    const char *filter = work->settings->filter;
    char id[CELL_MAX] = "";

    if (*filter >= '1' && *filter <= '9')
        snprintf(id, sizeof id, "%d", row->tid ? row->tid : row->pid);
    return strcasestr(row->name, filter) || strstr(id, filter) ||
           (stands_for_process(work, row) && strcasestr(row_cmdline(row), filter));
}

static bool is_hidden(const struct node *node, const struct settings *settings)
{
    return node->replaced || (node->idle && settings->active_only) ||
           (rate_is_total(settings->rate) && !settings->with_exited &&
            (node->row->flags & TASK_EXITED));
}

/* Keeps each match, its ancestors, and the members of a set that matches. */
static void keep_matching(struct arranging *work)
{
    const char *filter = work->settings->filter;

    work->view->hidden = 0;
    for (struct node *node = work->view->nodes; node < work->view->nodes + work->count; node++) {
        if (is_hidden(node, work->settings))
            continue;
        if (!*filter || matches(work, node->row) ||
            (node->parent && !row_kinds[node->row->kind].is_set &&
             matches(work, node->parent->row))) {
            for (struct node *above = node; above && !above->kept; above = above->parent)
                above->kept = true;
        } else {
            work->view->hidden += node->row->kind == ROW_THREAD;
        }
    }
}

static double sorted_amount(const struct arranging *work, const struct row *row)
{
    const struct columns *columns = work->columns;
    int sort = work->settings->sort;
    char ignored[CELL_MAX];

    if (sort < 0)
        return sort == SORT_ID ? -(row->tid ? row->tid : row->pid) : 0;
    struct value value =
        sort < (int)columns->count
            ? present_value(row, &columns->items[sort], columns->schema, work->settings->rate)
            : present_running(row, columns, ignored);
    return value_known(&value) ? value.amount : NAN;
}

/* Rows that are not threads keep the table's order, unless a long list would hide them. */
static int section_of(const struct node *node, const struct settings *settings)
{
    const struct row_kind_info *kind = &row_kinds[node->row->kind];

    return kind->groups_threads || (kind->adds_up && settings->is_flat) ? 0 : (int)node->row->kind;
}

/* Unknown values go last, whichever way the rest runs. */
static int compare_nodes(const void *a, const void *b, void *context)
{
    const struct settings *settings = context;
    const struct node *first = *(struct node *const *)a, *second = *(struct node *const *)b;
    int order = section_of(first, settings) - section_of(second, settings);

    if (order || (order = !!isnan(first->amount) - !!isnan(second->amount)))
        return order;
    order = settings->sort == SORT_NAME
                ? strverscmp(first->row->name, second->row->name)
                : (first->amount < second->amount) - (first->amount > second->amount);
    if (order)
        return settings->reversed ? -order : order;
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
    return !node->idle || cpu_ns > 1e-3 * (double)work->view->threads.interval->end_ns ? cpu_ns : 0;
}

/* Most threads are idle and so compare equal: they are evaluated once, and merged in unsorted. */
static struct node *sort_nodes(struct arranging *work)
{
    struct node **busy = work->view->order, **quiet = busy + work->count, *roots = NULL;
    size_t busy_count = 0, quiet_count = 0;

    for (struct node *node = work->view->nodes; node < work->view->nodes + work->count; node++) {
        if (!node->kept)
            continue;
        node->recent_ns = notable_work(work, node);
        bool is_quiet = node->is_blank && node->recent_ns == 0 && work->settings->sort >= 0 &&
                        row_kinds[node->row->kind].groups_threads;
        node->amount = is_quiet && quiet_count ? quiet[0]->amount : sorted_amount(work, node->row);
        *(is_quiet ? &quiet[quiet_count++] : &busy[busy_count++]) = node;
    }
    qsort_r(busy, busy_count, sizeof *busy, compare_nodes, (void *)work->settings);
    while (busy_count + quiet_count > 0) {
        bool quiet_is_later =
            !busy_count ||
            (quiet_count && compare_nodes(&busy[busy_count - 1], &quiet[quiet_count - 1],
                                          (void *)work->settings) < 0);
        struct node *node = quiet_is_later ? quiet[--quiet_count] : busy[--busy_count];
        struct node **list = node->parent ? &node->parent->first_child : &roots;
        node->next = *list;
        *list = node;
    }
    return roots;
}

/* What follows the name in the first word, or in the second after an interpreter; else all. */
const char *line_arguments(const struct line *line)
{
    const char *command = line->has_command ? row_cmdline(line->row) : "", *word = command;
    const char *name = line->row->name;

    for (int i = 0; i < 2 && *word; i++) {
        size_t length = strcspn(word, " ");
        const char *slash = memrchr(word, '/', length), *base = slash ? slash + 1 : word;
        if (strncmp(base, name, strlen(name)) == 0)
            return base + strlen(name);
        word += length + (word[length] == ' ');
    }
    return command;
}

static const char *name_of(const struct node *node)
{
    const char *name = node->row->name;

    if (node->parent && node->row->kind == ROW_REGION)
        return name + strlen(node->parent->row->name) + 1;
    return node->row->kind == ROW_CGROUP && *basename(name) ? basename(name) : name;
}

static void add_lines(struct arranging *work, const struct node *node, int depth, uint32_t branches)
{
    for (; node; node = node->next) {
        bool has_members = node->first_child || node->hides_members;
        bool folded = has_members && is_folded(work->settings, node->row);
        *LIST_PUSH(work->view) = (struct line){.row = node->row,
                                               .name = name_of(node),
                                               .has_command = stands_for_process(work, node->row),
                                               .depth = depth,
                                               .idle = node->idle,
                                               .is_blank = node->is_blank,
                                               .has_members = has_members,
                                               .folded = folded,
                                               .is_last = !node->next,
                                               .branches = branches};
        if (!work->view->has_commands && work->view->processes > 1)
            work->view->has_commands = *line_arguments(&work->view->items[work->view->count - 1]);
        if (node->first_child && !folded)
            add_lines(work, node->first_child, depth + (depth < DEPTH_MAX),
                      branches | (uint32_t)(node->next != NULL) << depth);
    }
}

void table_view_arrange(struct table_view *view, const struct columns *columns,
                        const struct settings *settings)
{
    struct arranging work = {
        .view = view, .columns = columns, .settings = settings, .by = settings_grouping(settings)};

    add_nodes(&work);
    keep_matching(&work);
    view->count = 0;
    view->has_commands = view->sets.options.by == ROW_CGROUP;
    const struct row *total = &view->threads.items[view->threads.count - 1];
    *LIST_PUSH(view) = (struct line){.row = total, .name = total->name};
    add_lines(&work, sort_nodes(&work), 0, 0);
    key_map_clear(&view->sets_by_key);
    key_map_free(&work.sets_by_pid);
}

int table_view_find(const struct table_view *view, struct row_id id)
{
    for (size_t i = 0; i < view->count; i++)
        if (row_id_equal(row_id_of(view->items[i].row), id))
            return (int)i;
    return -1;
}

struct table table_view_as_table(const struct table_view *view)
{
    struct table table = {.options = view->threads.options,
                          .interval = view->threads.interval,
                          .event_count = view->threads.event_count};

    table.options.by = view->sets.options.by;
    for (size_t i = 1; i <= view->count; i++)
        *LIST_PUSH(&table) = *view->items[i % view->count].row;
    return table;
}

void table_view_free(struct table_view *view)
{
    table_view_thaw(view);
    table_free(&view->threads);
    table_free(&view->sets);
    free(view->items);
    free(view->nodes);
    free(view->order);
    key_map_free(&view->sets_by_key);
}

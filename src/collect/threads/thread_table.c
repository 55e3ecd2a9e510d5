#include "collect/threads/thread_table.h"

#include "collect/threads/thread_private.h"
#include "core/memory.h"

#include <stdlib.h>
#include <sys/epoll.h>

struct thread_table *thread_table_create(const struct backend_chain *chain, int epoll_fd,
                                         const char *collectors)
{
    struct thread_table *table = mem_alloc(1, sizeof *table);

    table->chain = chain;
    table->epoll_fd = epoll_fd;
    table->collectors = collectors;
    frame_reset(&table->next, chain->schema->count);
    return table;
}

void thread_table_free(struct thread_table *table)
{
    while (table->slots.count > 0)
        thread_remove(table->slots.items[table->slots.count - 1].thread);
    process_list_free(&table->processes);
    frame_free(&table->next);
    frame_free(&table->finished);
    free(table->newly_watched.items);
    free(table->ran.items);
    free(table->slots.items);
    free(table);
}

void thread_table_listen(struct thread_table *table, const struct thread_listener *listener)
{
    int index = listener_index(table, NULL);

    table->listeners[index] = listener;
    if (listener->readable)
        epoll_ctl(table->epoll_fd, EPOLL_CTL_ADD, listener->fd,
                  &(struct epoll_event){EPOLLIN, {.fd = ~index}});
    for (size_t i = 0; listener->added && i < table->slots.count; i++)
        listener->added(listener->context, table->slots.items[i].thread);
}

void thread_table_serve_listener(const struct thread_table *table, int key)
{
    table->listeners[~key]->readable(table->listeners[~key]->context);
}

const struct backend_chain *thread_table_chain(const struct thread_table *table)
{
    return table->chain;
}

struct process_list *thread_table_processes(struct thread_table *table)
{
    return &table->processes;
}

void thread_table_defer_counters(struct thread_table *table)
{
    table->defers_counters = true;
}

bool thread_table_defers_counters(const struct thread_table *table)
{
    return table->defers_counters;
}

/*
 * Reading thousands of threads takes long, and one that is read late would have too little in the
 * first interval. So those that run are found and read again, and measuring begins only then.
 */
static void restart_running(struct thread_table *table)
{
    const struct schema *schema = table->chain->schema;
    struct accounts gained = {0};

    for (size_t i = 0; i < table->slots.count; i++) {
        struct thread *thread = table->slots.items[i].thread;
        if (counter_set_read(&thread->set, schema, &(struct accounts){0}, false, &gained))
            *LIST_PUSH(&table->ran) = thread->tid;
    }
    table->start_ns = clock_now();
    for (size_t i = 0; i < table->ran.count; i++)
        counter_set_restart(&thread_table_find(table, table->ran.items[i])->set, schema);
}

void thread_table_start(struct thread_table *table, struct attach_progress *progress)
{
    enum { FEW_THREADS = 32 };
    size_t count = table->slots.count;

    table->start_ns = clock_now();
    for (size_t i = 0; i < count && attach_progress_step(progress, "starting", i, count); i++)
        thread_skip_to_now(table->slots.items[i].thread);
    if (count > FEW_THREADS && !progress->is_given_up)
        restart_running(table);
    process_list_start(&table->processes);
}

struct id_list thread_table_take_ran(struct thread_table *table)
{
    const struct id_list ran = table->ran;

    table->ran = (struct id_list){0};
    return ran;
}

uint64_t thread_table_time(const struct thread_table *table, uint64_t clock_ns)
{
    return time_since_start(table, clock_ns);
}

uint64_t thread_table_clock(const struct thread_table *table, uint64_t time_ns)
{
    return table->start_ns + time_ns;
}

uint64_t thread_table_now(const struct thread_table *table)
{
    return thread_table_time(table, clock_now());
}

size_t thread_table_count(const struct thread_table *table)
{
    return table->slots.count;
}

struct thread *thread_table_at(const struct thread_table *table, size_t index)
{
    return table->slots.items[index].thread;
}

size_t thread_table_count_in(const struct thread_table *table, enum thread_state state)
{
    return table->in_state[state];
}

size_t thread_table_next_due(const struct thread_table *table, size_t from)
{
    for (; from < table->slots.count; from++) {
        const struct slot *slot = &table->slots.items[from];
        /* Each word is on a page of its own, and cold by the next tick. */
        if (from + 16 < table->slots.count)
            __builtin_prefetch((const void *)slot[16].run_word);
        if (!slot->run_word || *slot->run_word != slot->seen || slot->due)
            break;
    }
    return from;
}

struct thread *thread_table_find(const struct thread_table *table, int tid)
{
    struct thread *thread = table->lately_read[(unsigned)tid % LATELY_READ];

    return thread && thread->tid == tid ? thread : id_index_find(&table->by_tid, tid);
}

struct thread *thread_table_find_born(struct thread_table *table, int tid, uint64_t born_ns)
{
    struct thread *thread = thread_table_find(table, tid);

    if (!thread || thread->found_ns >= born_ns || born_ns == 1)
        return thread;
    thread->info.exit_ns = born_ns - 1;
    thread_end(thread, END_REPLACED);
    return NULL;
}

bool thread_table_has_ended(const struct thread_table *table, int tid, uint64_t born_ns)
{
    const struct ended *set = table->ended[tid % ENDED_SETS];

    for (size_t way = 0; way < ENDED_WAYS; way++)
        if (set[way].tid == tid)
            return set[way].found_ns >= born_ns || born_ns == 1;
    return false;
}

struct thread *thread_table_take_newly_watched(struct thread_table *table)
{
    struct id_list *tids = &table->newly_watched;

    while (tids->count > 0) {
        struct thread *thread = thread_table_find(table, tids->items[--tids->count]);
        if (thread && thread_is_watched(thread))
            return thread;
    }
    return NULL;
}

uint64_t thread_table_spawned(const struct thread_table *table)
{
    return table->spawned;
}

struct frame *thread_table_frame(struct thread_table *table)
{
    return &table->next;
}

uint64_t thread_table_new_id(struct thread_table *table)
{
    return ++table->last_id;
}

void thread_table_report(struct thread_table *table)
{
    NOTIFY(table, report, thread_table_frame(table));
}

struct frame *thread_table_finish_frame(struct thread_table *table)
{
    struct frame spare = table->finished;

    table->finished = *thread_table_frame(table);
    table->next = spare;
    frame_reset(&table->next, table->finished.event_count);
    return &table->finished;
}

/* Reading a thread, at a tick or at its end, and reporting it. */
#include "collect/threads/thread.h"

#include "collect/threads/thread_private.h"
#include "core/memory.h"

#include <string.h>

/* Whether it lacks an event that only a counter gives. */
static bool lacks_counter(const struct thread *thread)
{
    const struct schema *schema = thread->table->chain->schema;

    for (size_t i = 0; i < thread->set.event_count; i++)
        if (schema->plans[i].source != SOURCE_NONE && !event_account(&schema->events[i]) &&
            !source_can(schema->plans[i].source, CAN_READ_ACCOUNTS))
            return true;
    return false;
}

static bool read_counters(struct thread *thread, bool ended)
{
    struct accounts known = {0}, gained = {0};

    NOTIFY(thread->table, before_read, thread, &known);
    if (!counter_set_read(&thread->set, thread->table->chain->schema, &known, ended, &gained))
        return false;
    balance_credit_row(&thread->process->balance, &gained);
    thread->news |= NEWS_READINGS;
    if (is_deferred(thread))
        set_flag(thread, TASK_UNCOUNTED, lacks_counter(thread));
    NOTIFY(thread->table, ran, thread);
    return true;
}

void thread_set_due(struct thread *thread)
{
    slot_of(thread)->due = true;
}

bool thread_was_read(const struct thread *thread, uint64_t now_ns)
{
    return thread->last_read_ns == now_ns;
}

bool thread_has_news(const struct thread *thread)
{
    return thread->news & (NEWS_INFO | NEWS_READINGS);
}

void thread_read(struct thread *thread, uint64_t now_ns)
{
    struct slot *slot = slot_of(thread);
    /* Loaded before the read, so that a switch in between is seen next time. */
    uint32_t word = slot->run_word ? *slot->run_word : 0;
    bool ran = read_counters(thread, false);

    /* A thread that keeps its processor never changes the word. */
    slot->due = ran || (word != slot->seen && thread_is_watched(thread));
    slot->seen = word;
    thread->last_read_ns = now_ns;
    if (ran) {
        *LIST_PUSH(&thread->table->ran) = thread->tid;
        thread->last_run_ns = now_ns;
        thread->table->lately_read[thread->tid % LATELY_READ] = thread;
        process_note_run(thread->process, thread->tid);
    }
}

void thread_report(struct thread *thread)
{
    if (!thread_has_news(thread))
        return;
    thread->table->spawned += !thread_is_reported(thread) && thread->info.born_ns > 0;
    frame_add(&thread->table->next, &thread->info,
              thread->news & NEWS_READINGS ? thread->set.readings : NULL);
    thread->news = 0;
}

static void record_exit(struct thread *thread)
{
    struct task_info *info = &thread->info;
    struct ended *set = thread->table->ended[thread->tid % ENDED_SETS];
    uint64_t now_ns = time_since_start(thread->table, clock_now());
    /* The time that a thread gives for its exit is a little early. */
    uint64_t least_ns = info->born_ns + thread->set.readings[EVENT_TASK_CLOCK].value;

    if (info->exit_ns && info->exit_ns < least_ns)
        info->exit_ns = least_ns;
    if (!info->exit_ns || info->exit_ns > now_ns)
        info->exit_ns = now_ns;
    set_flag(thread, TASK_EXITED, true);
    memmove(set + 1, set, (ENDED_WAYS - 1) * sizeof *set);
    *set = (struct ended){thread->tid, thread->found_ns};
}

void thread_end(struct thread *thread, enum thread_end how)
{
    struct error error;

    /* A zombie's files may still tell what it did. */
    if (thread->state == THREAD_NEW)
        open_counters(thread, OPEN_FALLBACK, &error);
    if (how == END_REPLACED)
        counter_set_close(&thread->set, 0, CAN_READ_ACCOUNTS);
    if (how != END_AS_READ)
        read_counters(thread, true);
    record_exit(thread);
    balance_end_row(&thread->process->balance, thread->table->chain->schema, thread->set.readings);
    thread_report(thread);
    thread_remove(thread);
}

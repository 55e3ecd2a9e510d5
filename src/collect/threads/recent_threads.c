#include "collect/threads/recent_threads.h"

#include "core/memory.h"

#include <stdlib.h>

/* Where it is, or would go. */
static size_t position_of(const struct recent_threads *recent, int tid)
{
    size_t at = 0;

    for (size_t end = recent->count; at < end;) {
        size_t middle = at + (end - at) / 2;
        if (recent->items[middle].files.tid < tid)
            at = middle + 1;
        else
            end = middle;
    }
    return at;
}

const struct recent_thread *recent_threads_find(const struct recent_threads *recent, int tid)
{
    size_t at = position_of(recent, tid);

    return at < recent->count && recent->items[at].files.tid == tid ? &recent->items[at] : NULL;
}

void recent_threads_add(struct recent_threads *recent, int pid, int tid)
{
    struct recent_thread thread = {.files = {pid, tid, .keep = KEEP_ALL}};

    if (recent_threads_find(recent, tid))
        return;
    if (!account_files_read_schedstat(&thread.files, &thread.schedstat)) {
        account_files_close(&thread.files);
        return;
    }
    size_t at = position_of(recent, tid);
    *LIST_INSERT(recent, at) = thread;
    recent->others_ns -= thread.schedstat.cpu_ns;
}

void recent_threads_age(struct recent_threads *recent, unsigned ticks)
{
    size_t kept = 0;

    for (size_t i = 0; i < recent->count; i++) {
        struct recent_thread *thread = &recent->items[i];
        if (thread->idle_ticks++ < ticks) {
            recent->items[kept++] = *thread;
        } else {
            recent->others_ns += thread->schedstat.cpu_ns;
            account_files_close(&thread->files);
        }
    }
    recent->count = kept;
}

void recent_threads_free(struct recent_threads *recent)
{
    recent_threads_age(recent, 0);
    free(recent->items);
    *recent = (struct recent_threads){0};
}

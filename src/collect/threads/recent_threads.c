#include "collect/threads/recent_threads.h"

#include "core/memory.h"

#include <stdlib.h>

bool recent_thread_read(struct recent_thread *thread)
{
    struct accounts accounts = {0};
    char text[64];

    if (!account_files_read(&thread->files, FILE_SCHEDSTAT, text, sizeof text))
        return false;
    accounts_from_schedstat(&accounts, text);
    thread->cpu_ns = accounts.totals[ACCOUNT_CPU_TIME];
    return true;
}

void recent_threads_add(struct recent_threads *recent, int pid, int tid)
{
    struct recent_thread thread = {.files = {pid, tid, .keep = KEEP_ALL}};
    size_t at = 0;

    for (size_t end = recent->count; at < end;) {
        size_t middle = at + (end - at) / 2;
        if (recent->items[middle].files.tid == tid)
            return;
        if (recent->items[middle].files.tid < tid)
            at = middle + 1;
        else
            end = middle;
    }
    if (!recent_thread_read(&thread)) {
        account_files_close(&thread.files);
        return;
    }
    *LIST_INSERT(recent, at) = thread;
    recent->others_ns -= thread.cpu_ns;
}

void recent_threads_age(struct recent_threads *recent, unsigned ticks)
{
    size_t kept = 0;

    for (size_t i = 0; i < recent->count; i++) {
        struct recent_thread *thread = &recent->items[i];
        if (thread->idle_ticks++ < ticks) {
            recent->items[kept++] = *thread;
        } else {
            recent->others_ns += thread->cpu_ns;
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

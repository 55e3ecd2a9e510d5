/*
 * A backend, and a /proc, that do what a test tells them. It takes the place of perf_event and
 * counts task-clock. A thread's ring is a pipe, which hangs up when the thread ends.
 */
#ifndef PPTOP_TESTS_SCRIPTED_BACKEND_H
#define PPTOP_TESTS_SCRIPTED_BACKEND_H

#include "backends/backend.h"
#include "backends/proc/procfs.h"
#include "collect/clock.h"
#include "core/memory.h"
#include "testing.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct scripted_thread {
    int tid;
    bool alive, denied;
    uint64_t cpu_ns;
    uint32_t run_word;
    int ring_fd; /* the writing end; 0 unless its counters are open */
    unsigned reads, opens;
};

struct scripted_counters {
    struct counters base;
    struct scripted_thread *thread;
    uint64_t opened_at_ns;
};

static struct script {
    int pid;
    int free_counters;
    struct scripted_thread threads[512];
    size_t count;
    struct scripted_thread *busy; /* or NULL; it runs for 1 ns during each read of any thread */
} script;

/* Takes the place of the C library's. The process's CPU clock is the sum of its threads' times. */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    uint64_t sum_ns = 1;

    if (clock >= 0)
        return (int)syscall(SYS_clock_gettime, clock, time);
    for (size_t i = 0; i < script.count; i++)
        sum_ns += script.threads[i].cpu_ns;
    *time = clock_timespec(sum_ns);
    return 0;
}

static const char *script_path(const struct scripted_thread *thread, const char *file)
{
    static char path[256];

    snprintf(path, sizeof path, "%s/%d/task/%d/%s", procfs_folder, script.pid, thread->tid, file);
    return path;
}

static FILE *script_file(const struct scripted_thread *thread, const char *name)
{
    FILE *file = fopen(script_path(thread, name), "we");

    assert_non_null(file);
    return file;
}

static void script_run(struct scripted_thread *thread, uint64_t ns)
{
    FILE *file = script_file(thread, "schedstat");

    thread->cpu_ns += ns;
    thread->run_word++;
    fprintf(file, "%llu 0 0\n", (unsigned long long)thread->cpu_ns);
    fclose(file);
}

/* A thread that no ring has announced. */
static struct scripted_thread *script_start(int tid, const char *name)
{
    struct scripted_thread *thread = &script.threads[script.count++];

    *thread = (struct scripted_thread){.tid = tid, .alive = true};
    assert_int_equal(mkdir(script_path(thread, ""), 0700), 0);
    FILE *file = script_file(thread, "stat");
    fprintf(file, "%d (%s) S 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1\n", tid, name);
    fclose(file);
    file = script_file(thread, "comm");
    fputs(name, file);
    fclose(file);
    script_run(thread, 0);
    return thread;
}

static void script_record(const struct scripted_thread *thread, struct record record)
{
    record.pid = script.pid;
    record.clock_ns = clock_now();
    assert_int_equal(write(thread->ring_fd, &record, sizeof record), sizeof record);
}

static struct scripted_thread *script_spawn(const struct scripted_thread *creator, int tid,
                                            const char *name)
{
    script_record(creator, (struct record){RECORD_BIRTH, .tid = tid});
    return script_start(tid, name);
}

static void script_hang_up(struct scripted_thread *thread)
{
    if (thread->ring_fd)
        close(thread->ring_fd);
    thread->ring_fd = 0;
}

static void script_end(struct scripted_thread *thread)
{
    thread->alive = false;
    script_hang_up(thread);
    /* A descriptor that was kept must give nothing more. */
    fclose(script_file(thread, "schedstat"));
    fclose(script_file(thread, "stat"));
    unlink(script_path(thread, "stat"));
    unlink(script_path(thread, "comm"));
    unlink(script_path(thread, "schedstat"));
    assert_int_equal(rmdir(script_path(thread, "")), 0);
}

static bool scripted_probe(struct error *error)
{
    (void)error;
    return true;
}

static struct plan *scripted_plan(struct schema *schema, const struct columns *const *columns,
                                  size_t columns_count, struct notices *notices)
{
    struct plan *plan = mem_alloc(1, sizeof *plan);

    (void)columns, (void)columns_count, (void)notices;
    *plan = (struct plan){backends[SOURCE_PERF], schema->plans[EVENT_TASK_CLOCK].wanted};
    if (plan->claimed)
        schema->plans[EVENT_TASK_CLOCK].source = plan->backend->source;
    return plan;
}

static void scripted_free_plan(struct plan *plan)
{
    free(plan);
}

static struct counters *scripted_open(const struct plan *plan, int pid, int tid, unsigned flags,
                                      struct error *error)
{
    struct scripted_thread *thread = &script.threads[script.count - 1];
    int ends[2];

    (void)pid, (void)flags;
    while (thread->tid != tid)
        thread--;
    thread->opens++;
    if (!thread->alive || thread->denied || script.free_counters == 0) {
        error_set_code(error,
                       !thread->alive   ? ESRCH
                       : thread->denied ? EACCES
                                        : EMFILE,
                       "scripted");
        return NULL;
    }
    struct scripted_counters *counters = mem_alloc(1, sizeof *counters);
    assert_int_equal(pipe2(ends, O_NONBLOCK | O_CLOEXEC), 0);
    *counters = (struct scripted_counters){
        {plan, ends[0], .run_word = &thread->run_word}, thread, thread->cpu_ns};
    thread->ring_fd = ends[1];
    script.free_counters--;
    return &counters->base;
}

static void scripted_read(struct counters *base, struct reading *readings)
{
    const struct scripted_counters *counters = (struct scripted_counters *)base;

    counters->thread->reads++;
    if (script.busy)
        script_run(script.busy, 1);
    readings[EVENT_TASK_CLOCK] =
        (struct reading){.value = counters->thread->cpu_ns - counters->opened_at_ns};
}

static void scripted_close(struct counters *base)
{
    script_hang_up(((struct scripted_counters *)base)->thread);
    close(base->watch_fd);
    script.free_counters++;
    free(base);
}

static bool scripted_next_record(struct counters *counters, struct record *record)
{
    return read(counters->watch_fd, record, sizeof *record) == sizeof *record;
}

static size_t scripted_lend(struct counters *counters, int *fds)
{
    fds[0] = counters->watch_fd;
    return 1;
}

static const struct backend scripted_backend = {
    .name = "scripted",
    .source = SOURCE_PERF,
    .capabilities = CAN_WATCH | CAN_LEND,
    .probe = scripted_probe,
    .plan = scripted_plan,
    .free_plan = scripted_free_plan,
    .open = scripted_open,
    .read = scripted_read,
    .close = scripted_close,
    .next_record = scripted_next_record,
    .lend = scripted_lend,
};

#endif

#include "collect/host/competitors.h"

#include "backends/proc/procfs.h"
#include "collect/clock.h"
#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

/* Scans take at most this part of pptop's time. */
enum { COST_DIVISOR = 200 };

/* The processor that a thread last ran on, or -1. */
static long last_processor(int pid, int tid, bool *is_running)
{
    enum { STATE_FIELD = 3, PROCESSOR_FIELD = 39 };
    char text[1024];
    const char *at = procfs_read(text, sizeof text, "/proc/%d/task/%d/stat", pid, tid)
                         ? strrchr(text, ')')
                         : NULL;

    *is_running = at && strncmp(at, ") R", 3) == 0;
    for (int field = STATE_FIELD; at && field <= PROCESSOR_FIELD; field++)
        at = strchr(at + 1, ' ');
    return at ? strtol(at, NULL, 10) : -1;
}

/* The share of its running threads, or if none runs of all, that are on allowed processors. */
static double share_on(int pid, const struct processor_mask *allowed)
{
    enum { THREADS_MAX = 256 };
    struct id_list tids = {0};
    double all[2] = {0}, inside[2] = {0};

    procfs_threads(pid, &tids);
    for (size_t i = 0; i < tids.count && i < THREADS_MAX; i++) {
        bool is_running;
        long processor = last_processor(pid, tids.items[i], &is_running);
        all[is_running] += processor >= 0;
        inside[is_running] += processor >= 0 && PROCESSOR_IN((size_t)processor, allowed);
    }
    free(tids.items);
    return all[true] ? inside[true] / all[true] : all[false] ? inside[false] / all[false] : 0;
}

static void add_competitor(struct host_facts *facts, int pid, uint64_t cpu_ns,
                           const struct processor_mask *allowed)
{
    char name[64];

    if (facts->numbers[HOST_ALLOWED] < facts->numbers[HOST_PROCESSORS])
        cpu_ns = (uint64_t)((double)cpu_ns * share_on(pid, allowed));
    if (cpu_ns > 0 && procfs_read(name, sizeof name, "/proc/%d/comm", pid))
        host_facts_add_competitor(facts, name, pid, cpu_ns);
}

void competitors_scan(struct competitors *competitors, const struct process_list *targets,
                      const struct processor_mask *allowed, struct host_facts *facts)
{
    struct competitors now = {.scanned_ns = clock_now()};
    struct id_list pids = {0};
    uint64_t began_ns = 0, ended_ns = 0;

    if (now.scanned_ns < competitors->next_ns)
        return;
    clock_read(CLOCK_THREAD_CPUTIME_ID, &began_ns);
    uint64_t span_ns = competitors->cpu_ns ? now.scanned_ns - competitors->scanned_ns : 0;
    procfs_processes(&pids);
    now.cpu_ns = mem_alloc(pids.count + 1, sizeof *now.cpu_ns);
    for (size_t i = 0; i < pids.count; i++) {
        int pid = pids.items[i];
        const struct process *target = process_list_find(targets, pid);
        clockid_t clock;
        if ((target && target->role != PROCESS_SOME_THREADS) ||
            clock_getcpuclockid(pid, &clock) != 0 || !clock_read(clock, &now.cpu_ns[i]))
            continue;
        key_map_set(&now.places, (uint64_t)pid, (uint32_t)i + 1);
        uint32_t place = key_map_get(&competitors->places, (uint64_t)pid);
        uint64_t before_ns = span_ns && place ? competitors->cpu_ns[place - 1] : 0;
        if (span_ns && now.cpu_ns[i] > before_ns + span_ns / 100)
            add_competitor(facts, pid, now.cpu_ns[i] - before_ns, allowed);
    }
    free(pids.items);
    facts->numbers[HOST_COMPETITOR_NS] = span_ns;
    clock_read(CLOCK_THREAD_CPUTIME_ID, &ended_ns);
    /* The first scan tells nothing without a second. */
    now.next_ns = span_ns ? now.scanned_ns + (ended_ns - began_ns) * COST_DIVISOR : 0;
    competitors_free(competitors);
    *competitors = now;
}

void competitors_free(struct competitors *competitors)
{
    key_map_free(&competitors->places);
    free(competitors->cpu_ns);
    *competitors = (struct competitors){.next_ns = competitors->next_ns};
}

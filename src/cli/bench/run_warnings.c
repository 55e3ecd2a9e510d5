#include "cli/bench/run_warnings.h"

#include "collect/clock.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/report/amount.h"

#include <stdlib.h>
#include <sys/resource.h>

/* /proc/stat counts in steps of 10 ms, so a shorter span says too little. */
#define WATCH_LEAST_NS (200 * NS_PER_MS)
/* Smaller delays of a first run are common, and harmless. */
#define FIRST_RUN_LEAST_NS 10e6

/* The CPU time of pptop and of the programs that it has waited for. */
static double own_cpu_ns(void)
{
    struct rusage self, children;

    getrusage(RUSAGE_SELF, &self);
    getrusage(RUSAGE_CHILDREN, &children);
    const struct timeval parts[] = {self.ru_utime, self.ru_stime, children.ru_utime,
                                    children.ru_stime};
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        sum += (double)parts[i].tv_sec * 1e9 + (double)parts[i].tv_usec * 1e3;
    return sum;
}

void machine_watch_start(struct machine_watch *watch)
{
    struct host_facts facts = {0};

    *watch = (struct machine_watch){.start_ns = clock_now(), .own_ns = own_cpu_ns()};
    sched_getaffinity(0, sizeof watch->allowed.sets, watch->allowed.sets);
    processors_read(&watch->times, "/proc/stat", &watch->allowed, &facts);
}

void machine_watch_end(struct machine_watch *watch, struct notices *notices)
{
    struct host_facts facts = {.numbers[HOST_SPAN_NS] = clock_now() - watch->start_ns};
    const uint64_t *numbers = facts.numbers;

    processors_read(&watch->times, "/proc/stat", &watch->allowed, &facts);
    free(watch->times.items);
    double others_ns =
        (double)(numbers[HOST_BUSY_NS] + numbers[HOST_STEAL_NS]) - (own_cpu_ns() - watch->own_ns);
    double pct = statistics_part_pct(others_ns, (double)numbers[HOST_ALLOWED_NS]);
    if (numbers[HOST_SPAN_NS] >= WATCH_LEAST_NS && pct >= 25)
        notices_add(notices,
                    "the machine was busy: other programs took %.0f%% of the processors' time, "
                    "which adds noise and delay; 'pptop -a' shows them",
                    pct);
}

void warn_of_slow_first_run(const struct trial *trial, const char *name, struct notices *notices)
{
    const struct results *results = &trial->results;
    const struct run_series *time =
        subject_counted(results_total(results), results_find_measure(results, MEASURE_REAL_TIME));

    if (!time || time->samples.count < 3)
        return;
    const struct summary *all = &time->summary;
    double counted_ns = results->log.items[0].real_ns, warmup_ns = (double)trial->warmup_ns;
    /* Clearly slower than every later run. */
    double second_ns = time->samples.items[time->samples.count - 2];
    if (counted_ns > fmax(1.5 * second_ns, second_ns + FIRST_RUN_LEAST_NS))
        notices_add(notices,
                    "the first run of %.200s was slow, %s against a median of %s, and is counted; "
                    "give more --warmup runs, or empty the caches each time with --prepare",
                    name, amount_duration(counted_ns).text, amount_duration(all->median).text);
    else if (warmup_ns > fmax(2 * all->max, all->max + FIRST_RUN_LEAST_NS))
        notices_add(notices,
                    "the first run of %.200s was slow, %s against a median of %s; it was a "
                    "warm-up, so the figures do not hold for a cold start",
                    name, amount_duration(warmup_ns).text, amount_duration(all->median).text);
}

#include "core/why/findings.h"

#include "core/memory.h"
#include "core/text.h"
#include "core/why/describe.h"
#include "core/why/phrases.h"

#include <math.h>
#include <stdlib.h>

/* A shorter watch has too few samples to name a cause. */
#define LENGTH_LEAST_NS 50e6

const char findings_columns[] =
    "ipc, cache_miss_pct, branch_miss_pct, retiring_pct, bad_speculation_pct, frontend_bound_pct, "
    "backend_bound_pct, user-time, system-time, run-queue-wait, "
    "voluntary-switches, minor-faults, major-faults, lock-wait, disk-wait, network-wait, "
    "pipe-wait, child-wait, sleep-wait, idle-wait, other-wait";

static void (*const describers[CAUSES])(struct description *) = {
    [CAUSE_CPU] = describe_cpu,       [CAUSE_LOCK] = describe_wait,
    [CAUSE_DISK] = describe_wait,     [CAUSE_NETWORK] = describe_wait,
    [CAUSE_PIPE] = describe_wait,     [CAUSE_CHILD] = describe_wait,
    [CAUSE_SLEEP] = describe_wait,    [CAUSE_GC] = describe_gc,
    [CAUSE_PAGING] = describe_paging, [CAUSE_CONTENTION] = describe_contention,
    [CAUSE_QUOTA] = describe_quota,   [CAUSE_STEAL] = describe_steal,
    [CAUSE_IDLE] = describe_idle,     [CAUSE_UNKNOWN] = describe_unknown,
};

static void identify(struct finding *finding, const struct candidate *candidate)
{
    const struct task_info *first = &candidate->members.items[0]->evidence->info;
    struct tally pools = phrase_pools(candidate);

    finding->name = mem_string(pools.items[0].text);
    free(pools.items);
    finding->pid = first->pid;
    for (size_t i = 0; i < candidate->members.count; i++) {
        const struct thread_evidence *thread = candidate->members.items[i]->evidence;
        finding->threads += thread->members;
        if (thread->info.pid != first->pid)
            finding->pid = 0;
    }
    finding->tid = finding->threads == 1 ? first->tid : 0;
    /* Only running and the run queue are measured; the rest are estimates. */
    finding->sampled = candidate->portions.items[0].wait != NULL || candidate_spins(candidate) ||
                       (candidate->cause >= CAUSE_GC && candidate->cause <= CAUSE_STEAL &&
                        candidate->cause != CAUSE_CONTENTION);
}

static void add_finding(struct findings *findings, struct description description)
{
    const struct candidate *candidate = description.candidate;
    struct finding *finding = description.finding = &findings->items[findings->count++];
    struct buffer first = {0};

    *finding =
        (struct finding){.cause = candidate->cause,
                         .share_pct = fmin(100, 100 * ratio_of(candidate->ns, candidate->life_ns))};
    identify(finding, candidate);
    *LIST_PUSH(&finding->lines) = NULL;
    (candidate_spins(candidate) ? describe_spinning : describers[candidate->cause])(&description);
    bool is_one = finding->threads == 1;
    if (candidate->cause == CAUSE_IDLE && !is_one)
        buffer_format(&first, "%zu threads", finding->threads);
    else
        phrase_threads(&first, candidate);
    buffer_format(&first, " spend%s %s%.0f%% of %s time %s", is_one ? "s" : "",
                  finding->sampled ? "≈" : "", finding->share_pct, is_one ? "its" : "their",
                  buffer_string(&description.doing));
    finding->lines.items[0] = buffer_string(&first);
    finding->detail = buffer_string(&description.detail);
    buffer_free(&description.doing);
}

static void add_unknown(struct findings *findings, const char *why)
{
    struct finding *finding = &findings->items[findings->count++];

    *finding = (struct finding){.cause = CAUSE_UNKNOWN,
                                .name = mem_string(""),
                                .share_pct = NAN,
                                .detail = mem_string(why)};
    sentences_add(&finding->lines, "%s", why);
}

static void count_threads(struct findings *findings, const struct thread_times *times,
                          const struct portions *portions)
{
    double *idle_ns = mem_alloc(times->count + 1, sizeof *idle_ns);

    for (size_t i = 0; i < portions->count; i++)
        if (portions->items[i].cause == CAUSE_IDLE)
            idle_ns[portions->items[i].thread - times->items] += portions->items[i].ns;
    for (size_t i = 0; i < times->count; i++) {
        const struct thread_evidence *thread = times->items[i].evidence;
        if (thread->info.kind != TASK_THREAD)
            continue;
        findings->threads += thread->members;
        findings->processes += thread->info.tid == thread->info.pid ? thread->members : 0;
        if (idle_ns[i] > 0.9 * times->items[i].life)
            findings->idle_threads += thread->members;
    }
    free(idle_ns);
}

static bool is_worth_adding(const struct candidate *candidate, const struct findings *findings,
                            double length_ns)
{
    enum cause first = findings->items[0].cause;
    size_t alike = 0;

    for (size_t i = 0; i < findings->count; i++)
        alike += findings->items[i].cause == candidate->cause;
    /* Threads that do nothing, in a wait without a name, are no news beside a cause. */
    if (candidate->cause == CAUSE_UNKNOWN && first < CAUSE_IDLE && first != CAUSE_SLEEP &&
        (candidate->score < SCORE_UNKNOWN || first == CAUSE_LOCK ||
         !candidate->portions.items[0].wait) &&
        candidate->portions.items[0].credit_ns < SCORE_LISTED * candidate->portions.items[0].ns)
        return false;
    return alike < (candidate->cause == CAUSE_SLEEP ? 1 : 3) && candidate->cause != CAUSE_IDLE &&
           candidate->ns >= SCORE_LISTED * length_ns;
}

static void add_findings(struct findings *findings, struct description description)
{
    const struct candidates *all = description.all;

    if (description.times->evidence->length_ns < LENGTH_LEAST_NS) {
        add_unknown(findings, "it was watched too briefly to tell");
        return;
    }
    /* Idle leads whenever nothing else does; that is right only if most threads are idle. */
    if (all->count == 0 || all->items[0].score < SCORE_LEADING ||
        (all->items[0].cause == CAUSE_IDLE && all->items[0].ns < all->items[0].life_ns / 2))
        add_unknown(findings, "no cause stands out");
    for (size_t i = 0; i < all->count && findings->count < FINDINGS_MAX; i++) {
        description.candidate = &all->items[i];
        if (description.candidate->score < fmax(SCORE_LISTED, all->items[0].score / 20))
            return;
        if (findings->count == 0 || is_worth_adding(description.candidate, findings,
                                                    description.times->evidence->length_ns))
            add_finding(findings, description);
    }
}

static void rule_out_host(struct sentences *items, const struct host_facts *host,
                          const bool *absent)
{
    const uint64_t *numbers = host->numbers;
    double busy_pct =
        100 * ratio_of((double)numbers[HOST_BUSY_NS], (double)numbers[HOST_ALLOWED_NS]);

    if (absent[CAUSE_CONTENTION])
        sentences_add(items, "processors (%.0f%% busy%s)", busy_pct,
                      busy_pct > 80 ? ", but it hardly waits for one" : "");
    if (absent[CAUSE_QUOTA] && numbers[HOST_QUOTA_KNOWN])
        sentences_add(items, "the CPU quota (%s)",
                      !numbers[HOST_QUOTA_MILLIS]       ? "none"
                      : numbers[HOST_THROTTLED_PERIODS] ? "seldom reached"
                                                        : "not reached");
    if (absent[CAUSE_STEAL])
        sentences_add(items, "steal time");
}

/* The running time that is in the kernel, or in a function with a name. */
static double named_ns(const struct stack_samples *samples)
{
    double ns = 0;

    for (size_t i = 0; i < samples->count; i++) {
        uint32_t function = stack_frame(samples->table, samples->items[i].stack)->function;
        if (function == STACK_KERNEL || hot_path_is_named(samples->table, function))
            ns += (double)samples->items[i].weight;
    }
    return ns;
}

/* Only what was measured, and took next to no time, is ruled out. */
static char *rule_out(const struct evidence *evidence, const struct portions *portions)
{
    static const struct {
        enum cause cause;
        const char *name;
    } waits[] = {{CAUSE_LOCK, "locks"},
                 {CAUSE_DISK, "disks"},
                 {CAUSE_NETWORK, "the network"},
                 {CAUSE_PAGING, "paging"},
                 {CAUSE_GC, "garbage collection"}};
    double ns[CAUSES] = {0};
    bool absent[CAUSES];
    struct sentences items = {0};
    struct buffer text = {0};

    for (size_t i = 0; i < portions->count; i++)
        ns[portions->items[i].cause] += portions->items[i].ns;
    for (size_t i = 0; i < CAUSES; i++)
        absent[i] = ns[i] < SCORE_LISTED * evidence->length_ns;
    /* A collector on the program's own threads shows only in the names of functions. */
    absent[CAUSE_GC] &= absent[CAUSE_CPU] || named_ns(&evidence->stacks) > 0.8 * ns[CAUSE_CPU];
    if (evidence->host.numbers[HOST_SPAN_NS])
        rule_out_host(&items, &evidence->host, absent);
    for (size_t i = 0; evidence->waits.table && i < COUNT_OF(waits); i++)
        if (absent[waits[i].cause] && (absent[CAUSE_UNKNOWN] || waits[i].cause == CAUSE_PAGING))
            sentences_add(&items, "%s", waits[i].name);
    for (size_t i = 0; i < items.count; i++)
        buffer_format(&text, "%s%s%s", i ? ", " : "Not the cause: ", items.items[i],
                      i + 1 == items.count ? "." : "");
    sentences_free(&items);
    return text.length ? buffer_string(&text) : NULL;
}

static void add_limits(struct findings *findings, const struct evidence *evidence)
{
    bool has_cpu = false;

    for (size_t i = 0; i < findings->count; i++)
        has_cpu |= findings->items[i].cause == CAUSE_CPU;
    if (!evidence->waits.table)
        sentences_add(&findings->limits,
                      "Waits were not sampled, so a lock, a disk or the network cannot be told "
                      "from idleness. 'pptop why' and the view 'waits' sample them.");
    if (has_cpu && !evidence->stacks.sampling.hz)
        sentences_add(&findings->limits,
                      "Running stacks were not sampled, so no hot function is named, and a garbage "
                      "collector without threads of its own reads as cpu. Where perf_event is "
                      "allowed, 'pptop why' and --stacks sample them.");
}

void findings_make(struct findings *findings, const struct evidence *evidence,
                   const struct wait_rules *rules, const struct columns *columns)
{
    struct thread_times times;

    *findings = (struct findings){0};
    thread_times_make(&times, evidence, rules);
    struct portions portions = portions_make(&times);
    struct candidates candidates = candidates_rank(&portions, evidence->length_ns);
    count_threads(findings, &times, &portions);
    add_findings(findings, (struct description){&times, &candidates, columns, .candidate = NULL});
    if (evidence->length_ns >= LENGTH_LEAST_NS)
        findings->ruled_out = rule_out(evidence, &portions);
    add_limits(findings, evidence);
    candidates_free(&candidates);
    free(portions.items);
    thread_times_free(&times);
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_free(&findings->items[i]);
    free(findings->ruled_out);
    sentences_free(&findings->limits);
    *findings = (struct findings){0};
}

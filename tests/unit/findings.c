/* Each rule of the findings, on a scripted second of a process with an idle pool of 20 threads. */
#include "core/why/findings.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/config.h"
#include "testing.h"

#include <stdio.h>
#include <stdlib.h>

enum { PID = 100, PERCENT = 10000000, POOL = 20 };
enum { CPU, QUEUE, USER, SYSTEM, WAKEUPS, MINOR, MAJOR, LOCK_WAIT, EVENTS };

static struct schema schema;
static struct model model;
static struct frame frame;
static struct stack_table *stacks;
static struct wait_table *waits;
static struct findings findings;
static struct catalog catalog;
static uint64_t *const host = frame.host.numbers;

static const struct wait for_work = {WAIT_IDLE, .doing = "waiting", .call = "futex"};
static const struct wait for_client = {WAIT_IDLE, .doing = "accepting", .call = "accept4"};
static const struct wait for_mutex = {WAIT_LOCK, .doing = "waiting for the mutex",
                                      .object = "ledger"};
static const struct wait syncing = {WAIT_DISK, .doing = "syncing", .call = "fdatasync",
                                    .object = "/db/journal"};
static const struct wait for_reply = {WAIT_NETWORK, .doing = "awaiting", .object = "10.0.0.7:80"};
static const struct wait sleeping = {WAIT_SLEEP, .doing = "sleeping"};
static const struct wait on_futex = {WAIT_OTHER, .doing = "waiting on a futex", .call = "futex"};

/* Shares of the second, in percent; the rest of it is spent in `wait`. */
struct plan {
    const char *name;
    int count, pid, ppid;
    unsigned flags;
    uint64_t cpu, queue, system, minor, major;
    const struct wait *wait, *also, *holder_wait;
    uint64_t also_pct;
    int peer, holder;
    bool is_stuck;
    uint32_t arrivals;
    const char *stack; /* innermost first; a library's function starts with '_' */
};

static uint32_t stack_of(const char *text)
{
    char *copy = mem_string(text), *rest = copy;
    uint32_t frames[8];
    size_t count = 0;

    for (const char *name; (name = strsep(&rest, " "));)
        frames[count++] = stack_table_frame(
            stacks, &(struct frame_name){name, *name == '_' ? "libc.so.6" : "app", .line = 0});
    free(copy);
    return stack_table_stack(stacks, frames, count, true);
}

static void add_share(const struct plan *plan, uint64_t task, const struct wait *wait, uint64_t pct)
{
    struct wait named = *wait;

    named.peer = plan->peer;
    *LIST_PUSH(&frame.waits) = (struct wait_share){
        task,
        pct * PERCENT,
        wait_table_add(waits, &named),
        (uint32_t)pct,
        .arrivals = plan->is_stuck   ? 0
                    : plan->arrivals ? plan->arrivals
                                     : 50,
        .holder = plan->holder,
        .holder_wait = plan->holder_wait ? wait_table_add(waits, plan->holder_wait)
                       : plan->holder    ? WAIT_RUNNING
                                         : WAIT_NONE};
}

static void add_samples(uint64_t task, const char *stack, uint64_t pct)
{
    frame.stacks.table = stacks;
    frame.stacks.sampling.hz = 100;
    stack_samples_add(&frame.stacks, &(struct stack_sample){task, pct * PERCENT, stack_of(stack),
                                                            .count = (uint32_t)pct});
}

/* Returns the last thread's tid, which is also its task's id. */
static int add(struct plan plan)
{
    struct task_info info = {.flags = plan.flags, .ppid = plan.ppid};
    struct reading readings[EVENTS] = {[CPU] = {.value = plan.cpu * PERCENT},
                                       [QUEUE] = {.value = plan.queue * PERCENT},
                                       [USER] = {.value = (plan.cpu - plan.system) * PERCENT},
                                       [SYSTEM] = {.value = plan.system * PERCENT},
                                       [MINOR] = {.value = plan.minor},
                                       [MAJOR] = {.value = plan.major}};

    for (int i = 0; i < (plan.count ? plan.count : 1); i++) {
        info.id = PID + frame.count;
        info.tid = (int)info.id;
        info.pid = plan.ppid ? info.tid : plan.pid ? plan.pid : PID;
        snprintf(info.name, sizeof info.name, plan.count ? "%s%d" : "%s", plan.name, i);
        frame_add(&frame, &info, readings);
        *LIST_PUSH(&frame.waits) =
            (struct wait_share){info.id, plan.queue * PERCENT, .wait = WAIT_RUNNING};
        if (plan.wait)
            add_share(&plan, info.id, plan.wait, 100 - plan.cpu - plan.queue - plan.also_pct);
        if (plan.also)
            add_share(&plan, info.id, plan.also, plan.also_pct);
        if (plan.stack)
            add_samples(info.id, plan.stack, plan.cpu);
        host[HOST_BUSY_NS] += plan.cpu * PERCENT;
    }
    return info.tid;
}

static int set_up(void **state)
{
    static const char *const names[] = {"run-queue-wait",     "user-time",    "system-time",
                                        "voluntary-switches", "minor-faults", "major-faults",
                                        "lock-wait"};
    struct error error;

    (void)state;
    assert_true(config_load(&catalog, "/dev/null", &error));
    schema_init(&schema);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        schema_want_unseen(&schema, names[i], &error);
    for (size_t i = 0; i < schema.count; i++)
        schema.plans[i].state = VALUE_EXACT;
    model_init(&model, &schema);
    frame_reset(&frame, EVENTS);
    frame.time_ns = host[HOST_SPAN_NS] = NS_PER_S;
    frame.waits.table = waits = wait_table_new(stacks = stack_table_new());
    host[HOST_PROCESSORS] = host[HOST_ALLOWED] = 4;
    host[HOST_QUOTA_KNOWN] = 1;
    add((struct plan){"pool-", POOL, .wait = &for_work, .is_stuck = true});
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    findings_free(&findings);
    catalog_free(&catalog);
    catalog = (struct catalog){0};
    model_free(&model);
    frame_free(&frame);
    wait_table_free(waits);
    stack_table_free(stacks);
    return 0;
}

/* All findings in one text, a line for each: the cause, a colon, and the sentences. */
static const char *judge(void)
{
    static char text[4096];
    struct evidence evidence = {0};
    struct buffer out = {0};

    host[HOST_ALLOWED_NS] = host[HOST_ALLOWED] * host[HOST_SPAN_NS];
    struct interval *interval = model_apply(&model, &frame);
    evidence_add(&evidence, &model, interval);
    findings_make(&findings, &evidence, &catalog.waits, NULL);
    for (const struct finding *at = findings.items; at < findings.items + findings.count; at++) {
        buffer_format(&out, "%s:", cause_names[at->cause]);
        for (size_t i = 0; i < at->lines.count; i++)
            buffer_format(&out, " %s", at->lines.items[i]);
        buffer_char(&out, '\n');
    }
    text_copy(text, sizeof text, buffer_string(&out));
    buffer_free(&out);
    evidence_free(&evidence);
    interval_free(interval);
    return text;
}

/* The causes in order, and a part of the text. */
static void expect(const char *causes, const char *part)
{
    const char *text = judge();
    struct buffer found = {0};

    for (size_t i = 0; i < findings.count; i++)
        buffer_format(&found, "%s%s", i ? " " : "", cause_names[findings.items[i].cause]);
    if (strcmp(buffer_string(&found), causes) != 0)
        fail_msg("not '%s':\n%s", causes, text);
    assert_contains(text, part);
    buffer_free(&found);
}

static void without_waits(void)
{
    frame.waits.table = NULL;
    frame.waits.count = 0;
    host[HOST_SPAN_NS] = 0;
}

TEST(a_program_at_rest_is_idle_with_its_timers_and_a_little_work)
{
    add((struct plan){"main", .cpu = 3, .wait = &for_client});
    add((struct plan){"flusher", .wait = &sleeping});
    expect("idle", "22 threads spend ≈100% of their time waiting for work");
    assert_int_equal(findings.idle_threads, 22);
    assert_string_equal(findings.ruled_out,
                        "Not the cause: processors (1% busy), the CPU quota (none), "
                        "steal time, locks, disks, the network, paging, garbage collection.");
}

TEST(a_lock_leads_to_its_holder_in_a_sync)
{
    add((struct plan){"teller", 6, .cpu = 3, .wait = &for_mutex, .also = &syncing, .also_pct = 15,
                      .holder = PID + POOL, .holder_wait = &syncing});
    expect("lock disk", "teller ×6 spend ≈82% of their time waiting for the mutex ledger Its "
                        "holder is mostly syncing /db/journal, in fdatasync.");
    assert_near(findings.items[0].share_pct, 82, 0.01);
    assert_int_equal(findings.items[0].pid, PID);
    assert_int_equal(findings.items[0].tid, 0);
    assert_null(strstr(findings.ruled_out, "locks"));
}

TEST(one_waiter_outranks_the_holder_that_computes)
{
    int holder = add((struct plan){"indexer", .cpu = 100, .stack = "rebuild main"});
    int waiter = add((struct plan){"reader", .wait = &for_mutex, .holder = holder});

    expect("lock cpu", "Its holder, indexer (120), is mostly running, in rebuild < main.");
    assert_int_equal(findings.items[0].tid, waiter);
}

TEST(a_function_that_may_run_outside_the_lock_is_not_the_holders)
{
    add((struct plan){"w", 6, .cpu = 20, .queue = 20, .wait = &for_mutex, .holder = PID + POOL,
                      .stack = "outside"});
    expect("lock cpu contention", "Its holder is mostly running, or waiting for a processor.");
}

TEST(without_a_holder_it_says_what_else_the_waiters_do)
{
    add((struct plan){"w", 4, .cpu = 25, .wait = &for_mutex, .stack = "eval"});
    expect("lock cpu", "Otherwise they are mostly running, in eval.");
}

TEST(threads_that_wait_for_each_other_are_a_deadlock)
{
    struct wait other = for_mutex;

    other.object = "audit";
    add((struct plan){"a", .wait = &for_mutex, .holder = 121, .holder_wait = &other,
                      .is_stuck = true});
    add((struct plan){"b", .wait = &other, .holder = 120, .holder_wait = &for_mutex,
                      .is_stuck = true});
    expect("lock lock", "waiting for the mutex audit: a deadlock.");
}

TEST(a_lock_whose_holder_awaits_a_client_is_idle)
{
    int holder = add((struct plan){"leader", .wait = &for_client});

    add((struct plan){"f", 5, .wait = &for_mutex, .holder = holder, .holder_wait = &for_client});
    expect("idle", "26 threads");
}

static struct wait under(struct wait wait, const char *stack)
{
    wait.stack = wait.program_stack = stack_of(stack);
    return wait;
}

TEST(a_pool_that_locks_its_queue_to_wait_on_it_is_idle)
{
    struct wait lock = under(for_mutex, "work"), receive = under(for_work, "recv work");

    add((struct plan){"w", 7, .wait = &lock, .is_stuck = true});
    add((struct plan){"w7", .wait = &receive, .is_stuck = true});
    expect("idle", "28 threads");
}

TEST(a_lock_in_the_same_function_as_such_a_queue_is_still_a_lock)
{
    struct wait lock = under(for_mutex, "work"), receive = under(for_work, "recv work");

    add((struct plan){"w", 7, .cpu = 1, .wait = &lock});
    add((struct plan){"w7", .wait = &receive, .is_stuck = true});
    expect("lock", "w ×7");
}

TEST(a_holder_runs_no_more_than_its_clock_says)
{
    int holder = add((struct plan){"holder", .cpu = 10, .wait = &sleeping});

    add((struct plan){"w", .wait = &for_mutex, .holder = holder, .holder_wait = &sleeping});
    frame.waits.items[frame.waits.count - 1].ns = 30 * (uint64_t)PERCENT;
    add_share(&(struct plan){.holder = holder}, (uint64_t)holder + 1, &for_mutex, 70);
    expect("lock sleep cpu", "Its holder, holder (120), is mostly sleeping.");
}

TEST(spinning_for_a_lock_is_a_lock)
{
    int spinner = add((struct plan){"w", .cpu = 100});

    add_samples((uint64_t)spinner, "pthread_spin_lock update", 80);
    add_samples((uint64_t)spinner, "update", 20);
    expect("lock cpu", "≈80% of its time spinning for a lock in pthread_spin_lock < update");
}

TEST(of_two_sleepers_the_one_that_does_next_to_nothing_is_a_timer)
{
    add((struct plan){"a-stats", .wait = &sleeping});
    add((struct plan){"retrier", .cpu = 1, .wait = &sleeping});
    expect("sleep", "sleep: retrier spends");
}

TEST(one_saturated_thread_outranks_sleepers_and_a_joining_main_thread)
{
    int hot = add((struct plan){"hot", .cpu = 100, .stack = "_copy _merge _sort parse main"});

    add((struct plan){"poller", 5, .wait = &sleeping});
    add((struct plan){"main", .wait = &(struct wait){WAIT_CHILD, .doing = "joining"}, .peer = hot});
    expect("cpu sleep", "This one thread is saturated");
    assert_string_equal(findings.items[0].detail, "_copy < _sort < parse < main");
}

TEST(a_flat_profile_names_the_common_caller)
{
    int hot = add((struct plan){"hot", .cpu = 100, .system = 30});

    for (char stack[] = "a render main"; *stack < 'j'; ++*stack)
        add_samples((uint64_t)hot, stack, 10);
    add_samples((uint64_t)hot, "main", 10);
    expect("cpu", "≈90% of it under render called from main 30% of that is in the kernel.");
}

TEST(a_few_samples_name_no_function)
{
    add_samples((uint64_t)add((struct plan){"hot", .cpu = 100}), "by_chance", 3);
    expect("cpu", "100% of its time computing This one");
}

TEST(time_in_the_kernel_counts_for_the_sync_that_causes_it)
{
    add((struct plan){"writer", .cpu = 60, .system = 50, .wait = &syncing});
    expect("disk cpu", "writer spends ≈40% of its time syncing /db/journal");
}

TEST(a_slow_peer_is_named_with_the_length_of_a_wait)
{
    add((struct plan){"client", 2, .wait = &for_reply, .arrivals = 10});
    expect("network", "awaiting 10.0.0.7:80, about 100 ms at a time");
}

TEST(connections_that_never_move_do_not_outrank_work)
{
    add((struct plan){"watch", 5, .wait = &for_reply, .is_stuck = true});
    add((struct plan){"worker", .cpu = 40, .wait = &for_work});
    expect("cpu network", "without a break");
}

TEST(a_worker_that_sleeps_is_a_cause_also_in_a_server)
{
    add((struct plan){"main", .wait = &for_client});
    add((struct plan){"retrier", .cpu = 4, .wait = &sleeping});
    expect("sleep", "retrier spends ≈96% of its time sleeping");
}

TEST(handlers_that_sleep_are_no_timers_however_little_they_compute)
{
    add((struct plan){"main", .wait = &for_client});
    add((struct plan){"handler", 10, .wait = &for_work, .also = &sleeping, .also_pct = 7});
    expect("sleep", "handler ×10 spend ≈7% of their time sleeping");
}

TEST(several_threads_that_often_sleep_at_one_place_are_no_timers)
{
    struct wait in_handler = under(sleeping, "handle");

    add((struct plan){"main", .wait = &for_client});
    add((struct plan){"w", 2, .wait = &in_handler});
    expect("sleep", "w ×2 spend");
}

TEST(many_workers_that_mostly_sleep_are_slow_for_that)
{
    add((struct plan){"w", 10, .cpu = 20, .wait = &sleeping});
    expect("sleep cpu", "w ×10 spend ≈80% of their time sleeping");
}

TEST(a_lightly_loaded_pool_is_said_to_have_room)
{
    add((struct plan){"w", 10, .cpu = 5, .wait = &for_work});
    expect("cpu", "there is room for more");
}

TEST(a_rare_sleeper_and_one_named_as_a_timer_are_idle)
{
    add((struct plan){"main", .wait = &sleeping, .arrivals = 1});
    add((struct plan){"Watchdog", .wait = &sleeping});
    expect("idle", "22 threads");
}

static const struct wait for_child = {WAIT_CHILD, .doing = "awaiting a child", .call = "wait4"};
static const struct wait on_pipe = {WAIT_PIPE, .doing = "reading a pipe"};

TEST(a_wait_for_a_child_leads_to_what_that_does)
{
    add((struct plan){"spawner", .wait = &for_child});
    add((struct plan){"gzip", .ppid = PID, .cpu = 100, .stack = "deflate"});
    expect("child cpu", "The child is mostly running, in deflate.");
}

TEST(a_shell_and_the_waiting_stages_of_a_pipeline_are_not_the_cause)
{
    int shell = add((struct plan){"sh", .ppid = 1, .wait = &for_child, .is_stuck = true});
    int xz = add((struct plan){"xz", .ppid = shell, .cpu = 50, .wait = &syncing, .also = &for_work,
                               .also_pct = 30});
    int tee = add((struct plan){"tee", .ppid = shell, .wait = &on_pipe, .peer = xz});

    add((struct plan){"wc", .ppid = shell, .wait = &on_pipe, .peer = tee});
    expect("cpu disk pipe child", "The other end is mostly running.");
}

TEST(the_launchers_of_an_idle_server_are_idle)
{
    int outer = add((struct plan){"init", .ppid = 1, .wait = &for_child, .is_stuck = true});
    int inner = add((struct plan){"sh", .ppid = outer, .wait = &for_child, .is_stuck = true});

    add((struct plan){"server", .ppid = inner, .wait = &for_client});
    expect("idle", "23 threads");
}

TEST(a_full_pipe_to_an_idle_process_is_a_cause)
{
    int reader = add((struct plan){"logger", .ppid = PID, .wait = &for_work});

    add((struct plan){"w", .wait = &(struct wait){WAIT_PIPE, .doing = "writing", .call = "write"},
                      .peer = reader, .is_stuck = true});
    expect("pipe", "The other end is mostly idle.");
}

TEST(a_collector_is_not_ruled_out_where_functions_have_no_names)
{
    add((struct plan){"hot", .cpu = 100, .stack = "app+0x10 main"});
    expect("cpu", "in app+0x10");
    assert_null(strstr(findings.ruled_out, "garbage"));
}

TEST(a_pipe_from_outside_is_a_cause)
{
    add((struct plan){"consumer", .wait = &on_pipe, .peer = 9, .is_stuck = true});
    expect("pipe", "reading a pipe, without a break");
}

TEST(collector_threads_and_stopped_threads_are_one_finding)
{
    add((struct plan){"GC Thread#", 2, .flags = TASK_COLLECTOR, .cpu = 40, .wait = &for_mutex});
    add((struct plan){"worker", .cpu = 60,
                      .wait = &(struct wait){WAIT_OTHER, WAIT_CAUSE_GC, .doing = "held"}});
    expect("gc cpu", "takes 57% of the CPU time");
}

TEST(a_collector_on_the_programs_threads_is_known_by_its_functions)
{
    int worker = add((struct plan){"app", .cpu = 100});

    add_samples((uint64_t)worker, "runtime.greyobject runtime.gcDrain runtime.systemstack", 45);
    add_samples((uint64_t)worker, "main.grow", 55);
    expect("gc cpu", "≈45% of its time collecting garbage");
    assert_string_equal(findings.items[1].detail, "main.grow");
}

TEST(collections_between_markers_count)
{
    add((struct plan){"lisp", .cpu = 100});
    frame_add(&frame, &(struct task_info){.id = 999, .kind = TASK_GC},
              (struct reading[EVENTS]){{.value = 70 * (uint64_t)PERCENT}});
    expect("gc cpu", "lisp spends ≈70% of its time collecting garbage");
}

TEST(paging_names_the_file_the_swap_and_the_limit)
{
    host[HOST_SWAP_INS] = 900;
    host[HOST_MEMORY_LIMIT] = 64 << 20;
    add((struct plan){"reader", .cpu = 20, .system = 18, .major = 4000,
                      .wait =
                          &(struct wait){WAIT_DISK, WAIT_CAUSE_PAGING, "", .object = "/table"}});
    expect("paging",
           "≈98% of its time in page faults, probably on /table 4000 faults a second have to read "
           "a disk. The machine swaps in 900 pages a second. The cgroup is at its memory "
           "limit of 64 MiB.");
}

TEST(many_minor_faults_are_paging_without_a_disk)
{
    add((struct plan){"churn", .cpu = 100, .system = 80, .minor = 400000});
    expect("paging cpu", "400000 a second, and none reads a disk");
}

TEST(the_minor_faults_of_a_busy_collector_are_its_own)
{
    int worker = add((struct plan){"node", .cpu = 100, .system = 70, .minor = 200000});

    add_samples((uint64_t)worker, "v8::internal::Heap::CollectGarbage", 20);
    expect("gc cpu", "≈90% of its time collecting garbage");
}

TEST(contention_names_the_competitors)
{
    add((struct plan){"hot", .cpu = 50, .queue = 50});
    host[HOST_BUSY_NS] = 4 * NS_PER_S;
    host[HOST_COMPETITOR_NS] = NS_PER_S;
    host_facts_add_competitor(&frame.host, "cc1", 7, NS_PER_S / 2);
    host_facts_add_competitor(&frame.host, "ffmpeg", 9, 2 * NS_PER_S);
    host_facts_add_competitor(&frame.host, "cc1", 8, NS_PER_S / 2);
    expect("contention cpu", "ffmpeg (9) 200%, cc1 100%.");
}

TEST(a_narrow_mask_is_named)
{
    add((struct plan){"hot", 2, .cpu = 50, .queue = 50});
    host[HOST_ALLOWED] = 1;
    host[HOST_OTHER_IDLE_NS] = 3 * NS_PER_S;
    strcpy(frame.host.texts[HOST_MASK], "2");
    expect("contention cpu", "affinity mask allows only processor 2 of 4, while others are idle");
}

TEST(twice_as_many_busy_threads_as_processors_is_still_computing)
{
    add((struct plan){"hot", 8, .cpu = 50, .queue = 50});
    expect("cpu contention", "its own threads want 8.0 processors and have 4");
}

TEST(throttling_is_the_quota_and_not_contention)
{
    add((struct plan){"hot", .cpu = 60, .queue = 40});
    host[HOST_QUOTA_MILLIS] = 600;
    host[HOST_THROTTLED_NS] = 40 * (uint64_t)PERCENT;
    host[HOST_PERIODS] = host[HOST_THROTTLED_PERIODS] = 10;
    strcpy(frame.host.texts[HOST_CGROUP], "/app");
    expect("quota cpu",
           "CPU quota of 0.6 processors for the cgroup /app It was throttled in 10 of");
}

TEST(steal_time_is_taken_from_the_cpu_time)
{
    add((struct plan){"hot", .cpu = 100});
    host[HOST_STEAL_NS] = 40 * (uint64_t)PERCENT;
    host[HOST_BUSY_NS] = 60 * (uint64_t)PERCENT;
    expect("steal cpu", "hot spends 60% of its time computing");
    assert_near(findings.items[0].share_pct, 40, 0.01);
}

TEST(waits_that_cannot_be_named_are_unknown_and_rule_out_no_lock)
{
    add((struct plan){"w", 15, .wait = &on_futex});
    expect("unknown", "cannot tell");
    assert_null(strstr(findings.ruled_out, "locks"));
}

TEST(one_such_thread_in_an_idle_program_comes_second)
{
    add((struct plan){"odd", .wait = &on_futex, .is_stuck = true});
    expect("idle unknown", "odd spends");
}

TEST(without_waits_blocked_workers_are_unknown)
{
    add((struct plan){"teller", 6, .cpu = 16});
    without_waits();
    expect("unknown cpu", "were not sampled");
    assert_null(findings.ruled_out);
    assert_contains(findings.limits.items[0], "Waits were not sampled");
}

TEST(without_waits_a_hot_thread_is_still_found)
{
    add((struct plan){"hot", .cpu = 100});
    without_waits();
    expect("cpu", "hot spends 100%");
}

TEST(without_waits_nothing_reads_idle)
{
    without_waits();
    expect("unknown", "pool ×20");
}

TEST(a_moment_is_too_short)
{
    frame.time_ns = NS_PER_MS;
    expect("unknown", "too briefly");
}

TEST(threads_past_the_limit_share_an_entry)
{
    add((struct plan){"w", EVIDENCE_THREADS_MAX + 100, .wait = &for_reply});
    expect("network", "w ×16484 spend ≈100%");
    assert_int_equal(findings.threads, POOL + EVIDENCE_THREADS_MAX + 100);
}

#define SCENE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE(a_program_at_rest_is_idle_with_its_timers_and_a_little_work),
        SCENE(a_lock_leads_to_its_holder_in_a_sync),
        SCENE(one_waiter_outranks_the_holder_that_computes),
        SCENE(a_function_that_may_run_outside_the_lock_is_not_the_holders),
        SCENE(without_a_holder_it_says_what_else_the_waiters_do),
        SCENE(threads_that_wait_for_each_other_are_a_deadlock),
        SCENE(a_lock_whose_holder_awaits_a_client_is_idle),
        SCENE(a_pool_that_locks_its_queue_to_wait_on_it_is_idle),
        SCENE(a_lock_in_the_same_function_as_such_a_queue_is_still_a_lock),
        SCENE(a_holder_runs_no_more_than_its_clock_says),
        SCENE(spinning_for_a_lock_is_a_lock),
        SCENE(of_two_sleepers_the_one_that_does_next_to_nothing_is_a_timer),
        SCENE(one_saturated_thread_outranks_sleepers_and_a_joining_main_thread),
        SCENE(a_flat_profile_names_the_common_caller),
        SCENE(a_few_samples_name_no_function),
        SCENE(time_in_the_kernel_counts_for_the_sync_that_causes_it),
        SCENE(a_slow_peer_is_named_with_the_length_of_a_wait),
        SCENE(connections_that_never_move_do_not_outrank_work),
        SCENE(a_worker_that_sleeps_is_a_cause_also_in_a_server),
        SCENE(handlers_that_sleep_are_no_timers_however_little_they_compute),
        SCENE(several_threads_that_often_sleep_at_one_place_are_no_timers),
        SCENE(many_workers_that_mostly_sleep_are_slow_for_that),
        SCENE(a_lightly_loaded_pool_is_said_to_have_room),
        SCENE(a_rare_sleeper_and_one_named_as_a_timer_are_idle),
        SCENE(a_wait_for_a_child_leads_to_what_that_does),
        SCENE(a_shell_and_the_waiting_stages_of_a_pipeline_are_not_the_cause),
        SCENE(the_launchers_of_an_idle_server_are_idle),
        SCENE(a_full_pipe_to_an_idle_process_is_a_cause),
        SCENE(a_collector_is_not_ruled_out_where_functions_have_no_names),
        SCENE(a_pipe_from_outside_is_a_cause),
        SCENE(collector_threads_and_stopped_threads_are_one_finding),
        SCENE(a_collector_on_the_programs_threads_is_known_by_its_functions),
        SCENE(collections_between_markers_count),
        SCENE(paging_names_the_file_the_swap_and_the_limit),
        SCENE(many_minor_faults_are_paging_without_a_disk),
        SCENE(the_minor_faults_of_a_busy_collector_are_its_own),
        SCENE(contention_names_the_competitors),
        SCENE(a_narrow_mask_is_named),
        SCENE(twice_as_many_busy_threads_as_processors_is_still_computing),
        SCENE(throttling_is_the_quota_and_not_contention),
        SCENE(steal_time_is_taken_from_the_cpu_time),
        SCENE(waits_that_cannot_be_named_are_unknown_and_rule_out_no_lock),
        SCENE(one_such_thread_in_an_idle_program_comes_second),
        SCENE(without_waits_blocked_workers_are_unknown),
        SCENE(without_waits_a_hot_thread_is_still_found),
        SCENE(without_waits_nothing_reads_idle),
        SCENE(a_moment_is_too_short),
        SCENE(threads_past_the_limit_share_an_entry),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

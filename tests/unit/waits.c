/* The built-in rules for waits, the division of blocked time, and the model's use of it. */
#include "collect/waits/system_call.h"
#include "core/memory.h"
#include "core/rows/model.h"
#include "core/text.h"
#include "core/why/wait_tally.h"
#include "io/config.h"
#include "testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>

#define MS NS_PER_MS
#define FUTEX(operation, value)                                                                    \
    [FACT_CALL] = "futex", [FACT_OPERATION] = (operation), [FACT_VALUE] = (value)
#define ON(call, object) [FACT_CALL] = (call), [FACT_OBJECT] = (object)
#define CONDITION FUTEX("wait-bitset", "0")

/* `names` has the innermost first, separated by spaces; a name may end with "@MODULE". */
static uint32_t stack_of(struct stack_table *stacks, const char *names)
{
    char *copy = mem_string(names), *rest = copy;
    uint32_t frames[16];
    size_t count = 0;

    for (char *name; (name = strsep(&rest, " ")) && *name;) {
        const char *function = strsep(&name, "@");
        frames[count++] =
            stack_table_frame(stacks, &(struct frame_name){.function = function, .module = name});
    }
    free(copy);
    return count ? stack_table_stack(stacks, frames, count, true) : STACK_NONE;
}

static struct catalog built_in(void)
{
    struct catalog catalog = {0};
    struct error error;

    assert_true(config_load(&catalog, "/dev/null", &error));
    return catalog;
}

static const struct {
    const char *rule;
    enum wait_kind kind;
    const char *frames, *texts[FACT_TEXTS];
} cases[] = {
    {"mutex", WAIT_LOCK, "? pthread_mutex_lock post", {FUTEX("wait", "2")}},
    {"mutex", WAIT_LOCK, "? pthread_mutex_timedlock post", {FUTEX("wait-bitset", "2")}},
    {"mutex-after-condition", WAIT_LOCK, "? pthread_cond_wait", {FUTEX("wait", "2")}},
    {"inheriting-mutex", WAIT_LOCK, "", {FUTEX("lock-pi", "0")}},
    {"libc-lock", WAIT_LOCK, "", {FUTEX("wait", "2")}},
    {"allocator", WAIT_LOCK, "? malloc", {FUTEX("wait", "2")}},
    {"rwlock", WAIT_LOCK, "pthread_rwlock_rdlock", {FUTEX("wait-bitset", "3")}},
    {"condition", WAIT_IDLE, "? pthread_cond_timedwait work", {CONDITION}},
    {"condition", WAIT_IDLE, "? pthread_cond_wait", {FUTEX("wait-bitset", "2")}},
    {"condition", WAIT_IDLE, "? pthread_cond_wait uv_cond_wait", {CONDITION}},
    {"musl-condition",
     WAIT_IDLE,
     "pthread_cond_timedwait@ld-musl-x86_64.so.1",
     {FUTEX("wait", "2")}},
    {"full-queue", WAIT_OTHER, "? pthread_cond_wait", {CONDITION, [FACT_NAME] = "not_full"}},
    {"semaphore", WAIT_IDLE, "? ? work", {CONDITION}},
    {"barrier", WAIT_OTHER, "pthread_barrier_wait", {FUTEX("wait", "other")}},
    {"join", WAIT_CHILD, "? ? main", {FUTEX("wait-bitset", "thread")}},
    {"c++-future",
     WAIT_CHILD,
     "syscall std::__atomic_futex_unsigned_base::_M_futex_wait_until",
     {FUTEX("wait", "waiters")}},
    {"rust-mutex",
     WAIT_LOCK,
     "syscall <std::sys::sync::mutex::futex::Mutex>::lock_contended",
     {FUTEX("wait-bitset", "2")}},
    {"rust-parked", WAIT_IDLE, "syscall std::thread::park", {FUTEX("wait-bitset", "-1")}},
    {"go-parked", WAIT_IDLE, "runtime.futex.abi0", {FUTEX("wait", "0")}},
    {"go-parked", WAIT_IDLE, "runtime.usleep", {[FACT_CALL] = "nanosleep"}},
    {"hotspot-monitor", WAIT_LOCK, "? pthread_cond_wait ObjectMonitor::EnterI", {CONDITION}},
    {"hotspot-idle", WAIT_IDLE, "? pthread_cond_wait ObjectMonitor::wait", {CONDITION}},
    {"hotspot-safepoint", WAIT_OTHER, "syscall SafepointSynchronize::block", {FUTEX("wait", "1")}},
    {"hotspot-launcher", WAIT_IDLE, "? ?@libjli.so", {FUTEX("wait-bitset", "thread")}},
    {"java-park", WAIT_IDLE, "? pthread_cond_wait Parker::park", {CONDITION}},
    {"python-gil",
     WAIT_LOCK,
     "? pthread_cond_timedwait",
     {CONDITION, [FACT_NAME] = "_PyRuntime+0x1a8"}},
    {"python-lock", WAIT_IDLE, "? PyThread_acquire_lock_timed", {CONDITION}},
    {"postgres-row",
     WAIT_LOCK,
     "WaitLatch ProcSleep XactLockTableWait",
     {ON("epoll_wait", "quiet")}},
    {"postgres-idle", WAIT_IDLE, "WaitEventSetWait secure_read", {ON("epoll_wait", "quiet")}},
    {"file-lock", WAIT_LOCK, "", {ON("fcntl", "file")}},
    {"sync", WAIT_DISK, "", {ON("fdatasync", "file")}},
    {"read-file", WAIT_DISK, "", {ON("pread64", "file")}},
    {"terminal", WAIT_IDLE, "", {ON("read", "file"), [FACT_NAME] = "/dev/pts/3"}},
    {"page-in", WAIT_DISK, "", {[FACT_CALL] = "none", [FACT_WCHAN] = "folio_wait_bit_common"}},
    {"reply", WAIT_NETWORK, "", {ON("epoll_pwait", "awaiting")}},
    {"event-loop", WAIT_IDLE, "", {ON("epoll_pwait", "quiet")}},
    {"request", WAIT_IDLE, "", {ON("recvfrom", "accepted")}},
    {"send", WAIT_NETWORK, "", {ON("sendto", "accepted")}},
    {"unknown-socket", WAIT_OTHER, "", {ON("read", "socket")}},
    {"read-pipe", WAIT_PIPE, "", {ON("read", "pipe")}},
    {"own-pipe", WAIT_IDLE, "", {ON("read", "own-pipe"), [FACT_REPEATED] = "no"}},
    {"sleeping-poll", WAIT_SLEEP, "", {ON("pselect6", "none"), [FACT_TIMEOUT] = "yes"}},
    {"stopped", WAIT_OTHER, "", {[FACT_CALL] = "nanosleep", [FACT_WCHAN] = "do_signal_stop"}},
    {"kernel-futex", WAIT_OTHER, "", {[FACT_CALL] = "unknown", [FACT_WCHAN] = "futex_wait_queue"}},
    {"kernel-sleep", WAIT_SLEEP, "", {[FACT_CALL] = "unknown", [FACT_WCHAN] = "hrtimer_nanosleep"}},
    {"", WAIT_OTHER, "", {[FACT_CALL] = "999", [FACT_STATE] = "S"}},
};

TEST(each_wait_matches_its_rule)
{
    struct catalog catalog = built_in();
    struct stack_table *stacks = stack_table_new();

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct wait_facts facts = {.stack = stack_of(stacks, cases[i].frames)};
        memcpy(facts.texts, cases[i].texts, sizeof facts.texts);
        const struct wait_rule *rule = wait_rules_match(&catalog.waits, stacks, &facts);
        assert_string_equal(rule->name, cases[i].rule);
        assert_int_equal(rule->kind, cases[i].kind);
    }
    uint32_t stack =
        stack_of(stacks, "?@libc.so.6 __gthread_mutex_lock std::mutex::lock post main");
    stack = wait_rules_program_stack(&catalog.waits, stacks, stack);
    assert_string_equal(stack_function(stacks, stack)->name, "post");
    stack_table_free(stacks);
    catalog_free(&catalog);
}

TEST(a_users_rules_come_first_and_in_their_order)
{
    struct catalog catalog = built_in();
    struct stack_table *stacks = stack_table_new();
    struct wait_facts facts = {{CONDITION}, stack_of(stacks, "pthread_cond_wait pool_get")};
    struct error error;

    assert_true(
        config_parse(&catalog,
                     "[wait mine]\nframes = x, pool_*\nKind = Lock\ndoing = waiting for {}\n"
                     "[wait later]\nframes = pool_get\nkind = disk\n",
                     "file", &error));
    const struct wait_rule *rule = wait_rules_match(&catalog.waits, stacks, &facts);
    assert_int_equal(rule->kind, WAIT_LOCK);
    assert_string_equal(rule->doing, "waiting for");
    assert_true(rule->names_object);
    assert_false(config_parse(&catalog, "[wait a]\nkind = slow\n", "file", &error));
    assert_contains(error.text, "line 2: kind is lock, disk, network");
    assert_false(config_parse(&catalog, "[wait a]\ncall = read\n", "file", &error));
    assert_contains(error.text, "[wait a] needs a line 'kind = ...'");
    stack_table_free(stacks);
    catalog_free(&catalog);
}

TEST(a_system_call_line_is_parsed)
{
    struct system_call call;
    char line[128];

    snprintf(line, sizeof line, "%d 0x4040 0x80 0x2 0x0 0x0 0x0 0x7f0000001000 0x401000\n",
             SYS_futex);
    assert_true(system_call_parse(line, &call));
    assert_string_equal(call.operation, "wait");
    assert_true(call.address == 0x4040 && call.value == 2 && call.is_private && !call.has_timeout);
    assert_true(system_call_parse("-1 0x7f0000001000 0x401000", &call) && call.pc == 0x401000);
    assert_string_equal(call.name, "none");
    assert_true(system_call_parse("running\n", &call) && call.running);
    assert_false(system_call_parse("3 0x1 0x2", &call));
    assert_false(system_call_parse("3 0x0 0x0 0x0 0x0 0x0 0x0 0xffd01000 0xf7f00000", &call));
}

enum { SLEEPING = WAITS_RESERVED, LOCKED };

static uint64_t time_in(const struct wait_shares *shares, uint32_t wait)
{
    uint64_t ns = 0;

    for (size_t i = 0; i < shares->count; i++)
        ns += shares->items[i].wait == wait || wait == WAIT_NONE ? shares->items[i].ns : 0;
    return ns;
}

static void move(struct wait_tally *tally, uint64_t now_ns, uint32_t wait)
{
    struct sighting seen = sighting_of(wait);

    wait_tally_move(tally, now_ns, &seen);
}

TEST(the_parts_always_add_up)
{
    struct wait_tally tally = {0};
    struct wait_shares shares = {0};
    uint64_t seed = 1, now_ns = 0;

    for (int interval = 0; interval < 2000; interval++) {
        uint64_t start_ns = now_ns;
        for (uint32_t n = test_random(&seed, 6); n > 0; n--) {
            now_ns += test_random(&seed, 10 * MS);
            if (test_random(&seed, 2))
                move(&tally, now_ns, WAIT_RUNNING + test_random(&seed, 5));
            else
                wait_tally_stay(&tally, now_ns);
        }
        now_ns += 1 + test_random(&seed, 10 * MS);
        struct thread_times times = {1,
                                     now_ns,
                                     test_random(&seed, (uint32_t)(now_ns - start_ns)),
                                     test_random(&seed, 20 * MS),
                                     true,
                                     test_random(&seed, 2)};
        shares.count = 0;
        wait_tally_finish(&tally, &times, VERDICT_QUEUE, &shares);
        assert_int_equal(time_in(&shares, WAIT_NONE) + times.cpu_ns, now_ns - start_ns);
    }
    wait_tally_free(&tally);
    wait_shares_free(&shares);
}

TEST(samples_divide_a_period_as_long_as_their_own)
{
    struct wait_tally tally = {0};
    struct wait_shares shares = {0};
    uint64_t seed = 7;

    for (uint64_t now_ns = 0; now_ns < 4990 * MS; now_ns += 3500000 + test_random(&seed, 7 * MS)) {
        uint64_t tenth = now_ns % (7 * MS) / 700000;
        move(&tally, now_ns, tenth < 3 ? WAIT_RUNNING : tenth < 8 ? SLEEPING : LOCKED);
    }
    wait_tally_finish(&tally, &(struct thread_times){1, 5000 * MS, 1500 * MS, .ran = true},
                      VERDICT_QUEUE, &shares);
    assert_near((double)time_in(&shares, SLEEPING), 2500e6, 250e6);
    assert_int_equal(time_in(&shares, SLEEPING) + time_in(&shares, LOCKED), 3500 * MS);
    wait_tally_free(&tally);
    wait_shares_free(&shares);
}

TEST(time_on_the_run_queue_across_a_tick_is_counted_once)
{
    struct wait_tally tally = {0};
    struct wait_shares shares = {0};

    /* It sleeps for 40 ms, runs for 10, is queued until 130, runs for 10 and sleeps again. */
    move(&tally, 1, SLEEPING);
    wait_tally_stay(&tally, 40 * MS);
    move(&tally, 50 * MS, WAIT_RUNNING);
    wait_tally_stay(&tally, 100 * MS);
    wait_tally_finish(&tally, &(struct thread_times){1, 100 * MS, 10 * MS, 0, .ran = true},
                      VERDICT_QUEUE, &shares);
    assert_int_equal(time_in(&shares, WAIT_RUNNING), 50 * MS);
    assert_int_equal(time_in(&shares, SLEEPING), 40 * MS);
    shares.count = 0;
    move(&tally, 140 * MS, SLEEPING);
    wait_tally_finish(&tally, &(struct thread_times){1, 200 * MS, 10 * MS, 80 * MS, .ran = true},
                      VERDICT_QUEUE, &shares);
    assert_int_equal(time_in(&shares, WAIT_RUNNING), 30 * MS);
    assert_int_equal(time_in(&shares, SLEEPING), 60 * MS);
    wait_tally_free(&tally);
    wait_shares_free(&shares);
}

TEST(a_thread_that_stays_is_in_one_frame_and_in_every_interval)
{
    static struct schema schema;
    struct stack_table *stacks = stack_table_new();
    struct wait_table *table = wait_table_new(stacks);
    struct frame frame = {.waits.table = table};
    struct wait_tally tally = {0};
    struct model model;
    struct error error;

    schema_init(&schema);
    assert_true(schema_want_unseen(&schema, "lock-wait", &error));
    schema.plans[0].state = schema.plans[1].state = VALUE_EXACT;
    model_init(&model, &schema);
    move(&tally, MS, wait_table_add(table, &(struct wait){.kind = WAIT_LOCK}));
    for (uint64_t tick = 1; tick <= 3; tick++) {
        frame_reset(&frame, schema.count);
        frame.time_ns = tick * tick * 100 * MS;
        if (tick == 1)
            frame_add(&frame, &(struct task_info){.id = 1, .pid = 5, .tid = 5}, NULL);
        wait_tally_finish(&tally, &(struct thread_times){1, .end_ns = frame.time_ns}, VERDICT_QUEUE,
                          &frame.waits);
        assert_int_equal(frame.waits.count, tick == 1);
        struct interval *interval = model_apply(&model, &frame);
        assert_near(interval->total[1].amount, (double)interval->length_ns, 0);
        assert_int_equal(interval->total[1].state, VALUE_SAMPLED);
        assert_int_equal(interval->active, 0);
        assert_int_equal(interval->stacks.items[0].weight, interval->length_ns);
        interval_free(interval);
    }
    model_free(&model);
    frame_free(&frame);
    wait_tally_free(&tally);
    wait_table_free(table);
    stack_table_free(stacks);
}

/* Of six threads, so many are outside in turn. */
static enum wait_verdict verdict_of(const char *outside, bool returns, bool fed)
{
    struct wait_group group = {.members = 6};

    for (size_t i = 0; i < 100; i++) {
        group.waiting = 6 - (size_t)(outside[i % strlen(outside)] - '0');
        wait_group_sample(&group, 7 * MS, returns, fed);
    }
    return wait_group_verdict(&group);
}

TEST(a_lock_is_told_from_a_queue)
{
    assert_int_equal(verdict_of("1112", true, false), VERDICT_LOCK);
    assert_int_equal(verdict_of("0", false, false), VERDICT_QUEUE);
    assert_int_equal(verdict_of("0110", true, false), VERDICT_QUEUE);
    assert_int_equal(verdict_of("2342", true, true), VERDICT_QUEUE);
    assert_int_equal(verdict_of("1", true, true), VERDICT_EITHER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_wait_matches_its_rule),
        cmocka_unit_test(a_users_rules_come_first_and_in_their_order),
        cmocka_unit_test(a_system_call_line_is_parsed),
        cmocka_unit_test(the_parts_always_add_up),
        cmocka_unit_test(samples_divide_a_period_as_long_as_their_own),
        cmocka_unit_test(time_on_the_run_queue_across_a_tick_is_counted_once),
        cmocka_unit_test(a_thread_that_stays_is_in_one_frame_and_in_every_interval),
        cmocka_unit_test(a_lock_is_told_from_a_queue),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

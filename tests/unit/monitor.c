/* The monitor, driven by a scripted backend. */
#include "collect/monitor.h"

#include "collect/targets/process_details.h"
#include "core/rows/model.h"
#include "scripted_backend.h"

#include <ftw.h>
#include <sys/wait.h>

/* Beyond any real one. */
enum { TID = 5000000 };

static struct fixture {
    char folder[64];
    int child_fd, backend;
    struct schema schema;
    struct notices notices;
    struct backend_chain chain;
    struct model model;
    struct monitor *monitor;
    struct scripted_thread *leader;
    struct process_details details;
} it;

/* The process needs a real pid, for its CPU clock. It ends when its pipe is closed. */
static int start_idle_child(void)
{
    int ends[2];

    assert_int_equal(pipe(ends), 0);
    int pid = fork();
    if (pid == 0) {
        close(ends[1]);
        _exit((int)read(ends[0], &(char){0}, 1));
    }
    close(ends[0]);
    it.child_fd = ends[1];
    return pid;
}

static int set_up(void **state)
{
    char path[128];

    (void)state;
    it = (struct fixture){.folder = "/tmp/pptop-proc-XXXXXX", .backend = BACKEND_AUTO};
    script = (struct script){.pid = start_idle_child(), .free_counters = 1000};
    procfs_folder = mkdtemp(it.folder);
    snprintf(path, sizeof path, "%s/%d", it.folder, getpid());
    assert_int_equal(symlink("/proc/self", path), 0);
    snprintf(path, sizeof path, "%s/%d", it.folder, script.pid);
    mkdir(path, 0700);
    snprintf(path, sizeof path, "%s/%d/task", it.folder, script.pid);
    mkdir(path, 0700);
    it.leader = script_start(script.pid, "leader");
    FILE *status = script_file(it.leader, "../../status");
    fprintf(status, "Name:\tleader\nState:\tS (sleeping)\nTgid:\t%d\n", script.pid);
    fclose(status);
    backends[SOURCE_PERF] = &scripted_backend;
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int tear_down(void **state)
{
    (void)state;
    monitor_free(it.monitor);
    process_details_free(&it.details);
    model_free(&it.model);
    chain_free(&it.chain);
    notices_free(&it.notices);
    close(it.child_fd);
    waitpid(script.pid, NULL, 0);
    return nftw(it.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void tick(void)
{
    interval_free(model_apply(&it.model, monitor_tick(it.monitor)));
}

static void attach(void)
{
    struct error error;

    schema_init(&it.schema);
    assert_true(chain_init(&it.chain, it.backend, &it.schema, &it.notices, &error));
    chain_plan(&it.chain, NULL, 0);
    model_init(&it.model, &it.schema);
    it.monitor = monitor_attach(&it.chain, &(struct targets){.pids = &script.pid, .pid_count = 1},
                                &(struct follow){0}, &error);
    if (!it.monitor)
        fail_msg("%s", error.text);
    tick();
}

/* The only row of that name. */
static const struct task *row(const char *name)
{
    const struct task *found = NULL;

    for (size_t i = 0; i < it.model.tasks.count; i++) {
        if (strcmp(it.model.tasks.items[i]->info.name, name) != 0)
            continue;
        assert_null(found);
        found = it.model.tasks.items[i];
    }
    assert_non_null(found);
    return found;
}

static void assert_row(const char *name, double cpu_ns, bool exited)
{
    struct value total = model_task_total(&it.model, row(name), EVENT_TASK_CLOCK);

    assert_int_equal(total.state, VALUE_EXACT);
    assert_near(total.amount, cpu_ns, 0);
    assert_int_equal((row(name)->info.flags & TASK_EXITED) != 0, exited);
}

static struct thread *find(const struct scripted_thread *thread)
{
    return thread_table_find(monitor_threads(it.monitor), thread->tid);
}

TEST(work_before_the_attach_is_left_out_and_an_idle_thread_is_not_read)
{
    script_run(it.leader, 900);
    attach();
    script_run(it.leader, 70);
    tick();
    tick();
    unsigned reads = it.leader->reads;
    tick();
    assert_int_equal(it.leader->reads, reads);
    assert_row("leader", 70, false);
}

TEST(a_busy_thread_is_read_at_the_ends_of_the_interval_however_many_are_idle)
{
    for (int i = 0; i < 200; i++)
        script_start(TID + i, i == 100 ? "busy" : "idle");
    script.busy = &script.threads[101];
    attach();
    assert_row("busy", 1, false);
}

TEST(a_thread_that_keeps_its_processor_is_read_again)
{
    attach();
    script_run(it.leader, 10);
    tick();
    it.leader->cpu_ns += 5;
    tick();
    assert_row("leader", 15, false);
}

TEST(a_thread_is_counted_from_its_birth_to_its_exit)
{
    attach();
    struct scripted_thread *child = script_spawn(it.leader, TID, "child");
    script_run(child, 30);
    monitor_serve(it.monitor);
    script_run(child, 12);
    script_record(child, (struct record){RECORD_NAME, .tid = TID, .name = "renamed"});
    script_end(child);
    tick();
    assert_row("renamed", 42, true);
    assert_int_equal(it.model.spawned, 1);
    assert_false(monitor_ended(it.monitor));
    script_end(it.leader);
    tick();
    assert_true(monitor_ended(it.monitor));
}

TEST(a_thread_that_is_gone_before_it_is_opened_has_a_row_without_values)
{
    attach();
    script_record(it.leader, (struct record){RECORD_NAME, .tid = script.pid, .name = "creator"});
    script_end(script_spawn(it.leader, TID, "unseen"));
    monitor_serve(it.monitor);
    script_record(it.leader, (struct record){RECORD_NAME, .tid = script.pid, .name = "leader"});
    tick();
    assert_int_equal(row("creator")->info.flags, TASK_EXITED | TASK_PARTIAL);
    assert_int_equal(model_task_total(&it.model, row("creator"), EVENT_TASK_CLOCK).state,
                     VALUE_NOT_COUNTED);
}

TEST(a_reused_tid_gets_a_row_of_its_own)
{
    struct scripted_thread *first = script_start(TID, "first");

    attach();
    script_run(first, 5);
    /* The new holder's birth is served before the first one's exit. */
    int ring_fd = dup(first->ring_fd);
    script_end(first);
    script_run(script_spawn(it.leader, TID, "second"), 8);
    tick();
    close(ring_fd);
    tick();
    assert_row("first", 5, true);
    assert_row("second", 8, false);
}

TEST(threads_whose_records_were_lost_are_found)
{
    attach();
    script_run(script_start(TID, "lost"), 9);
    tick();
    assert_int_equal(it.model.live, 1);
    script_record(it.leader, (struct record){RECORD_OTHER, .after_loss = true});
    tick();
    assert_row("lost", 9, false);
    /* A record that comes after all makes no second row. */
    struct record late = {RECORD_BIRTH, script.pid, TID, .clock_ns = 1};
    assert_int_equal(write(it.leader->ring_fd, &late, sizeof late), sizeof late);
    tick();
    assert_row("lost", 9, false);
}

TEST(a_thread_without_descriptors_takes_those_of_an_idle_one_that_has_not_lent_them)
{
    struct scripted_thread *idle = script_start(TID, "idle");

    script.free_counters = 2;
    attach();
    assert_int_equal(thread_lend(find(it.leader), (int[LENT_MAX]){0}), 1);
    struct scripted_thread *busy = script_spawn(it.leader, TID + 1, "busy");
    monitor_serve(it.monitor);
    assert_int_equal(thread_state(find(busy)), THREAD_WAITING);
    assert_contains(it.notices.items[0], "not every thread has counters");
    script_run(busy, 100);
    tick();
    assert_int_equal(thread_state(find(busy)), THREAD_COUNTED);
    assert_int_equal(thread_state(find(idle)), THREAD_WAITING);
    assert_int_equal(thread_state(find(it.leader)), THREAD_LENT);
    script_run(busy, 20);
    script_run(idle, 3);
    tick();
    assert_row("busy", 120, false);
    assert_row("idle", 3, false);
}

TEST(a_denied_thread_is_not_tried_again)
{
    attach();
    struct scripted_thread *denied = script_spawn(it.leader, TID, "denied");
    denied->denied = true;
    script_run(denied, 4);
    tick();
    monitor_replan(it.monitor, NULL, 0);
    script_run(denied, 4);
    tick();
    assert_int_equal(denied->opens, 1);
    assert_true(row("denied")->info.flags & TASK_UNCOUNTED);
    assert_row("denied", 8, false);
}

TEST(the_counters_of_a_running_output_stay_open)
{
    const struct columns none = {.schema = &it.schema};
    struct error error;

    attach();
    assert_true(schema_want_unseen(&it.schema, "run-queue-wait", &error));
    script_run(it.leader, 2);
    tick();
    script_run(it.leader, 5);
    monitor_replan(it.monitor, (const struct columns *const[]){&none, &none}, 2);
    tick();
    assert_int_equal(it.leader->opens, 1);
    assert_row("leader", 7, false);
    assert_int_equal(row("leader")->readings[1].state, VALUE_EXACT);
}

struct heard {
    unsigned added, executed, ran, removed;
};

#define COUNTS(what)                                                                               \
    static void count_##what(void *heard, struct thread *thread)                                   \
    {                                                                                              \
        ((struct heard *)heard)->what += thread != NULL;                                           \
    }

COUNTS(added)
COUNTS(executed)
COUNTS(ran)
COUNTS(removed)

TEST(a_listener_hears_of_births_execs_runs_and_exits)
{
    static struct heard heard;
    static const struct thread_listener listener = {&heard, .added = count_added,
                                                    .executed = count_executed, .ran = count_ran,
                                                    .removed = count_removed};

    attach();
    thread_table_listen(monitor_threads(it.monitor), &listener);
    struct scripted_thread *child = script_spawn(it.leader, TID, "child");
    script_run(child, 1);
    script_record(it.leader, (struct record){RECORD_EXEC, .tid = script.pid, .name = "other"});
    tick();
    script_end(child);
    tick();
    assert_memory_equal(&heard, (&(struct heard){2, 1, 1, 1}), sizeof heard);
}

TEST(each_thread_of_a_random_history_has_one_row_with_its_work)
{
    struct scripted_thread *holders[8] = {0};
    uint64_t seed = 13;
    char name[24];

    attach();
    while (script.count < 200) {
        uint32_t at = test_random(&seed, COUNT_OF(holders)), step = test_random(&seed, 8);
        if (!holders[at]) {
            snprintf(name, sizeof name, "t%zu", script.count);
            holders[at] = script_spawn(it.leader, TID + (int)at, name);
            script_run(holders[at], 1 + test_random(&seed, 100));
            monitor_serve(it.monitor);
        } else if (step < 4) {
            script_run(holders[at], test_random(&seed, 100));
        } else if (step < 7) {
            script_end(holders[at]);
            holders[at] = NULL;
        } else {
            tick();
        }
    }
    tick();
    for (size_t i = 1; i < script.count; i++) {
        snprintf(name, sizeof name, "t%zu", i);
        assert_row(name, (double)script.threads[i].cpu_ns, !script.threads[i].alive);
    }
}

static void set_leaders_file(const char *name, const char *text)
{
    FILE *file = script_file(it.leader, name);

    fputs(text, file);
    fclose(file);
}

static void attach_with_details(void)
{
    attach();
    it.details = (struct process_details){.wanted = {true, true, true}};
    process_details_follow(&it.details, monitor_threads(it.monitor));
    process_details_hide_cgroups(&it.details, true);
    tick();
}

TEST(cgroups_are_read_again_when_something_starts_to_show_them)
{
    set_leaders_file("cgroup", "0::/before\n");
    attach_with_details();
    set_leaders_file("cgroup", "0::/after\n");
    tick();
    assert_string_equal(row("leader")->process->sets[SET_CGROUP]->text, "/before");
    process_details_hide_cgroups(&it.details, false);
    tick();
    assert_string_equal(row("leader")->process->sets[SET_CGROUP]->text, "/after");
}

TEST(a_renamed_process_has_its_title_and_role_read_at_once)
{
    const char *const steps[][3] = {{"postmaster", "postgres: walwriter", "postgres: walwriter"},
                                    {"postgres", "postgres: walwriter", "postgres: walwriter"},
                                    {"other", "other --program", "other"}};

    attach_with_details();
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        set_leaders_file("../../cmdline", steps[i][1]);
        thread_rename(find(it.leader), steps[i][0]);
        script_run(it.leader, 1);
        tick();
        assert_string_equal(row(steps[i][0])->process->text, steps[i][1]);
        assert_string_equal(row(steps[i][0])->pool->name, steps[i][2]);
    }
}

static uint64_t reads_in_tick(void)
{
    uint64_t counts[2];
    char text[512];

    for (size_t i = 0; i < 2; i++) {
        assert_true(procfs_read(text, sizeof text, "/proc/self/io"));
        assert_true(procfs_field(text, "syscr", &counts[i]));
        if (i == 0)
            tick();
    }
    return counts[1] - counts[0] - 1;
}

/* They follow the leader in `script.threads`, and are named by their place there. */
static void attach_without_counters(int threads)
{
    char name[24];

    it.backend = 1 + SOURCE_PROC;
    for (int i = 1; i <= threads; i++) {
        snprintf(name, sizeof name, "t%d", i);
        script_start(TID + i, name);
    }
    attach();
    tick();
}

TEST(without_rings_only_the_threads_that_ran_lately_are_read)
{
    attach_without_counters(100);
    assert_int_equal(reads_in_tick(), 0);
    script_run(&script.threads[7], 5);
    assert_in_range(reads_in_tick(), 100, 150);
    for (int i = 0; i < 50; i++) {
        script_run(&script.threads[7], 5);
        assert_in_range(reads_in_tick(), 1, 15);
    }
    assert_row("t7", 255, false);
}

TEST(without_rings_a_thread_that_ends_or_starts_uncharged_is_seen)
{
    attach_without_counters(10);
    script_end(&script.threads[3]);
    tick();
    assert_true(row("t3")->info.flags & TASK_EXITED);
    script_start(TID + 20, "born");
    tick();
    assert_row("born", 0, false);
    /* These two leave the number of threads as it was. */
    script_end(&script.threads[4]);
    script_run(script_start(TID + 21, "swapped"), 6);
    tick();
    assert_true(row("t4")->info.flags & TASK_EXITED);
    assert_row("swapped", 6, false);
}

TEST(without_rings_all_work_is_in_the_interval_that_it_was_done_in)
{
    enum { THREADS = 24 };
    uint64_t seed = 17;
    char name[24];

    attach_without_counters(THREADS);
    for (int round = 0; round < 200; round++) {
        /* Mostly the same few run, at times any one, and at times all. */
        uint32_t among = test_random(&seed, 12) ? 3 : THREADS;
        uint32_t runs = test_random(&seed, 50) ? test_random(&seed, 3) : 3 * THREADS;
        for (uint32_t i = 0; i < runs; i++)
            script_run(&script.threads[1 + test_random(&seed, runs > 3 ? THREADS : among)],
                       1 + test_random(&seed, 1000000));
        tick();
        for (size_t i = 1; i <= THREADS; i++) {
            snprintf(name, sizeof name, "t%zu", i);
            assert_row(name, (double)script.threads[i].cpu_ns, false);
        }
    }
}

#define SCRIPTED(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED(work_before_the_attach_is_left_out_and_an_idle_thread_is_not_read),
        SCRIPTED(a_busy_thread_is_read_at_the_ends_of_the_interval_however_many_are_idle),
        SCRIPTED(a_thread_that_keeps_its_processor_is_read_again),
        SCRIPTED(a_thread_is_counted_from_its_birth_to_its_exit),
        SCRIPTED(a_thread_that_is_gone_before_it_is_opened_has_a_row_without_values),
        SCRIPTED(a_reused_tid_gets_a_row_of_its_own),
        SCRIPTED(threads_whose_records_were_lost_are_found),
        SCRIPTED(a_thread_without_descriptors_takes_those_of_an_idle_one_that_has_not_lent_them),
        SCRIPTED(a_denied_thread_is_not_tried_again),
        SCRIPTED(the_counters_of_a_running_output_stay_open),
        SCRIPTED(a_listener_hears_of_births_execs_runs_and_exits),
        SCRIPTED(each_thread_of_a_random_history_has_one_row_with_its_work),
        SCRIPTED(cgroups_are_read_again_when_something_starts_to_show_them),
        SCRIPTED(a_renamed_process_has_its_title_and_role_read_at_once),
        SCRIPTED(without_rings_only_the_threads_that_ran_lately_are_read),
        SCRIPTED(without_rings_a_thread_that_ends_or_starts_uncharged_is_seen),
        SCRIPTED(without_rings_all_work_is_in_the_interval_that_it_was_done_in),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

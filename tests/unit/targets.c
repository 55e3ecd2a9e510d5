/* Cgroup paths, units and containers; and the rows of pools, programs and cgroups. */
#include "collect/targets/cgroup_choice.h"
#include "collect/targets/server_role.h"
#include "collect/threads/new_pids.h"
#include "core/memory.h"
#include "core/rows/model_copy.h"
#include "core/rows/table.h"
#include "core/text.h"
#include "testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define REST "0123456789abcdef0123456789abcdef0123456789abcdef0123456789ab"
#define POD "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod12ab_34cd.slice"

static const char *const machine[] = {
    "/docker/d0c1" REST,
    "/system.slice/docker-d0c2" REST ".scope",
    "/machine.slice/libpod-90d0" REST ".scope/container",
    "/machine.slice/libpod-conmon-90d0" REST ".scope",
    POD "/cri-containerd-c1d0" REST ".scope",
    POD "/crio-c210" REST ".scope",
    POD "/crio-conmon-c210" REST ".scope",
    "/kubepods/besteffort/pod12ab-34cd/8000" REST,
    "/system.slice/containerd.service/kubepods-pod1.slice:cri-containerd:8111" REST,
    "/lxc.payload.web",
    "/system.slice/nginx.service",
    "/system.slice/system-postgresql.slice/postgresql@15-main.service",
    "/system.slice/dbus.service",
    "/user.slice/user@1000.service/dbus.service",
};

static char path[PATH_MAX];
static struct error error;

static bool choose(cgroup_chooser *chooser, const char *typed)
{
    struct cgroup_paths paths = {0};

    for (size_t i = 0; i < COUNT_OF(machine); i++)
        cgroup_paths_add(&paths, machine[i]);
    cgroup_paths_sort(&paths);
    bool ok = chooser(&paths, typed, path, &error);
    cgroup_paths_free(&paths);
    return ok;
}

static void assert_refused(cgroup_chooser *chooser, const char *typed, const char *listed)
{
    assert_false(choose(chooser, typed));
    assert_contains(error.text, listed);
}

TEST(a_container_is_found_in_every_layout)
{
    const char *const ids[] = {"d0c1", "D0C2", NULL,   NULL,   ("containerd://c1d0" REST),
                               "c2",   NULL,   "8000", "8111", "web"};

    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        if (!ids[i])
            continue;
        assert_true(choose(cgroup_choose_container, ids[i]));
        assert_string_equal(path, machine[i]);
    }
    assert_true(choose(cgroup_choose_container, "90d"));
    assert_string_equal(path, "/machine.slice/libpod-90d0" REST ".scope");
    assert_refused(cgroup_choose_container, "d0c", "2 containers begin");
    assert_refused(cgroup_choose_container, "c1d1", "near:\n    c1d0");
    assert_refused(cgroup_choose_container, "docker://", "no container's id");
}

TEST(a_unit_is_found_with_or_without_its_ending)
{
    assert_true(choose(cgroup_choose_unit, "nginx"));
    assert_string_equal(path, "/system.slice/nginx.service");
    assert_true(choose(cgroup_choose_unit, "postgresql@15-main.service"));
    assert_true(choose(cgroup_choose_unit, "system"));
    assert_string_equal(path, "/system.slice");
    assert_refused(cgroup_choose_unit, "dbus", "/user.slice/user@1000.service/dbus.service");
    assert_refused(cgroup_choose_unit, "ngnix", "/system.slice/nginx.service");
    assert_refused(cgroup_choose_unit, "postgresql", "postgresql@15-main.service");
    assert_refused(cgroup_choose_unit, "docker", "no running unit");
}

TEST(a_path_is_taken_as_people_type_it)
{
    const char *const typed[] = {
        "/a/b", "a/b/", "0::/a/b", "//a/./b", "/sys/fs/cgroup/unified/a/b", "/cpu/b"};
    char mountinfo[] = "/tmp/pptop-mounts-XXXXXX";
    int fd = mkstemp(mountinfo);

    dprintf(fd, "1 0 0:1 / /sys/fs/cgroup/unified rw - cgroup2 none rw\n"
                "2 0 0:2 /a /cpu rw - cgroup none rw,cpu\n");
    for (size_t i = 0; i < COUNT_OF(typed); i++) {
        cgroup_normalise(typed[i], mountinfo, path);
        assert_string_equal(path, "/a/b");
    }
    close(fd);
    unlink(mountinfo);
    assert_refused(cgroup_choose_path, "nginx.service", "/system.slice/nginx.service");
    assert_false(cgroup_is_within("/a/bc", "/a/b"));
    assert_string_equal(cgroup_main_path((char[]){"2:cpu:/\n1:memory:/m\n0::/"}), "/m");
    assert_string_equal(cgroup_main_path((char[]){"1:memory:/m\n0::/a:b"}), "/a:b");
}

static void assert_pool(const char *name, const char *const *members)
{
    struct group_index index = {0};
    struct thread_group *pool = group_join_pool(&index, *members);
    size_t count = 1;

    for (; members[count]; count++)
        assert_ptr_equal(group_join_pool(&index, members[count]), pool);
    assert_string_equal(pool->name, name);
    while (count-- > 0)
        group_leave(pool);
}

static void assert_apart(const char *first, const char *second)
{
    struct group_index index = {0};
    struct thread_group *pools[] = {group_join_pool(&index, first),
                                    group_join_pool(&index, second)};

    assert_ptr_not_equal(pools[0], pools[1]);
    group_leave(pools[0]);
    group_leave(pools[1]);
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

TEST(names_that_the_kernel_cut_join_their_pool)
{
    assert_pool("pool-*-thread", NAMES("pool-1-thread-7", "pool-10-thread-", "pool-1000-threa"));
    assert_pool("pool-*-thread", NAMES("pool-10-thread-", "pool-1-thread-7", "pool-100-thread"));
    assert_pool("ForkJoinPool-*-", NAMES("ForkJoinPool-1-", "ForkJoinPool-10"));
    assert_pool("grpc-worker", NAMES("grpc-worker-9", "grpc-worker-100"));
    assert_pool("G1 Conc#", NAMES("G1 Conc#0", "G1 Conc#1"));
    assert_apart("C1 CompilerThre", "C2 CompilerThre");
    assert_apart("connection-1-rx", "connection-1-tx");
    assert_apart("stage-1-in", "stage-1-inspect");
}

TEST(a_title_tells_a_role)
{
    const char *const cases[][2] = {
        {"nginx: master process /usr/sbin/nginx -g daemon on;", "nginx: master"},
        {"nginx: worker process is shutting down", "nginx: worker"},
        {"postgres: checkpointer", "postgres: checkpointer"},
        {"postgres: 15/main: walwriter", "postgres: walwriter"},
        {"postgres: ann shop [local] idle in transaction", "postgres: client backend"},
        {"postgres: 15/main: logger shop ::1(40312) SELECT", "postgres: client backend"},
        {"postgres: walsender ann 127.0.0.1(40312) streaming 0/3000148", "postgres: walsender"},
        {"postgres: autovacuum worker logger", "postgres: autovacuum worker"},
        {"postgres: parallel worker for PID 71", "postgres: parallel worker"},
        {"postgres: an extension's worker", ""},
        {"/usr/bin/postgres -D /srv/checkpointer", ""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(server_role_of_title(cases[i][0]), cases[i][1]);
}

TEST(a_new_pid_is_tried_again_later_however_soon_the_next_look_comes)
{
    struct new_pids pids = {0};

    assert_false(new_pids_advance(&pids, 100, NS_PER_S));
    for (uint64_t us = 0; us < 3; us++) {
        assert_true(new_pids_advance(&pids, 101, 2 * NS_PER_S + 1000 * us));
        assert_int_equal(pids.oldest, 100);
    }
    assert_true(new_pids_advance(&pids, 101, 3 * NS_PER_S));
    assert_int_equal(pids.oldest, 100);
    assert_true(new_pids_advance(&pids, 101, 4 * NS_PER_S));
    assert_int_equal(pids.oldest, 101);
}

TEST(proc_is_listed_when_new_pids_are_many_or_unknown_or_have_wrapped_around)
{
    const int cases[][3] = {{500, 500, 9000}, {500, 500, 0}, {500, 500, 300}, {500, 30000, 600}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct new_pids pids = {0};
        new_pids_advance(&pids, cases[i][0], NS_PER_S);
        new_pids_advance(&pids, cases[i][1], 2 * NS_PER_S);
        assert_false(new_pids_advance(&pids, cases[i][2], 3 * NS_PER_S));
    }
}

TEST(programs_and_cgroups_keep_their_counts_in_bounded_memory)
{
    enum { PROCESSES = 3 * MODEL_EXITED_MAX, EACH = 64 };
    static struct schema schema;
    struct model model, copy;
    struct frame frame = {0};
    struct table table = {0};
    struct interval *latest = NULL;

    schema_init(&schema);
    schema.plans[EVENT_TASK_CLOCK].state = VALUE_EXACT;
    model_init(&model, &schema);
    for (int pid = 1; pid <= PROCESSES;) {
        frame_reset(&frame, schema.count);
        for (int i = 0; i < EACH; i++, pid++) {
            struct task_info info = {(uint64_t)pid, .flags = TASK_EXITED, .pid = pid, .tid = pid};
            text_copy(info.name, sizeof info.name, pid % 4 ? "cc1" : "cc2");
            frame_add(&frame, &info, &(struct reading){.value = 5});
            frame_add_detail(&frame, info.id, DETAIL_CGROUP, pid % 4 ? machine[4] : "/");
        }
        frame.time_ns += NS_PER_S;
        interval_free(latest);
        latest = model_apply(&model, &frame);
    }
    assert_in_range(model.tasks.count, 1, MODEL_EXITED_MAX + EACH);
    model_copy(&copy, &model);
    for (enum row_kind by = ROW_PROGRAM; by <= ROW_CGROUP; by++) {
        table_build(&table, &copy, latest, (struct table_options){by, .cumulative = true});
        assert_int_equal(table.count, 3);
        assert_string_equal(table.items[0].name, by == ROW_PROGRAM ? "cc1" : machine[4]);
        assert_int_equal(table.items[0].processes, PROCESSES / 4 * 3);
        assert_near(table.items[1].values[EVENT_TASK_CLOCK].amount, 5.0 * PROCESSES / 4, 0);
    }
    table_free(&table);
    interval_free(latest);
    model_free(&model);
    model_free(&copy);
    frame_free(&frame);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_container_is_found_in_every_layout),
        cmocka_unit_test(a_unit_is_found_with_or_without_its_ending),
        cmocka_unit_test(a_path_is_taken_as_people_type_it),
        cmocka_unit_test(names_that_the_kernel_cut_join_their_pool),
        cmocka_unit_test(a_title_tells_a_role),
        cmocka_unit_test(a_new_pid_is_tried_again_later_however_soon_the_next_look_comes),
        cmocka_unit_test(proc_is_listed_when_new_pids_are_many_or_unknown_or_have_wrapped_around),
        cmocka_unit_test(programs_and_cgroups_keep_their_counts_in_bounded_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

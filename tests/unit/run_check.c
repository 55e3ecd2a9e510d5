/* How soon the threads of idle processes are counted. The linker replaces two readers of /proc. */
#include "collect/threads/run_check.h"

#include "core/text.h"
#include "testing.h"

#include <unistd.h>

enum { PROCESSES = 200, FAST_TICKS = 7 };

static long machine_threads;
static unsigned counts[PROCESSES + 1]; /* by pid */

/* NOLINTBEGIN(bugprone-reserved-identifier) */
long __wrap_procfs_machine_threads(void);
size_t __wrap_procfs_thread_count(int pid);

long __wrap_procfs_machine_threads(void)
{
    return machine_threads;
}

size_t __wrap_procfs_thread_count(int pid)
{
    counts[pid]++;
    return 2;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Takes the place of the C library's, so that no process ever runs. */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    *time = (struct timespec){.tv_sec = 1};
    return 0;
}

/* Returns how many of the processes had their threads counted. */
static size_t counted_in(struct thread_table *table, int ticks)
{
    size_t counted = 0;

    memset(counts, 0, sizeof counts);
    while (ticks-- > 0)
        run_check_processes(table);
    for (int pid = 1; pid <= PROCESSES; pid++)
        counted += counts[pid] > 0;
    return counted;
}

TEST(the_turn_is_slow_until_the_machines_number_of_threads_changes_or_is_unknown)
{
    static struct schema schema;
    const struct backend_chain chain = {.schema = &schema};
    struct thread_table *table = thread_table_create(&chain, -1, NULL);

    for (int pid = 1; pid <= PROCESSES; pid++) {
        struct process *process = process_list_add(thread_table_processes(table), pid, 0);
        process->live = process->unwatched = 2;
        process->balance.pid = pid;
        process->run_check = (struct run_check){.clock_ns = NS_PER_S, .thread_count = 2};
    }
    machine_threads = 1000;
    assert_int_equal(counted_in(table, PROCESSES), PROCESSES);
    /* A change may come at any point of the turn. */
    for (int slow_ticks = 1; slow_ticks < 40; slow_ticks++) {
        assert_int_equal(counted_in(table, slow_ticks), slow_ticks);
        machine_threads--;
        assert_int_equal(counted_in(table, FAST_TICKS + 1), PROCESSES);
    }
    machine_threads = 0;
    for (int turn = 0; turn < 3; turn++)
        assert_int_equal(counted_in(table, FAST_TICKS), PROCESSES);
    thread_table_free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            the_turn_is_slow_until_the_machines_number_of_threads_changes_or_is_unknown),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The timeline stays within its limits, and loses no CPU time on the way. */
#include "core/rows/timeline.h"

#include "core/memory.h"
#include "core/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { INTERVALS = 2000, BORN = 3, CPU_NS = 1024 };

static double sum_of(const struct lane *lane)
{
    double sum = 0;

    for (size_t i = 0; i < TIMELINE_STEPS_MAX; i++)
        sum += lane->steps[i];
    return sum;
}

/* One thread runs throughout, and in each interval a few others are born and end. */
static void keeps_all_cpu_time_of_a_long_run_with_many_threads(void **state)
{
    static struct timeline timeline;
    static struct schema schema;
    const struct value each = {.amount = CPU_NS}, total = {.amount = (BORN + 1) * CPU_NS};

    (void)state;
    schema_init(&schema);
    for (uint64_t i = 0; i < INTERVALS; i++) {
        const struct interval interval = {.end_ns = (i + 1) * NS_PER_S, .length_ns = NS_PER_S};
        struct row rows[BORN + 2] = {{ROW_THREAD, .key = 1, .name = "main", .values = &each}};
        for (uint64_t t = 1; t <= BORN; t++)
            rows[t] = (struct row){ROW_THREAD,
                                   TASK_EXITED,
                                   1 + i * BORN + t,
                                   .name = "brief",
                                   .values = &each,
                                   .start_ns = i * NS_PER_S,
                                   .end_ns = i * NS_PER_S + 1};
        rows[BORN + 1] = (struct row){ROW_TOTAL, .name = "total", .values = &total};
        timeline_add(
            &timeline,
            &(struct table){
                .interval = &interval, .items = rows, .count = COUNT_OF(rows), .event_count = 1},
            &schema);
        assert_true(timeline.lanes.count <= TIMELINE_LANES_MAX);
    }
    timeline_sort(&timeline);
    assert_int_equal(timeline.per_step, 8);
    assert_int_equal(timeline.step_count, INTERVALS / 8);
    assert_string_equal(timeline.lanes.items[0]->name, "main");
    for (size_t i = 0; i < timeline.step_count; i++) {
        assert_int_equal(timeline.steps[i].end_ns, 8 * (i + 1) * NS_PER_S);
        assert_int_equal(timeline.steps[i].totals->amount, 8 * total.amount);
        assert_int_equal(timeline.lanes.items[0]->steps[i], 8 * CPU_NS);
    }
    double sum = sum_of(&timeline.other);
    for (size_t i = 0; i < timeline.lanes.count; i++)
        sum += sum_of(timeline.lanes.items[i]);
    assert_int_equal(sum, INTERVALS * total.amount);
    timeline_free(&timeline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_all_cpu_time_of_a_long_run_with_many_threads),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

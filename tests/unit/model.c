/* The model and its tables, on scripted frames. */
#include "core/memory.h"
#include "core/rows/history.h"
#include "core/rows/table.h"
#include "core/text.h"
#include "testing.h"

#include <math.h>
#include <stdio.h>

static struct schema schema;
static struct model model;
static struct frame frame;
static struct interval *latest;
static struct table table;

static int set_up(void **state)
{
    (void)state;
    schema_init(&schema);
    schema.plans[EVENT_TASK_CLOCK].state = VALUE_EXACT;
    model_init(&model, &schema);
    frame_reset(&frame, schema.count);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    table_free(&table);
    interval_free(latest);
    latest = NULL;
    model_free(&model);
    frame_free(&frame);
    return 0;
}

static void add_thread(uint64_t id, const char *name, uint64_t cpu_ns, unsigned flags)
{
    struct task_info info = {.id = id, .flags = flags, .pid = 1, .tid = (int)id};
    struct reading readings[EVENTS_MAX] = {{.value = cpu_ns}};

    text_copy(info.name, sizeof info.name, name);
    frame_add(&frame, &info, readings);
}

static void tick(struct table_options options)
{
    frame.time_ns += NS_PER_S;
    interval_free(latest);
    latest = model_apply(&model, &frame);
    frame_reset(&frame, schema.count);
    table_build(&table, &model, latest, options);
}

static double cpu_of(const struct row *row)
{
    return row->values[EVENT_TASK_CLOCK].amount;
}

TEST(pools_keep_the_numbers_that_all_share)
{
    const char *const names[] = {"cc1",
                                 "cc1",
                                 "GC Thread#0",
                                 "GC Thread#11",
                                 "pool-1-thread-1",
                                 "pool-2-thread-7",
                                 "w2-1",
                                 "w2-2",
                                 "w2-3",
                                 "7",
                                 "8",
                                 "w"};
    const char *const pools[] = {"cc1", "GC Thread#", "pool-*-thread", "w2", "*", "w", "total"};

    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        add_thread(i + 1, names[i], 10 * (i + 1), 0);
    tick((struct table_options){.by = ROW_POOL});
    assert_int_equal(table.count, 7);
    for (size_t i = 0; i < table.count; i++)
        assert_string_equal(table.items[i].name, pools[i]);
    assert_int_equal(table.items[3].members, 3);
    assert_near(table.items[3].busiest_pct, 100.0 * 90 / 240, 1e-9);
}

TEST(an_exited_thread_has_one_last_row_and_keeps_its_totals)
{
    add_thread(1, "main", 5, 0);
    add_thread(2, "brief", 7, TASK_EXITED);
    tick((struct table_options){0});
    assert_int_equal(table.count, 3);
    add_thread(1, "main", 6, 0);
    tick((struct table_options){0});
    assert_int_equal(table.count, 2);
    assert_near(cpu_of(&table.items[0]), 1, 0);
    tick((struct table_options){.cumulative = true});
    assert_near(cpu_of(&table.items[1]), 7, 0);
    assert_near(cpu_of(&table.items[2]), 13, 0);
}

TEST(endless_churn_is_folded_and_nothing_is_lost)
{
    uint64_t seed = 7, id = 0;
    double all = 0, in_rows = 0;
    size_t members = 0;

    for (int interval = 0; interval < 60; interval++) {
        for (int i = 0; i < 500; i++) {
            char name[32];
            uint32_t cpu_ns = test_random(&seed, 1000);
            snprintf(name, sizeof name, "%c%c-%d", 'a' + test_random(&seed, 26),
                     'a' + test_random(&seed, 26), i);
            add_thread(++id, name, cpu_ns, TASK_EXITED);
            all += cpu_ns;
        }
        tick((struct table_options){0});
        assert_int_equal(table.count, 501);
    }
    tick((struct table_options){.cumulative = true});
    assert_int_equal(model.tasks.count, MODEL_EXITED_MAX);
    assert_int_equal(model.folded.count, MODEL_FOLDED_MAX + 1);
    for (size_t i = 0; i + 1 < table.count; i++) {
        in_rows += cpu_of(&table.items[i]);
        members += table.items[i].members;
    }
    assert_near(in_rows, all, 0);
    assert_near(cpu_of(&table.items[table.count - 1]), all, 0);
    assert_int_equal(members, id);
}

TEST(the_first_to_exit_are_the_first_folded)
{
    add_thread(1, "heavy", 5, 0);
    for (uint64_t id = 2; id < MODEL_EXITED_MAX + 10; id++)
        add_thread(id, "w", 1, TASK_EXITED);
    tick((struct table_options){0});
    add_thread(1, "heavy", 9, TASK_EXITED);
    tick((struct table_options){0});
    tick((struct table_options){0});
    assert_non_null(model_find(&model, 1));
    assert_null(model_find(&model, 2));
}

TEST(a_set_has_samples_only_from_its_first_birth_to_its_last_exit)
{
    struct interval *intervals[5];
    struct value values[EVENTS_MAX];

    for (uint64_t i = 0; i < COUNT_OF(intervals); i++) {
        if (i == 1 || i == 2)
            add_thread(1, "w-1", 1000 * i, i == 2 ? TASK_EXITED : 0);
        if (i == 2 || i == 3)
            add_thread(2, "w-2", 1000 * i, i == 3 ? TASK_EXITED : 0);
        tick((struct table_options){0});
        intervals[i] = latest;
        latest = NULL;
    }
    for (enum row_kind by = ROW_POOL; by <= ROW_PROCESS; by++) {
        table_build(&table, &model, intervals[4],
                    (struct table_options){.by = by, .cumulative = true});
        assert_int_equal(table.items[0].members, 2);
        for (size_t i = 0; i < COUNT_OF(intervals); i++) {
            bool was_there;
            rows_values_in(&model, intervals[i], table.items, 1, values, &was_there);
            assert_int_equal(was_there, i >= 1 && i <= 3);
        }
    }
    for (size_t i = 0; i < COUNT_OF(intervals); i++)
        interval_free(intervals[i]);
}

static void assert_same_rows(const struct table *first, const struct table *second)
{
    assert_int_equal(first->count, second->count);
    for (size_t i = 0; i < first->count; i++) {
        const struct row *a = &first->items[i], *b = &second->items[i];
        assert_true(row_id_equal(row_id_of(a), row_id_of(b)) && a->task == b->task);
        assert_string_equal(a->name, b->name);
        assert_true(a->flags == b->flags && a->ran == b->ran && a->name_version == b->name_version);
        assert_true(a->members == b->members && a->processes == b->processes);
        assert_true(a->start_ns == b->start_ns && a->end_ns == b->end_ns && a->ended == b->ended);
        assert_true(a->seconds == b->seconds && cpu_of(a) == cpu_of(b) && a->pid == b->pid);
        assert_true(a->busiest_pct == b->busiest_pct || isnan(a->busiest_pct + b->busiest_pct));
        assert_int_equal(isnan(a->busiest_pct), isnan(b->busiest_pct));
        assert_int_equal(a->values == first->idle, b->values == second->idle);
    }
}

/* Mostly a few run. At times one is born, renamed, moved to a cgroup, loses its counters or ends.
 */
static void add_random_news(struct task_info *infos, struct reading *clocks, size_t *count,
                            uint64_t *seed)
{
    uint32_t change = test_random(seed, 16);

    if (change == 0 || *count == 0) {
        int tid = (int)++*count, pid = tid - (tid - 1) % 3;
        infos[tid - 1] = (struct task_info){(uint64_t)tid,
                                            tid == 5 ? TASK_UNATTRIBUTED : TASK_THREAD,
                                            .pid = pid,
                                            .tid = tid,
                                            .born_ns = frame.time_ns,
                                            .name = "new"};
    }
    size_t chosen = change == 0 ? *count - 1 : test_random(seed, (uint32_t)*count);
    for (size_t i = 0; i < *count; i++) {
        struct task_info *info = &infos[i];
        bool runs = test_random(seed, 4) == 0;
        if ((info->flags & TASK_EXITED) || (!runs && i != chosen))
            continue;
        if (i == chosen && change == 1)
            snprintf(info->name, sizeof info->name, "%c-%zu", 'a' + test_random(seed, 3), i);
        if (i == chosen && change == 2)
            frame_add_detail(&frame, info->id, DETAIL_CGROUP, test_random(seed, 2) ? "/a" : "/b");
        info->flags ^= i == chosen && change == 3 ? TASK_UNCOUNTED : 0;
        info->flags |= i == chosen && change == 4 && info->kind == TASK_THREAD ? TASK_EXITED : 0;
        info->exit_ns = info->flags & TASK_EXITED ? frame.time_ns + 1 : 0;
        clocks[i].value += runs ? 1 + test_random(seed, 1000) : 0;
        frame_add(&frame, info, runs ? &clocks[i] : NULL);
    }
}

TEST(a_table_that_is_built_again_equals_a_new_one)
{
    enum { TICKS = 600 };
    static struct task_info infos[TICKS];
    static struct reading clocks[TICKS];
    struct table kept[2][ROW_CGROUP + 1] = {0};
    uint64_t seed = 5;
    size_t count = 0, reused = 0;

    for (int round = 0; round < TICKS; round++) {
        add_random_news(infos, clocks, &count, &seed);
        frame.time_ns += test_random(&seed, 1000);
        tick((struct table_options){0});
        for (int each = 0; each < 2 * (ROW_CGROUP + 1) && round % 7 != 0; each++) {
            const struct table_options options = {.by = each / 2, .with_exited = each % 2};
            struct table *again = &kept[each % 2][each / 2], fresh = {0};
            reused += again->revision == model.revision;
            table_build(again, &model, latest, options);
            table_build(&fresh, &model, latest, options);
            assert_same_rows(again, &fresh);
            table_free(&fresh);
        }
    }
    assert_true(reused > TICKS);
    for (int each = 0; each < 2 * (ROW_CGROUP + 1); each++)
        table_free(&kept[each % 2][each / 2]);
}

TEST(a_missed_thread_makes_its_pool_partial)
{
    add_thread(1, "w-1", 1000000, 0);
    frame_add(&frame,
              &(struct task_info){2, TASK_THREAD, TASK_EXITED, 1, 2, 0, 1000, 201000, "w-2"},
              &(struct reading){.state = VALUE_NOT_COUNTED});
    frame_add(&frame, &(struct task_info){.id = 3, .kind = TASK_UNATTRIBUTED},
              &(struct reading){.value = 70000});
    tick((struct table_options){.by = ROW_POOL});
    assert_int_equal(table.items[0].values[EVENT_TASK_CLOCK].state, VALUE_PARTIAL);
    assert_int_equal(table.items[2].values[EVENT_TASK_CLOCK].state, VALUE_EXACT);
    assert_near(cpu_of(&table.items[2]), 1070000, 0);
}

TEST(a_total_less_a_lower_bound_is_no_lower_bound)
{
    const struct value total = {.amount = 9}, gc = {.amount = 2, .state = VALUE_PARTIAL};
    const struct value mutator = gc_mutator(&total, &gc);
    char text[CELL_MAX];

    present_cell(&mutator, &(struct column){0}, &schema, RATE_NONE, text);
    assert_string_equal(text, "!7ns");
    present_cell(&gc, &(struct column){0}, &schema, RATE_NONE, text);
    assert_string_equal(text, ">2ns");
}

TEST(an_event_added_later_has_a_partial_total)
{
    struct event faults;
    struct error error;

    add_thread(1, "main", 1000, 0);
    tick((struct table_options){0});
    event_init(&faults, "faults", 0);
    assert_int_equal(schema_add(&schema, &faults, &error), 1);
    schema.plans[1].state = VALUE_EXACT;
    table_build(&table, &model, latest, (struct table_options){0});
    assert_int_equal(table.items[0].values[1].state, VALUE_NOT_COUNTED);
    frame_reset(&frame, schema.count);
    add_thread(1, "main", 2000, 0);
    tick((struct table_options){.cumulative = true});
    assert_int_equal(table.items[0].values[1].state, VALUE_PARTIAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(pools_keep_the_numbers_that_all_share, set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_exited_thread_has_one_last_row_and_keeps_its_totals,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(endless_churn_is_folded_and_nothing_is_lost, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(an_event_added_later_has_a_partial_total, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(the_first_to_exit_are_the_first_folded, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_table_that_is_built_again_equals_a_new_one, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_missed_thread_makes_its_pool_partial, set_up, tear_down),
        cmocka_unit_test_setup_teardown(
            a_set_has_samples_only_from_its_first_birth_to_its_last_exit, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_total_less_a_lower_bound_is_no_lower_bound, set_up,
                                        tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

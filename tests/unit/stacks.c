/* Stack tables, profiles, and the accounting of time that has no samples. */
#include "collect/stacks/perf_map.h"
#include "collect/stacks/unsampled.h"
#include "core/why/profile.h"
#include "testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t frame_of(struct stack_table *table, const char *name, const char *file,
                         bool inlined)
{
    return stack_table_frame(table, &(struct frame_name){name, "app", file, 1, inlined});
}

static void add(struct stack_samples *samples, struct stack_table *table, const uint32_t *frames,
                size_t count, uint64_t weight)
{
    uint32_t stack = stack_table_stack(table, frames, count, true);

    samples->table = table;
    stack_samples_add(samples, &(struct stack_sample){1, weight, stack, 1, false});
}

static void recursion_counts_once_and_a_headers_code_stays_with_its_host(void **state)
{
    struct stack_table *table = stack_table_new();
    struct stack_samples samples = {0};
    struct profile profile = {0};
    uint32_t top = frame_of(table, "main", "a.c", false),
             walk = frame_of(table, "walk", "a.c", false);
    uint32_t own = frame_of(table, "own", "a.c", true), swap = frame_of(table, "swap", "b.h", true);

    (void)state;
    add(&samples, table, (uint32_t[]){swap, walk, walk, top}, 4, 70);
    add(&samples, table, (uint32_t[]){swap, own, walk, top}, 4, 30);
    profile_add(&profile, &samples, NULL, NULL);
    struct function_shares shares = profile_functions(&profile);
    assert_string_equal(table->functions.items[shares.items[0].function].name, "walk");
    assert_int_equal(shares.items[0].self, 70);
    assert_int_equal(shares.items[0].total, 100);
    assert_string_equal(table->functions.items[shares.items[1].function].name, "own");
    assert_int_equal(shares.items[1].self, 30);
    free(shares.items);
    profile_free(&profile);
    stack_samples_free(&samples);
    stack_table_free(table);
}

static void a_full_table_keeps_each_innermost_frame(void **state)
{
    struct stack_table *table = stack_table_new();
    uint32_t choices[] = {frame_of(table, "a", "", false), frame_of(table, "b", "", false)};
    uint32_t frames[500], stack = STACK_NONE;

    (void)state;
    srandom(1);
    for (int round = 0; round < 2000; round++) {
        for (size_t i = 0; i < 500; i++)
            frames[i] = choices[random() % 2];
        stack = stack_table_stack(table, frames, 500, true);
        assert_int_equal(table->stacks.items[stack].frame, frames[0]);
    }
    assert_true(table->stacks.items[stack].cut_short);
    assert_true(table->stacks.count < STACKS_MAX);
    stack_table_free(table);
}

static void time_without_samples_is_shown_once(void **state)
{
    const uint64_t ms = 1000000;
    const struct sampling_facts facts = {.unfinished_ns = 10 * ms};
    struct time_account account = {.cpu_ns = 1000 * ms,
                                   .shown_ns = 695 * ms,
                                   .system_ns = 300 * ms,
                                   .system_is_current = true};

    (void)state;
    struct unsampled parts = unsampled_take(&account, &facts);
    assert_int_equal(parts.kernel_ns, 300 * ms);
    assert_int_equal(parts.not_sampled_ns, 0);
    account.ended = true;
    parts = unsampled_take(&account, &facts);
    assert_int_equal(parts.kernel_ns, 0);
    assert_int_equal(parts.not_sampled_ns, 5 * ms);
    /* Time from before sampling began is in no share. */
    account = (struct time_account){.cpu_ns = 1000 * ms, .began_midway = true};
    for (int tick = 0; tick < 2; tick++) {
        parts = unsampled_take(&account, &facts);
        assert_int_equal(parts.kernel_ns + parts.not_sampled_ns, 0);
    }
    /* Its samples have stopped coming. */
    account = (struct time_account){.cpu_ns = 1000 * ms, .system_is_current = true};
    assert_int_equal(unsampled_take(&account, &facts).not_sampled_ns, 1000 * ms);
}

static void a_loss_counts_once(void **state)
{
    struct sample_account account = {.samples = 10, .weight = 1000, .reported_lost = 5};

    (void)state;
    assert_int_equal(unsampled_take_lost(&account), 5);
    /* The ring is full again, and 30 samples are missing in all. */
    assert_int_equal(unsampled_take_events(&account, 4000, true), 0);
    assert_int_equal(unsampled_take_lost(&account), 25);
    account.reported_lost = 31;
    assert_int_equal(unsampled_take_lost(&account), 1);
}

static void a_map_says_when_it_is_full(void **state)
{
    enum { NAME_SIZE = 1000 };
    struct perf_map map = {0};
    char line[STACK_TEXT_MAX];
    unsigned last = 0;

    (void)state;
    while (!map.is_full && last < PERF_MAP_BYTES_MAX / NAME_SIZE) {
        snprintf(line, sizeof line, "%x 1 %0*d\n", ++last, NAME_SIZE, 0);
        perf_map_feed(&map, line, strlen(line));
    }
    assert_true(map.is_full);
    assert_non_null(perf_map_find(&map, last - 1));
    assert_null(perf_map_find(&map, last));
    perf_map_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recursion_counts_once_and_a_headers_code_stays_with_its_host),
        cmocka_unit_test(a_full_table_keeps_each_innermost_frame),
        cmocka_unit_test(time_without_samples_is_shown_once),
        cmocka_unit_test(a_loss_counts_once),
        cmocka_unit_test(a_map_says_when_it_is_full),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

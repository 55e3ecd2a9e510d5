/* Counters that stop counting in the middle of a run. */
#include "core/events/dead_counters.h"
#include "testing.h"

static enum value_state state_of_misses(unsigned modes, double cycles, double running_ns)
{
    static struct schema schema;
    struct value values[3] = {{running_ns, .enabled = running_ns, .running = running_ns}};
    struct event event;
    struct error error;

    schema_init(&schema);
    for (int i = 1; i < 3; i++) {
        event_init(&event, i == 1 ? "cycles" : "cache-misses", modes);
        schema.plans[schema_add(&schema, &event, &error)].group = 1;
        values[i] =
            (struct value){i == 1 ? cycles : 0, .enabled = running_ns, .running = running_ns};
    }
    dead_counters_mark(&schema, values, 3);
    assert_int_equal(values[EVENT_TASK_CLOCK].state, VALUE_EXACT);
    assert_int_equal(values[1].state, values[2].state);
    return values[2].state;
}

TEST(no_cycles_in_a_thread_that_ran_make_its_zeroes_missing)
{
    assert_int_equal(state_of_misses(0, 0, 50e6), VALUE_NOT_COUNTED);
}

TEST(a_zero_that_can_be_true_stays)
{
    assert_int_equal(state_of_misses(0, 1e8, 50e6), VALUE_EXACT);
    assert_int_equal(state_of_misses(0, 0, 0), VALUE_EXACT);
    assert_int_equal(state_of_misses(MODE_USER, 0, 50e6), VALUE_EXACT);
}

TEST(in_user_mode_cycles_without_instructions_are_a_dead_counter)
{
    static struct schema schema;
    struct value values[3] = {{.amount = 50e6}, {1e8, .running = 50e6}, {0, .running = 50e6}};
    struct event event;
    struct error error;

    schema_init(&schema);
    for (int i = 1; i < 3; i++) {
        event_init(&event, i == 1 ? "cycles" : "instructions", MODE_USER);
        schema.plans[schema_add(&schema, &event, &error)].group = i;
    }
    /* Groups that take turns can see different code. */
    dead_counters_mark(&schema, values, 3);
    assert_int_equal(values[2].state, VALUE_EXACT);
    schema.plans[2].group = 1;
    dead_counters_mark(&schema, values, 3);
    assert_int_equal(values[1].state, VALUE_EXACT);
    assert_int_equal(values[2].state, VALUE_NOT_COUNTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_cycles_in_a_thread_that_ran_make_its_zeroes_missing),
        cmocka_unit_test(a_zero_that_can_be_true_stays),
        cmocka_unit_test(in_user_mode_cycles_without_instructions_are_a_dead_counter),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

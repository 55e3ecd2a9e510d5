/* The split of an interval's total between the collector and the mutator. */
#include "core/rows/gc.h"
#include "testing.h"

TEST(what_exceeds_an_intervals_total_is_carried_into_the_next)
{
    static struct schema schema;
    struct gc_split split = {.pending = &(struct value){0}, .totals = &(struct value){0}};
    struct value gc, mutator;

    schema_init(&schema);
    gc_take(&split, &schema, &(struct task_info){.id = 1, .kind = TASK_GC},
            &(struct value){.amount = 130}, 1);
    gc_split(&split, &schema, &(struct value){.amount = 100}, 1, &gc, &mutator);
    assert_near(gc.amount, 100, 0);
    assert_near(mutator.amount, 0, 0);
    gc_split(&split, &schema, &(struct value){.amount = 100}, 1, &gc, &mutator);
    assert_near(gc.amount, 30, 0);
    assert_near(mutator.amount, 70, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_exceeds_an_intervals_total_is_carried_into_the_next),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

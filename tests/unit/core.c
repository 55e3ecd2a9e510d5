/* Scaling, sums, and numbers and names as text. */
#include "core/buffer.h"
#include "core/rows/present.h"
#include "core/statistics.h"
#include "core/text.h"
#include "io/report/format.h"
#include "testing.h"

#include <stdlib.h>

static struct value between(struct reading before, struct reading after)
{
    return value_between(&before, &after, 1000);
}

TEST(an_interval_is_scaled_by_its_own_times)
{
    struct value value =
        between((struct reading){900, 1000, 1000, 0}, (struct reading){1000, 2000, 1250, 0});
    double pct = 0;

    assert_int_equal(value.state, VALUE_SCALED);
    assert_near(value.amount, 400, 0);
    assert_true(value_running_pct(&value, &pct));
    assert_near(pct, 25, 0);
}

TEST(large_counts_do_not_overflow)
{
    struct value value =
        between((struct reading){0}, (struct reading){1ULL << 50, 1ULL << 51, 1ULL << 50, 0});

    assert_near(value.amount, 0x1p51, 0);
}

TEST(idle_is_zero_but_starved_is_not_counted)
{
    const struct reading before = {5, 100, 50, VALUE_EXACT};

    assert_int_equal(between(before, before).state, VALUE_EXACT);
    assert_int_equal(between(before, (struct reading){5, 200, 50, 0}).state, VALUE_NOT_COUNTED);
}

TEST(a_sum_knows_what_it_lacks)
{
    const struct value counted = {.amount = 7, .enabled = 1000, .running = 1000};
    const struct value missed = {.missed = 100, .state = VALUE_NOT_COUNTED};
    struct value sum = {0};

    value_add(&sum, &missed);
    value_add(&sum, &(struct value){0});
    assert_int_equal(sum.state, VALUE_NOT_COUNTED);
    value_add(&sum, &counted);
    assert_int_equal(sum.state, VALUE_PARTIAL);
    for (int i = 0; i < 10; i++)
        value_add(&sum, &counted);
    assert_int_equal(sum.state, VALUE_EXACT);
    assert_near(sum.amount, 77, 0);

    sum = (struct value){0};
    value_add(&sum, &(struct value){.state = VALUE_UNSUPPORTED});
    value_add(&sum, &(struct value){0});
    assert_int_equal(sum.state, VALUE_UNSUPPORTED);
}

TEST(numbers_read_back_to_four_digits)
{
    struct buffer text = {0};
    uint64_t seed = 1;

    for (int i = 0; i < 20000; i++) {
        double number =
            (test_random(&seed, 2000001) - 1e6) * pow(10, (double)test_random(&seed, 36) - 18);
        text.length = 0;
        buffer_number(&text, number);
        assert_near(strtod(buffer_string(&text), NULL), number,
                    fmin(fabs(number) * 5.1e-4, 5.1e-4 + fabs(number) * 1e-15));
    }
    buffer_free(&text);
}

TEST(si_amounts_keep_their_width)
{
    const struct {
        double amount;
        const char *text;
    } cases[] = {{0, "0"},          {7, "7"},         {7.254, "7.25"},
                 {999.4, "999"},    {999.6, "1.00k"}, {3.41e9, "3.41G"},
                 {0.0123, "0.012"}, {1e-5, "1e-05"},  {-2500, "-2.50k"}};
    char text[CELL_MAX];

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        present_si(cases[i].amount, text);
        assert_string_equal(text, cases[i].text);
    }
}

TEST(cleaning_keeps_text_and_drops_controls)
{
    char text[] = "a\x1b[2J\n\xc2\x9b\xe6\x97\xa5\xc0\x80\xed\xa0\x80\xe6\x97";

    text_clean(text);
    assert_string_equal(text, "a?[2J??\xe6\x97\xa5???????");
}

TEST(csv_fields_are_inert)
{
    const char *const cases[][2] = {
        {"worker-1", "worker-1"}, {"a,b", "\"a,b\""}, {"a\"b", "\"a\"\"b\""}, {"=1+1", "\"'=1+1\""},
        {" @x", "\"' @x\""},      {"-2", "\"'-2\""},  {"a;=b", "\"a;=b\""},   {"", ""}};
    struct buffer text = {0};

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        text.length = 0;
        csv_text(&text, cases[i][0]);
        assert_string_equal(buffer_string(&text), cases[i][1]);
    }
    buffer_free(&text);
}

TEST(durations)
{
    uint64_t ns = 0;

    assert_true(text_to_duration("250", NS_PER_MS, &ns) && ns == 250 * NS_PER_MS);
    assert_true(text_to_duration("0.5S", NS_PER_MS, &ns) && ns == 500 * NS_PER_MS);
    for (const char *const *bad =
             (const char *const[]){"", "-1", "1x", "nan", "inf", "1e30s", NULL};
         *bad; bad++)
        assert_false(text_to_duration(*bad, NS_PER_MS, &ns));
}

TEST(a_summary_of_known_numbers)
{
    double numbers[] = {8, 1, 4, 2};
    struct summary summary = statistics_summary(numbers, 4);

    assert_near(summary.median, 3, 0);
    assert_near(summary.mean, 3.75, 1e-12);
    assert_near(summary.geomean, sqrt(8), 1e-12);
    assert_near(summary.stddev, sqrt(28.75 / 3), 1e-12);
    assert_true(isnan(statistics_summary(numbers, 1).stddev));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interval_is_scaled_by_its_own_times),
        cmocka_unit_test(large_counts_do_not_overflow),
        cmocka_unit_test(idle_is_zero_but_starved_is_not_counted),
        cmocka_unit_test(a_sum_knows_what_it_lacks),
        cmocka_unit_test(numbers_read_back_to_four_digits),
        cmocka_unit_test(si_amounts_keep_their_width),
        cmocka_unit_test(cleaning_keeps_text_and_drops_controls),
        cmocka_unit_test(csv_fields_are_inert),
        cmocka_unit_test(durations),
        cmocka_unit_test(a_summary_of_known_numbers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

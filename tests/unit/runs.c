/* The statistics of runs, verdicts, orders of growth and passes. References are from SciPy 1.10. */
#include "core/bench/growth.h"
#include "core/bench/passes.h"
#include "core/bench/verdict.h"
#include "core/memory.h"
#include "io/bench/fit_report.h"
#include "io/bench/results_builder.h"
#include "io/bench/stat_report.h"
#include "io/config.h"
#include "io/report/format.h"
#include "testing.h"

#define SUMMARY(...)                                                                               \
    statistics_summary((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))
#define EIGHT 12.1, 11.8, 12.6, 13.9, 11.2, 12.4, 12.0, 15.3

static struct summary noisy(uint64_t *seed, size_t count, double mean, double share, bool skewed)
{
    double numbers[32];

    for (size_t i = 0; i < count; i++)
        numbers[i] = mean * (1 + share * (skewed ? exp(test_normal(seed)) : test_normal(seed)));
    return statistics_summary(numbers, count);
}

TEST(students_t_is_scipys)
{
    static const double known[][3] = {
        {0.95, 1, 12.70620474},      {0.95, 2, 4.30265273},   {0.95, 3.7, 2.867520707},
        {0.95, 9, 2.262157163},      {0.95, 30, 2.042272456}, {0.95, 1000, 1.962339081},
        {0.95, 999999, 1.959966357}, {0.99, 1, 63.65674116},  {0.99, 13, 3.012275838},
    };

    for (size_t i = 0; i < COUNT_OF(known); i++)
        assert_near(statistics_student(known[i][0], known[i][1]), known[i][2], 1e-6);
}

TEST(a_summary_is_scipys)
{
    struct summary summary = SUMMARY(EIGHT), one = SUMMARY(3);

    assert_near(summary.mean, 12.6625, 1e-12);
    assert_near(summary.median, 12.25, 1e-12);
    assert_near(summary.p10, 11.62, 1e-12);
    assert_near(summary.geomean, 12.605806560112766, 1e-12);
    assert_near(summary.stddev, 1.3201055152632961, 1e-12);
    assert_near(statistics_margin(&summary), 1.1036358292470236, 1e-8);
    assert_true(isnan(statistics_margin(&one)));
}

TEST(welchs_interval_is_scipys)
{
    struct summary a = SUMMARY(EIGHT), b = SUMMARY(13.4, 14.1, 12.9, 13.8, 14.6), one = SUMMARY(20);
    struct change change = change_between(&a, &b);

    assert_near(change.pct, 8.66732477788745, 1e-9);
    assert_near(change.low_pct, -0.927301903845217, 1e-7);
    assert_near(change.high_pct, 18.261951459620114, 1e-7);
    assert_int_equal(change.verdict, VERDICT_SAME);
    assert_near(statistics_difference_margin(&a, &one), 3.3109074877410714, 1e-8);
    assert_int_equal(change_between(&one, &one).verdict, VERDICT_UNKNOWN);
}

TEST(a_verdict_needs_more_than_one_percent)
{
    struct summary base = SUMMARY(1000, 1000), near = SUMMARY(1009, 1009);
    struct summary far = SUMMARY(1011, 1011), zero = SUMMARY(0, 0);

    assert_int_equal(change_between(&base, &near).verdict, VERDICT_SAME);
    assert_int_equal(change_between(&base, &far).verdict, VERDICT_HIGHER);
    assert_int_equal(change_between(&far, &base).verdict, VERDICT_LOWER);
    assert_int_equal(change_between(&zero, &zero).verdict, VERDICT_SAME);
    assert_int_equal(change_between(&zero, &base).verdict, VERDICT_HIGHER);
}

TEST(a_count_cannot_fall_by_more_than_all_of_it)
{
    struct summary noisy = SUMMARY(1, 9), none = SUMMARY(0, 0), negative = SUMMARY(-5, -5);

    assert_near(change_between(&noisy, &none).possible_low_pct, -100, 0);
    assert_true(change_between(&noisy, &negative).possible_low_pct < -200);
}

TEST(a_against_a_is_rarely_different_and_a_true_change_is_found)
{
    enum { TRIALS = 2000 };
    uint64_t seed = 1;

    for (size_t kind = 0; kind < 12; kind++) {
        size_t count = (size_t[]){3, 10, 30}[kind % 3], false_alarms = 0;
        double share = kind % 2 ? 0.02 : 0.15;
        for (int trial = 0; trial < TRIALS; trial++) {
            struct summary a = noisy(&seed, count, 1000, share, kind >= 6);
            struct summary b = noisy(&seed, count, 1000, share, kind >= 6);
            false_alarms += change_between(&a, &b).verdict != VERDICT_SAME;
        }
        assert_in_range(false_alarms, 0, TRIALS / 20);
    }
    for (int trial = 0; trial < 200; trial++) {
        struct summary a = noisy(&seed, 10, 1000, 0.005, false);
        struct summary b = noisy(&seed, 10, 1030, 0.005, false);
        assert_int_equal(change_between(&a, &b).verdict, VERDICT_HIGHER);
    }
}

static enum grade grade(struct summary before, struct summary now, enum better better)
{
    struct change change = change_between(&before, &now);

    return grade_change(&change, better, &(struct thresholds){20, 5, 5});
}

TEST(grades)
{
    struct summary base = SUMMARY(100, 100);

    assert_int_equal(grade(base, SUMMARY(121, 121), BETTER_LOWER), GRADE_DEGRADED);
    assert_int_equal(grade(base, SUMMARY(120, 120), BETTER_LOWER), GRADE_WARNING);
    assert_int_equal(grade(base, SUMMARY(104, 104), BETTER_LOWER), GRADE_OK);
    assert_int_equal(grade(base, SUMMARY(94, 94), BETTER_LOWER), GRADE_IMPROVED);
    assert_int_equal(grade(base, SUMMARY(90, 170), BETTER_LOWER), GRADE_NOISE);
    assert_int_equal(grade(base, SUMMARY(150, 150), BETTER_HIGHER), GRADE_IMPROVED);
    assert_int_equal(grade(base, SUMMARY(70, 70), BETTER_HIGHER), GRADE_DEGRADED);
    assert_int_equal(grade(SUMMARY(100), SUMMARY(130), BETTER_LOWER), GRADE_DEGRADED);
    assert_int_equal(grade(SUMMARY(0, 0), SUMMARY(0, 1), BETTER_LOWER), GRADE_NOISE);
}

TEST(outliers)
{
    assert_int_equal(statistics_outliers((double[]){98, 99, 100, 101, 102, 300}, 6), 1);
    assert_int_equal(statistics_outliers((double[]){100, 100, 100, 100, 101}, 5), 0);
    assert_int_equal(statistics_outliers((double[]){10, 20, 30, 40, 50}, 5), 0);
}

/* At the sizes 1000, 2000, 4000 and so on, with a start-up cost of `constant`. */
static struct growth fit(uint64_t *seed, enum order order, double constant, size_t count,
                         double noise)
{
    struct growth truth = {.order = order, .factor = 1};
    struct growth_point points[8];

    truth.factor = 1e6 / growth_at(&truth, 1000 << (count - 1));
    truth.constant = constant;
    for (size_t i = 0; i < count; i++)
        points[i] = (struct growth_point){
            1000 << i, noisy(seed, 3, growth_at(&truth, 1000 << i), noise, false)};
    return growth_fit(points, count);
}

TEST(one_step_rules_no_order_out)
{
    const struct growth_point points[] = {
        {1e4, {.n = 3}}, {3e4, {.n = 3}}, {1e5, {.n = 3}}, {3e5, {.n = 3, .median = 1}}};

    assert_int_equal(__builtin_popcount(growth_fit(points, 4).rivals), ORDERS - 1);
}

TEST(every_order_is_found_behind_a_start_up_cost)
{
    uint64_t seed = 2;

    for (enum order order = ORDER_LOG; order < ORDERS; order++) {
        struct growth growth = fit(&seed, order, 2e6, 6, 0);
        assert_int_equal(growth.order, order);
        assert_int_equal(growth.rivals, 0);
        assert_near(growth.constant, 2e6, 1);
        assert_near(growth.error, 0, 1e-9);
    }
    assert_near(fit(&seed, ORDER_LINEAR, 500, 4, 0).factor, 125, 1e-9);
    assert_int_equal(fit(&seed, ORDER_CONSTANT, 0, 4, 0).order, ORDER_CONSTANT);
}

TEST(under_noise_the_true_order_is_named_or_among_the_rivals)
{
    uint64_t seed = 3;

    for (enum order order = 0; order < ORDERS; order++) {
        int misses = 0, doubts = 0;
        for (int trial = 0; trial < 200; trial++) {
            struct growth growth = fit(&seed, order, 1e5, 5, 0.08);
            misses += growth.order != order && !(growth.rivals & (1U << order));
            doubts += (growth.rivals | 1U << growth.order) >> ORDER_N_LOG & 1;
        }
        assert_in_range(misses, 0, 10);
        if (order == ORDER_LINEAR)
            assert_in_range(doubts, 150, 200);
    }
}

static bool fit_four(void *context, const bool *chosen)
{
    int count = 0;

    for (size_t i = 0; i < ((const struct schema *)context)->count; i++)
        count += chosen[i];
    return count <= 4;
}

TEST(passes_keep_groups_together_and_the_anchors_everywhere)
{
    static const char *const names[] = {"cycles", "a", "instructions", "b", "c", "d", "e",
                                        "f",      "g"};
    static const int groups[] = {1, 2, 1, 3, 3, 4, 5, 5, 5};
    static const int expected[] = {PASS_EVERY, PASS_EVERY, 0, PASS_EVERY, 1, 1, 0, 2, 3, 3};
    static struct schema schema;
    int pass_of[EVENTS_MAX];

    schema_init(&schema);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct event_plan *planned = &schema.plans[schema.count];
        event_init(&schema.events[schema.count++], names[i], 0);
        planned->wanted = true;
        planned->state = VALUE_EXACT;
        planned->group = groups[i];
    }
    assert_int_equal(passes_assign(&schema, fit_four, &schema, pass_of), 4);
    assert_memory_equal(pass_of, expected, sizeof expected);
}

TEST(amounts)
{
    const struct measure count = {.unit = "", .decimals = -1}, time = {.unit = "ns"};

    assert_string_equal(measure_amount(-1234567, &count, DIGITS_ALL).text, "-1,234,567");
    assert_string_equal(measure_amount(1234567, &count, DIGITS_FEW).text, "1.23M");
    assert_string_equal(
        measure_amount(3 << 20, &(struct measure){.unit = "bytes"}, DIGITS_ALL).text, "3MiB");
    assert_string_equal(measure_per_unit(1.0 / 4096, &count, "byte").text, "0.244/kbyte");
    assert_string_equal(measure_per_unit(0.25, &time, "byte").text, "250ns/kbyte");
    assert_string_equal(measure_amount(NAN, &count, DIGITS_ALL).text, "-");
}

/* Results that are made of scripted readings of cycles and instructions, in two groups. */
static struct {
    struct schema schema;
    struct catalog catalog;
    struct columns *columns;
    struct results results[3];
    struct report report;
} scripted;

static int start_script(void **state __attribute__((unused)))
{
    const struct column_request request = {.events = (const char *const[]){"cycles,instructions"},
                                           .event_count = 1};
    struct error error;

    memset(&scripted, 0, sizeof scripted);
    schema_init(&scripted.schema);
    assert_true(config_load(&scripted.catalog, "/dev/null", &error));
    scripted.columns = columns_create(&scripted.schema, &scripted.catalog, &request, &error);
    for (int i = 0; i < 3; i++) {
        scripted.schema.plans[i].state = VALUE_EXACT;
        scripted.schema.plans[i].group = i;
    }
    for (size_t i = 0; i < COUNT_OF(scripted.results); i++)
        results_init(&scripted.results[i], scripted.columns);
    return 0;
}

static int end_script(void **state __attribute__((unused)))
{
    for (size_t i = 0; i < COUNT_OF(scripted.results); i++)
        results_free(&scripted.results[i]);
    columns_free(scripted.columns);
    catalog_free(&scripted.catalog);
    report_free(&scripted.report);
    return 0;
}

static void run_pass(struct results *results, int pass, int passes, struct reading cycles,
                     struct reading instructions)
{
    struct results_builder builder = {.results = results, .columns = scripted.columns};
    struct frame frame = {0};

    frame_reset(&frame, 3);
    frame.time_ns = 1000;
    frame_add(&frame, &(struct task_info){.id = 1, .pid = 1, .tid = 1},
              (struct reading[]){{.value = 1000}, cycles, instructions});
    results_builder_frame(&builder, &frame, (uint64_t)pass,
                          &(struct recorded_measure){MEASURE_PASSES, passes}, 1);
    frame_free(&frame);
}

/* With each stretch of blanks as one. */
static const char *squeezed(struct report *report)
{
    report_end(report);
    char *start = buffer_string(&report->out), *to = start;

    for (const char *from = start; *from; from++)
        if (from[0] != ' ' || from[1] != ' ')
            *to++ = *from;
    *to = '\0';
    return start;
}

static const char *scripted_stat(void)
{
    struct results *results = scripted.results;

    results_finish(results);
    scripted.report.format = &format_text;
    stat_report(&scripted.report,
                &(struct stat_report){results, results_total(results), .units = {10, "item"}});
    return squeezed(&scripted.report);
}

TEST(every_statistic_of_partial_counts_is_marked)
{
    for (uint64_t i = 1; i <= 3; i++)
        run_pass(scripted.results, 1, 1, (struct reading){.value = 100 * i, .state = VALUE_PARTIAL},
                 (struct reading){.value = 200 * i});
    const char *text = scripted_stat();
    assert_contains(text, "cycles >200 !124% 100 >20/item");
    assert_contains(text, "cycles 3 >100 >120 >200 >200 >182 >300 !100 !50.0%");
    assert_contains(text, "instructions 3 200 240 400 400 363 600 200 50.0%");
    assert_contains(text, "!2.00 insns per cycle");
}

TEST(a_ratio_of_events_from_two_passes_is_marked)
{
    const struct reading unwanted = {.state = VALUE_NOT_COUNTED};

    run_pass(scripted.results, 1, 2, (struct reading){.value = 100}, unwanted);
    run_pass(scripted.results, 2, 2, unwanted, (struct reading){.value = 300});
    assert_contains(scripted_stat(), "*3.00 insns per cycle");
}

TEST(a_fit_to_a_partial_count_is_marked)
{
    struct scaling scaling = {.sizes = {10, 20, 40}, .count = 3};

    for (size_t i = 0; i < 3; i++) {
        struct reading count = {.value = 50 + (20 << i)}, doubtful = count;
        doubtful.state = i == 1 ? VALUE_PARTIAL : VALUE_EXACT;
        run_pass(&scripted.results[i], 1, 1, doubtful, count);
        results_finish(&scripted.results[i]);
        scaling.results[i] = &scripted.results[i];
    }
    scripted.report.format = &format_text;
    fit_report(&scripted.report, &scaling);
    const char *text = squeezed(&scripted.report);
    assert_contains(text, "cycles n !2");
    assert_contains(text, "instructions n 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(students_t_is_scipys),
        cmocka_unit_test(a_summary_is_scipys),
        cmocka_unit_test(welchs_interval_is_scipys),
        cmocka_unit_test(a_verdict_needs_more_than_one_percent),
        cmocka_unit_test(a_count_cannot_fall_by_more_than_all_of_it),
        cmocka_unit_test(a_against_a_is_rarely_different_and_a_true_change_is_found),
        cmocka_unit_test(grades),
        cmocka_unit_test(outliers),
        cmocka_unit_test(one_step_rules_no_order_out),
        cmocka_unit_test(every_order_is_found_behind_a_start_up_cost),
        cmocka_unit_test(under_noise_the_true_order_is_named_or_among_the_rivals),
        cmocka_unit_test(passes_keep_groups_together_and_the_anchors_everywhere),
        cmocka_unit_test(amounts),
        cmocka_unit_test_setup_teardown(every_statistic_of_partial_counts_is_marked, start_script,
                                        end_script),
        cmocka_unit_test_setup_teardown(a_ratio_of_events_from_two_passes_is_marked, start_script,
                                        end_script),
        cmocka_unit_test_setup_teardown(a_fit_to_a_partial_count_is_marked, start_script,
                                        end_script),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

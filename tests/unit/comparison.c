/* Simulated comparisons: how often they err, and that they find what is there. */
#include "core/bench/comparison.h"

#include "core/memory.h"
#include "io/config.h"
#include "testing.h"

enum { COMMANDS_MAX = 4, FIRST_LOOK = 5, RUNS_MOST = 50, REPEATS = 60 };
enum noise { NORMAL, SKEWED, HEAVY_TAILED, TWO_SPEEDS, DRIFTING, NOISES };

static const char *const measures[] = {MEASURE_REAL_TIME, "task-clock",   "page-faults",
                                       "minor-faults",    "major-faults", "context-switches",
                                       "cpu-migrations",  "cycles",       "instructions"};

static struct schema schema;
static struct catalog catalog;
static struct columns *columns;

static int start(void **state __attribute__((unused)))
{
    const struct column_request request = {.events = measures + 2,
                                           .event_count = COUNT_OF(measures) - 2};
    struct error error;

    schema_init(&schema);
    assert_true(config_load(&catalog, "/dev/null", &error));
    columns = columns_create(&schema, &catalog, &request, &error);
    return !columns;
}

static int end(void **state __attribute__((unused)))
{
    columns_free(columns);
    catalog_free(&catalog);
    return 0;
}

/* A factor near 1. `run` counts the runs of all commands. */
static double draw(uint64_t *seed, enum noise noise, double size, size_t run)
{
    double z = test_normal(seed);

    switch (noise) {
    case SKEWED:
        return 1 + size * exp(z);
    case HEAVY_TAILED:
        return 1 + size * fabs(z / test_normal(seed));
    case TWO_SPEEDS:
        return 1 + size * (z > 0.5 ? 3 : 0) + size * test_normal(seed) / 10;
    case DRIFTING:
        return 1 + size * (z / 4 + (double)run / 10);
    default:
        return 1 + size * z;
    }
}

struct experiment {
    enum noise noise;
    double size;   /* of the noise */
    double factor; /* the last command's cost, against the others' */
    size_t commands;
    uint64_t runs; /* or 0 to stop early */
};

/* Of REPEATS comparisons. */
struct outcomes {
    int differing;              /* in any row of any command */
    int higher, same, covering; /* the last command's conclusion; its interval holds the factor */
    double runs;                /* the mean */
};

static void run_round(const struct experiment *experiment, struct results *results, uint64_t *seed)
{
    size_t count = experiment->commands, first = test_random(seed, (uint32_t)count);

    for (size_t turn = 0; turn < count; turn++) {
        size_t c = (first + turn) % count, run = results[c].runs * count + turn;
        double cost = c == count - 1 ? experiment->factor : 1;
        /* The last few are small counts, which often tie. */
        for (size_t i = 0; i < COUNT_OF(measures); i++)
            results_take_total(&results[c], measures[i],
                               round((i < 6 ? 1e6 : 2.4) * cost *
                                     draw(seed, experiment->noise, experiment->size, run)));
        results_keep_run(&results[c], columns, 0);
    }
}

static void tally(const struct comparison *comparison, double factor, struct outcomes *outcomes)
{
    const struct results *first = comparison->items->results;
    const struct conclusion last = comparison_conclude(comparison, comparison->count - 1);
    enum verdict verdict =
        last.assessment.is_conclusive ? last.assessment.change.verdict : VERDICT_UNKNOWN;
    bool differs = false;

    for (size_t c = 1; c < comparison->count; c++) {
        for (size_t i = 0; i < first->measures.count; i++) {
            struct assessment found =
                comparison_assess(comparison, c, results_total(first), &first->measures.items[i]);
            differs |= found.is_conclusive && found.change.verdict != VERDICT_SAME;
        }
    }
    outcomes->differing += differs;
    outcomes->higher += verdict == VERDICT_HIGHER;
    outcomes->same += verdict == VERDICT_SAME;
    outcomes->covering += last.ratio.low <= factor && factor <= last.ratio.high;
    outcomes->runs += (double)first->runs / REPEATS;
}

static struct outcomes simulate(struct experiment experiment)
{
    static uint64_t seed = 1;
    struct outcomes outcomes = {0};

    for (int repeat = 0; repeat < REPEATS; repeat++) {
        struct results results[COMMANDS_MAX];
        struct contender contenders[COMMANDS_MAX];
        struct comparison comparison = {contenders, experiment.commands,
                                        .first_look = experiment.runs ? 0 : FIRST_LOOK};
        for (size_t c = 0; c < experiment.commands; c++) {
            results_init(&results[c], columns);
            contenders[c] = (struct contender){"", &results[c], .is_running = true};
        }
        do
            run_round(&experiment, results, &seed);
        while (experiment.runs ? results->runs < experiment.runs
                               : results->runs < RUNS_MOST &&
                                     !comparison_is_settled(&comparison, results->runs));
        for (size_t c = 0; c < experiment.commands; c++)
            results_finish(&results[c]);
        comparison_count_rows(&comparison);
        tally(&comparison, experiment.factor, &outcomes);
        for (size_t c = 0; c < experiment.commands; c++)
            results_free(&results[c]);
    }
    return outcomes;
}

TEST(a_command_seldom_differs_from_itself)
{
    for (size_t commands = 2; commands <= COMMANDS_MAX; commands += 2) {
        for (uint64_t runs = 0; runs <= 10; runs += 10) {
            int differing = 0;
            for (enum noise noise = 0; noise < NOISES; noise++)
                differing += simulate((struct experiment){noise, 0.2, 1, commands, runs}).differing;
            assert_in_range(differing, 0, NOISES * REPEATS / 20);
        }
    }
}

TEST(a_difference_is_found_early_and_its_interval_holds_it)
{
    struct outcomes outcomes = simulate((struct experiment){NORMAL, 0.05, 1.2, 2, 0});

    assert_int_equal(outcomes.higher, REPEATS);
    assert_true(outcomes.runs < 10);
    assert_in_range(outcomes.covering, REPEATS * 95 / 100, REPEATS);
}

TEST(drift_between_commands_that_take_no_turns_is_allowed_for)
{
    for (int shift = 1; shift <= 10; shift += 9) {
        struct results results[2];
        struct contender contenders[] = {{"", .results = &results[0]},
                                         {"", .results = &results[1]}};
        struct comparison comparison = {contenders, 2, .is_serial = true};
        /* Each has a deviation of 100, and the second lies `shift` deviations higher. */
        for (int c = 0; c < 2; c++) {
            results_init(&results[c], columns);
            for (int run = 0; run < 200; run++) {
                results_take_total(&results[c], MEASURE_REAL_TIME,
                                   1000 + run % 2 * 200 + c * shift * 100);
                results_keep_run(&results[c], columns, 0);
            }
        }
        struct conclusion conclusion = comparison_conclude(&comparison, 1);
        assert_int_equal(conclusion.assessment.is_conclusive, shift == 10);
        assert_true(shift == 10 || isinf(conclusion.runs_needed));
        comparison.is_serial = false;
        assert_true(comparison_conclude(&comparison, 1).assessment.is_conclusive);
        results_free(&results[0]);
        results_free(&results[1]);
    }
}

TEST(same_needs_evidence)
{
    assert_int_equal(simulate((struct experiment){NORMAL, 0.005, 1, 2, 0}).same, REPEATS);
    assert_int_equal(simulate((struct experiment){NORMAL, 0.1, 1, 2, 3}).same, 0);
    assert_in_range(simulate((struct experiment){NORMAL, 0.02, 1.025, 2, 0}).same, 0, REPEATS / 20);
}

TEST(the_ratios_interval_is_fiellers)
{
    const struct summary exact = {.n = 9, .mean = 100}, noisy = {.n = 9, .mean = 50, .stddev = 6};
    const struct summary wild = {.n = 9, .mean = 50, .stddev = 600};
    double margin = 2.306004135 * 2; /* Student's t for 8 degrees of freedom, times the error */

    assert_near(statistics_ratio(&exact, &noisy, 0.95).low, (50 - margin) / 100, 1e-8);
    assert_near(statistics_ratio(&exact, &noisy, 0.95).high, (50 + margin) / 100, 1e-8);
    assert_near(statistics_ratio(&noisy, &exact, 0.95).low, 100 / (50 + margin), 1e-8);
    assert_near(statistics_ratio(&noisy, &exact, 0.95).high, 100 / (50 - margin), 1e-8);
    assert_true(isinf(statistics_ratio(&wild, &exact, 0.95).high));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_command_seldom_differs_from_itself),
        cmocka_unit_test(a_difference_is_found_early_and_its_interval_holds_it),
        cmocka_unit_test(drift_between_commands_that_take_no_turns_is_allowed_for),
        cmocka_unit_test(same_needs_evidence),
        cmocka_unit_test(the_ratios_interval_is_fiellers),
    };

    return cmocka_run_group_tests(tests, start, end);
}

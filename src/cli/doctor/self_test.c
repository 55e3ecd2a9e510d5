#include "cli/doctor/self_test.h"

#include "backends/perf/trial.h"
#include "cli/doctor/known_loops.h"
#include "core/memory.h"
#include "core/text.h"

#include <stdio.h>
#include <string.h>

enum { PLAIN_TURNS = 20000000 };

/* An event's count for each turn of a loop must lie in a range. */
struct expectation {
    const char *name;
    struct loop_request request;
    const char *turn; /* what a turn of the loop is called */
    double low, high;
};

static const struct expectation expectations[] = {
    {"instructions", {LOOP_PLAIN, PLAIN_TURNS, .event = "instructions"}, "turn", 1.998, 2.002},
    /* The fastest cores do two turns a cycle, and a busy sibling thread slows any. */
    {"cycles", {LOOP_PLAIN, PLAIN_TURNS, .event = "cycles"}, "turn", 0.2, 10},
    {"branches", {LOOP_PLAIN, PLAIN_TURNS, .event = "branches"}, "turn", 0.999, 1.001},
    {"mispredictions",
     {LOOP_RANDOM_BRANCH, 2000000, .event = "branch-misses"},
     "random branch",
     0.4,
     0.6},
    /* Some processors also count the flush, or a prefetch of the next line. */
    {"cache misses", {LOOP_FLUSHED_LOAD, 100000, .event = "cache-misses"}, "flushed load", 0.8, 4},
};

const char *self_test_obstacle(void)
{
    static struct error refusal;

    if (!perf_backend.probe(&refusal))
        return refusal.text;
    if (!trial_has_pmu())
        return "this machine has no hardware counters; a virtual machine needs its PMU enabled";
    return KNOWN_LOOPS_EXIST ? NULL : "the loops are written for x86-64 and arm64 only";
}

/* False if there is no count to judge. A counter that stays at 0 is wrong, not missing. */
static bool count(struct self_test *test, struct loop_request request, struct loop_result *result)
{
    request.copies = request.copies ? request.copies : 1;
    *result = known_loop_count(&request);
    test->verdict = strstr(result->cause, trial_dead_cause) ? SELF_TEST_WRONG : SELF_TEST_SKIPPED;
    text_copy(test->detail, sizeof test->detail,
              test->verdict == SELF_TEST_WRONG ? "it opens, and counts nothing" : result->cause);
    return !*result->cause;
}

static void judge(struct self_test *test, double least, double most, double low, double high)
{
    test->verdict = least >= low && most <= high ? SELF_TEST_OK : SELF_TEST_WRONG;
}

static struct loop_result test_event(struct self_test *test, const struct expectation *expected)
{
    struct loop_result result;

    test->name = expected->name;
    if (!count(test, expected->request, &result))
        return result;
    double each = result.least.amount / (double)expected->request.turns;
    judge(test, each, each, expected->low, expected->high);
    snprintf(test->detail, sizeof test->detail, "%.4f for each %s; expected %g to %g", each,
             expected->turn, expected->low, expected->high);
    return result;
}

/* The loop runs long enough for each of the copies to have many turns on a counter. */
static void test_multiplexing(struct self_test *test, const struct loop_result *plain)
{
    const double wanted_ns = 500e6, margin = 0.1;
    double length = plain->cpu_ns > 0 ? wanted_ns / plain->cpu_ns : 1;
    struct loop_request request = {LOOP_PLAIN, (uint64_t)(PLAIN_TURNS * length), "instructions",
                                   .copies = 24};
    struct loop_result result;

    if (!count(test, request, &result))
        return;
    double least = result.least.amount / (plain->least.amount * length);
    double most = result.most.amount / (plain->least.amount * length);
    judge(test, least, most, 1 - margin, 1 + margin);
    snprintf(test->detail, sizeof test->detail,
             "%zu copies of instructions, running %.0f%% of the time: %.3f to %.3f of the plain "
             "count; expected %g to %g",
             request.copies, 100 * result.least.running / result.least.enabled, least, most,
             1 - margin, 1 + margin);
}

static void test_papi(struct self_test *test, const struct loop_result *plain)
{
    const double margin = 0.001;
    struct loop_result result;

    if (!count(test, (struct loop_request){LOOP_PLAIN, PLAIN_TURNS, .event = "PAPI_TOT_INS"},
               &result))
        return;
    double ratio = result.least.amount / plain->least.amount;
    judge(test, ratio, ratio, 1 - margin, 1 + margin);
    snprintf(test->detail, sizeof test->detail,
             "PAPI_TOT_INS is %.4f of perf_event's count; expected %g to %g", ratio, 1 - margin,
             1 + margin);
}

void self_test_run(struct self_test tests[SELF_TESTS])
{
    _Static_assert(COUNT_OF(expectations) + 2 == SELF_TESTS, "each test needs its place");
    const struct loop_result plain = test_event(tests, expectations);
    struct self_test *comparisons = tests + COUNT_OF(expectations);

    for (size_t i = 1; i < COUNT_OF(expectations); i++)
        test_event(&tests[i], &expectations[i]);
    comparisons[0] = (struct self_test){"multiplexing", SELF_TEST_SKIPPED,
                                        "there is no plain count of instructions to compare with"};
    comparisons[1] = comparisons[0];
    comparisons[1].name = "PAPI";
    if (*plain.cause || plain.least.amount == 0)
        return;
    test_multiplexing(&comparisons[0], &plain);
    test_papi(&comparisons[1], &plain);
}

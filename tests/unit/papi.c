/* The PAPI backend on a scripted library. The lab tests it on the real one. */
#include "backends/papi/papi_library.h"
#include "testing.h"

#include <errno.h>
#include <unistd.h>

static int attach_status, live_sets;
static long long total;
static struct error error;

static int index_of(const char *name)
{
    return *name == '\0';
}
static int create(int *set)
{
    *set = live_sets++;
    return PAPI_OK;
}
static int destroy(int *set)
{
    *set = PAPI_NULL;
    live_sets--;
    return PAPI_OK;
}
static int accept_set(int set)
{
    return set < 0;
}
static int accept_number(int set, int number)
{
    return set < 0 || number < 0;
}
static int accept_option(int option, PAPI_option_t *value)
{
    return option != PAPI_DOMAIN || !value;
}
static int attach(int set, unsigned long tid)
{
    (void)set, (void)tid;
    return attach_status;
}
static char *describe(int status)
{
    return status == PAPI_EPERM ? "not permitted" : "failed";
}

static int read_total(int set, long long *values)
{
    if (values)
        *values = total;
    return accept_set(set);
}

static struct counters *open_own(const struct papi_plan *plan)
{
    return papi_backend.open(&plan->base, getpid(), getpid(), 0, &error);
}

TEST(threads_past_the_limit_wait_for_a_free_set)
{
    const struct papi_plan plan = {.base.claimed = 1};
    struct counters *counters[PAPI_THREADS_MAX];

    for (size_t i = 0; i < PAPI_THREADS_MAX; i++)
        assert_non_null(counters[i] = open_own(&plan));
    assert_null(open_own(&plan));
    assert_int_equal(error.code, EMFILE);
    assert_contains(error.text, "256 threads");
    papi_backend.close(counters[0]);
    assert_non_null(counters[0] = open_own(&plan));
    for (size_t i = 0; i < PAPI_THREADS_MAX; i++)
        papi_backend.close(counters[i]);
    assert_int_equal(live_sets, 0);
}

TEST(a_set_that_did_not_attach_is_not_used)
{
    attach_status = PAPI_EPERM;
    assert_null(open_own(&(struct papi_plan){.base.claimed = 1}));
    assert_int_equal(error.code, EACCES);
    assert_int_equal(live_sets, 0);
    attach_status = PAPI_OK;
}

TEST(an_estimate_that_stands_still_or_falls_is_not_counted)
{
    const struct papi_plan plan = {.base.claimed = 1, .multiplexed = true};
    const long long totals[] = {0, 1000, 900, 1500}, amounts[] = {0, 1000, 0, 500};
    struct counters *counters = open_own(&plan);
    struct reading before = {0}, after;
    double pct;

    for (size_t i = 0; i < sizeof totals / sizeof *totals; i++, before = after) {
        total = totals[i];
        papi_backend.read(counters, &after);
        struct value value = value_between(&before, &after, 1e6);
        assert_int_equal(value.state, amounts[i] ? VALUE_SCALED : VALUE_NOT_COUNTED);
        assert_near(value.amount, amounts[i], 0);
        assert_false(value_running_pct(&value, &pct));
    }
    papi_backend.close(counters);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_past_the_limit_wait_for_a_free_set),
        cmocka_unit_test(a_set_that_did_not_attach_is_not_used),
        cmocka_unit_test(an_estimate_that_stands_still_or_falls_is_not_counted),
    };

    papi = (struct papi_functions){
        .PAPI_strerror = describe,
        .PAPI_get_component_index = index_of,
        .PAPI_create_eventset = create,
        .PAPI_assign_eventset_component = accept_number,
        .PAPI_set_opt = accept_option,
        .PAPI_set_multiplex = accept_set,
        .PAPI_attach = attach,
        .PAPI_add_event = accept_number,
        .PAPI_start = accept_set,
        .PAPI_read = read_total,
        .PAPI_stop = read_total,
        .PAPI_cleanup_eventset = accept_set,
        .PAPI_destroy_eventset = destroy,
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

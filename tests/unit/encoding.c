/* Names to attributes, and the plan for a hybrid processor, on a made-up sysfs and kernel. */
#include "backends/names/encode.h"
#include "backends/perf/perf.h"
#include "core/events/grammar.h"
#include "core/memory.h"
#include "testing.h"

#include <errno.h>
#include <ftw.h>
#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ATOM = 10, CORE = 4 };

static const char *const files[][2] = {
    {"cpu_atom/type", "10"},
    {"cpu_atom/cpus", "1"},
    {"cpu_atom/format/event", "config:0-7"},
    {"cpu_atom/events/mem-loads", "event=0xd0"},
    {"cpu_core/type", "4"},
    {"cpu_core/cpus", "0,2-3"},
    {"cpu_core/format/event", "config:0-7,32-35"},
    {"cpu_core/format/umask", "config:8-15"},
    {"cpu_core/format/inv", "config:23"},
    {"cpu_core/format/ldlat", "config1:0-15"},
    {"cpu_core/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3"},
    {"cpu_core/events/traffic", "event=0x2"},
    {"cpu_core/events/traffic.scale", "6.103515625e-5"},
    {"cpu_core/events/traffic.unit", "MiB"},
    {"power/type", "20"},
    {"power/cpumask", "0"},
    {"power/events/energy-pkg", "config=2"},
};

static char folder[] = "/tmp/pptop-sysfs-XXXXXX";
static struct error error;
static struct schema schema;

static int make_sysfs(void **state)
{
    char path[256];

    (void)state;
    sysfs_pmu_folder = mkdtemp(folder);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        snprintf(path, sizeof path, "%s/%s", folder, files[i][0]);
        for (char *slash = path + sizeof folder; (slash = strchr(slash, '/')); *slash++ = '/') {
            *slash = '\0';
            mkdir(path, 0700);
        }
        FILE *file = fopen(path, "w");
        if (!file || fprintf(file, "%s\n", files[i][1]) < 0 || fclose(file) != 0)
            return -1;
    }
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int remove_sysfs(void **state)
{
    (void)state;
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* The linker sends the planner here. The small cores lack ref-cycles, and every group runs. */
int __wrap_perf_open_event(const struct perf_event_attr *attr, int tid, int leader_fd);
int __wrap_perf_open_event(const struct perf_event_attr *attr, int tid, int leader_fd)
{
    int ends[2];

    (void)tid, (void)leader_fd;
    errno = ENOENT;
    if (attr->config == ((uint64_t)ATOM << 32 | PERF_COUNT_HW_REF_CPU_CYCLES) || pipe(ends) != 0)
        return -1;
    for (uint64_t running = 1; running <= 2; running++) {
        const struct perf_group_reading reading = {.running = running, .values = {1}};
        assert_int_equal(write(ends[1], &reading, sizeof reading), sizeof reading);
    }
    close(ends[1]);
    return ends[0];
}

static bool encode(const char *name, struct encoding *encoding)
{
    struct event event;

    assert_true(grammar_parse_one(name, &event, &error));
    return encode_event(&event, NULL, encoding, &error);
}

TEST(names_give_the_kernels_numbers)
{
    const struct {
        const char *name;
        uint32_t type;
        uint64_t config, config1;
    } cases[] = {
        {"L1-dcache-load-misses", PERF_TYPE_HW_CACHE, 0x10000, 0},
        {"llc-STORES", PERF_TYPE_HW_CACHE, 0x102, 0},
        {"l1d-prefetch-miss", PERF_TYPE_HW_CACHE, 0x10200, 0},
        {"iTLB-misses", PERF_TYPE_HW_CACHE, 0x10004, 0},
        {"branch-load-misses", PERF_TYPE_HW_CACHE, 0x10005, 0},
        {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, 0},
        {"R1A8", PERF_TYPE_RAW, 0x1a8, 0},
        {"cpu_core/event=0x1c2,umask=4,inv,name=x/", CORE, 0x1008004c2, 0},
        {"CPU_CORE/config=0x123,config1=7/", CORE, 0x123, 7},
        {"cpu_core/MEM-loads,ldlat=64/", CORE, 0x1cd, 64},
        {"cpu_atom/r1a/", ATOM, 0x1a, 0},
        {"traffic", CORE, 2, 0},
        {"mem:0x1000", PERF_TYPE_BREAKPOINT, 0, 0x1000},
    };
    struct encoding encoding;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(encode(cases[i].name, &encoding));
        assert_int_equal(encoding.attr.type, cases[i].type);
        assert_int_equal(encoding.attr.config, cases[i].config);
        assert_int_equal(encoding.attr.config1, cases[i].config1);
    }
    assert_true(encode("mem:16/2:W:uh", &encoding));
    assert_true(encoding.attr.bp_len == 2 && encoding.attr.bp_type == HW_BREAKPOINT_W);
    assert_true(encoding.attr.exclude_kernel && !encoding.attr.exclude_user &&
                !encoding.attr.exclude_hv);
}

TEST(bad_terms_are_refused)
{
    const char *const cases[][2] = {
        {"cpu_core/umask=256/", "too large for its 8 bits"},
        {"cpu_core/event=-1/", "needs a number"},
        {"cpu_core/config=99999999999999999999/", "needs a number"},
        {"cpu_core/mem-load/", "did you mean mem-loads"},
        {"cpu_core/traffic.unit/", "has no term"},
        {"cpu_core/name=x/", "selects no event"},
        {"../config=1/", "has no PMU"},
        {"mem:8:wx", "mem:ADDRESS"},
    };
    struct encoding encoding;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(encode(cases[i][0], &encoding));
        assert_contains(error.text, cases[i][1]);
    }
}

TEST(an_alias_brings_its_scale_and_unit)
{
    struct event event;

    event_init(&event, "cpu_core/traffic/", 0);
    assert_true(backend_resolve(&event, &(struct catalog){0}, &error));
    assert_near(event.scale, 64.0 / (1 << 20), 0);
    assert_string_equal(event.unit, "MiB");
}

static struct perf_plan *plan_for(const char *events)
{
    static struct event_list list;
    struct notices notices = {0};

    list.count = 0;
    schema_init(&schema);
    assert_true(grammar_parse(events, &list, &error));
    for (size_t i = 0; i < list.count; i++)
        schema.plans[schema_add(&schema, &list.items[i], &error)].wanted = true;
    struct plan *plan = perf_make_plan(&schema, NULL, 0, &notices);
    assert_int_equal(notices.count, 0);
    return (struct perf_plan *)plan;
}

static void assert_slot(const struct perf_slot *slot, int event, int members, uint32_t type,
                        uint64_t config)
{
    assert_int_equal(slot->event, event);
    assert_int_equal(slot->members, members);
    assert_int_equal(slot->attr.type, type);
    assert_int_equal(slot->attr.config, config);
}

TEST(a_group_is_opened_on_each_kind_of_core_that_has_its_events)
{
    struct perf_plan *plan = plan_for("{instructions,ref-cycles,r3c,mem-loads},energy-pkg");

    assert_int_equal(plan->count, 9);
    assert_slot(&plan->slots[1], 1, 4, PERF_TYPE_HARDWARE, (uint64_t)ATOM << 32 | 1);
    assert_slot(&plan->slots[2], 3, 0, ATOM, 0x3c);
    assert_slot(&plan->slots[3], 4, 0, ATOM, 0xd0);
    assert_slot(&plan->slots[4], 2, 0, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    assert_true(plan->slots[4].is_gap);
    assert_slot(&plan->slots[5], 1, 4, PERF_TYPE_HARDWARE, (uint64_t)CORE << 32 | 1);
    assert_slot(&plan->slots[6], 2, 0, PERF_TYPE_HARDWARE, (uint64_t)CORE << 32 | 9);
    assert_slot(&plan->slots[8], 4, 0, CORE, 0x1cd);
    assert_contains(schema.plans[5].cause, "for a whole processor");
    free(plan);
}

TEST(an_event_of_one_kind_of_core_counts_nothing_on_the_other)
{
    struct perf_plan *plan = plan_for("cpu_core/event=0xc0/");
    const struct perf_event_attr *other = &plan->slots[1].attr;

    assert_int_equal(plan->count, 3);
    assert_slot(&plan->slots[1], 1, 1, PERF_TYPE_HARDWARE, (uint64_t)ATOM << 32);
    assert_true(other->exclude_user && other->exclude_kernel && other->exclude_hv);
    assert_slot(&plan->slots[2], 1, 1, CORE, 0xc0);
    free(plan);
}

TEST(a_full_schema_fits_two_kinds_of_core)
{
    struct buffer events = {0};

    for (int i = 1; i < EVENTS_MAX; i++)
        buffer_format(&events, "%sr%x", i > 1 ? "," : "", i);
    struct perf_plan *plan = plan_for(buffer_string(&events));
    assert_int_equal(plan->count, 1 + 2 * (EVENTS_MAX - 1));
    free(plan);
    buffer_free(&events);
}

TEST(the_cores_readings_are_added_before_they_are_scaled)
{
    struct reading sum = READING_OF_NO_CORE;

    reading_combine(&sum, &(struct reading){.value = 900, .enabled = 103, .running = 90});
    reading_combine(&sum, &(struct reading){.value = 50, .enabled = 100, .running = 10});
    struct value value = value_between(&(struct reading){0}, &sum, 100);
    assert_int_equal(value.state, VALUE_EXACT);
    assert_near(value.amount, 950, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_give_the_kernels_numbers),
        cmocka_unit_test(bad_terms_are_refused),
        cmocka_unit_test(an_alias_brings_its_scale_and_unit),
        cmocka_unit_test(a_group_is_opened_on_each_kind_of_core_that_has_its_events),
        cmocka_unit_test(an_event_of_one_kind_of_core_counts_nothing_on_the_other),
        cmocka_unit_test(a_full_schema_fits_two_kinds_of_core),
        cmocka_unit_test(the_cores_readings_are_added_before_they_are_scaled),
    };

    return cmocka_run_group_tests(tests, make_sysfs, remove_sysfs);
}

/* The readers of host facts, on made-up files of /proc and of both versions of cgroups. */
#include "collect/host/cgroup.h"
#include "collect/host/processors.h"
#include "core/text.h"
#include "testing.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/pptop-host-XXXXXX";

/* The paths are relative to the folder. */
static void put(const char *path, const char *text)
{
    char parent[256];

    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0700);
    }
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static struct host_facts read_cgroup(struct cgroup_reader *reader, const char *membership)
{
    struct host_facts facts = {{[HOST_PROCESSORS] = 8, [HOST_ALLOWED] = 2}, .texts = {"2-3"}};

    cgroup_reader_follow(reader, membership, "mountinfo");
    cgroup_reader_read(reader, &facts);
    return facts;
}

TEST(in_cgroup_2_the_ancestor_that_throttles_is_found)
{
    static struct cgroup_reader reader;

    put("mountinfo", "20 1 0:1 / /proc rw - proc proc rw\n30 1 0:2 / two rw - cgroup2 none rw\n");
    put("two/pod/cpu.max", "150000 100000\n");
    put("two/pod/cpu.stat", "usage_usec 5\nnr_periods 10\nnr_throttled 1\nthrottled_usec 7\n");
    put("two/pod/cpuset.cpus.effective", "2-3\n");
    put("two/pod/memory.max", "1000\n");
    put("two/pod/memory.current", "990\n");
    put("two/pod/app/cpu.max", "50000 100000\n");
    put("two/pod/app/memory.max", "max\n");
    put("two/pod/app/leaf/cpu.max", "max 100000\n");
    struct host_facts facts = read_cgroup(&reader, "0::/pod/app/leaf");
    assert_int_equal(facts.numbers[HOST_QUOTA_MILLIS], 500);
    assert_int_equal(facts.numbers[HOST_THROTTLED_NS], 0);
    assert_int_equal(facts.numbers[HOST_BY_CPUSET], 1);
    assert_int_equal(facts.numbers[HOST_MEMORY_LIMIT], 1000);

    put("two/pod/cpu.stat", "usage_usec 9\nnr_periods 20\nnr_throttled 9\nthrottled_usec 5007\n");
    facts = read_cgroup(&reader, "0::/pod/app/leaf");
    assert_int_equal(facts.numbers[HOST_QUOTA_MILLIS], 1500);
    assert_int_equal(facts.numbers[HOST_THROTTLED_NS], 5 * NS_PER_MS);
    assert_int_equal(facts.numbers[HOST_THROTTLED_PERIODS], 8);
    assert_string_equal(facts.texts[HOST_CGROUP], "/pod");
    assert_int_equal(read_cgroup(&reader, "0::/../outside").numbers[HOST_QUOTA_KNOWN], 0);
}

TEST(in_cgroup_1_a_container_sees_its_own_cgroup_as_the_mount)
{
    static const char membership[] = "5:cpuset:/\n4:cpu,cpuacct:/docker/ab\n0::/";
    static struct cgroup_reader reader;

    put("mountinfo", "29 1 0:1 / unified rw - cgroup2 none rw\n"
                     "30 1 0:2 / sets rw - cgroup cgroup rw,cpuset\n"
                     "31 1 0:3 /docker/ab one rw shared:3 - cgroup cgroup rw,cpu,cpuacct\n");
    put("one/cpu.cfs_quota_us", "25000\n");
    put("one/cpu.cfs_period_us", "100000\n");
    put("one/cpu.stat", "nr_periods 1\nnr_throttled 1\nthrottled_time 100\n");
    read_cgroup(&reader, membership);
    put("one/cpu.stat", "nr_periods 4\nnr_throttled 3\nthrottled_time 900\n");
    struct host_facts facts = read_cgroup(&reader, membership);
    assert_int_equal(facts.numbers[HOST_QUOTA_MILLIS], 250);
    assert_int_equal(facts.numbers[HOST_THROTTLED_NS], 800);
    assert_int_equal(facts.numbers[HOST_PERIODS], 3);
    assert_int_equal(facts.numbers[HOST_BY_CPUSET], 0);

    put("one/cpu.cfs_quota_us", "-1\n");
    facts = read_cgroup(&reader, membership);
    assert_int_equal(facts.numbers[HOST_QUOTA_KNOWN], 1);
    assert_int_equal(facts.numbers[HOST_QUOTA_MILLIS], 0);
}

TEST(only_allowed_processors_count_as_busy_or_stolen)
{
    struct processor_times times = {0};
    struct processor_mask mask = {0};
    struct host_facts first = {0}, facts = {.numbers[HOST_SPAN_NS] = NS_PER_S};

    CPU_SET(0, mask.sets);
    CPU_SET(1, mask.sets);
    put("stat", "cpu  9 9 9 9 9 9 9 9\ncpu0 1 0 0 10 0 0 0 5 0 0\ncpu1 1 0 0 10 0 0 0 5 0 0\n"
                "cpu3 1 0 0 10 0 0 0 5 0 0\nintr 5\n");
    processors_read(&times, "stat", &mask, &first);
    put("stat", "cpu  9 9 9 9 9 9 9 9\ncpu0 71 0 0 10 0 0 0 35 0 0\ncpu1 51 0 0 50 10 0 0 5 0 0\n"
                "cpu3 1 0 0 100 0 0 0 15 0 0\nintr 5\n");
    processors_read(&times, "stat", &mask, &facts);
    assert_int_equal(facts.numbers[HOST_PROCESSORS], 3);
    assert_int_equal(facts.numbers[HOST_BUSY_NS], 1200 * NS_PER_MS);
    assert_int_equal(facts.numbers[HOST_STEAL_NS], 300 * NS_PER_MS);
    assert_int_equal(facts.numbers[HOST_OTHER_IDLE_NS], 900 * NS_PER_MS);
    assert_string_equal(facts.texts[HOST_MASK], "0-1");
    free(times.items);
}

TEST(a_full_list_keeps_the_busiest_competitors)
{
    struct host_facts facts = {0};

    for (char name[] = "a"; *name <= 'z'; ++*name)
        host_facts_add_competitor(&facts, name, *name, *name == 'c' ? 1000 : (uint64_t)*name);
    assert_int_equal(facts.competitor_count, COMPETITORS_MAX);
    assert_string_equal(facts.competitors[0].name, "c");
    assert_string_equal(facts.competitors[1].name, "z");
    assert_string_equal(facts.competitors[COMPETITORS_MAX - 1].name, "t");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_cgroup_2_the_ancestor_that_throttles_is_found),
        cmocka_unit_test(in_cgroup_1_a_container_sees_its_own_cgroup_as_the_mount),
        cmocka_unit_test(only_allowed_processors_count_as_busy_or_stolen),
        cmocka_unit_test(a_full_list_keeps_the_busiest_competitors),
    };

    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return failed;
}

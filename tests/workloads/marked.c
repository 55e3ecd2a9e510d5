/* Programs with markers and known counts. The argument names one. */
#include <errno.h>
#include <linux/perf_event.h>
#include <pptop.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "known.h"

static void in_region(const char *name, long pages)
{
    pptop_region_begin(name);
    if (pages)
        touch(pages);
    pptop_region_end(name);
}

/* outer: 5 calls of 700 faults. outer/inner: 10 of 300, with 4096 units each. gc: 3 of 1000. */
static void nested(void)
{
    touch(2000);
    for (int call = 0; call < 5; call++) {
        pptop_region_begin("outer");
        touch(100);
        for (int i = 0; i < 2; i++) {
            pptop_region_begin("inner");
            touch(300);
            pptop_region_units(4096);
            pptop_region_end("inner");
        }
        pptop_region_end("outer");
    }
    for (int i = 0; i < 3; i++) {
        pptop_gc_begin();
        touch(1000);
        pptop_gc_end();
    }
}

/* 500 faults in the first call, then 10, 20, ... 100. */
static void spread(void)
{
    in_region("varied", 500);
    for (long i = 1; i <= 10; i++)
        in_region("varied", 10 * i);
}

static void *worker(void *unused)
{
    for (int i = 0; i < 50; i++)
        in_region("shared", 20);
    return unused;
}

static void on_threads(void *(*routine)(void *), int count)
{
    pthread_t threads[300];

    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, routine, NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void threads(void)
{
    on_threads(worker, 8);
}

static void *brief_worker(void *unused)
{
    in_region("brief", 5);
    return unused;
}

static void churn(void)
{
    for (int i = 0; i < 300; i++)
        on_threads(brief_worker, 4);
}

static void instructions(void)
{
    loop(5000000);
    for (int i = 0; i < 20; i++) {
        pptop_region_begin("loop");
        loop(500000);
        pptop_region_end("loop");
    }
}

static void steady(void)
{
    for (int i = 0; i < 6000; i++) {
        pptop_region_begin("request");
        in_region("parse", 20);
        pptop_region_units(100);
        pptop_gc_begin();
        touch(10);
        pptop_gc_end();
        pptop_region_end("request");
        usleep(10000);
    }
}

static void *leave_open(void *unused)
{
    pptop_region_begin("abandoned");
    return unused;
}

static void misuse(void)
{
    char name[5000];

    errno = 42;
    pptop_region_end("never-begun");
    pptop_gc_end();
    pptop_region_units(1);
    in_region(NULL, 0);
    printf("errno %d\n", errno);
    fflush(stdout);
    on_threads(leave_open, 1);
    pptop_region_begin("forking");
    if (fork() == 0) {
        in_region("child", 100);
        _exit(0);
    }
    wait(NULL);
    pptop_region_end("forking");
    in_region("=cmd(),\"x\"\x1b[2J", 0);
    memset(name, 'n', sizeof name - 1);
    name[sizeof name - 1] = '\0';
    in_region(name, 0);
    for (int i = 0; i < 40; i++)
        pptop_region_begin("d");
    for (int i = 0; i < 40; i++)
        pptop_region_end("d");
    for (int i = 0; i < 300; i++) {
        snprintf(name, sizeof name, "many-%d", i);
        in_region(name, 0);
    }
}

/* The program's own file takes the numbers of the counters, and must lose no data to them. */
static void reuse_descriptors(void)
{
    int ends[2];
    char text[16] = "";

    in_region("before", 10);
    close_all();
    if (pipe(ends) != 0 || write(ends[1], "intact", 6) != 6)
        exit(1);
    while (dup(ends[0]) >= 0)
        continue;
    for (int i = 0; i < 3; i++)
        in_region("after", 10);
    if (read(ends[0], text, sizeof text - 1) > 0)
        puts(text);
}

static void scribble(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];

    in_region("before", 10);
    while (maps && fgets(line, sizeof line, maps)) {
        char *dash, *start = (char *)strtoul(line, &dash, 16),
                    *end = (char *)strtoul(dash + 1, NULL, 16);
        for (uint64_t noise = 1; strstr(line, "/SYSV") && start < end; start++)
            *start = (char)((noise = noise * 6364136223846793005ULL + 1) >> 56);
    }
    if (maps)
        fclose(maps);
    nested();
    threads();
    puts("survived");
}

/* Regions after all that a daemon may give up. They are mapped only as they are first used. */
static void restricted(void)
{
    if (geteuid() == 0 && setuid(65534) != 0)
        fail("setuid");
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
    nested();
    printf("mlockall %d\n", mlockall(MCL_CURRENT | MCL_FUTURE));
    in_region("locked", 0);
}

static void *volatile kept;

/* 1000 allocations of 100 bytes, and three more of 5000 in all. */
static void *allocate(void *unused)
{
    void *aligned = NULL;

    pthread_setname_np(pthread_self(), "allocator");
    pptop_region_begin("allocate");
    for (int i = 0; i < 1000; i++)
        free(kept = malloc(100));
    free(kept = realloc(kept = calloc(10, 100), 3000));
    if (posix_memalign(&aligned, 64, 1000) == 0)
        free(aligned);
    pptop_region_end("allocate");
    return unused;
}

static void heap(void)
{
    free(kept = malloc(50000000));
    on_threads(allocate, 1);
}

/* The descriptor that the markers read, or -1. */
static int find_counter(void)
{
    uint64_t id;

    for (int fd = 3; fd < 8192; fd++)
        if (ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0)
            return fd;
    return -1;
}

/* Prints the nanoseconds that a begin and end pair takes, and those of its two reads. */
static void cost(void)
{
    enum { PAIRS = 200000 };
    uint64_t data[64];

    in_region("empty", 0);
    int fd = find_counter();
    double start = seconds(CLOCK_MONOTONIC);
    for (int i = 0; i < PAIRS; i++) {
        pptop_region_begin("empty");
        pptop_region_end("empty");
    }
    double middle = seconds(CLOCK_MONOTONIC);
    for (int i = 0; i < 2 * PAIRS && read(fd, data, sizeof data) > 0; i++)
        continue;
    printf("%.2f %.2f\n", (middle - start) * 1e9 / PAIRS,
           (seconds(CLOCK_MONOTONIC) - middle) * 1e9 / PAIRS);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {{"nested", nested},
                    {"spread", spread},
                    {"threads", threads},
                    {"churn", churn},
                    {"instructions", instructions},
                    {"steady", steady},
                    {"misuse", misuse},
                    {"reuse", reuse_descriptors},
                    {"scribble", scribble},
                    {"restricted", restricted},
                    {"heap", heap},
                    {"cost", cost}};

    for (size_t i = 0; argc == 2 && i < sizeof programs / sizeof *programs; i++) {
        if (strcmp(argv[1], programs[i].name) == 0) {
            programs[i].run();
            return 0;
        }
    }
    return 2;
}

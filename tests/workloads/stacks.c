/*
 * Targets with known stacks, built without frame pointers. Usage: stacks MODE MILLISECONDS [ARG].
 * The time is CPU time.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline, used))
#define INLINE static inline __attribute__((always_inline))
/* After a call, so that it is no jump. */
#define STAY() __asm__ volatile("" ::: "memory")

enum { TURN = 300000, PAGE = 4096 };

static long milliseconds;
static const char *argument;

INLINE void spin(long count)
{
    for (long i = 0; i < count; i++)
        __asm__ volatile("" : "+r"(i));
}

static KEEP long used_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* One loop serves both, since the speed of two would depend on their alignment. */
KEEP void work(long count)
{
    spin(count);
}

KEEP void three_quarters(long count)
{
    work(3 * count);
    STAY();
}

KEEP void one_quarter(long count)
{
    work(count);
    STAY();
}

/* The turns differ in length, so that they keep no step with the sampling. */
KEEP void split(void)
{
    for (long end = used_ms() + milliseconds; used_ms() < end;) {
        /* NOLINTNEXTLINE(bugprone-signal-handler): the only signal is one that it raises itself. */
        long count = TURN / 2 + random() % TURN;
        three_quarters(count);
        one_quarter(count);
    }
}

/* Does ARG turns, and prints the microseconds that they took. */
static void fixed(void)
{
    for (long turns = strtol(argument, NULL, 10); turns > 0; turns--)
        three_quarters(TURN);
    printf("%ld\n", (long)clock());
}

KEEP void *in_thread(void *name)
{
    pthread_setname_np(pthread_self(), name);
    split();
    return NULL;
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void start_idle(long count)
{
    pthread_attr_t small;
    pthread_t thread;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 17);
    for (long i = 0; i < count; i++)
        pthread_create(&thread, &small, idle, NULL);
}

/* A thread born late, beside ARG idle ones; then a forked child; then an exec. */
static void family(void)
{
    char time[32];
    pthread_t thread;

    start_idle(strtol(argument, NULL, 10));
    pthread_create(&thread, NULL, in_thread, "late");
    pthread_join(thread, NULL);
    if (fork() == 0) {
        in_thread("child");
        _exit(0);
    }
    wait(NULL);
    snprintf(time, sizeof time, "%ld", milliseconds);
    execl("/proc/self/exe", "stacks", "signal", time, NULL);
}

/* Says "ready" beside ARG idle threads, and starts at the end of its input. */
static void on_cue(void)
{
    start_idle(strtol(argument, NULL, 10));
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    split();
}

KEEP void in_handler(int number)
{
    (void)number;
    split();
    STAY();
}

KEEP void interrupted(void)
{
    signal(SIGUSR1, in_handler);
    raise(SIGUSR1);
    STAY();
}

KEEP void in_vdso(void)
{
    struct timespec now;

    while (used_ms() < milliseconds)
        for (int i = 0; i < 20000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
}

KEEP void through_plt(void)
{
    while (used_ms() < milliseconds)
        for (int i = 0; i < 100000; i++)
            pthread_testcancel();
}

KEEP void in_kernel(void)
{
    static char block[1 << 20];
    int zero = open("/dev/zero", O_RDONLY);

    while (used_ms() < milliseconds && read(zero, block, sizeof block) > 0)
        continue;
    split();
    STAY();
}

KEEP void recurse(long depth)
{
    if (depth > 0)
        recurse(depth - 1);
    else
        split();
    STAY();
}

static void deep(void)
{
    recurse(strtol(argument, NULL, 10));
}

/* Overwrites the frames above its own with noise, or with ARG "loop" with its return address. */
KEEP void smash(void)
{
    uintptr_t *volatile frame = __builtin_frame_address(0);

    for (int i = 0; i < 64; i++)
        frame[i] = *argument != 'l' ? (uintptr_t)random() << i % 32
                   : i % 2          ? (uintptr_t)smash + 16
                                    : (uintptr_t)frame;
    while (used_ms() < milliseconds)
        work(TURN);
    _exit(0);
}

/* Frames that need the frame pointer, which /proc does not give; the first has stale words in it.
 */
KEEP void sleeper(size_t size)
{
    char *volatile room = __builtin_alloca(size);

    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
    room[0] = 0;
}

KEEP void blocked(void)
{
    void *volatile frame = __builtin_frame_address(0);
    long wanted = milliseconds;

    milliseconds = 1;
    recurse(20);
    milliseconds = wanted;
    sleeper(1000);
    (void)frame;
}

KEEP void touch(char *memory, long pages)
{
    for (long i = 0; i < pages; i++)
        ((volatile char *)memory)[i * PAGE] = 1;
}

KEEP void touch_three(char *memory, long pages)
{
    touch(memory, 3 * pages);
    STAY();
}

KEEP void touch_one(char *memory, long pages)
{
    touch(memory, pages);
    STAY();
}

static void faults(void)
{
    enum { MOST = 400, SIZE = 4 * MOST * PAGE };

    while (used_ms() < milliseconds) {
        long pages = MOST / 2 + random() % (MOST / 2);
        char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise(memory, SIZE, MADV_NOHUGEPAGE);
        touch_three(memory, pages);
        touch_one(memory + 3 * pages * PAGE, pages);
        munmap(memory, SIZE);
    }
}

typedef void worker(long count);

KEEP void call_until_done(worker *function)
{
    for (long end = used_ms() + milliseconds; used_ms() < end;)
        function(TURN);
}

/* Runs `plugin_work` of each library in ARG, which are separated by colons, and unloads it. */
static void plugins(void)
{
    char *paths = (char *)argument;

    for (const char *path; (path = strsep(&paths, ":"));) {
        void *library = dlopen(path, RTLD_NOW);
        call_until_done((worker *)dlsym(library, "plugin_work"));
        dlclose(library);
    }
}

/* Loads the library ARG, says "ready", and runs it once its input has ended. */
static void plugin_on_cue(void)
{
    worker *function = (worker *)dlsym(dlopen(argument, RTLD_NOW), "plugin_work");

    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    call_until_done(function);
}

/* Code with a frame pointer in anonymous memory. ARG is its name: "" for none; "late" at the end.
 */
static void compiled(void)
{
#ifdef __x86_64__
    static const unsigned char loop[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff,
                                         0xcf, 0x75, 0xfb, 0x5d, 0xc3};
#else
    static const uint32_t loop[] = {0xa9bf7bfd, 0x910003fd, 0xf1000400,
                                    0x54ffffe1, 0xa8c17bfd, 0xd65f03c0};
#endif
    char *code =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char path[64];

    memcpy(code, loop, sizeof loop);
    __builtin___clear_cache(code, code + sizeof loop);
    if (strcmp(argument, "late") == 0)
        call_until_done((worker *)code);
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = *argument ? fopen(path, "w") : NULL;
    if (map) {
        fprintf(map, "%lx %zx %s\n", (unsigned long)code, sizeof loop, argument);
        fclose(map);
    }
    if (strcmp(argument, "late") != 0)
        call_until_done((worker *)code);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"split", split},       {"fixed", fixed},
                 {"blocked", blocked},   {"family", family},
                 {"cue", on_cue},        {"signal", interrupted},
                 {"vdso", in_vdso},      {"kernel", in_kernel},
                 {"deep", deep},         {"smash", smash},
                 {"faults", faults},     {"plugins", plugins},
                 {"compiled", compiled}, {"plugin-cue", plugin_on_cue},
                 {"plt", through_plt}};

    for (size_t i = 0; argc > 2 && i < sizeof modes / sizeof *modes; i++)
        if (strcmp(argv[1], modes[i].name) == 0) {
            milliseconds = strtol(argv[2], NULL, 10);
            argument = argc > 3 ? argv[3] : "";
            modes[i].run();
            return 0;
        }
    return 2;
}

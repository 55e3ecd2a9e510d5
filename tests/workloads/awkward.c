/* Programs that an injected library could disturb. The argument names one. */
#include "known.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static atomic_bool done;

static void *nothing(void *unused)
{
    return unused;
}

/* Long enough to have its scheduler figures read at its exit. */
static void *nap(void *unused)
{
    usleep(600);
    return unused;
}

static void on_thread(void *(*routine)(void *))
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, routine, NULL) != 0 || pthread_join(thread, NULL) != 0)
        fail("pthread_create");
}

static void threads(void)
{
    pthread_t started[4];

    for (int i = 0; i < 4; i++)
        pthread_create(&started[i], NULL, nap, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(started[i], NULL);
}

static void *churn(void *unused)
{
    for (int i = 0; i < 40; i++)
        on_thread(i % 4 ? nothing : nap);
    done = true;
    return unused;
}

/* Relies on open returning the lowest free descriptor, while threads start and exit. */
static void lowest_descriptor(void)
{
    pthread_t thread;
    int wrong = 0;

    pthread_create(&thread, NULL, churn, NULL);
    while (!done) {
        close(0);
        sched_yield();
        wrong += open("/dev/null", O_RDONLY) != 0;
    }
    pthread_join(thread, NULL);
    DIR *fds = opendir("/proc/self/fd");
    for (const struct dirent *entry; fds && (entry = readdir(fds));)
        printf("%s ", entry->d_name);
    printf("%d wrong\n", wrong);
    if (fds)
        closedir(fds);
}

static void no_descriptors(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
    threads();
}

static void lock_memory(void)
{
    struct rlimit limit;

    getrlimit(RLIMIT_MEMLOCK, &limit);
    limit.rlim_cur = limit.rlim_max < 8 << 20 ? limit.rlim_max : 8 << 20;
    /* Root has no limit. */
    if (setrlimit(RLIMIT_MEMLOCK, &limit) != 0 || (geteuid() == 0 && setuid(65534) != 0))
        fail("setuid");
    printf("mlockall %d\n", mlockall(MCL_CURRENT));
}

static void forbid_tsc(void)
{
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
    threads();
    if (fork() == 0)
        _exit(0);
    wait(NULL);
}

static void strict_seccomp(void)
{
    syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 0, NULL);
    syscall(SYS_exit, write(STDOUT_FILENO, "strict\n", 7));
}

/* Kills the process at that call, or at every other. */
static void install_filter(unsigned call, bool is_fatal)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, call, !is_fatal, is_fatal),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };

    syscall(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &(struct sock_fprog){4, rules});
}

static void seccomp_filter(void)
{
    install_filter(SYS_exit_group, false);
    exit(5);
}

static void exec_threads(void)
{
    execl("/proc/self/exe", "awkward", "threads", NULL);
}

static void filter_and_exec(void)
{
    install_filter(SYS_shmctl, true);
    exec_threads();
}

/* The library cannot even ask whether there is a filter. */
static void forbid_prctl(void)
{
    install_filter(SYS_prctl, true);
    exec_threads();
}

static void *disable_and_touch(void *unused)
{
    prctl(PR_SET_NAME, "disabler");
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
    touch(1000);
    while (seconds(CLOCK_THREAD_CPUTIME_ID) < 0.05)
        loop(50000);
    return unused;
}

static void disable_counters(void)
{
    on_thread(disable_and_touch);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {{"threads", threads},
                    {"lowest-descriptor", lowest_descriptor},
                    {"no-descriptors", no_descriptors},
                    {"lock-memory", lock_memory},
                    {"forbid-tsc", forbid_tsc},
                    {"strict-seccomp", strict_seccomp},
                    {"seccomp-filter", seccomp_filter},
                    {"filter-and-exec", filter_and_exec},
                    {"forbid-prctl", forbid_prctl},
                    {"disable-counters", disable_counters}};

    for (size_t i = 0; argc == 2 && i < sizeof programs / sizeof *programs; i++) {
        if (strcmp(argv[1], programs[i].name) == 0) {
            programs[i].run();
            printf("%s done\n", argv[1]);
            return 0;
        }
    }
    return 2;
}

/* Interposes on the starts and exits of threads and processes. */
#include "boehm.h"
#include "heap.h"
#include "interpose.h"
#include "lifecycle.h"
#include "regions.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <threads.h>

DECLARE_NEXT(pthread_create);
DECLARE_NEXT(thrd_create);
DECLARE_NEXT(_exit);

/* Not from malloc: a free in the new thread would give it an arena that it might never need. */
static struct start {
    bool taken;
    union {
        void *(*posix)(void *);
        thrd_start_t c11;
    } routine;
    void *argument;
    uint64_t created_ns;
} starts[4096];

static pthread_key_t exit_key;
static int live_threads = 1;
static pid_t own_pid; /* tells a child of vfork, which shares all these variables */

static void on_thread_exit(void *rounds)
{
    /* One more round of destructors, so that the program's own are counted first. */
    if (rounds == (void *)1) {
        pthread_setspecific(exit_key, (void *)2);
        return;
    }
    lifecycle_exit(false);
    ADD(live_threads, -1);
}

static void on_fork_child(void)
{
    if (!attached_segment)
        return;
    live_threads = 1;
    own_pid = getpid();
    heap_forget();
    regions_on_fork_child();
    /* Its parent is outside its PID namespace, so its ids are not those that pptop sees. */
    if (getppid() == 0)
        segment_detach(WARNING_PID_NAMESPACE);
    lifecycle_start(MESSAGE_FORK, 0);
}

static void set_up(void)
{
    int saved = errno;

    /* Now, as they may be needed where looking them up is not safe. */
    (void)NEXT(_exit);
    (void)NEXT(pthread_create);
    segment_attach();
    if (attached_segment && (!regions_init() || pthread_key_create(&exit_key, on_thread_exit) != 0))
        attached_segment = NULL;
    if (attached_segment) {
        own_pid = getpid();
        pthread_setspecific(exit_key, (void *)1);
        pthread_atfork(NULL, NULL, on_fork_child);
        lifecycle_start(MESSAGE_EXEC, 0);
        boehm_install_hook();
    }
    errno = saved;
}

__attribute__((constructor)) static void on_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, set_up);
}

__attribute__((destructor)) static void on_process_exit(void)
{
    if (!attached_segment || getpid() != own_pid)
        return;
    regions_on_exit();
    lifecycle_exit(LOAD(live_threads) > 1);
}

void _exit(int status)
{
    on_process_exit();
    NEXT(_exit)(status);
    __builtin_unreachable();
}

void _Exit(int status)
{
    _exit(status);
}

/* NULL if the thread is to start as it would without us. */
static struct start *prepare(void *argument)
{
    on_load();
    for (size_t i = 0; attached_segment && i < sizeof starts / sizeof *starts; i++) {
        if (!LOAD(starts[i].taken) &&
            !__atomic_exchange_n(&starts[i].taken, true, __ATOMIC_ACQUIRE)) {
            starts[i].argument = argument;
            starts[i].created_ns = clock_ns(CLOCK_MONOTONIC);
            ADD(live_threads, 1);
            return &starts[i];
        }
    }
    return NULL;
}

static void abandon(struct start *start)
{
    ADD(live_threads, -1);
    STORE(start->taken, false);
}

static struct start begin(struct start *slot)
{
    struct start start = *slot;

    STORE(slot->taken, false);
    pthread_setspecific(exit_key, (void *)1);
    lifecycle_start(MESSAGE_THREAD_START, start.created_ns);
    return start;
}

static void *run_posix(void *argument)
{
    struct start start = begin(argument);

    return start.routine.posix(start.argument);
}

static int run_c11(void *argument)
{
    struct start start = begin(argument);

    return start.routine.c11(start.argument);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument)
{
    struct start *start = prepare(argument);

    if (!start)
        return NEXT(pthread_create)(thread, attributes, routine, argument);
    start->routine.posix = routine;
    int result = NEXT(pthread_create)(thread, attributes, run_posix, start);
    if (result != 0)
        abandon(start);
    return result;
}

int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    struct start *start = prepare(argument);

    if (!start)
        return NEXT(thrd_create)(thread, routine, argument);
    start->routine.c11 = routine;
    int result = NEXT(thrd_create)(thread, run_c11, start);
    if (result != thrd_success)
        abandon(start);
    return result;
}

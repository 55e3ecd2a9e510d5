/* Gets between the program and the births and ends of its threads and processes. */
#include "collectors.h"
#include "interpose.h"
#include "life.h"
#include "regions.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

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
    uint64_t asked_ns;
} starts[4096];

static pthread_key_t exit_key;
static int live_threads = 1;
static pid_t own_pid; /* tells a child of vfork, which shares all of this */

static void on_thread_exit(void *rounds)
{
    /* Once more round, so that the program's own destructors are counted first. */
    if (rounds == (void *)1) {
        pthread_setspecific(exit_key, (void *)2);
        return;
    }
    regions_on_thread_exit();
    life_farewell(false);
    ADD(live_threads, -1);
}

static void on_fork_child(void)
{
    live_threads = 1;
    own_pid = getpid();
    link_forget_heap();
    regions_on_fork_child();
    life_greet(MESSAGE_FORK, 0);
}

static void set_up(void)
{
    int saved = errno;

    link_attach();
    if (link_shared && pthread_key_create(&exit_key, on_thread_exit) != 0)
        link_shared = NULL;
    /* Now, as it may be needed where looking it up is not safe. */
    (void)NEXT(_exit);
    if (link_shared) {
        own_pid = getpid();
        pthread_setspecific(exit_key, (void *)1);
        pthread_atfork(NULL, NULL, on_fork_child);
        life_greet(MESSAGE_EXEC, 0);
        collectors_hook();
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
    if (!link_shared || getpid() != own_pid)
        return;
    regions_on_thread_exit();
    life_farewell(LOAD(live_threads) > 1);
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
    for (size_t i = 0; link_shared && i < sizeof starts / sizeof *starts; i++) {
        if (!LOAD(starts[i].taken) &&
            !__atomic_exchange_n(&starts[i].taken, true, __ATOMIC_ACQUIRE)) {
            starts[i].argument = argument;
            starts[i].asked_ns = link_clock(CLOCK_MONOTONIC);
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

static struct start begin(struct start *shared_start)
{
    struct start start = *shared_start;

    STORE(shared_start->taken, false);
    pthread_setspecific(exit_key, (void *)1);
    life_greet(MESSAGE_THREAD, start.asked_ns);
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

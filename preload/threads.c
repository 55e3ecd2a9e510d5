/* Gets between the program and the births and ends of its threads and processes. */
#include "collectors.h"
#include "interpose.h"
#include "life.h"
#include "post.h"
#include "regions.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

DECLARE_NEXT(pthread_create);
DECLARE_NEXT(thrd_create);
DECLARE_NEXT(pthread_setname_np);
DECLARE_NEXT(prctl);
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
    post_close_line();
    regions_on_fork_child();
    life_greet(MESSAGE_FORK, 0);
}

static void set_up(void)
{
    int saved = errno;

    link_attach();
    if (link_shared && pthread_key_create(&exit_key, on_thread_exit) != 0)
        link_shared = NULL;
    /* Now, as they may be needed where looking them up is not safe. */
    (void)NEXT(_exit);
    (void)NEXT(prctl);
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

int pthread_setname_np(pthread_t thread, const char *name)
{
    int result = NEXT(pthread_setname_np)(thread, name);

    if (result == 0)
        collectors_note_name(name);
    return result;
}

int prctl(int option, ...)
{
    unsigned long values[4];
    va_list arguments;

    va_start(arguments, option);
    for (size_t i = 0; i < 4; i++)
        values[i] = va_arg(arguments, unsigned long);
    va_end(arguments);
    /* Either precedes a seccomp filter, under which any call of ours could be fatal. */
    if (option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP) {
        post_close_line();
        link_withdraw(WARNING_SANDBOX);
    }
    int result = NEXT(prctl)(option, values[0], values[1], values[2], values[3]);
    if (result == 0 && option == PR_SET_NAME && link_shared) {
        char name[16] = "";
        memcpy(name, (const char *)values[0], strnlen((const char *)values[0], sizeof name - 1));
        collectors_note_name(name);
    }
    return result;
}

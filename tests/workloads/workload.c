/*
 * A target with known counts. Its arguments are a script of steps, done in order:
 *
 *   name=N       name this thread (\xHH gives any byte)
 *   touch=N      touch N fresh pages: N page faults
 *   loop=N       retire 2 * N instructions
 *   spin=MS      use MS of CPU time            sleep=MS   sleep
 *   naps=N       sleep N times for 100 us: N voluntary switches
 *   say=TEXT     print a line                  wait       wait for a line, or the end of input
 *   park         sleep for ever                exit=N     end the process
 *   raise=N      raise a signal                quit       pthread_exit
 *   errno        print errno as this thread or child found it
 *   subreaper    adopt orphaned descendants
 *   sandbox      from now on, any system call but read, write and exit_group is fatal
 *   closeall     close every descriptor from 3 on
 *   exec ...     replace the process with the remaining arguments
 *   join         wait for the threads and children that this thread has started
 *   pingpong=N   starts a partner, says ready and waits; then prints the microseconds that each
 *                hand-over of N round trips over pipes took
 *   time=N [ ]   do the steps N times, and print the microseconds each took
 *   repeat=N [ ] do the steps N times; for ever if N is 0
 *   threads=N [ ]  start N threads on the steps; % in a name is the thread's number
 *   serial=N [ ]   the same, one after the other
 *   cancelled=N [ ]  the same, on the least stack, each cancelled as soon as it is made
 *   c11=N [ ]      the same, with thrd_create
 *   forks=N [ ]    start N child processes on the steps
 *   clone [ ]      start a child process by the bare system call, unseen by the C library
 */
#include "known.h"

#include <errno.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

struct script {
    char **steps, **end;
    long number;
};

struct started {
    pthread_t *threads;
    size_t count;
};

static void run(struct script script);

static void spin(long ms)
{
    for (double end = seconds(CLOCK_THREAD_CPUTIME_ID) + (double)ms / 1e3;
         seconds(CLOCK_THREAD_CPUTIME_ID) < end;)
        loop(50000);
}

static void set_name(const char *pattern, long number)
{
    char name[64] = "";

    for (size_t length = 0; *pattern && length < 32; pattern++) {
        if (*pattern == '%') {
            length += (size_t)snprintf(name + length, sizeof name - length, "%ld", number);
        } else if (strncmp(pattern, "\\x", 2) == 0 && strlen(pattern) >= 4) {
            name[length++] = (char)strtol((char[]){pattern[2], pattern[3], '\0'}, NULL, 16);
            pattern += 3;
        } else {
            name[length++] = *pattern;
        }
    }
    prctl(PR_SET_NAME, name);
}

static void sandbox(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_read, 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_write, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_exit_group, 1, 0),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){6, rules}) != 0)
        fail("sandbox");
}

static void wait_for_line(void)
{
    for (char c = 0; c != '\n' && read(STDIN_FILENO, &c, 1) == 1;)
        continue;
}

static void *echo(void *argument)
{
    const int *fds = argument;

    for (char c; read(fds[0], &c, 1) == 1 && write(fds[3], &c, 1) == 1;)
        continue;
    return NULL;
}

static void ping_pong(long trips)
{
    int fds[4];
    pthread_t partner;
    char c = 0;

    if (pipe(fds) != 0 || pipe(fds + 2) != 0 || pthread_create(&partner, NULL, echo, fds) != 0)
        fail("pingpong");
    dprintf(STDOUT_FILENO, "ready\n");
    wait_for_line();
    double start = seconds(CLOCK_MONOTONIC);
    for (long i = 0; i < trips && write(fds[1], &c, 1) == 1 && read(fds[2], &c, 1) == 1; i++)
        continue;
    dprintf(STDOUT_FILENO, "%.3f\n", (seconds(CLOCK_MONOTONIC) - start) * 5e5 / (double)trips);
    close(fds[1]);
    pthread_join(partner, NULL);
}

static void *run_thread(void *argument)
{
    struct script script = *(struct script *)argument;

    free(argument);
    run(script);
    return NULL;
}

static int run_c11_thread(void *argument)
{
    return run_thread(argument) != NULL;
}

static void join(struct started *started)
{
    while (started->count > 0)
        pthread_join(started->threads[--started->count], NULL);
}

static void start_threads(struct started *started, const char *kind, long count,
                          struct script block)
{
    bool is_cancelled = strncmp(kind, "cancelled", 9) == 0;
    pthread_attr_t small_stack;

    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack,
                              is_cancelled ? (size_t)PTHREAD_STACK_MIN : (size_t)256 * 1024);
    pthread_t *threads =
        realloc(started->threads, (started->count + (size_t)count) * sizeof *threads);
    if (!threads)
        fail("realloc");
    started->threads = threads;
    for (block.number = 0; block.number < count; block.number++) {
        struct script *own = malloc(sizeof *own);
        pthread_t *thread = &started->threads[started->count++];
        *own = block;
        if (kind[1] == '1' ? thrd_create(thread, run_c11_thread, own) != thrd_success
                           : pthread_create(thread, &small_stack, run_thread, own) != 0)
            fail("pthread_create");
        if (is_cancelled)
            pthread_cancel(*thread);
        if (*kind == 's' || is_cancelled)
            pthread_join(started->threads[--started->count], NULL);
    }
}

static void start_children(bool bare, long count, struct script block)
{
    for (block.number = 0; block.number < count; block.number++) {
        long pid = bare ? syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork();
        if (pid < 0)
            fail("fork");
        if (pid == 0) {
            run(block);
            _exit(0);
        }
    }
}

static bool is(const char *step, const char *word)
{
    size_t length = strlen(word);

    return strncmp(step, word, length) == 0 && (step[length] == '=' || step[length] == '\0');
}

static void run_block(struct started *started, const char *step, long n, struct script block)
{
    if (is(step, "threads") || is(step, "serial") || is(step, "c11") || is(step, "cancelled")) {
        start_threads(started, step, n, block);
    } else if (is(step, "forks") || is(step, "clone")) {
        start_children(is(step, "clone"), n ? n : 1, block);
    } else {
        double start = seconds(CLOCK_MONOTONIC);
        for (long i = 0; i < n || n == 0; i++)
            run(block);
        if (is(step, "time"))
            dprintf(STDOUT_FILENO, "%.3f\n", (seconds(CLOCK_MONOTONIC) - start) * 1e6 / (double)n);
    }
}

static void run_step(const char *step, const char *text, long n, long number)
{
    if (is(step, "name"))
        set_name(text, number);
    else if (is(step, "touch"))
        touch(n);
    else if (is(step, "loop"))
        loop(n);
    else if (is(step, "spin"))
        spin(n);
    else if (is(step, "sleep"))
        usleep((useconds_t)n * 1000);
    else if (is(step, "naps"))
        while (n-- > 0)
            usleep(100);
    else if (is(step, "say"))
        dprintf(STDOUT_FILENO, "%s\n", text);
    else if (is(step, "wait"))
        wait_for_line();
    else if (is(step, "park"))
        while (pause() < 0)
            continue;
    else if (is(step, "exit"))
        exit((int)n);
    else if (is(step, "raise"))
        raise((int)n);
    else if (is(step, "quit"))
        pthread_exit(NULL);
    else if (is(step, "errno"))
        dprintf(STDOUT_FILENO, "errno %d\n", errno);
    else if (is(step, "subreaper"))
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    else if (is(step, "sandbox"))
        sandbox();
    else if (is(step, "closeall"))
        close_all();
    else if (is(step, "pingpong"))
        ping_pong(n);
    else
        fail(step);
}

static char **end_of_block(char **step, char **end)
{
    for (int depth = 0; step < end; step++) {
        depth += is(*step, "[") - is(*step, "]");
        if (depth == 0)
            return step;
    }
    fail("a missing ]");
}

static void run(struct script script)
{
    struct started started = {0};

    for (char **step = script.steps; step < script.end; step++) {
        const char *text = strchr(*step, '=') ? strchr(*step, '=') + 1 : "";
        long n = strtol(text, NULL, 10);
        if (step + 1 < script.end && is(step[1], "[")) {
            char **end = end_of_block(step + 1, script.end);
            run_block(&started, *step, n, (struct script){step + 2, end, script.number});
            step = end;
        } else if (is(*step, "join")) {
            join(&started);
            while (wait(NULL) > 0)
                continue;
        } else if (is(*step, "exec")) {
            *script.end = NULL;
            execvp(step[1], step + 1);
            fail(step[1]);
        } else {
            run_step(*step, text, n, script.number);
        }
    }
    free(started.threads);
}

int main(int argc, char **argv)
{
    run((struct script){argv + 1, argv + argc, 0});
    return 0;
}

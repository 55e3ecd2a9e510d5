#include "cli/doctor/known_loops.h"

#include "collect/threads/counter_set.h"
#include "core/memory.h"
#include "core/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The loops are in assembly, so that the compiler changes none of their counts. */
#if defined(__x86_64__)
#define PLAIN "1: dec %0\n jnz 1b"
#define BRANCH_ON_SIGN "test %0, %0\n js 1f\n nop\n 1:"
#define FLUSH_AND_LOAD "clflush (%1)\n mfence\n lfence\n mov (%1), %0\n lfence"
#elif defined(__aarch64__)
#define PLAIN "1: subs %0, %0, #1\n b.ne 1b"
#define BRANCH_ON_SIGN "tbnz %0, #63, 1f\n nop\n 1:"
#define FLUSH_AND_LOAD "dc civac, %1\n dsb sy\n isb\n ldr %0, [%1]\n dsb sy"
#else
#define PLAIN ""
#define BRANCH_ON_SIGN ""
#define FLUSH_AND_LOAD ""
#endif

static void run_loop(enum known_loop loop, uint64_t turns)
{
    /* In the middle of its page, away from what else is used. */
    static _Alignas(4096) uint64_t page[512];
    uint64_t random = 1, loaded;

    if (loop == LOOP_PLAIN)
        __asm__ volatile(PLAIN : "+r"(turns) : : "cc");
    for (; loop == LOOP_RANDOM_BRANCH && turns > 0; turns--) {
        random = random * 6364136223846793005ULL + 1442695040888963407ULL;
        __asm__ volatile(BRANCH_ON_SIGN : : "r"(random) : "cc");
    }
    for (; loop == LOOP_FLUSHED_LOAD && turns > 0; turns--)
        __asm__ volatile(FLUSH_AND_LOAD : "=&r"(loaded) : "r"(page + 256) : "memory");
}

static bool send_byte(int fd)
{
    return send(fd, "", 1, MSG_NOSIGNAL) == 1;
}

static bool await_byte(int fd)
{
    char byte;

    return read(fd, &byte, 1) == 1;
}

/* It says when it is ready and when it has finished, and lives on until it has been read. */
static _Noreturn void be_child(const struct loop_request *request, int fd)
{
    if (send_byte(fd) && await_byte(fd)) {
        run_loop(request->loop, request->turns);
        send_byte(fd);
        await_byte(fd);
    }
    _exit(0);
}

static void take_copies(const struct counter_set *set, struct loop_result *result)
{
    const struct reading zero = {0};

    result->cpu_ns = (double)set->readings[EVENT_TASK_CLOCK].value;
    for (size_t i = 1; i < set->event_count; i++) {
        struct value value = value_between(&zero, &set->readings[i], result->cpu_ns);
        if (i == 1 || value.amount < result->least.amount)
            result->least = value;
        if (i == 1 || value.amount > result->most.amount)
            result->most = value;
    }
}

static bool count_child(const struct backend_chain *chain, int pid, int fd,
                        struct loop_result *result, struct error *error)
{
    struct counter_set set = {0};
    struct accounts none = {0}, gained = {0};

    error_set(
        error, ERROR_SYSTEM,
        "the loop's process ended early; run the test again, and see 'dmesg' if it was killed");
    bool ok = await_byte(fd) && counter_set_open(&set, chain, pid, pid, 0, error);
    if (ok)
        counter_set_start_now(&set, chain->schema, 0);
    ok = ok && send_byte(fd) && await_byte(fd);
    if (ok) {
        counter_set_read(&set, chain->schema, &none, false, &gained);
        take_copies(&set, result);
    }
    counter_set_free(&set);
    return ok;
}

/* A child is counted as a target would be: some faults show only in another thread's counters. */
static bool run_child(const struct backend_chain *chain, const struct loop_request *request,
                      struct loop_result *result, struct error *error)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(error, ERROR_SYSTEM, "cannot make a socket: %s; see 'ulimit -n'",
                         strerror(errno));
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        be_child(request, ends[1]);
    }
    error_set(error, ERROR_SYSTEM, "cannot start a process: %s; see 'ulimit -u'", strerror(errno));
    close(ends[1]);
    bool ok = pid > 0 && count_child(chain, pid, ends[0], result, error);
    close(ends[0]);
    if (pid > 0)
        waitpid(pid, NULL, 0);
    return ok;
}

static bool plan_copies(struct backend_chain *chain, const struct loop_request *request,
                        struct error *error)
{
    struct event event;

    event_init(&event, request->event, MODE_USER);
    for (size_t i = 0; i < request->copies; i++)
        chain->schema->plans[schema_add(chain->schema, &event, error)].wanted = true;
    chain_plan(chain, NULL, 0);
    const char *cause = chain->schema->plans[1].cause;
    return !*cause || error_set(error, ERROR_SYSTEM, "%s", cause);
}

struct loop_result known_loop_count(const struct loop_request *request)
{
    struct loop_result result = {0};
    struct schema *schema = mem_alloc(1, sizeof *schema);
    struct notices notices = {0};
    struct backend_chain chain;
    struct error error;

    schema_init(schema);
    if (!chain_init(&chain, BACKEND_AUTO, schema, &notices, &error) ||
        !plan_copies(&chain, request, &error) || !run_child(&chain, request, &result, &error))
        text_copy(result.cause, sizeof result.cause, error.text);
    else if (result.least.state > VALUE_SCALED)
        text_copy(result.cause, sizeof result.cause,
                  schema->plans[1].misses_cores ? "it is counted on one kind of core only"
                                                : "it got no turn on a counter");
    chain_free(&chain);
    notices_free(&notices);
    free(schema);
    return result;
}

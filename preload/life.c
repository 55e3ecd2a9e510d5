#include "life.h"

#include "link.h"
#include "post.h"
#include "tally.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A burst of new threads must not use up the program's descriptors. */
enum { GREETERS_MAX = 4, SPARE_DESCRIPTORS = 64 };

enum { BRIEF_NS = 500000 };

static int greeters;
/* The last thread of a process ends twice: as a thread, and then with the process. */
static THREAD_LOCAL bool has_departed;
static THREAD_LOCAL uint64_t asked_ns; /* 0 for the first thread of a process */

struct opened {
    int fds[CHANNEL_SLOTS_MAX];
    size_t count;
};

static void close_all(struct opened *opened)
{
    while (opened->count > 0)
        link_close_counter(opened->fds[--opened->count]);
}

static void open_all(const struct recipe *recipe, struct opened *opened)
{
    uint32_t count = LOAD(recipe->slot_count);
    int leader = -1, highest = link_descriptor_limit() - SPARE_DESCRIPTORS;

    for (uint32_t i = 0; i < count && i < CHANNEL_SLOTS_MAX; i++) {
        const struct recipe_slot *slot = &recipe->slots[i];
        int fd = (int)syscall(SYS_perf_event_open, &slot->attr, 0, -1, slot->members ? -1 : leader,
                              PERF_FLAG_FD_CLOEXEC);
        if (fd >= 0)
            opened->fds[opened->count++] = fd;
        if (fd < 0 || fd > highest) {
            close_all(opened);
            return;
        }
        leader = slot->members ? fd : leader;
    }
}

static void enable(const struct recipe *recipe, const struct opened *opened, size_t from, size_t to)
{
    for (size_t i = from; i < to && i < opened->count; i++)
        if (recipe->slots[i].members)
            syscall(SYS_ioctl, opened->fds[i], PERF_EVENT_IOC_ENABLE, 0);
}

static bool announce(struct shared *shared, struct message *message)
{
    const struct recipe *recipe = &shared->recipe;
    struct opened opened;

    opened.count = 0;
    message->generation = LOAD(recipe->generation);
    if (!message->was_counted) {
        message->ppid = message->kind == MESSAGE_THREAD ? 0 : (int)syscall(SYS_getppid);
        open_all(recipe, &opened);
    }
    /* Where it could not open its own, pptop does so for it. */
    message->waits =
        !message->was_counted && (recipe->must_wait || opened.count < recipe->slot_count);
    tally_take(&message->before, TALLIES_CHEAP);
    enable(recipe, &opened, 0, 1);
    if (!message->born_ns)
        message->born_ns = link_clock(CLOCK_MONOTONIC) - message->before.totals[TALLY_CPU_TIME];
    bool sent = post_send(shared, message, opened.fds, opened.count, NULL, 0) == 0;
    /* The hardware groups start last, so as to count next to nothing of this. */
    enable(recipe, &opened, 1, opened.count);
    close_all(&opened);
    return sent;
}

static bool take_turn(struct shared *shared)
{
    uint64_t start_ns = link_clock(CLOCK_MONOTONIC);

    while (ADD(greeters, 1) > GREETERS_MAX) {
        ADD(greeters, -1);
        if (!post_be_patient(shared, start_ns))
            return false;
    }
    return true;
}

static void greet(struct shared *shared, enum message_kind kind, uint64_t born_ns)
{
    int tid = link_tid();
    int32_t *counted = &shared->counted[tid % CHANNEL_THREADS];

    if (tid == shared->root)
        STORE(shared->root_attached, 1);
    if (!LOAD(shared->follows_threads)) {
        /* After an exec it may have been noted before, at its fork. */
        if (tid != shared->root && (kind != MESSAGE_EXEC || LOAD(*counted) != -tid))
            ADD(shared->spawned, 1);
        if (kind != MESSAGE_THREAD)
            STORE(*counted, -tid);
        return;
    }
    if (LOAD(shared->stalled) || !take_turn(shared))
        return;
    if (announce(shared, &(struct message){.kind = kind,
                                           .born_ns = born_ns,
                                           .was_counted = LOAD(*counted) == tid}))
        STORE(*counted, tid);
    ADD(greeters, -1);
}

void life_greet(enum message_kind kind, uint64_t born_ns)
{
    int saved = errno;
    struct shared *shared = link_usable();

    asked_ns = born_ns;
    if (kind == MESSAGE_FORK)
        greeters = has_departed = 0;
    if (shared)
        greet(shared, kind, born_ns);
    errno = saved;
}

static void add_to_totals(struct shared *shared)
{
    struct tallies tallies;
    /* For the others, pptop has the sums that the kernel keeps. */
    uint32_t wanted = (shared->recipe.tallies & ~TALLIES_CHEAP) | TALLY_BIT(TALLY_CPU_TIME);

    has_departed = true;
    tally_take(&tallies, wanted);
    for (int i = 0; i < TALLIES; i++)
        if (tallies.known & TALLY_BIT(i))
            ADD(shared->departed_totals[i], tallies.totals[i]);
    ADD(shared->departed, tallies.known == wanted);
}

/* Spares those that pptop has yet to take, if it can. */
static struct farewell *claim_farewell(struct shared *shared, int tid)
{
    struct farewell *farewell = NULL;

    for (int probe = 0; probe < FAREWELL_PROBES; probe++) {
        farewell = shared_farewell(shared, tid, probe);
        int32_t owner = 0;
        if (__atomic_compare_exchange_n(&farewell->tid, &owner, -1, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE) ||
            (owner == tid && farewell->born_ns == asked_ns))
            break;
    }
    STORE(farewell->tid, -1);
    return farewell;
}

static void leave_farewell(struct shared *shared, int tid)
{
    struct farewell *farewell = claim_farewell(shared, tid);
    /* A file of /proc would cost so brief a thread more than all the rest of this library. */
    bool is_brief = link_clock(CLOCK_MONOTONIC) - asked_ns < BRIEF_NS;

    syscall(SYS_prctl, PR_GET_NAME, farewell->name, 0, 0, 0);
    tally_take(&farewell->tallies, (is_brief ? 0 : shared->recipe.tallies) | TALLIES_CHEAP);
    farewell->born_ns = asked_ns;
    farewell->exit_ns = link_clock(CLOCK_MONOTONIC);
    STORE(farewell->tid, tid);
}

void life_farewell(bool others_die)
{
    int saved = errno;
    struct shared *shared = link_usable();

    if (shared && LOAD(shared->follows_threads)) {
        if (others_die && shared->recipe.tallies)
            post_send(shared, &(struct message){.kind = MESSAGE_EXITING, .waits = 1}, NULL, 0, NULL,
                      0);
        leave_farewell(shared, link_tid());
    } else if (shared && !has_departed && link_tid() != shared->root) {
        add_to_totals(shared);
    }
    errno = saved;
}

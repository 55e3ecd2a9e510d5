#include "client.h"

#include <errno.h>

enum { STALL_NS = 1000000000, FIRST_NAP_NS = 200000, LONGEST_NAP_NS = 50000000 };

static uint64_t clock_offset_ns; /* modulo 2^64 */
static bool has_clock_offset;

/* Start from all zeroes. */
struct wait {
    uint64_t idle_ns;   /* slept since pptop last answered anyone */
    uint64_t served_ns; /* the time of that answer */
    long nap_ns;
};

/*
 * Sleeps for a while, or until `*word` is woken or is not `value`. Returns false, with pptop marked
 * as stalled, if that has died or has answered nobody for a second.
 */
static bool client_wait(struct segment *segment, struct wait *wait, uint32_t *word, uint32_t value)
{
    if (LOAD(segment->stalled))
        return false;
    /* The naps grow, so that many waiting threads do not keep pptop from a processor. */
    wait->nap_ns += wait->nap_ns < LONGEST_NAP_NS ? FIRST_NAP_NS + wait->nap_ns / 4 : 0;
    uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    futex_wait(word, value, wait->nap_ns);
    if (LOAD(*word) != value)
        return true;
    uint64_t served_ns = LOAD(segment->served_ns);
    wait->idle_ns =
        served_ns == wait->served_ns ? wait->idle_ns + clock_ns(CLOCK_MONOTONIC) - start_ns : 0;
    wait->served_ns = served_ns;
    if (wait->idle_ns > STALL_NS || (syscall(SYS_kill, segment->observer, 0) && errno == ESRCH))
        STORE(segment->stalled, 1);
    return true;
}

/* Returns the index of a free message, and its word without the state; or -1. */
static int claim_message(struct segment *segment, uint32_t *use)
{
    struct wait wait = {0};

    do {
        for (int i = 0; i < MESSAGES_MAX; i++) {
            *use = LOAD(segment->message_states[i]);
            if ((*use & STATE_MASK) == STATE_FREE &&
                REPLACE(segment->message_states[i], *use, *use | STATE_WRITING))
                return i;
        }
    } while (client_wait(segment, &wait, &(uint32_t){0}, 0));
    return -1;
}

/* pptop answered after `sent_ns` and before now. If its time says otherwise, the offset is off. */
static void update_clock_offset(const struct segment *segment, uint64_t sent_ns)
{
    uint64_t served_ns = LOAD(segment->served_ns), now_ns = clock_ns(CLOCK_MONOTONIC);

    if (served_ns - LOAD(clock_offset_ns) - sent_ns > now_ns - sent_ns)
        STORE(clock_offset_ns, served_ns - now_ns);
    STORE(has_clock_offset, true);
}

bool client_send(struct segment *segment, struct message *message)
{
    /* A timer that expires after the next scheduler tick is cheaper to set. */
    struct wait wait = {.nap_ns = LONGEST_NAP_NS / 4};
    uint64_t sent_ns = clock_ns(CLOCK_MONOTONIC);
    uint32_t use;

    message->pid = (int)syscall(SYS_getpid);
    message->tid = own_tid();
    int index = LOAD(segment->stalled) ? -1 : claim_message(segment, &use);
    if (index < 0)
        return false;
    uint32_t *word = &segment->message_states[index], waiting = use | STATE_WAITING;
    segment->messages[index] = *message;
    STORE(*word, waiting);
    __atomic_add_fetch(&segment->posted, 1, __ATOMIC_SEQ_CST);
    bool expected = __atomic_exchange_n(&segment->expecting, 0, __ATOMIC_SEQ_CST);
    futex_wake(expected ? &segment->expecting : &segment->posted);
    while (LOAD(*word) == waiting && client_wait(segment, &wait, word, waiting))
        continue;
    if (REPLACE(*word, waiting, use | STATE_ABANDONED))
        return false;
    update_clock_offset(segment, sent_ns);
    return true;
}

uint64_t client_time(uint64_t own_ns)
{
    return LOAD(has_clock_offset) ? own_ns + LOAD(clock_offset_ns) : 0;
}

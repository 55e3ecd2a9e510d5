#include "collect/launch/channel.h"

#include "collect/clock.h"
#include "collect/launch/marker_plan.h"
#include "core/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/shm.h>

static void *relay_wake_ups(void *argument)
{
    enum { FIRST_WAIT_NS = 20000000, LONGEST_WAIT_NS = 640000000 };
    struct channel *channel = argument;
    struct segment *segment = channel->segment;
    uint32_t seen = 0;

    for (long wait_ns = FIRST_WAIT_NS; !__atomic_load_n(&channel->closing, __ATOMIC_SEQ_CST);) {
        futex_wait(&segment->posted, seen, wait_ns);
        uint32_t posted = __atomic_load_n(&segment->posted, __ATOMIC_SEQ_CST);
        if (posted != seen || !__atomic_load_n(&segment->follows_threads, __ATOMIC_RELAXED))
            eventfd_write(channel->event_fd, 1);
        wait_ns += wait_ns < LONGEST_WAIT_NS ? wait_ns / 2 : 0;
        seen = posted;
    }
    return NULL;
}

/* Signals are for the main thread's signalfd. */
static bool start_relay(struct channel *channel)
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    errno = pthread_create(&channel->relay, NULL, relay_wake_ups, channel);
    channel->has_relay = errno == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return channel->has_relay;
}

/* It only sends. The kernel chooses its abstract name, which leaves no file behind. */
static bool open_socket(struct channel *channel, struct address *address)
{
    int fd = channel->socket_fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    address->family = AF_UNIX;
    return shutdown(fd, SHUT_RD) == 0 &&
           bind(fd, (struct sockaddr *)address, sizeof address->family) == 0 &&
           getsockname(fd, (struct sockaddr *)address, &(socklen_t){sizeof *address}) == 0;
}

static bool open_channel(struct channel *channel, int *id)
{
    *id = shmget(IPC_PRIVATE, sizeof *channel->whole, IPC_CREAT | SHM_NORESERVE | 0600);
    struct whole_segment *whole = *id < 0 ? (void *)-1 : shmat(*id, NULL, 0);
    if (*id < 0 || shmctl(*id, IPC_RMID, NULL) != 0 || whole == (void *)-1)
        return false;
    channel->whole = whole;
    struct segment *segment = channel->segment = &whole->head;
    if (getrandom(&channel->secret, sizeof channel->secret, 0) != sizeof channel->secret)
        return false;
    segment->magic = SEGMENT_MAGIC;
    segment->observer = getpid();
    segment->secret = segment->guard = channel->secret;
    channel->event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return channel->event_fd >= 0 && open_socket(channel, &segment->address) &&
           start_relay(channel);
}

struct channel *channel_create(struct environment *environment, struct error *error)
{
    struct channel *channel = mem_alloc(1, sizeof *channel);
    int id;

    channel->event_fd = channel->socket_fd = -1;
    if (open_channel(channel, &id)) {
        environment_add(environment, CHANNEL_VARIABLE "=%x:%" PRIx64 ":%d", (unsigned)id,
                        channel->secret, prctl(PR_GET_SECCOMP) > 0);
        return channel;
    }
    error_set(error, ERROR_SYSTEM,
              "cannot make its shared memory, socket or thread: %s; see 'ulimit -a' and 'ipcs -l'",
              strerror(errno));
    channel_free(channel);
    return NULL;
}

void channel_free(struct channel *channel)
{
    if (!channel)
        return;
    if (channel->has_relay) {
        __atomic_store_n(&channel->closing, true, __ATOMIC_SEQ_CST);
        __atomic_store_n(&channel->segment->stalled, 1, __ATOMIC_SEQ_CST);
        __atomic_add_fetch(&channel->segment->posted, 1, __ATOMIC_SEQ_CST);
        futex_wake(&channel->segment->posted);
        pthread_join(channel->relay, NULL);
    }
    close(channel->event_fd);
    close(channel->socket_fd);
    if (channel->whole)
        shmdt(channel->whole);
    free(channel);
}

void channel_publish(struct channel *channel, const struct backend_chain *chain)
{
    struct segment *segment = channel->segment;
    unsigned wanted = accounts_wanted(chain->schema);

    __atomic_store_n(&segment->plan.generation, ++channel->generation, __ATOMIC_SEQ_CST);
    marker_plan_write(&segment->plan, chain);
    __atomic_store_n(&segment->plan.generation, ++channel->generation, __ATOMIC_SEQ_CST);
    segment->wants_usage = wanted != 0;
    segment->wants_files = (wanted & ACCOUNTS_ONLY_IN_PROC) != 0;
}

void channel_expect(struct channel *channel)
{
    enum { WAIT_NS = 500000 };
    struct segment *segment = channel->segment;

    __atomic_store_n(&segment->expecting, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&segment->posted, __ATOMIC_SEQ_CST) == channel->posted)
        futex_wait(&segment->expecting, 1, WAIT_NS);
    __atomic_store_n(&segment->expecting, 0, __ATOMIC_SEQ_CST);
}

void channel_serve(struct channel *channel, void (*serve)(void *, const struct message *),
                   void *context)
{
    struct segment *segment = channel->segment;

    eventfd_read(channel->event_fd, &(eventfd_t){0});
    channel->posted = __atomic_load_n(&segment->posted, __ATOMIC_SEQ_CST);
    __atomic_store_n(&segment->stalled, 0, __ATOMIC_RELAXED);
    for (channel->served = 0; channel->served < MESSAGES_MAX; channel->served++) {
        uint32_t *word = &segment->message_states[channel->served];
        uint32_t found = __atomic_load_n(word, __ATOMIC_ACQUIRE);
        if ((found & STATE_MASK) < STATE_WAITING)
            continue;
        struct message message = segment->messages[channel->served];
        message.report.name[sizeof message.report.name - 1] = '\0';
        if (message.pid > 0 && message.tid > 0)
            serve(context, &message);
        __atomic_store_n(&segment->served_ns, clock_now(), __ATOMIC_RELEASE);
        /* Freed here and not by its sender, which may have been killed. */
        __atomic_store_n(word, (found | STATE_MASK) + 1, __ATOMIC_RELEASE);
        futex_wake(word);
    }
}

bool channel_sender_waits(const struct channel *channel)
{
    return (__atomic_load_n(&channel->segment->message_states[channel->served], __ATOMIC_SEQ_CST) &
            STATE_MASK) == STATE_WAITING;
}

void channel_send_descriptors(const struct channel *channel, const struct address *to,
                              const int *fds, size_t count)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(COUNTERS_MAX * sizeof *fds)] = {0};
    struct address abstract = *to;
    struct msghdr header = {.msg_name = &abstract,
                            .msg_namelen = sizeof abstract,
                            .msg_control = control,
                            .msg_controllen = CMSG_LEN(count * sizeof *fds)};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&header);

    abstract.name[0] = '\0';
    *rights = (struct cmsghdr){
        .cmsg_len = header.msg_controllen, .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), fds, count * sizeof *fds);
    sendmsg(channel->socket_fd, &header, MSG_NOSIGNAL | MSG_DONTWAIT);
}

bool channel_take_exit_record(struct channel *channel, int tid, uint64_t born_by_ns,
                              struct exit_record *record)
{
    for (int probe = 0; probe < EXIT_RECORD_PROBES; probe++) {
        struct exit_record *place = exit_record_place(channel->segment, tid, probe);
        if (__atomic_load_n(&place->tid, __ATOMIC_ACQUIRE) != tid ||
            place->report.born_ns > born_by_ns)
            continue;
        *record = *place;
        record->report.name[sizeof record->report.name - 1] = '\0';
        /* Fails if the thread has begun to write it again meanwhile. */
        return __atomic_compare_exchange_n(&place->tid, &tid, 0, false, __ATOMIC_SEQ_CST,
                                           __ATOMIC_SEQ_CST);
    }
    return false;
}

bool channel_is_intact(const struct channel *channel)
{
    const struct segment *segment = channel->segment;

    return segment->magic == SEGMENT_MAGIC && segment->secret == channel->secret &&
           segment->plan.generation == channel->generation && segment->guard == channel->secret;
}

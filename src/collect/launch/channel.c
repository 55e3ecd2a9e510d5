#include "collect/launch/channel.h"

#include "collect/clock.h"
#include "collect/launch/launch.h"
#include "collect/launch/recipe.h"
#include "core/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LINES_MAX = 8, SILENT_MAX = 64 };

static bool watch(const struct channel *channel, int fd)
{
    return epoll_ctl(channel->epoll_fd, EPOLL_CTL_ADD, fd,
                     &(struct epoll_event){EPOLLIN, {.fd = fd}}) == 0;
}

static bool open_channel(struct channel *channel, int *segment)
{
    uint64_t random[2];

    *segment = shmget(IPC_PRIVATE, sizeof *channel->shared, IPC_CREAT | SHM_NORESERVE | 0600);
    struct shared *shared = shmat(*segment, NULL, 0);
    if (*segment < 0 || shmctl(*segment, IPC_RMID, NULL) != 0 || shared == (void *)-1)
        return false;
    channel->shared = shared;
    if (getrandom(random, sizeof random, 0) != sizeof random)
        return false;
    shared->magic = CHANNEL_MAGIC;
    shared->observer = getpid();
    shared->secret = shared->guard = channel->secret = random[0];
    shared->filtered = prctl(PR_GET_SECCOMP) > 0;
    /* An abstract name leaves nothing behind. Anyone can connect to it, hence the secret. */
    shared->address.sun_family = AF_UNIX;
    snprintf(shared->address.sun_path + 1, sizeof shared->address.sun_path - 1, "pptop-%" PRIx64,
             random[1]);
    channel->listener_fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    channel->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    return bind(channel->listener_fd, (struct sockaddr *)&shared->address,
                sizeof shared->address) == 0 &&
           listen(channel->listener_fd, 1) == 0 && watch(channel, channel->listener_fd);
}

struct channel *channel_create(struct environment *environment, struct error *error)
{
    struct channel *channel = mem_alloc(1, sizeof *channel);
    int segment;

    channel->listener_fd = channel->epoll_fd = -1;
    if (open_channel(channel, &segment)) {
        environment_add(environment, CHANNEL_VARIABLE "=%d:%" PRIx64, segment, channel->secret);
        return channel;
    }
    error_set(error, ERROR_SYSTEM, "no shared memory or socket for it: %s", strerror(errno));
    channel_free(channel);
    return NULL;
}

void channel_free(struct channel *channel)
{
    if (!channel)
        return;
    while (channel->open.count > 0)
        close(channel->open.items[--channel->open.count].fd);
    close(channel->listener_fd);
    close(channel->epoll_fd);
    if (channel->shared)
        shmdt(channel->shared);
    free(channel->open.items);
    free(channel);
}

static void set_lines(struct channel *channel, size_t lines)
{
    bool has_room = lines < LINES_MAX && launch_descriptor_limit() >= LINE_LEAST_LIMIT;

    channel->lines = lines;
    __atomic_store_n(&channel->shared->takes_lines, has_room, __ATOMIC_RELAXED);
    /* A process may have died between counting a message and sending it. */
    if (lines == 0)
        __atomic_store_n(&channel->shared->on_lines, 0, __ATOMIC_RELAXED);
}

void channel_publish(struct channel *channel, const struct backend_chain *chain)
{
    /* Descriptors in flight count against the program's limit when it passes any of its own. */
    size_t in_flight = launch_descriptor_limit() < 1024 ? launch_descriptor_limit() / 2 : 512;
    struct recipe *recipe = &channel->shared->recipe;

    __atomic_store_n(&recipe->generation, ++channel->generation, __ATOMIC_SEQ_CST);
    size_t slots = recipe_write(recipe, chain);
    __atomic_store_n(&recipe->generation, ++channel->generation, __ATOMIC_SEQ_CST);
    listen(channel->listener_fd, (int)(in_flight / (slots ? slots : 1)));
    set_lines(channel, channel->lines);
}

void channel_set_collectors(struct channel *channel, const char *patterns)
{
    size_t size = 0;

    while (patterns && patterns[size] &&
           size + strlen(patterns + size) < sizeof channel->shared->collectors)
        size += strlen(patterns + size) + 1;
    if (size > 0)
        memcpy(channel->shared->collectors, patterns, size);
}

enum arrival { ARRIVED, NOT_YET, REFUSED };

static void close_descriptors(struct delivery *delivery)
{
    while (delivery->fd_count > 0)
        close(delivery->fds[--delivery->fd_count]);
}

static enum arrival read_message(const struct channel *channel, int fd, struct delivery *delivery)
{
    struct message *message = &delivery->message;
    struct packet packet;
    struct ucred peer = {0};
    socklen_t peer_size = sizeof peer;

    packet_make_room(&packet, message, sizeof *message, CHANNEL_SLOTS_MAX);
    ssize_t size = recvmsg(fd, &packet.header, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);
    if (size < 0)
        return errno == EAGAIN ? NOT_YET : REFUSED;
    delivery->fd_count = packet_unpack(&packet, delivery->fds);
    /* In another PID namespace its numbers are not ours; the rings will find it. */
    if (size != sizeof *message || message->secret != channel->secret || message->tid <= 0 ||
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) != 0 ||
        peer.pid != message->pid) {
        close_descriptors(delivery);
        return REFUSED;
    }
    message->name[sizeof message->name - 1] = '\0';
    __atomic_store_n(&channel->shared->served_ns, clock_now(), __ATOMIC_RELEASE);
    return ARRIVED;
}

/* Takes the connection off the list, and returns its descriptor. */
static int take_out(struct channel *channel, struct connection *connection)
{
    int fd = connection->fd;
    size_t later = (size_t)(channel->open.items + --channel->open.count - connection);

    if (connection->is_line)
        set_lines(channel, channel->lines - 1);
    memmove(connection, connection + 1, later * sizeof *connection);
    return fd;
}

static void await(const struct channel *channel, struct connection *connection)
{
    connection->watched = connection->watched || watch(channel, connection->fd);
}

static void note_arrival(struct channel *channel, struct connection *connection,
                         struct delivery *delivery)
{
    struct connection *newest = &channel->open.items[channel->open.count - 1];

    /* Its turn may not come before the caller waits again. */
    if (newest != connection)
        await(channel, newest);
    if (connection->is_line) {
        __atomic_sub_fetch(&channel->shared->on_lines, 1, __ATOMIC_RELAXED);
    } else if (delivery->message.opens_line) {
        connection->is_line = true;
        set_lines(channel, channel->lines + 1);
        await(channel, connection);
    }
    delivery->connection_fd = connection->is_line ? -1 : take_out(channel, connection);
}

/* Oldest first, so that a greeting on a line comes before whatever that thread sends next. */
static bool receive_from_open(struct channel *channel, struct delivery *delivery)
{
    for (size_t i = 0; i < channel->open.count;) {
        struct connection *connection = &channel->open.items[i];
        enum arrival arrival = read_message(channel, connection->fd, delivery);
        if (arrival == ARRIVED) {
            note_arrival(channel, connection, delivery);
            return true;
        }
        if (arrival == NOT_YET && (connection->is_line || i < channel->lines + SILENT_MAX)) {
            await(channel, connection);
            i++;
        } else {
            close(take_out(channel, connection));
        }
    }
    return false;
}

static bool receive(struct channel *channel, struct delivery *delivery)
{
    for (int accepted = 0; !receive_from_open(channel, delivery); accepted++) {
        /* Bounded, as anyone can connect without pause. */
        int fd =
            accepted < SILENT_MAX ? accept4(channel->listener_fd, NULL, NULL, SOCK_CLOEXEC) : -1;
        if (fd < 0)
            return false;
        *LIST_PUSH(&channel->open) = (struct connection){.fd = fd};
    }
    return true;
}

bool channel_receive(struct channel *channel, struct delivery *delivery)
{
    enum { LONG_STREAK = 64 };

    __atomic_store_n(&channel->shared->stalled, 0, __ATOMIC_RELAXED);
    channel->streak = receive(channel, delivery) ? channel->streak + 1 : 0;
    __atomic_store_n(&channel->shared->behind, channel->streak > LONG_STREAK, __ATOMIC_RELAXED);
    return channel->streak > 0;
}

void channel_answer(struct delivery *delivery, const int *fds, size_t fd_count)
{
    struct packet packet;

    close_descriptors(delivery);
    if (delivery->connection_fd < 0)
        return;
    if (delivery->message.waits) {
        packet_pack(&packet, &(char){0}, 1, fds, fd_count);
        sendmsg(delivery->connection_fd, &packet.header, MSG_NOSIGNAL | MSG_DONTWAIT);
    }
    close(delivery->connection_fd);
}

void channel_set_counted(struct channel *channel, int tid, bool counted)
{
    int32_t *place = channel ? &channel->shared->counted[tid % CHANNEL_THREADS] : NULL;

    if (place && (counted || __atomic_load_n(place, __ATOMIC_RELAXED) == tid))
        __atomic_store_n(place, counted ? tid : 0, __ATOMIC_RELEASE);
}

bool channel_is_intact(const struct channel *channel)
{
    const struct shared *shared = channel->shared;

    return shared->magic == CHANNEL_MAGIC && shared->secret == channel->secret &&
           shared->recipe.generation == channel->generation && shared->guard == channel->secret;
}

bool channel_is_counted(const struct channel *channel, int tid)
{
    return channel && __atomic_load_n(&channel->shared->counted[tid % CHANNEL_THREADS],
                                      __ATOMIC_ACQUIRE) == tid;
}

static struct farewell *find_farewell(const struct channel *channel, int tid, uint64_t born_by_ns)
{
    for (int probe = 0; channel && probe < FAREWELL_PROBES; probe++) {
        struct farewell *place = shared_farewell(channel->shared, tid, probe);
        if (__atomic_load_n(&place->tid, __ATOMIC_ACQUIRE) == tid && place->born_ns <= born_by_ns)
            return place;
    }
    return NULL;
}

bool channel_take_farewell(struct channel *channel, int tid, uint64_t born_by_ns,
                           struct farewell *farewell)
{
    struct farewell *place = find_farewell(channel, tid, born_by_ns);

    if (!place)
        return false;
    *farewell = *place;
    farewell->name[sizeof farewell->name - 1] = '\0';
    /* Fails if another thread has begun to write there meanwhile. */
    return __atomic_compare_exchange_n(&place->tid, &tid, 0, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
}

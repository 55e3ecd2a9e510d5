#include "collect/channel.h"

#include "collect/clock.h"
#include "collect/launch.h"
#include "collect/recipe.h"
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
    while (channel->silent.count > 0)
        close(channel->silent.items[--channel->silent.count]);
    close(channel->listener_fd);
    close(channel->epoll_fd);
    if (channel->shared)
        shmdt(channel->shared);
    free(channel);
}

void channel_publish(struct channel *channel, const struct setup *setup)
{
    /* Descriptors in flight count against the program's limit when it passes any of its own. */
    size_t in_flight = launch_descriptor_limit() < 1024 ? launch_descriptor_limit() / 2 : 512;
    struct recipe *recipe = &channel->shared->recipe;

    __atomic_store_n(&recipe->generation, ++channel->generation, __ATOMIC_SEQ_CST);
    size_t slots = recipe_write(recipe, setup);
    __atomic_store_n(&recipe->generation, ++channel->generation, __ATOMIC_SEQ_CST);
    listen(channel->listener_fd, (int)(in_flight / (slots ? slots : 1)));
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

static enum arrival read_message(const struct channel *channel, int fd, struct delivery *delivery)
{
    struct message *message = &delivery->message;
    union control control;
    struct iovec body = {message, sizeof *message};
    struct msghdr packet = {.msg_iov = &body,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    struct ucred peer = {0};
    socklen_t peer_size = sizeof peer;
    ssize_t size = recvmsg(fd, &packet, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);

    delivery->connection_fd = fd;
    delivery->fd_count = 0;
    if (size < 0 && errno == EAGAIN)
        return NOT_YET;
    if (size >= 0 && packet.msg_controllen > 0 && control.header.cmsg_type == SCM_RIGHTS) {
        delivery->fd_count = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(delivery->fds, CMSG_DATA(&control.header), delivery->fd_count * sizeof(int));
    }
    /* In another PID namespace its numbers are not ours; the rings will find it. */
    if (size != sizeof *message || message->secret != channel->secret || message->tid <= 0 ||
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) != 0 ||
        peer.pid != message->pid) {
        message->waits = false;
        channel_answer(delivery, NULL, 0);
        return REFUSED;
    }
    message->name[sizeof message->name - 1] = '\0';
    __atomic_store_n(&channel->shared->served_ns, clock_now(), __ATOMIC_RELEASE);
    return ARRIVED;
}

static bool receive_from_silent(struct channel *channel, struct delivery *delivery)
{
    for (size_t i = channel->silent.count; i-- > 0;) {
        enum arrival arrival = read_message(channel, channel->silent.items[i], delivery);
        if (arrival != NOT_YET)
            channel->silent.items[i] = channel->silent.items[--channel->silent.count];
        if (arrival == ARRIVED)
            return true;
    }
    return false;
}

bool channel_receive(struct channel *channel, struct delivery *delivery)
{
    __atomic_store_n(&channel->shared->stalled, 0, __ATOMIC_RELAXED);
    if (receive_from_silent(channel, delivery))
        return true;
    for (int fd; (fd = accept4(channel->listener_fd, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        enum arrival arrival = read_message(channel, fd, delivery);
        if (arrival != NOT_YET)
            return arrival == ARRIVED;
        if (channel->silent.count < COUNT_OF(channel->silent.items) && watch(channel, fd))
            channel->silent.items[channel->silent.count++] = fd;
        else
            close(fd);
    }
    return false;
}

void channel_answer(struct delivery *delivery, const int *fds, size_t fd_count)
{
    while (delivery->fd_count > 0)
        close(delivery->fds[--delivery->fd_count]);
    if (delivery->message.waits) {
        union control control = {.header = {.cmsg_len = CMSG_LEN(fd_count * sizeof *fds),
                                            .cmsg_level = SOL_SOCKET,
                                            .cmsg_type = SCM_RIGHTS}};
        struct msghdr packet = {.msg_iov = &(struct iovec){"", 1}, .msg_iovlen = 1};
        if (fd_count > 0) {
            memcpy(CMSG_DATA(&control.header), fds, fd_count * sizeof *fds);
            packet.msg_control = &control;
            packet.msg_controllen = CMSG_SPACE(fd_count * sizeof *fds);
        }
        sendmsg(delivery->connection_fd, &packet, MSG_NOSIGNAL | MSG_DONTWAIT);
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

bool channel_take_farewell(struct channel *channel, int tid, struct farewell *farewell)
{
    struct farewell *place = channel ? &channel->shared->farewells[tid % CHANNEL_FAREWELLS] : NULL;

    if (!place || __atomic_load_n(&place->tid, __ATOMIC_ACQUIRE) != tid)
        return false;
    *farewell = *place;
    farewell->name[sizeof farewell->name - 1] = '\0';
    /* Fails if another thread has begun to write there meanwhile. */
    return __atomic_compare_exchange_n(&place->tid, &tid, 0, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
}

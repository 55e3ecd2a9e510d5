#include "post.h"

#include "link.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The longest that a stopped pptop holds the program up, once. */
enum { PATIENCE_NS = 1000000000, NAP_NS = 200000 };

enum {
    LINE_AFTER_THREADS = 512,
    LINE_NUMBER = 63, /* the last before the kernel must grow its table, which takes milliseconds */
    LINE_IN_FLIGHT = 256, /* descriptors, on all lines */
};

/* Connecting is a tenth of what a thread costs, so a process that makes many stays connected. */
static struct {
    int pid; /* written last; 0 without a line, -1 while one is being opened */
    int fd;
    uint64_t cookie;
    unsigned greetings;
} line;

static bool wait_for(struct shared *shared, uint64_t start_ns, int fd)
{
    struct pollfd readable = {.fd = fd, .events = POLLIN};
    uint64_t served_ns = LOAD(shared->served_ns), now_ns = link_clock(CLOCK_MONOTONIC);
    /* Many that wait must not keep pptop from a processor with their polling. */
    uint64_t nap_ns = fd < 0 ? NAP_NS + (now_ns - start_ns) / 4 : PATIENCE_NS;
    struct timespec nap = {.tv_nsec = nap_ns < PATIENCE_NS / 16 ? (long)nap_ns : PATIENCE_NS / 16};

    /* A queue that moves is no stall. */
    if (now_ns - start_ns > PATIENCE_NS && now_ns - served_ns > PATIENCE_NS)
        STORE(shared->stalled, 1);
    if (LOAD(shared->stalled))
        return false;
    syscall(SYS_ppoll, &readable, 1, &nap, NULL, 0);
    return true;
}

bool post_be_patient(struct shared *shared, uint64_t start_ns)
{
    return wait_for(shared, start_ns, -1);
}

/* -1 if the descriptor is no socket; 0 if the peer is outside this PID namespace. */
static int peer_of(int fd)
{
    struct ucred peer = {0};
    socklen_t size = sizeof peer;

    return syscall(SYS_getsockopt, fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer.pid : -1;
}

/* Anyone may take the socket's name once pptop has gone, and the program may take the number. */
static bool reaches_pptop(const struct shared *shared, int fd)
{
    return peer_of(fd) == shared->observer;
}

static int dial(struct shared *shared, uint64_t start_ns)
{
    for (;;) {
        int fd =
            (int)syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        if (fd < 0)
            return -1;
        int failure =
            syscall(SYS_connect, fd, &shared->address, sizeof shared->address) ? errno : 0;
        if (!failure && reaches_pptop(shared, fd))
            return fd;
        /* In a namespace of its own, this process's numbers would be taken for other threads'. */
        if (failure == ECONNREFUSED || (!failure && peer_of(fd) == 0)) {
            post_close_line();
            link_withdraw(WARNING_UNREACHABLE);
        }
        if (failure != EBADF && failure != ENOTSOCK && peer_of(fd) >= 0)
            syscall(SYS_close, fd);
        if (failure != EAGAIN || !post_be_patient(shared, start_ns))
            return -1;
    }
}

static bool transmit(int fd, struct message *message, const int *fds, size_t fd_count)
{
    struct packet packet;

    packet_pack(&packet, message, sizeof *message, fds, fd_count);
    return syscall(SYS_sendmsg, fd, &packet.header, MSG_NOSIGNAL) == sizeof *message;
}

static int receive(struct shared *shared, int fd, uint64_t start_ns, int *fds, size_t room)
{
    struct packet packet;
    char byte;
    long size = -1;

    packet_make_room(&packet, &byte, 1, room);
    do {
        if (!wait_for(shared, start_ns, fd) || !reaches_pptop(shared, fd))
            return -1;
        size = syscall(SYS_recvmsg, fd, &packet.header, MSG_CMSG_CLOEXEC);
    } while (size < 0 && errno == EAGAIN);
    return size == 1 ? (int)packet_unpack(&packet, fds) : -1;
}

/* A number that no other socket ever has; 0 if the descriptor is none. */
static uint64_t cookie_of(int fd)
{
    uint64_t cookie = 0;
    socklen_t size = sizeof cookie;

    syscall(SYS_getsockopt, fd, SOL_SOCKET, SO_COOKIE, &cookie, &size);
    return cookie;
}

/* The program may have closed it, and reused its number. */
static bool has_line(int pid)
{
    return LOAD(line.pid) == pid && cookie_of(line.fd) == line.cookie;
}

static bool send_on_line(struct shared *shared, struct message *message, const int *fds,
                         size_t fd_count)
{
    if (LOAD(shared->behind) || !has_line(message->pid))
        return false;
    if (ADD(shared->on_lines, 1) * (long)fd_count <= LINE_IN_FLIGHT &&
        transmit(line.fd, message, fds, fd_count))
        return true;
    ADD(shared->on_lines, -1);
    return false;
}

static bool claim_line(const struct shared *shared, int pid)
{
    int owner = LOAD(line.pid);

    return ADD(line.greetings, 1) % LINE_AFTER_THREADS == 0 && owner != -1 &&
           LOAD(shared->takes_lines) && !has_line(pid) &&
           link_descriptor_limit() >= LINE_LEAST_LIMIT &&
           __atomic_compare_exchange_n(&line.pid, &owner, -1, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
}

static bool keep_line(const struct shared *shared, int fd)
{
    uint64_t cookie = cookie_of(fd);

    if (cookie == 0 || !reaches_pptop(shared, fd))
        return false;
    line.fd = (int)syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, LINE_NUMBER);
    line.cookie = cookie;
    return true;
}

void post_close_line(void)
{
    int saved = errno;

    line.greetings = 0;
    if (__atomic_exchange_n(&line.pid, 0, __ATOMIC_ACQ_REL) > 0 && link_may_call() &&
        cookie_of(line.fd) == line.cookie)
        syscall(SYS_close, line.fd);
    errno = saved;
}

int post_send(struct shared *shared, struct message *message, const int *fds, size_t fd_count,
              int *answer_fds, size_t room)
{
    uint64_t start_ns = link_clock(CLOCK_MONOTONIC);
    bool suits_line = message->kind == MESSAGE_THREAD && !message->waits;
    int answered = -1;

    message->secret = shared->secret;
    message->pid = (int)syscall(SYS_getpid);
    message->tid = link_tid();
    syscall(SYS_prctl, PR_GET_NAME, message->name, 0, 0, 0);
    if (LOAD(shared->stalled))
        return -1;
    if (suits_line && send_on_line(shared, message, fds, fd_count))
        return 0;
    int fd = dial(shared, start_ns);
    if (fd < 0)
        return -1;
    message->opens_line = suits_line && claim_line(shared, message->pid);
    if (transmit(fd, message, fds, fd_count))
        answered = message->waits ? receive(shared, fd, start_ns, answer_fds, room) : 0;
    if (message->opens_line)
        STORE(line.pid, answered == 0 && keep_line(shared, fd) ? message->pid : 0);
    if (reaches_pptop(shared, fd))
        syscall(SYS_close, fd);
    return answered;
}

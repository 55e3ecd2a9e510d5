#include "link.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The longest that a stopped pptop holds the program up, once. */
enum { PATIENCE_NS = 1000000000, NAP_NS = 200000 };

struct shared *link_shared;

void link_attach(void)
{
    const char *text = secure_getenv(CHANNEL_VARIABLE);
    struct shmid_ds status;
    char *end;

    if (!text)
        return;
    int id = (int)strtol(text, &end, 10);
    /* By now the number may be that of a segment which someone else has made. */
    if (*end != ':' || shmctl(id, IPC_STAT, &status) != 0 ||
        status.shm_segsz != sizeof *link_shared ||
        (status.shm_perm.cuid != geteuid() && status.shm_perm.cuid != 0))
        return;
    struct shared *shared = shmat(id, NULL, 0);
    if (shared == (void *)-1)
        return;
    if (shared->magic == CHANNEL_MAGIC && shared->secret == strtoull(end + 1, NULL, 16))
        link_shared = shared;
    else
        shmdt(shared);
}

struct shared *link_usable(void)
{
    struct shared *shared = LOAD(link_shared);

    if (!shared || (!shared->follows_children && syscall(SYS_getpid) != shared->root))
        return NULL;
    /* A program's own seccomp filter may answer an unexpected call by killing it. */
    return shared->filtered || syscall(SYS_prctl, PR_GET_SECCOMP, 0, 0, 0, 0) == 0 ? shared : NULL;
}

int link_tid(void)
{
    return (int)syscall(SYS_gettid);
}

uint64_t link_clock(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void link_warn(struct shared *shared, enum warning warning)
{
    __atomic_fetch_or(&shared->warnings, 1U << warning, __ATOMIC_RELAXED);
}

void link_withdraw(enum warning reason)
{
    struct shared *shared = __atomic_exchange_n(&link_shared, NULL, __ATOMIC_ACQ_REL);

    if (!shared)
        return;
    link_warn(shared, reason);
    /* Its births and departures are no longer told. */
    STORE(shared->root_attached, 0);
}

void link_raise(uint64_t *place, uint64_t number)
{
    uint64_t old = LOAD(*place);

    while (old < number && !__atomic_compare_exchange_n(place, &old, number, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED))
        continue;
}

static THREAD_LOCAL struct heap *own_heap;

static struct heap *claim_heap(struct shared *shared, int tid)
{
    for (int i = 0; i < HEAP_PROBES; i++) {
        struct heap *heap = &shared->heaps[(tid + i) % CHANNEL_THREADS];
        int32_t owner = LOAD(heap->tid);
        if ((owner == 0 || (owner > 0 && LOAD(heap->released))) &&
            __atomic_compare_exchange_n(&heap->tid, &owner, -1, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE)) {
            heap->allocations = heap->bytes = heap->peak_bytes = heap->released = heap->images = 0;
            STORE(heap->tid, tid);
            return heap;
        }
    }
    return NULL;
}

struct heap *link_heap(bool counting)
{
    struct shared *shared = LOAD(link_shared);

    if (own_heap || !shared)
        return own_heap;
    own_heap = shared_heap(shared, link_tid());
    if (!own_heap && (counting || shared_heap(shared, (int)syscall(SYS_getpid))))
        own_heap = claim_heap(shared, link_tid());
    return own_heap;
}

void link_forget_heap(void)
{
    own_heap = NULL;
}

int link_descriptor_limit(void)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur < 1 << 30 ? (int)limit.rlim_cur : 1 << 30;
}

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

bool link_be_patient(struct shared *shared, uint64_t start_ns)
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
        if (failure == ECONNREFUSED || (!failure && peer_of(fd) == 0))
            link_withdraw(WARNING_UNREACHABLE);
        if (failure != EBADF && failure != ENOTSOCK && peer_of(fd) >= 0)
            syscall(SYS_close, fd);
        if (failure != EAGAIN || !link_be_patient(shared, start_ns))
            return -1;
    }
}

static bool transmit(int fd, struct message *message, const int *fds, size_t fd_count)
{
    union control control = {.header = {.cmsg_len = CMSG_LEN(fd_count * sizeof *fds),
                                        .cmsg_level = SOL_SOCKET,
                                        .cmsg_type = SCM_RIGHTS}};
    struct iovec body = {message, sizeof *message};
    struct msghdr packet = {.msg_iov = &body, .msg_iovlen = 1};

    if (fd_count > 0) {
        memcpy(CMSG_DATA(&control.header), fds, fd_count * sizeof *fds);
        packet.msg_control = &control;
        packet.msg_controllen = CMSG_SPACE(fd_count * sizeof *fds);
    }
    return syscall(SYS_sendmsg, fd, &packet, MSG_NOSIGNAL) == sizeof *message;
}

static int receive(struct shared *shared, int fd, uint64_t start_ns, int *fds, size_t room)
{
    union control control = {0};
    char byte;
    struct iovec body = {&byte, 1};
    struct msghdr packet = {.msg_iov = &body,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = CMSG_LEN(room * sizeof *fds)};
    long size = -1;

    do {
        if (!wait_for(shared, start_ns, fd) || !reaches_pptop(shared, fd))
            return -1;
        size = syscall(SYS_recvmsg, fd, &packet, MSG_CMSG_CLOEXEC);
    } while (size < 0 && errno == EAGAIN);
    if (size != 1)
        return -1;
    size_t count =
        packet.msg_controllen ? (control.header.cmsg_len - CMSG_LEN(0)) / sizeof *fds : 0;
    if (count > 0)
        memcpy(fds, CMSG_DATA(&control.header), count * sizeof *fds);
    return (int)count;
}

int link_send(struct shared *shared, struct message *message, const int *fds, size_t fd_count,
              int *answer_fds, size_t room)
{
    uint64_t start_ns = link_clock(CLOCK_MONOTONIC);
    int answered = -1;

    message->secret = shared->secret;
    message->pid = (int)syscall(SYS_getpid);
    message->tid = link_tid();
    syscall(SYS_prctl, PR_GET_NAME, message->name, 0, 0, 0);
    int fd = LOAD(shared->stalled) ? -1 : dial(shared, start_ns);
    if (fd < 0)
        return -1;
    if (transmit(fd, message, fds, fd_count))
        answered = message->waits ? receive(shared, fd, start_ns, answer_fds, room) : 0;
    if (reaches_pptop(shared, fd))
        syscall(SYS_close, fd);
    return answered;
}

void link_close_counter(int fd)
{
    uint64_t id;

    if (syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id) == 0)
        syscall(SYS_close, fd);
}

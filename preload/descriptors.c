#include "descriptors.h"

#include "client.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>

/* Into the last eighth of the program's descriptors, which it reaches last. */
static int move_high(int fd)
{
    enum { HIGHEST = 8192 };
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    long end = limit.rlim_cur < HIGHEST ? (long)limit.rlim_cur : HIGHEST;
    int moved = (int)syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, end - end / 8);
    syscall(SYS_close, fd);
    return moved;
}

/* Once it is connected, only pptop can send to it. */
static bool bind_and_connect(int fd, const struct segment *segment, struct address *own)
{
    socklen_t size = sizeof *own;

    own->family = AF_UNIX;
    return syscall(SYS_connect, fd, &segment->address, size) == 0 &&
           syscall(SYS_bind, fd, own, sizeof own->family) == 0 &&
           syscall(SYS_getsockname, fd, own, &size) == 0;
}

static size_t receive(int socket_fd, int fds[COUNTERS_MAX])
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(COUNTERS_MAX * sizeof(int))];
    struct msghdr header = {.msg_control = control, .msg_controllen = sizeof control};

    if (syscall(SYS_recvmsg, socket_fd, &header, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) < 0 ||
        !CMSG_FIRSTHDR(&header))
        return 0;
    size_t count = (CMSG_FIRSTHDR(&header)->cmsg_len - CMSG_LEN(0)) / sizeof *fds;
    memcpy(fds, CMSG_DATA(CMSG_FIRSTHDR(&header)), count * sizeof *fds);
    for (size_t i = 0; i < count; i++)
        fds[i] = move_high(fds[i]);
    return count;
}

size_t descriptors_fetch(struct segment *segment, uint32_t generation, int fds[COUNTERS_MAX])
{
    struct message message = {.kind = MESSAGE_SHARE, .generation = generation};
    int fd = (int)syscall(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    fd = fd < 0 ? fd : move_high(fd);
    bool connected = fd >= 0 && bind_and_connect(fd, segment, &message.address);
    /* Sent in any case, as it also tells pptop that there are regions. */
    size_t count = client_send(segment, &message) && connected ? receive(fd, fds) : 0;
    if (fd >= 0)
        syscall(SYS_close, fd);
    return count;
}

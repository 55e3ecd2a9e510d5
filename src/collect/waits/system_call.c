#include "collect/waits/system_call.h"

#include "core/memory.h"
#include "core/text.h"

#include <inttypes.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { ARGUMENTS = 6 };
/* Older headers lack these. Calls from 424 on have the same number on every processor. */
enum { NR_IO_URING_ENTER = 426, NR_CLONE3 = 435, NR_OPENAT2 = 437, NR_EPOLL_PWAIT2 = 441 };

#define CALL(name, role)                                                                           \
    {                                                                                              \
        SYS_##name, #name, CALL_##role                                                             \
    }

static const struct {
    long number;
    const char *name;
    enum call_role role;
} calls[] = {
    CALL(futex, FUTEX),
    CALL(epoll_pwait, EPOLL),
    CALL(ppoll, POLL),
    CALL(pselect6, SELECT),
    CALL(read, READ),
    CALL(readv, READ),
    CALL(pread64, READ),
    CALL(preadv, READ),
    CALL(preadv2, READ),
    CALL(recvfrom, READ),
    CALL(recvmsg, READ),
    CALL(recvmmsg, READ),
    CALL(accept, READ),
    CALL(accept4, READ),
    CALL(getdents64, READ),
    CALL(readahead, READ),
    CALL(write, WRITE),
    CALL(writev, WRITE),
    CALL(pwrite64, WRITE),
    CALL(pwritev, WRITE),
    CALL(pwritev2, WRITE),
    CALL(sendto, WRITE),
    CALL(sendmsg, WRITE),
    CALL(sendmmsg, WRITE),
    CALL(connect, WRITE),
    CALL(fsync, WRITE),
    CALL(fdatasync, WRITE),
    CALL(syncfs, WRITE),
    CALL(sync_file_range, WRITE),
    CALL(fallocate, WRITE),
    CALL(ftruncate, WRITE),
    CALL(fadvise64, WRITE),
    CALL(flock, WRITE),
    CALL(fcntl, WRITE),
    CALL(ioctl, WRITE),
    CALL(sendfile, COPY),
    CALL(splice, COPY),
    CALL(copy_file_range, COPY),
    CALL(wait4, CHILD),
    CALL(waitid, CHILD),
    CALL(clone, CHILD),
    CALL(nanosleep, PLAIN),
    CALL(clock_nanosleep, PLAIN),
    CALL(rt_sigsuspend, PLAIN),
    CALL(rt_sigtimedwait, PLAIN),
    CALL(restart_syscall, PLAIN),
    CALL(semop, PLAIN),
    CALL(semtimedop, PLAIN),
    CALL(msgrcv, PLAIN),
    CALL(msgsnd, PLAIN),
    CALL(mq_timedreceive, PLAIN),
    CALL(mq_timedsend, PLAIN),
    CALL(io_getevents, PLAIN),
    CALL(io_submit, PLAIN),
    CALL(sync, PLAIN),
    CALL(msync, PLAIN),
    CALL(openat, PLAIN),
    CALL(close, PLAIN),
    CALL(newfstatat, PLAIN),
    CALL(statx, PLAIN),
    CALL(unlinkat, PLAIN),
    CALL(renameat2, PLAIN),
    CALL(mkdirat, PLAIN),
    CALL(execve, PLAIN),
    CALL(mmap, PLAIN),
    CALL(munmap, PLAIN),
    CALL(mprotect, PLAIN),
    CALL(madvise, PLAIN),
    CALL(mremap, PLAIN),
    CALL(brk, PLAIN),
    {NR_IO_URING_ENTER, "io_uring_enter", CALL_PLAIN},
    {NR_CLONE3, "clone3", CALL_CHILD},
    {NR_OPENAT2, "openat2", CALL_PLAIN},
    {NR_EPOLL_PWAIT2, "epoll_pwait2", CALL_EPOLL},
#ifdef SYS_epoll_wait /* x86-64 has these older calls, and arm64 does not */
    CALL(epoll_wait, EPOLL),
    CALL(poll, POLL),
    CALL(select, SELECT),
    CALL(vfork, CHILD),
    CALL(pause, PLAIN),
    CALL(open, PLAIN),
    CALL(stat, PLAIN),
    CALL(lstat, PLAIN),
    CALL(unlink, PLAIN),
    CALL(rename, PLAIN),
    CALL(renameat, PLAIN),
    CALL(mkdir, PLAIN),
#endif
};

static void take_futex(struct system_call *call, const uint64_t *arguments)
{
    enum { FUTEX_LOCK_PI_MONOTONIC = 13 };
    int command = (int)arguments[1] & FUTEX_CMD_MASK;

    call->address = arguments[0];
    call->operation = command == FUTEX_WAIT          ? "wait"
                      : command == FUTEX_WAIT_BITSET ? "wait-bitset"
                      : command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI_MONOTONIC ? "lock-pi"
                                                                                       : "other";
    call->value = (uint32_t)arguments[2];
    call->is_private = arguments[1] & FUTEX_PRIVATE_FLAG;
    call->has_timeout = arguments[3] != 0;
}

static void take_arguments(struct system_call *call, long number, const uint64_t *arguments)
{
    call->fd = (int)arguments[number == SYS_sendfile];
    call->second_fd = (int)arguments[number == SYS_sendfile ? 0 : 2];
    call->count = (uint32_t)arguments[call->role == CALL_POLL];
    if (call->role == CALL_FUTEX)
        take_futex(call, arguments);
    else if (number == SYS_ppoll)
        call->has_timeout = arguments[2] != 0;
    else if (call->role == CALL_POLL)
        call->has_timeout = (int)arguments[2] >= 0;
    else if (call->role == CALL_SELECT)
        call->has_timeout = arguments[4] != 0;
    else if (call->role == CALL_EPOLL)
        call->has_timeout = number == NR_EPOLL_PWAIT2 ? arguments[3] != 0 : (int)arguments[3] >= 0;
    else if (number == SYS_wait4 && (int)arguments[0] > 0)
        call->child = (int)arguments[0];
    else if (number == SYS_waitid && arguments[0] == P_PID)
        call->child = (int)arguments[1];
    if (call->has_timeout && call->role == CALL_POLL && number != SYS_ppoll)
        call->timeout_ms = (uint32_t)arguments[2];
    else if (call->has_timeout && call->role == CALL_EPOLL && number != NR_EPOLL_PWAIT2)
        call->timeout_ms = (uint32_t)arguments[3];
}

bool system_call_parse(const char *text, struct system_call *call)
{
    uint64_t fields[ARGUMENTS + 2] = {0};
    char *at, *end;
    long number = strtol(text, &at, 10);
    size_t count = number < 0 ? 2 : ARGUMENTS + 2;

    *call = (struct system_call){.running = strncmp(text, "running", strlen("running")) == 0};
    if (at == text)
        return call->running;
    for (size_t i = 0; i < count; i++, at = end) {
        fields[i] = strtoull(at, &end, 16);
        if (end == at)
            return false;
    }
    call->sp = fields[count - 2];
    call->pc = fields[count - 1];
    snprintf(call->name, sizeof call->name, number < 0 ? "none" : "%ld", number);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i].number == number) {
            text_copy(call->name, sizeof call->name, calls[i].name);
            call->role = calls[i].role;
            take_arguments(call, number, fields);
            break;
        }
    }
    return call->sp > UINT32_MAX;
}

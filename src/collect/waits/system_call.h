/* The line of /proc/PID/task/TID/syscall, and what the arguments of blocking calls mean. */
#ifndef PPTOP_COLLECT_WAITS_SYSTEM_CALL_H
#define PPTOP_COLLECT_WAITS_SYSTEM_CALL_H

#include <stdbool.h>
#include <stdint.h>

/* What a call waits on. */
enum call_role {
    CALL_PLAIN, /* nothing that its arguments name */
    CALL_READ,  /* the descriptor in its first argument */
    CALL_WRITE, /* the same, for room or for a disk */
    CALL_COPY,  /* two descriptors, the first to read */
    CALL_FUTEX,
    CALL_EPOLL,
    CALL_POLL, /* descriptors that are listed in the target's memory */
    CALL_SELECT,
    CALL_CHILD,
};

struct system_call {
    bool running; /* then nothing else is set */
    /* "none" outside a call, as in a page fault; a number if it is not in the table. */
    char name[24];
    enum call_role role;
    uint64_t sp, pc;
    int fd, second_fd;
    uint64_t count;      /* poll's and select's first or second argument: 0 makes them a sleep */
    uint32_t timeout_ms; /* of poll and epoll_wait; 0 where it is in the target's memory */
    int child;           /* 0 for any */
    /* Of a futex. */
    uint64_t address;
    const char *operation;
    uint32_t value;
    bool is_private, has_timeout;
};

/* False for a damaged line, and for a 32-bit program, whose calls have other numbers. */
bool system_call_parse(const char *text, struct system_call *call);

#endif

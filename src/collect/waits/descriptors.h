/* What a descriptor that a thread waits on is, or the most telling one of a set. */
#ifndef PPTOP_COLLECT_WAITS_DESCRIPTORS_H
#define PPTOP_COLLECT_WAITS_DESCRIPTORS_H

#include "collect/waits/relatives.h"
#include "collect/waits/sockets.h"
#include "core/why/wait_table.h"

struct wait_object {
    const char *class; /* the `object` of the rules; NULL if there is none */
    char name[WAIT_TEXT_MAX];
    int peer;
    bool may_change; /* while the thread stays where it is */
};

/* The thread that is being asked about. Times are on CLOCK_MONOTONIC. */
struct waiter {
    int pid, tid;
    uint64_t ran_after_ns, ran_before_ns; /* when it last ran; the first is 0 if that is unknown */
    bool woke_early;                      /* a descriptor ended its latest poll, and no timeout */
};

enum { LARGE_SETS = 16 };

/* Start from all zeroes, and set the first. */
struct descriptors {
    struct sockets *sockets;
    struct relatives relatives;
    struct large_set {
        int pid, fd;
        uint64_t until_ns;
        struct wait_object object;
    } large_sets[LARGE_SETS];
};

/* `is_pipe`: the thread is known to be blocked on one, which a named pipe's path does not show. */
void descriptors_describe(struct descriptors *descriptors, const struct waiter *waiter, int fd,
                          bool writes, bool is_pipe, struct wait_object *object);
void descriptors_describe_epoll(struct descriptors *descriptors, const struct waiter *waiter,
                                int fd, struct wait_object *object);
/*
 * For poll and select, whose sets are in the target's memory, which is not read. The thread is
 * taken to await those of its process's sockets that sent a request when it last ran.
 */
void descriptors_infer(struct descriptors *descriptors, const struct waiter *waiter, bool is_single,
                       struct wait_object *object);

/* A line of an epoll descriptor's fdinfo. False unless it is of a descriptor that is awaited. */
bool descriptors_parse_epoll_line(const char *line, int *fd, uint32_t *inode);

#endif

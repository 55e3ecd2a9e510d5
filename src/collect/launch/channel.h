/* pptop's end of the protocol with libpptop: the shared segment and the socket. */
#ifndef PPTOP_COLLECT_LAUNCH_CHANNEL_H
#define PPTOP_COLLECT_LAUNCH_CHANNEL_H

#include "collect/backend_chain.h"
#include "collect/launch/inject.h"
#include "preload/protocol.h"

struct connection {
    int fd;
    bool watched, is_line;
};

struct channel {
    struct shared *shared;
    int listener_fd;
    int epoll_fd; /* readable when a message may be there */
    struct {
        struct connection *items;
        size_t count, capacity;
    } open; /* oldest first: the lines, and those whose message has not come yet */
    size_t lines;
    size_t streak; /* messages since there was none */
    uint64_t secret;
    uint32_t generation; /* of the recipe */
};

/* A message whose sender is who it says. */
struct delivery {
    struct message message;
    int fds[CHANNEL_SLOTS_MAX]; /* set `fd_count` to 0 to keep them */
    size_t fd_count;
    int connection_fd; /* -1 for a line */
};

/* Adds what a program needs to find it to `environment`. */
struct channel *channel_create(struct environment *environment, struct error *error);
/* Takes NULL. */
void channel_free(struct channel *channel);
/* Tells the threads what to open from now on. */
void channel_publish(struct channel *channel, const struct backend_chain *chain);

/* As many of the patterns of `struct follow` as fit. Takes NULL. */
void channel_set_collectors(struct channel *channel, const char *patterns);

bool channel_receive(struct channel *channel, struct delivery *delivery);
/* Lets a waiting sender go on, with copies of `fds`, and closes all of the delivery. */
void channel_answer(struct delivery *delivery, const int *fds, size_t fd_count);

/* Whether the thread need not open counters of its own. Takes a NULL channel. */
void channel_set_counted(struct channel *channel, int tid, bool counted);
bool channel_is_counted(const struct channel *channel, int tid);
/* Takes what a thread born by that time left on its way out, if it has. Takes a NULL channel. */
bool channel_take_farewell(struct channel *channel, int tid, uint64_t born_by_ns,
                           struct farewell *farewell);
/* False once the program is seen to have written over the segment. */
bool channel_is_intact(const struct channel *channel);

#endif

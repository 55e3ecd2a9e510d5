/* pptop's end of the protocol with libpptop: the shared segment and its messages. */
#ifndef PPTOP_COLLECT_LAUNCH_CHANNEL_H
#define PPTOP_COLLECT_LAUNCH_CHANNEL_H

#include "collect/backend_chain.h"
#include "collect/launch/inject.h"
#include "preload/protocol.h"

#include <pthread.h>

struct channel {
    struct whole_segment *whole;
    struct segment *segment; /* its head */
    /* Readable when there may be messages; also now and then while threads are not followed. */
    int event_fd;
    int socket_fd;
    pthread_t relay; /* epoll cannot wait for a futex, so this thread does */
    bool has_relay, closing;
    uint64_t secret;
    uint32_t generation; /* of the marker plan */
    uint32_t posted;     /* as of the last serving */
    size_t served;       /* the index of the message being served */
};

/* Adds what a program needs to find it to `environment`. */
struct channel *channel_create(struct environment *environment, struct error *error);
/* Takes NULL. Programs that live on never wait for it again. */
void channel_free(struct channel *channel);
/* Tells the threads what is being counted from now on. */
void channel_publish(struct channel *channel, const struct backend_chain *chain);

/* Waits briefly for a message, which is quicker than through `event_fd`. Serve right after it. */
void channel_expect(struct channel *channel);
/* Calls `serve` for each message, and then lets its sender go on. Its ids are only claims. */
void channel_serve(struct channel *channel, void (*serve)(void *, const struct message *),
                   void *context);
/* While serving: false if the sender has given up, and is running its own code. */
bool channel_sender_waits(const struct channel *channel);
void channel_send_descriptors(const struct channel *channel, const struct address *to,
                              const int *fds, size_t count);

/* Takes what a thread born by that time left as it exited, if it has. */
bool channel_take_exit_record(struct channel *channel, int tid, uint64_t born_by_ns,
                              struct exit_record *record);
/* False once the program is seen to have written over the segment. */
bool channel_is_intact(const struct channel *channel);

#endif

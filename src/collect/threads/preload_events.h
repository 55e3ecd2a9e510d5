/* What libpptop tells pptop: its threads' starts and exits, their allocations, and regions. */
#ifndef PPTOP_COLLECT_THREADS_PRELOAD_EVENTS_H
#define PPTOP_COLLECT_THREADS_PRELOAD_EVENTS_H

#include "collect/launch/regions.h"
#include "collect/threads/discover.h"

/* Start from all zeroes, and set the first four. */
struct preload_events {
    struct discovery *discovery;
    bool counts_heaps;
    /* Called before each message, which needs the threads to be followed one by one. */
    void (*needs_threads)(void *context);
    void *context;
    struct channel *channel; /* NULL without the library */
    struct regions regions;
    struct thread_listener listener;
    bool in_burst; /* threads are being made in quick succession */
    uint64_t last_birth_ns;
};

/* Adds the library to a launch's environment. If that fails, the launch goes on with a notice. */
void preload_events_open(struct preload_events *events, const char *collectors,
                         bool follows_threads, struct environment *environment);
/* Serves the messages that are waiting. */
void preload_events_serve(struct preload_events *events);
/* Call it when nothing is left to serve. */
void preload_events_end_burst(struct preload_events *events);
/* After the thread table has been freed. */
void preload_events_free(struct preload_events *events);

#endif

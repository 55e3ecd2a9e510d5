/* What libpptop tells pptop: its threads' starts and exits, their allocations, and regions. */
#ifndef PPTOP_COLLECT_THREADS_PRELOAD_EVENTS_H
#define PPTOP_COLLECT_THREADS_PRELOAD_EVENTS_H

#include "collect/launch/launch.h"
#include "collect/launch/regions.h"
#include "collect/threads/discover.h"

/* Start from all zeroes, and set the first four. */
struct preload_events {
    struct discovery *discovery;
    /* Asks that the threads be followed one by one, since a marker has been called. */
    void (*needs_threads)(void *context);
    /* Called after the messages have been served, and now and then until threads are followed. */
    void (*poll)(void *context);
    void *context;
    enum injection injection;
    const struct launch *launch;
    struct channel *channel; /* NULL without the library */
    struct regions regions;
    struct thread_listener listener;
};

/* Adds the library to a launch's environment. If that fails, the launch goes on with a notice. */
void preload_events_open(struct preload_events *events, enum injection injection,
                         struct environment *environment);
/*
 * Names the held child. With `every_exit`, even the briefest thread waits at its exit for what only
 * /proc has.
 */
void preload_events_set_root(struct preload_events *events, const struct launch *launch,
                             bool every_exit);
/* From now on, starting threads wait for their counters. */
void preload_events_follow_threads(struct preload_events *events);
/* Serves the messages that are waiting. */
void preload_events_serve(struct preload_events *events);
/* After the thread table has been freed. */
void preload_events_free(struct preload_events *events);

#endif

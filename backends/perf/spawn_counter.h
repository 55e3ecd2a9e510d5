/* Counts the threads and processes that a program starts, from outside. */
#ifndef PPTOP_BACKENDS_PERF_SPAWN_COUNTER_H
#define PPTOP_BACKENDS_PERF_SPAWN_COUNTER_H

#include <stdbool.h>
#include <stdint.h>

struct spawn_counter;

/* For a held child. NULL before Linux 6.0, or without perf_event or locked memory. */
struct spawn_counter *spawn_counter_open(int pid);
/* False until the program and all that it started have exited. Takes NULL. */
bool spawn_counter_read(const struct spawn_counter *counter, uint64_t *count);
/* Whether it has cost the program over 1% of its time, as it can with many processors. */
bool spawn_counter_is_expensive(const struct spawn_counter *counter, uint64_t elapsed_ns);
/* Takes NULL. */
void spawn_counter_close(struct spawn_counter *counter);

#endif

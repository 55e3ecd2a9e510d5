/* Turns the times of a run, which count from its start, into times of day. */
#ifndef PPTOP_IO_WALL_CLOCK_H
#define PPTOP_IO_WALL_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

enum { WALL_TEXT_MAX = 32 };

/* All zeroes if the time of day is not known. */
struct wall_clock {
    int64_t zero_ms;    /* since 1970, of the run's time 0 */
    bool whole_seconds; /* it is only known to the second */
};

/* From "2026-01-31T12:00:00Z", with or without milliseconds; unknown for any other text. */
struct wall_clock wall_clock_parse(const char *text);
/* The same form, in UTC. Both write "" and return false if `clock` is NULL or unknown. */
bool wall_clock_utc(const struct wall_clock *clock, uint64_t ns, char text[WALL_TEXT_MAX]);
/* "13:00:00", in the user's time zone. */
bool wall_clock_local(const struct wall_clock *clock, uint64_t ns, char text[WALL_TEXT_MAX]);
/*
 * The run's time when the user's clock first shows that many seconds after midnight. A time in the
 * hour before the run means its start, not the next day. The clock must be known.
 */
uint64_t wall_clock_find_local(const struct wall_clock *clock, int seconds);
/* The run's time at that moment, or 0 if it is before the run. */
uint64_t wall_clock_find(const struct wall_clock *clock, int64_t ms_since_1970);

#endif

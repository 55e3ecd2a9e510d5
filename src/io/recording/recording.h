/* What the writer and the reader of recordings share. docs/formats.md specifies the format. */
#ifndef PPTOP_IO_RECORDING_H
#define PPTOP_IO_RECORDING_H

#include "core/events/event.h"
#include "core/rows/frame.h"

enum {
    RECORDING_VERSION = 2,
    RECORDING_KEY_MAX = 64,    /* bytes in the name of a fact or a measure */
    RECORDING_TEXT_MAX = 8192, /* longer text is cut when it is written */
    RECORDING_FACTS_MAX = 1000,
    RECORDING_TASKS_MAX = 250000, /* in one frame */
    RECORDING_ROWS_MAX = 4000000, /* in one frame */
};

enum field {
    FIELD_RECORD,
    FIELD_TIME,
    FIELD_ID,
    FIELD_KEY,
    FIELD_VALUE,
    FIELD_ENABLED,
    FIELD_RUNNING,
    FIELD_STATE,
    FIELD_PID,
    FIELD_TID,
    FIELD_PPID,
    FIELD_BORN,
    FIELD_EXIT,
    FIELD_TEXT,
    FIELDS
};

/* The last frame of a pass has this measure: how many passes its run has. */
#define MEASURE_PASSES "passes"
/* And this one, if the program failed. */
#define MEASURE_STATUS "exit-status"

/* A named integer of a whole frame or run. */
struct recorded_measure {
    char name[RECORDING_KEY_MAX];
    int64_t value;
};

/* Makes an event what it is before any row has set its keys. */
void recording_blank_event(struct schema *schema, size_t index);

/* These end with NULL. */
extern const char *const recording_fields[];
extern const char *const recording_sources[]; /* by enum event_source */
extern const char *const recording_betters[]; /* by enum better */

/* Adds a reading to a frame's check, which shows digits that a spreadsheet has rounded away. */
uint64_t recording_check(uint64_t check, const struct reading *reading);

#endif

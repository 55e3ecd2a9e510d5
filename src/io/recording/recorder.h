/*
 * Writes a recording. Rows gather in memory, and reach the file whole with the next frame:
 *
 *   sink_open(&recorder.sink, ...), recorder_begin, [recorder_columns]
 *   for each frame: [recorder_run], [recorder_fact...], [recorder_measure...], recorder_frame
 *   recorder_finish, recorder_close
 */
#ifndef PPTOP_IO_RECORDER_H
#define PPTOP_IO_RECORDER_H

#include "core/events/columns.h"
#include "io/recording/recording.h"
#include "io/recording/stack_rows.h"
#include "io/run_facts.h"
#include "io/sink.h"

/* Start from all zeroes, and open the sink. */
struct recorder {
    struct sink sink;
    struct buffer text;
    const struct schema *schema;
    bool has_stacks;
    struct stacks_written stacks;
    struct schema *written; /* the events as the file has them so far */
    struct buffer *labels;  /* of those events, as CSV fields */
    bool has_frames;
    bool with_cmdline; /* may be set: else command lines are left out */
};

/* Describes this machine and the origin. The schema must outlive the recorder, and may change. */
void recorder_begin(struct recorder *recorder, const struct schema *schema,
                    const struct origin *origin);
/* Keeps the columns that a replay shows by default, and the metrics that the user defined. */
void recorder_columns(struct recorder *recorder, const struct columns *columns);
/* A free key and its text, which holds until the key is given again. */
void recorder_fact(struct recorder *recorder, const char *key, const char *text);
/* The next frame starts afresh: its time, task ids and readings. Both numbers count from 1. */
void recorder_run(struct recorder *recorder, uint64_t run, uint64_t pass);
/* Belongs to the next frame. */
void recorder_measure(struct recorder *recorder, const struct recorded_measure *measure);
/* Writes the rows so far, unless that would overwrite an earlier recording with no frame. */
bool recorder_write_header(struct recorder *recorder, struct error *error);
bool recorder_frame(struct recorder *recorder, const struct frame *frame, struct error *error);
/* Marks the file as complete, unless it has no frame or a write has failed. */
bool recorder_finish(struct recorder *recorder, struct error *error);
/* The same for a benchmark that did not finish: `why` becomes the fact "short". */
bool recorder_finish_short(struct recorder *recorder, const char *why, struct error *error);
void recorder_close(struct recorder *recorder);

#endif

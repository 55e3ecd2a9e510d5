/* Plays a recording into a model. The runs of `stat` follow each other. */
#ifndef PPTOP_IO_PLAYER_H
#define PPTOP_IO_PLAYER_H

#include "core/rows/model.h"
#include "io/recording/reader.h"

/* How far the model was when the run under way began. */
struct run_origin {
    uint64_t time_ns, highest_id;
};

struct player_event {
    bool recorded;               /* it was counted at some time */
    struct reading unattributed; /* when the run under way began */
};

struct player {
    struct reader reader;
    struct model model;
    uint64_t highest_id;
    struct run_origin run;
    bool pending; /* the reader's frame has not been played yet */
    struct reader_position start;
    struct player_event *events; /* those of the frames so far */
    size_t event_count;
    bool has_runs; /* it is the recording of a benchmark */

    /* Known after a scan. */
    uint64_t frames, end_ns;
    struct {
        struct checkpoint **items;
        size_t count, capacity;
    } checkpoints;
};

/* Reads the first frame, so that the schema and the facts are known. The player must not move. */
bool player_open(struct player *player, const char *path, struct schema *schema,
                 struct notices *notices, struct error *error);
/* Whether the event is counted in the first frame, or after a scan in any. */
bool player_has_event(const struct player *player, size_t event);
/* With READER_FRAME, the caller frees `*interval`, which is of `player->reader.frame`. */
enum reader_result player_next(struct player *player, struct interval **interval,
                               struct error *error);
/*
 * Plays a regular file to its end and goes back to its start, after which the schema is whole.
 * The index makes seeking quick, and takes about a sixteenth of the file's size in memory.
 */
bool player_scan(struct player *player, bool with_index, struct error *error);
/* After a scan: goes to some time before `time_ns`. All intervals must have been freed. */
void player_seek_before(struct player *player, uint64_t time_ns);
void player_close(struct player *player);

#endif

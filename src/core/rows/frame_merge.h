/* Joins two frames, so that an extra reading does not split an interval. */
#ifndef PPTOP_CORE_ROWS_FRAME_MERGE_H
#define PPTOP_CORE_ROWS_FRAME_MERGE_H

#include "core/rows/model.h"

/*
 * Makes `frame`, which may be all zeroes, the one that covers both its own span and `next`'s. Its
 * entries keep their places.
 */
void frame_merge(struct frame *frame, const struct frame *next);
/*
 * /proc forgets a killed thread at once. If one has hardly run since the reading before the signal,
 * this gives it the figures of that reading. `frame` is `early` merged with a later one, and has
 * not been applied to the model.
 */
void frame_keep_last_readings(struct frame *frame, const struct frame *early,
                              const struct model *model);

#endif

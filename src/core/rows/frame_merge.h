/* Joins two frames, so that an extra reading does not split an interval. */
#ifndef PPTOP_CORE_ROWS_FRAME_MERGE_H
#define PPTOP_CORE_ROWS_FRAME_MERGE_H

#include "core/rows/frame.h"

/*
 * Makes `frame`, which may be all zeroes, the one that covers both its own span and `next`'s. Its
 * entries keep their places.
 */
void frame_merge(struct frame *frame, const struct frame *next);

#endif

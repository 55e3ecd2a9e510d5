/* Turns the frames of runs into results: the same way live and from a recording. */
#ifndef PPTOP_IO_BENCH_RESULTS_BUILDER_H
#define PPTOP_IO_BENCH_RESULTS_BUILDER_H

#include "core/bench/results.h"
#include "io/recording/recorder.h"

/* Start from all zeroes, and set the first three. */
struct results_builder {
    struct results *results;
    const struct columns *columns;
    bool per_thread;
    int64_t status; /* of the latest run that failed, or 0 */
    struct model model;
    struct interval *last;
};

/* `pass` counts from 1. */
void results_builder_frame(struct results_builder *builder, const struct frame *frame,
                           uint64_t pass, const struct recorded_measure *measures, size_t count);
/* Forgets a pass that was not finished. */
void results_builder_close(struct results_builder *builder);

/* Writes the label and the parameters, after recorder_begin. */
void results_builder_record_provenance(struct recorder *recorder, const struct provenance *about);
/*
 * Makes finished results of a recording; one of intervals counts as a single run. Free them also
 * after a failure.
 */
bool results_builder_load(struct results *results, const char *path, bool per_thread,
                          struct notices *notices, struct error *error);

#endif

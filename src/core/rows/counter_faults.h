/* Notices hardware counters that fail in the middle of a run. */
#ifndef PPTOP_CORE_ROWS_COUNTER_FAULTS_H
#define PPTOP_CORE_ROWS_COUNTER_FAULTS_H

#include "core/rows/model.h"

/*
 * For one task's values in one interval. If it ran and yet has no cycles or no instructions, its
 * hardware counts of 0 are not counted. That happens when a guest moves to a host without a PMU.
 */
void counter_faults_mark_dead(const struct schema *schema, struct value *values, size_t count);
/* A notice for each event that a thread ran long enough to have had a turn for, and had none. */
void counter_faults_report_starved(const struct interval *interval, const struct schema *schema,
                                   struct notices *notices);

#endif

/* What the reader of a recording knows. */
#ifndef PPTOP_IO_READER_STATE_H
#define PPTOP_IO_READER_STATE_H

#include "core/events/columns.h"
#include "io/recording/csv_reader.h"
#include "io/recording/recording.h"

struct fact {
    char *key, *text;
};

struct recorded_column {
    char metric[CATALOG_NAME_MAX]; /* "" for an event */
    struct formula operands;       /* the events that it was computed from, in order */
};

struct recorded_stacks {
    struct stack_table *table; /* NULL until a row needs it; its ids are the file's */
    uint64_t defined_to;       /* the offset up to which the table has the file's definitions */
    /* Of a `source` row, for the `symbol` row after it. */
    uint64_t source_of, line;
    char source[STACK_TEXT_MAX];
};

/* Where the next frame starts, and what is needed to go on from there. */
struct reader_position {
    struct csv_place place;
    uint64_t frames, time_ns;
    uint64_t run, pass; /* from 1; 0 in a recording of intervals */
    size_t event_count; /* those that the file has defined so far */
};

struct reader {
    /* What the latest reader_next gave. */
    struct frame frame;
    bool starts_run; /* its time, task ids and readings start afresh: use a new model */
    struct {
        struct recorded_measure *items;
        size_t count, capacity;
    } measures;
    struct reader_position at;

    /* What the file has said up to there. */
    struct schema *schema;
    struct catalog metrics;
    struct {
        struct recorded_column *items;
        size_t count, capacity;
    } columns;
    struct {
        struct fact *items;
        size_t count, capacity;
    } facts;
    struct recorded_stacks stacks;
    struct wait_table *waits; /* NULL until a row needs it; its ids are the file's */

    char *name;
    struct notices *notices;
    struct csv_reader csv;
    bool has_columns; /* only those before the first frame count, and only once */
    /* Of the frame being read. */
    struct reading *readings; /* one for each event of the schema */
    struct task_info task;    /* the id is 0 while there is none */
    bool has_readings, complete;
    size_t next_event;
    uint64_t rows, check;
};

#endif

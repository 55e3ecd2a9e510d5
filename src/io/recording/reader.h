/* Reads a recording frame by frame, in memory that does not grow with its length. */
#ifndef PPTOP_IO_READER_H
#define PPTOP_IO_READER_H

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

    char *name;
    struct notices *notices;
    struct csv_reader csv;
    bool has_columns; /* only those before the first frame count, and only once */
    /* Of the frame being read. */
    struct reading readings[EVENTS_MAX];
    struct task_info task; /* the id is 0 while there is none */
    bool has_readings, complete;
    size_t next_event;
    uint64_t rows, check;
};

enum reader_result { READER_FRAME, READER_END, READER_FAILED };

/*
 * "-" is standard input. The reader fills and changes `schema` as it goes, and warns in `notices`
 * of a file that was cut short. Close it also after a failure.
 */
bool reader_open(struct reader *reader, const char *path, struct schema *schema,
                 struct notices *notices, struct error *error);
/* Events, facts and columns are known once the first frame has been read. */
enum reader_result reader_next(struct reader *reader, struct error *error);
/* Back to an earlier `at` of a regular file; the caller restores the schema's events. */
void reader_seek(struct reader *reader, const struct reader_position *position);
/* "host", "kernel", "processor", "command", "backend", or any of recorder_fact; else "". */
const char *reader_fact(const struct reader *reader, const char *key);
/* Defines the recording's metrics in `catalog`, in the place of any with the same names. */
void reader_define_metrics(const struct reader *reader, struct catalog *catalog);
/* The recorded columns, after the first frame and reader_define_metrics; NULL after an error. */
struct columns *reader_columns(const struct reader *reader, const struct catalog *catalog,
                               struct error *error);
void reader_close(struct reader *reader);

#endif

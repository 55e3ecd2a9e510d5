/* Reads a recording frame by frame, in memory that does not grow with its length. */
#ifndef PPTOP_IO_READER_H
#define PPTOP_IO_READER_H

#include "io/recording/reader_state.h"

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

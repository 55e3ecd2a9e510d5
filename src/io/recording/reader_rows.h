/* The meaning of a recording's rows: what the files of the reader share. */
#ifndef PPTOP_IO_READER_ROWS_H
#define PPTOP_IO_READER_ROWS_H

#include "io/recording/reader_state.h"

/* A cell of the latest row as a whole number up to `most`. An empty one is 0. */
bool cell_number(const struct reader *reader, enum field field, uint64_t most, uint64_t *number,
                 struct error *error);
/* Clean, and without the apostrophes that guard it. Take it once, as that changes the cell. */
char *cell_text(const struct reader *reader, enum field field);
/* The index of `word` among `names`, which end with NULL; or -1, and `what` is not known. */
int cell_choose(const char *word, const char *const *names, const char *what, struct error *error);
bool cell_state(const char *word, enum value_state *state, struct error *error);
/* The index of the event with that label, or -1. */
int reader_find_event(const struct reader *reader, const char *label, struct error *error);

/* Made when it is first needed. */
struct stack_table *reader_stack_table(struct reader *reader);
/* The three numbers of a row that counts towards the frame's check. */
bool reader_take_checked(struct reader *reader, uint64_t most_value, struct reading *numbers,
                         struct error *error);

/* Each takes the latest row, which is of its kind. */
typedef bool row_taker(struct reader *reader, struct error *error);
row_taker reader_take_fact, reader_take_event, reader_take_metric, reader_take_column;
row_taker reader_take_source, reader_take_symbol, reader_take_stack, reader_take_sampling,
    reader_take_sample;
row_taker reader_take_wait, reader_take_blocked, reader_take_resident;

#endif

/* Intervals in the Trace Event Format, which Perfetto and Chrome open. */
#ifndef PPTOP_IO_EXPORT_TRACE_H
#define PPTOP_IO_EXPORT_TRACE_H

#include "core/buffer.h"
#include "core/key_map.h"
#include "core/rows/table.h"

/* The rows of one interval. */
struct trace_rows {
    struct trace_row *items;
    size_t count, capacity;
    struct key_map by_key;
};

/* Start from all zeroes, and set the columns. */
struct trace {
    const struct columns *columns;
    struct trace_rows rows;
    struct table threads; /* for their lives, if the rows are pools, programs or cgroups */
    struct buffer *out, name;
    uint64_t start_ns, end_ns;
    bool has_events;
};

/* The table has its idle rows. */
void trace_add(struct trace *trace, struct buffer *out, const struct model *model,
               const struct table *table);
void trace_finish(struct trace *trace, struct buffer *out);
void trace_free(struct trace *trace);

#endif

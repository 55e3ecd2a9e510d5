/* Writes each interval's table to a sink, in one of the formats. */
#ifndef PPTOP_IO_EXPORT_H
#define PPTOP_IO_EXPORT_H

#include "core/table.h"
#include "io/sink.h"

enum format { FORMAT_BY_NAME, FORMAT_TEXT, FORMAT_CSV };

bool format_parse(const char *name, enum format *format, struct error *error);
/* Replaces FORMAT_BY_NAME by what the ending of `path`, which may be NULL, suggests. */
enum format format_for(enum format format, const char *path);

/* Start from all zeroes; open the sink and set the next three. */
struct exporter {
    struct sink sink;
    enum format format;
    const struct columns *columns;
    struct table_options options;
    struct table table;
    struct buffer text;
};

bool export_interval(struct exporter *exporter, const struct model *model,
                     const struct interval *interval, struct error *error);
void export_close(struct exporter *exporter);

#endif

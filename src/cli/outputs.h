/* Where frames and intervals are written, live or replayed, and the options that say so. */
#ifndef PPTOP_CLI_OUTPUTS_H
#define PPTOP_CLI_OUTPUTS_H

#include "cli/options.h"
#include "io/export.h"

/* Start from all zeroes, and let the options fill the first part. */
struct outputs {
    bool batch, active;
    enum row_kind by;
    const char *path;
    enum format format;

    struct exporter exporter;
};

extern const struct option_spec output_options[];

/* Whether the options ask for a report on the stream that a screen would use. */
bool outputs_exclude_screen(const struct outputs *outputs);
/* Without -o, the report goes to the descriptor `stream`; -1 for none. */
bool outputs_open(struct outputs *outputs, const struct columns *columns, int stream,
                  struct error *error);
/* `interval` is what the model made of `frame`. */
bool outputs_write(struct outputs *outputs, const struct frame *frame, const struct model *model,
                   const struct interval *interval, struct error *error);
/* Whether a program reads standard error, where text for people would be in its way. */
bool outputs_own_stderr(const struct outputs *outputs);
void outputs_close(struct outputs *outputs);

#endif

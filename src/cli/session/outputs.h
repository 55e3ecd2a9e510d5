/* Where frames and intervals are written, live or replayed, and the options that say so. */
#ifndef PPTOP_CLI_SESSION_OUTPUTS_H
#define PPTOP_CLI_SESSION_OUTPUTS_H

#include "cli/options.h"
#include "io/export/export.h"
#include "io/recording/recorder.h"

/* Start from all zeroes, and let the options fill the first part. */
struct outputs {
    bool batch, active, summary;
    bool by_given;
    enum row_kind by;
    const char *path, *record_path;
    enum format format;

    /* Set these before opening. */
    struct origin origin;
    const char *config; /* an input, which no output may overwrite; or NULL */

    struct exporter exporter;
    struct recorder recorder;
};

extern const struct option_spec output_options[];

/* Whether the options ask for a report on the stream that a screen would use. */
bool outputs_exclude_screen(const struct outputs *outputs);
/* Without -o, the report goes to the descriptor `stream`; -1 for none. `columns` must stay. */
bool outputs_open(struct outputs *outputs, const struct columns *columns, int stream,
                  struct error *error);
/* `interval` is what the model made of `frame`. */
bool outputs_write(struct outputs *outputs, const struct frame *frame, const struct model *model,
                   const struct interval *interval, struct error *error);
/* pptop has been asked to end: from now on a reader that has stalled is not waited for. */
void outputs_hurry(struct outputs *outputs);
/* After the last interval: writes the summary, and marks the recording as complete. */
bool outputs_finish(struct outputs *outputs, struct error *error);
/* Whether a program reads standard error, where text for people would be in its way. */
bool outputs_own_stderr(const struct outputs *outputs);
void outputs_close(struct outputs *outputs);

#endif

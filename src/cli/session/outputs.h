/* The files and streams that a command writes, and the options that name them. */
#ifndef PPTOP_CLI_SESSION_OUTPUTS_H
#define PPTOP_CLI_SESSION_OUTPUTS_H

#include "cli/option_values.h"
#include "cli/session/listener.h"
#include "cli/session/loop.h"
#include "io/export/export.h"
#include "io/recording/recorder.h"

/* Start from all zeroes, and let the options fill the first part. */
struct outputs {
    struct option_list paths;
    const char *record_path;
    const struct format *format; /* NULL: by the ending of each name */
    bool batch, active, summary, cmdline;
    bool appends; /* the files of -o keep their contents */
    bool by_given;
    enum row_kind by;

    /* Set these before opening. */
    struct {
        const char *path; /* or NULL */
        const struct format *format;
    } extras[3];    /* further reports, in formats of the command's own; they leave the stream on */
    int stream;     /* the descriptor that is written without -o; 0 for none */
    bool intervals; /* -o gets each interval or their summary; else one report from the command */
    bool of_stacks; /* that report is a profile */
    bool of_perf;   /* it can be written as `perf stat` would */
    const struct profile *profile; /* the samples that an HTML report draws; NULL for all */
    bool keeps_old; /* also an export or a recording replaces an old file only once it is whole */
    bool is_short;  /* may be set later: the command did not finish, so it replaces no file */

    struct exporter *items; /* one for each -o, or for the stream; then the extras */
    size_t count;
    struct recorder recorder;
    struct run_facts facts; /* the session fills them in */
    struct loop *loop;      /* set while slow readers must not be waited for */
    struct loop_handler writable;
};

/* Whether the options ask for output on the stream that a screen would use. */
bool outputs_exclude_screen(const struct outputs *outputs);
/* Whether they ask for Markdown or HTML. */
bool outputs_have_document(const struct outputs *outputs);
/* Whether the rows of any output are pools. */
bool outputs_have_pools(const struct outputs *outputs);
bool outputs_open(struct outputs *outputs, struct error *error);
/* Fails if an output would overwrite that file, which may be NULL, or "-" for standard input. */
bool outputs_spare(struct outputs *outputs, const char *input, struct error *error);
/* The same for what a program may read: its own file, its arguments and its standard input. */
bool outputs_spare_program(struct outputs *outputs, char *const *program, struct error *error);
/* Starts the recording, if there is one. `columns` must stay. */
void outputs_begin_recording(struct outputs *outputs, const struct columns *columns,
                             const struct origin *origin);
/* Takes the time of day, `elapsed_ns` into the run, and records it if it is new. */
void outputs_read_clock(struct outputs *outputs, uint64_t elapsed_ns);
/* Adds a listener for the recording, for each document, and with `intervals` for each -o. */
void outputs_listen(struct outputs *outputs, const struct columns *columns,
                    const struct notices *notices, struct listeners *listeners);

/* For a report of several recordings: documents get no charts or facts of the one played. */
void outputs_forget_run(struct outputs *outputs);

/* Builds a command's report; set `report->notices` first for a JSON document. */
typedef void report_writer(void *context, struct report *report);
/* Writes the report to every -o, even if one fails. A reader that has gone is no failure. */
bool outputs_report(struct outputs *outputs, report_writer *write, void *context,
                    struct error *error);

/* With `loop` set: writes what slow readers take now, and the rest when the loop finds room. */
void outputs_send_queued(struct outputs *outputs);
/* Waits for slow readers to take what is queued. */
bool outputs_flush(struct outputs *outputs, struct error *error);
/* pptop has been asked to end: from now on a reader that has stalled is not waited for. */
void outputs_hurry(struct outputs *outputs);
/* Whether a program reads standard error, where text for people would be in its way. */
bool outputs_own_stderr(const struct outputs *outputs);
/* Also tells the user of each draft that did not replace its file. */
void outputs_close(struct outputs *outputs);

#endif

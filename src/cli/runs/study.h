/* What stat, compare and fit share: their options, what they count, and where reports go. */
#ifndef PPTOP_CLI_STUDY_H
#define PPTOP_CLI_STUDY_H

#include "cli/runs/multipass.h"
#include "cli/runs/run.h"
#include "cli/runs/words.h"
#include "io/export/export.h"
#include "io/recording/recorder.h"
#include "io/runs/rowset.h"

/* One command to measure. */
struct trial {
    struct words program; /* empty to attach */
    struct words prepare; /* or empty */
    struct results results;
};

/* Start from all zeroes, and let the options fill the first part. It is large: keep it static. */
struct study {
    uint64_t runs, warmups;
    const char *prepare, *path, *record_path;
    bool ignore_failure, show_output, multipass;
    enum format format;
    struct provenance about; /* the label and the parameters */
    struct selection selection;
    struct runner runner;

    struct pass *passes; /* NULL without --multipass */
    size_t pass_count;
    struct sink sink;
    struct recorder recorder;
    struct buffer text; /* of the report */
    size_t notices_printed;
};

/* A `warmups` that no option has set. */
#define WARMUPS_UNSET UINT64_MAX

/* All take a `struct study`. */
extern const struct option_spec run_options[], report_options[], show_output_options[];

/* Without -o, the report goes to the descriptor `stream`. */
bool study_open_report(struct study *study, int stream, struct error *error);
/* Plans the counting. */
bool study_plan(struct study *study, struct error *error);
/* After planning. `command` is what reports call it. */
void study_init_trial(const struct study *study, struct trial *trial, const char *command);
void trial_free(struct trial *trial);

/* For a report in CSV or JSON. */
struct rowset study_rowset(struct study *study);
/* Those that are new, unless they would get into the report. */
void study_say_notices(struct study *study);
/* Writes `text` and the last notices. Returns the exit status: `status`, unless writing fails. */
int study_finish(struct study *study, int status);
/* Says so if the two were measured on different processors, or with different privileges. */
void study_check_alike(struct study *study, const struct results *reference,
                       const struct results *other, const char *name);
void study_free(struct study *study);

#endif

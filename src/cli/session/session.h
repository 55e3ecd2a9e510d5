/*
 * A session measures a target, or plays a recording, and hands each interval to its listeners:
 *
 *   options_parse, target_take_operands
 *   session_load, [schema_want_unseen...], session_open, session_listen...
 *   session_run, [outputs_report], session_close
 */
#ifndef PPTOP_CLI_SESSION_SESSION_H
#define PPTOP_CLI_SESSION_SESSION_H

#include "cli/replay/replay_input.h"
#include "cli/session/output_options.h"
#include "cli/session/outputs.h"
#include "cli/session/stack_options.h"
#include "cli/session/target.h"
#include "collect/targets/process_details.h"
#include "collect/waits/waits.h"
#include "core/rows/pause.h"

/* How a run ended. Complete at the last tick, unless measuring stopped before the program did. */
struct outcome {
    int status;          /* the program's; 0 if the time limit ended it */
    bool timed_out;      /* for running processes: they outlived the measuring */
    uint64_t peak_rss;   /* bytes; 0 unless it was launched for a benchmark */
    bool peak_is_bound;  /* the program's own peak may be lower */
    struct rusage usage; /* of a program that was measured to its end; else all zeroes */
    uint64_t spawned;
    bool spawned_known;
};

/* What a screen does besides listening. It makes intervals of its own from the readings. */
struct session_screen {
    void *context;
    /* Gets each reading: what has happened since the one before. */
    void (*take_reading)(void *context, const struct frame *frame, bool ends_interval);
    /* Called after each event. It may close the screen, and then clears `session.screen`. */
    void (*update)(void *context);
};

/* Start from all zeroes, and set the first part. It must stay in place. */
struct session {
    struct target target;
    struct outputs outputs;
    struct stack_settings stacks;
    struct process_details details; /* a recording wants the cgroups by itself */
    struct selection *selection; /* for a recording, session_load points it at the recorded one */
    uint64_t interval_ns;        /* 0 for one interval that covers the whole run */
    uint64_t count;              /* of intervals, after which measuring stops; or 0 */
    /*
     * For a benchmark, which runs many times: totals are exact, a launch's time is its real time,
     * and the caller writes the recording and prints the messages.
     */
    bool is_benchmark;
    struct backend_chain
        *chain;     /* a planned chain; by default session_open plans the selection's */
    int streams[3]; /* as in struct launch_request */
    const struct session_screen *screen;
    struct pause *pause; /* every reading passes through it; or NULL */

    /* For listeners and commands to read. */
    struct replay_input *input; /* NULL unless the target is a recording */
    struct model *model;
    struct interval *latest;
    struct outcome outcome;
    struct monitor *monitor; /* NULL once measuring has stopped */
    struct sampler *sampler; /* to be started by whoever wants stacks; NULL for a recording */
    struct launch launch;    /* its pid is 0 once the program has ended */
    struct loop loop;
    int signal;     /* the latest that asked pptop to end, or 0 */
    bool abandoned; /* after a third signal, the program is no longer waited for */
    bool failed;
    struct error failure; /* the first; its text is emptied once it is printed */
    bool marked;          /* set it to mark the current interval */
    size_t notices_printed;

    struct unwinder *unwinder;
    struct waits waits;
    struct listeners listeners;
    struct loop_timer deadline;
    struct model live_model;
    struct frame held; /* readings taken in the middle of the current interval */
    uint64_t start_ns, peak_floor;
    int terminations;
    bool read_before_signal, stopped_early;
};

/* Makes the selection's columns, or reads a recording's. */
bool session_load(struct session *session, struct error *error);
/* Plans the counting, and opens the outputs. From here on, signals to end reach the session. */
bool session_open(struct session *session, struct error *error);
void session_listen(struct session *session, struct listener listener);
/*
 * Runs until the target, the time limit, the count, a signal or the last listener ends it; a
 * launched program is waited for. Prints any error. Returns the exit status.
 */
int session_run(struct session *session);
/* Runs a program without measuring it; returns its status as session_run does. */
int session_run_unmeasured(struct session *session, const struct launch_request *request);
void session_close(struct session *session);

/* For setup.c. */

bool session_open_loop(struct session *session, struct error *error);
/* Returns whether the session goes on, now that stacks cannot be sampled. */
bool session_do_without_stacks(struct session *session, const struct error *why);

/* For a screen, while the session runs. */

/* Whether anything but the screen depends on its intervals. */
static inline bool session_has_outputs(const struct session *session)
{
    return session->outputs.paths.count > 0 || session->outputs.record_path || session->count;
}

/* Prints those that are new, unless there is a screen or it is a benchmark. */
void session_print_messages(struct session *session);
/* Takes a last reading and stops measuring. */
void session_stop(struct session *session);
/* Takes a reading, in case the signal is fatal, and sends it to the launched program. */
void session_signal_program(struct session *session, int signal);
/* Takes a reading without ending the interval, so that the listeners see no difference. */
void session_read(struct session *session);
/* Call it after a reading. Counts what these columns need from now on, and what the outputs do. */
bool session_count_columns(struct session *session, const struct columns *columns,
                           struct error *error);

#endif

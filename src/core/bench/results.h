/* What the runs of one command gave: subjects, by measures, by runs. */
#ifndef PPTOP_CORE_BENCH_RESULTS_H
#define PPTOP_CORE_BENCH_RESULTS_H

#include "core/bench/function_costs.h"
#include "core/bench/provenance.h"
#include "core/rows/table.h"
#include "core/series.h"

enum {
    MEASURE_CPU = 0 /* task-clock comes first; in a simulation, an event does */,
    MEASURES_MAX = EVENTS_MAX + COLUMNS_MAX + 8
};

/* The measures that reports treat specially. */
#define MEASURE_REAL_TIME "real-time"
#define MEASURE_CALLS "calls"
#define MEASURE_UNITS "units"
#define MEASURE_MAX_RSS "max-rss"
#define MEASURE_RSS_BOUND "max-rss-at-most" /* in the place of a peak that is not known */
#define MEASURE_SPAWNED "threads-spawned"
#define MEASURE_CUT_OFF "cut-off-at" /* the time limit that ended the run, in ns, or 0 */

#define KIND_PASS ROW_KINDS

enum section { SECTION_EVENTS, SECTION_METRICS, SECTION_RESOURCES };

struct measure {
    char *name, *heading, *unit;
    char *note;   /* a metric's, or "" */
    int explains; /* the measure that the note stands beside, or -1 */
    int decimals; /* a metric's; -1 for three significant digits */
    int event;    /* in the schema, or -1 */
    int group;    /* events that are on the PMU together; 0 if it needs no counter */
    enum section section;
    enum better better;
    bool is_metric;
    bool narrowed; /* counted in user mode only, for lack of privilege */
    bool named;    /* the user asked for it by name */
    bool additive; /* twice the work makes twice as much */
    bool crossed;  /* a metric of events that take turns on the PMU, or are in different passes */
    bool may_fall; /* a metric that partial counts may make too high as well as too low */
};

/* Over a region's calls: the least and the most of any run, and the runs' mean of the others. */
struct call_spread {
    struct moments statistics[SPREAD_STATISTICS];
    double pending[SPREAD_STATISTICS];
    bool is_pending;
};

/* One measure of one subject. A run in which it was not counted adds no number. */
struct run_series {
    struct series samples;     /* without any, its state says why */
    struct summary summary;    /* from results_finish, which also sorts the numbers */
    bool crossed;              /* as in its measure */
    int cutoff_window;         /* from cutoff_mark: equal for equal windows; 0 for whole runs */
    double at_most;            /* a bound that stands in for the numbers, or 0 */
    struct value sum;          /* for its running time */
    struct call_spread *calls; /* or NULL */
    struct value pending;      /* of the run under way */
};

/* A row of the runs' tables. It is the same in every run where kind and name are. */
struct subject {
    enum row_kind kind;   /* KIND_PASS for a pass */
    char *name;           /* the second of a name in one run is "name#2" */
    size_t members;       /* threads, in its latest run */
    int tid;              /* a thread's, in its latest run */
    size_t stamp, copies; /* the latest table that had this name, and how often */
    struct run_series *series;
    size_t series_count;
};

struct subject_list {
    struct subject **items;
    size_t count, capacity;
};

struct logged_run {
    double real_ns; /* NAN if it is not known */
    int status;
    bool is_cut_off;
};

/* Start with results_init. */
struct results {
    struct provenance about;
    struct {
        struct measure *items;
        size_t count, capacity;
    } measures;
    struct subject_list subjects; /* the total comes first */
    struct subject_list passes;   /* what each pass of several had of the anchors */
    void *index;
    size_t runs, tables;
    struct {
        struct logged_run *items;
        size_t count, capacity;
    } log;             /* the runs in their order, which the series lose */
    bool is_simulated; /* it has no times, and has `functions` */
    struct function_costs functions;
    struct {
        size_t runs;     /* that --timeout ended */
        double limit_ns; /* of those */
        bool is_known;   /* false for a recording that does not say */
        bool is_pending; /* it ended a pass of the run under way */
    } cutoff;
};

/* `size` units of work, such as bytes, go into each run; 0 if that is not known. */
struct units {
    double size;
    char name[40];
};

/* The measures are the events that the columns' schema counts, the metrics, and the resources. */
void results_init(struct results *results, const struct columns *columns);
void results_free(struct results *results);

/*
 * These give values to the run under way. The first known one of a subject and measure stands, so
 * that later passes add only what is new. `pass` counts from 1; it is 0 if there is only one.
 */
void results_take_total(struct results *results, const char *measure, double amount);
void results_take_model(struct results *results, const struct columns *columns,
                        const struct model *model, const struct interval *last, bool per_thread,
                        size_t pass);
void results_keep_run(struct results *results, const struct columns *columns, int status);
/* Makes the summaries, after the last run. */
void results_finish(struct results *results);

/* By name, in any letter case; or -1. */
int results_find_measure(const struct results *results, const char *name);
const struct subject *results_find_subject(const struct results *results, enum row_kind kind,
                                           const char *name);
/* NULL if the subject, which may be NULL, has nothing to do with that measure, which may be -1. */
const struct run_series *subject_series(const struct subject *subject, int measure);
/* The same, but also NULL if there are no numbers. */
const struct run_series *subject_counted(const struct subject *subject, int measure);
/*
 * Marks the measures that matter most: the events that the user named; else instructions, if
 * `other` has them too; else CPU time.
 */
void results_mark_main(const struct results *results, const struct results *other, bool *marks);
/* The mean; NAN for no series, or an empty one. */
double series_mean(const struct run_series *series);
/* The worse state of the numbers of two series, which may be NULL or empty. */
enum value_state series_worse_state(const struct run_series *a, const struct run_series *b);
/* The share of its time that an event was counted; NAN if that is not known. */
double series_running_pct(const struct run_series *series, const struct measure *measure);
/* By the units that a region has declared, or else by `units`; NAN without any. */
double results_per_unit(const struct results *results, const struct subject *subject, int measure,
                        const struct units *units);

/* What one call of a region took; NAN where that is not known. */
enum { CALL_STATISTICS = SPREAD_STATISTICS + 1 };
extern const char *const call_statistic_names[CALL_STATISTICS];
void results_per_call(const struct results *results, const struct subject *subject, int measure,
                      double numbers[CALL_STATISTICS]);
const char *subject_kind_name(const struct subject *subject);
/* How much more a pass had than the first. */
double results_drift(const struct results *results, size_t pass, int measure);

static inline const struct subject *results_total(const struct results *results)
{
    return results->subjects.items[0];
}

#endif

#include "cli/bench/perf_options.h"

#include "backends/names/encode.h"
#include "core/memory.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

static bool take_separator(void *field, const char *value, struct error *error)
{
    return option_string(field, strcmp(value, "\\t") == 0 ? "\t" : value, error);
}

static bool take_detail(void *field, const char *value, struct error *error)
{
    (void)value, (void)error;
    ++*(uint64_t *)field;
    return true;
}

/* As in perf, 0 is the same as leaving the option out. */
static bool take_interval(void *field, const char *value, struct error *error)
{
    return strcmp(value, "0") == 0 || option_duration(field, value, error);
}

#define FIELD(name) offsetof(struct perf_settings, name)

const struct option_spec perf_options[] = {
    {'x', "field-separator", "SEP", take_separator, FIELD(separator),
     .help = "write perf's fields, separated by SEP"},
    {'j', "json-output", NULL, option_flag, FIELD(json), .help = "write perf's JSON"},
    {0, "log-fd", "N", option_count, FIELD(log_fd), .help = "write the report to that descriptor"},
    {'I', "interval-print", "TIME", take_interval, FIELD(interval_ns),
     .help = "write the counts of each interval"},
    {0, "interval-count", "N", option_count, FIELD(interval_count),
     .help = "with -I, stop after N intervals"},
    {0, "summary", NULL, option_flag, FIELD(summary),
     .help = "with -I, write the totals after the intervals"},
    {'d', "detailed", NULL, take_detail, FIELD(detail),
     .help = "add cache events; -dd and -ddd add more"},
    {0, "all-user", NULL, option_flag, FIELD(all_user),
     .help = "count only user mode, as if the events had :u"},
    {0, "all-kernel", NULL, option_flag, FIELD(all_kernel),
     .help = "count only kernel mode, as if the events had :k"},
    {0, "no-csv-summary", NULL, option_flag, FIELD(no_csv_summary),
     .help = "with --summary and -x, do not start the totals' lines with the word summary"},
    {0, "topdown", NULL, option_flag, FIELD(topdown), .help = "the same as --view topdown"},
    /* These ask for what pptop does anyway, or change only how perf lays out its text. */
    {'B', "big-num", NULL, option_flag, FIELD(ignored),
     .help = "accepted for scripts written for perf; has no effect"},
    {0, "no-big-num", NULL, option_flag, FIELD(ignored),
     .help = "accepted for scripts written for perf; has no effect"},
    {0, "scale", NULL, option_flag, FIELD(ignored),
     .help = "accepted for scripts written for perf; has no effect"},
    {0, "hybrid-merge", NULL, option_flag, FIELD(ignored),
     .help = "accepted for scripts written for perf; has no effect"},
    {0},
};

#define RUN_FIELD(name) offsetof(struct benchmark, name)

const struct option_spec perf_run_options[] = {
    {0, "append", NULL, option_flag, RUN_FIELD(session.outputs.appends),
     .help = "add to the file of -o, and keep what is in it"},
    {0, "pre", "CMD", option_append, RUN_FIELD(hooks[HOOK_PREPARE]),
     .help = "the same as --prepare"},
    {0, "post", "CMD", option_append, RUN_FIELD(hooks[HOOK_CONCLUDE]),
     .help = "run this shell command after each run"},
    {'S', "sync", NULL, option_flag, RUN_FIELD(syncs),
     .help = "write out dirty pages before each run"},
    {0, "repeat", "N", benchmark_take_runs, RUN_FIELD(runs), .help = "the same as --runs"},
    {0, "event", "EVENTS", option_append, RUN_FIELD(selection.events),
     .help = "the same as --events"},
    {0, "metrics", "METRIC", option_append, RUN_FIELD(selection.metric_options),
     .help = "the same as --metric"},
    {0, "all-cpus", NULL, option_flag, RUN_FIELD(session.target.query.all),
     .help = "the same as --all"},
    {0},
};

#define BY_THREAD "pptop counts by thread, not by processor; try --per-thread"
#define GROUPING "a metric's events share a group where they fit; list them in -e for other groups"

const struct refused_option perf_refused_options[] = {
    {'A', "no-aggr", BY_THREAD},
    {'C', "cpu", "pptop counts by thread, not by processor; confine the program with taskset"},
    {0, "per-core", BY_THREAD},
    {0, "per-cache", BY_THREAD},
    {0, "per-cluster", BY_THREAD},
    {0, "per-die", BY_THREAD},
    {0, "per-node", BY_THREAD},
    {0, "per-socket", BY_THREAD},
    {0, "percore-show-thread", BY_THREAD},
    {'g', "group", "put the events in braces: -e '{cycles,instructions}'"},
    {'n', "null", "'-e duration_time' counts the least"},
    {'T', "transaction", "name the events with -e; 'pptop list tx' shows those of this processor"},
    {'v', "verbose", "'pptop doctor' tells why an event is not counted"},
    {'b', "bpf-prog", "pptop counts threads, not BPF programs; use 'bpftool prog profile'"},
    {0, "bpf-counters", "pptop opens counters of its own; leave it out"},
    {0, "bpf-attr-map", "pptop opens counters of its own; leave it out"},
    {0, "no-inherit", "--no-children leaves out child processes, and --per-thread splits the rest"},
    {0, "cputype", "name the PMU in the event: -e cpu_core/instructions/"},
    {0, "no-merge", "name each PMU in an event: -e cpu_core/instructions/,cpu_atom/instructions/"},
    {0, "filter", "every hit of a tracepoint is counted; choose a narrower tracepoint"},
    {0, "for-each-cgroup", "'pptop -b -a --by cgroup' has a row for each"},
    {0, "interval-clear", "'pptop -p PID' shows a screen that refreshes"},
    {0, "iostat", "'-e read-bytes,write-bytes' counts a program's own I/O"},
    {0, "metric-no-group", GROUPING},
    {0, "metric-no-merge", GROUPING},
    {0, "metric-only", "'pptop -b --summary -M NAME' has a column for each metric"},
    {0, "no-scale", "give fewer events or --multipass, so that none is scaled"},
    {0, "pfm-events", "-e takes libpfm4's names"},
    {0, "quiet", "use '-o /dev/null'"},
    {0, "smi-cost", "'-e msr/smi/' counts the interrupts, where the processor can"},
    {0, "table", "-r gives the least, median and largest run, and --record keeps each"},
    {0, "td-level", "'--view topdown' has the first level"},
    {0},
};

/* perf's lines are the same on every machine, also for events that it cannot count. */
static bool add_events(const struct perf_settings *settings, struct selection *selection,
                       bool as_perf, struct error *error)
{
    static const char *const details[] = {
        "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
        ("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
         "iTLB-load-misses"),
        "L1-dcache-prefetches,L1-dcache-prefetch-misses"};
    static const char *const stalls[] = {"stalled-cycles-frontend", "stalled-cycles-backend"};
    struct option_list *events = &selection->events;
    bool ok = true;

    if (!events->count && !selection->metric_options.count && !selection->view_name &&
        (as_perf || settings->detail || selection->modes)) {
        option_append(events, "task-clock,context-switches,cpu-migrations,page-faults,cycles",
                      error);
        for (size_t i = 0; i < COUNT_OF(stalls); i++)
            if (encode_alias(stalls[i], NULL, &(struct encoding){0}))
                option_append(events, stalls[i], error);
        option_append(events, "instructions,branches,branch-misses", error);
    }
    for (size_t i = 0; ok && i < settings->detail && i < COUNT_OF(details); i++)
        ok = option_append(events, details[i], error);
    return ok;
}

static const char *find_conflict(const struct perf_settings *settings,
                                 const struct benchmark *bench)
{
    const struct outputs *outputs = &bench->session.outputs;

    if (settings->json && settings->separator)
        return "-x and -j choose different formats; give only one";
    if (outputs->format && !outputs->format->of_perf && (settings->json || settings->separator))
        return "-x and -j choose the format; leave out --format";
    if (settings->all_user && settings->all_kernel)
        return "--all-user and --all-kernel exclude each other; give only one";
    if (settings->interval_count && !settings->interval_ns)
        return "--interval-count needs -I, the length of an interval";
    if (settings->interval_ns &&
        (bench->multipass || (bench->warmups && bench->warmups != WARMUPS_UNSET)))
        return "-I writes every run as it goes; leave out --multipass and --warmup";
    if (settings->log_fd && outputs->paths.count > 0)
        return "-o and --log-fd both say where the report goes; give only one";
    if (settings->log_fd > INT_MAX ||
        (settings->log_fd && fcntl((int)settings->log_fd, F_GETFD) < 0))
        return "--log-fd: that descriptor is not open; redirect it, as in '3>FILE'";
    return NULL;
}

bool perf_settings_apply(struct perf_settings *settings, struct benchmark *bench,
                         struct error *error)
{
    struct session *session = &bench->session;
    struct outputs *outputs = &session->outputs;
    struct selection *selection = &bench->selection;
    const char *conflict = find_conflict(settings, bench);

    if (conflict)
        return error_set(error, ERROR_USAGE, "%s", conflict);
    if (settings->separator || settings->json)
        outputs->format = settings->json ? &format_perf_json : &format_perf_csv;
    bool as_perf = outputs->format && outputs->format->of_perf;
    outputs->of_perf = true;
    outputs->stream = settings->log_fd                     ? (int)settings->log_fd
                      : as_perf || session->target.program ? STDERR_FILENO
                                                           : STDOUT_FILENO;
    session->interval_ns = settings->interval_ns;
    session->count = settings->interval_count;
    selection->modes = settings->all_user ? MODE_USER : settings->all_kernel ? MODE_KERNEL : 0;
    if (settings->topdown)
        selection->view_name = "topdown";
    return add_events(settings, selection, as_perf, error);
}

/* The main command's options. */
#include "cli/commands/live.h"

#include <string.h>
#include <unistd.h>

#define FIELD(name) offsetof(struct live, name)

static const struct option_spec target_options[] = {
    {'p', "pid", "PID[,PID...]", option_ids, FIELD(pids),
     "running processes and their descendants"},
    {'t', "tid", "TID[,TID...]", option_ids, FIELD(tids), "single threads"},
    {'I', "interval", "TIME", option_duration, FIELD(interval_ns),
     "250 (ms), 250ms, 2s; default 1s, least 10ms"},
    {'n', "count", "N", option_count, FIELD(count), "stop after N intervals"},
    {0},
};

static const struct usage usage = {
    .command = "pptop",
    .before =
        "Usage: pptop [options] -p PID[,PID...]   watch running processes\n"
        "       pptop [options] -t TID[,TID...]   watch single threads\n"
        "       pptop [options] -- CMD [ARG...]   start a program and watch it\n"
        "       pptop                             pick a process from a list\n"
        "       pptop stat | compare | fit        measure, compare and size whole runs\n"
        "       pptop replay FILE...              open recordings\n"
        "       pptop list [PATTERN]              events, metrics and views\n"
        "       pptop doctor                      what this machine allows\n"
        "\n"
        "Shows performance counters live, for each thread. Each command has its own --help.\n",
    .after = "Examples:\n"
             "  pptop -p \"$(pidof java)\" --by pool\n"
             "  pptop -e '{cycles,instructions}' -- xz -T4 -k big.tar\n"
             "  pptop -b -I 100 -n 50 -o threads.csv -p 1234\n",
    .takes_program = true,
};

bool live_parse(struct live *live, int argc, char **argv, struct error *error)
{
    const struct option_group groups[] = {
        {"What to watch", target_options, live},
        {"How to follow it", follow_options, &live->follow},
        {"Columns", column_options, &live->selection},
        {"Counting", backend_options, &live->selection},
        {"Output", output_options, &live->outputs},
        {"Screen", dashboard_options, &live->mouse},
        {0},
    };
    int first = options_parse(argc, argv, &usage, groups);
    bool attaches = live->pids.count + live->tids.count > 0;

    live->program = first < argc ? argv + first : NULL;
    if (live->program && strcmp(argv[first - 1], "--") != 0)
        return error_set(error, ERROR_USAGE,
                         "'%s' is no command of pptop; to launch a program write 'pptop -- %s', or "
                         "see 'pptop --help'",
                         argv[first], argv[first]);
    if (live->program && attaches)
        return error_set(error, ERROR_USAGE,
                         "give either -p or -t, or a program to launch, not both");
    live->on_screen = !outputs_exclude_screen(&live->outputs) && dashboard_possible() &&
                      (live->program || isatty(STDOUT_FILENO));
    return live->program || attaches || live->on_screen ||
           error_set(error, ERROR_USAGE,
                     "nothing to watch: give -p PID or '-- CMD'; see 'pptop --help'");
}

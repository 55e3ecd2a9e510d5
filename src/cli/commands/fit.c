/* pptop fit: how each measure grows with the size of the problem. */
#include "cli/bench/rounds.h"
#include "cli/commands/commands.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "io/bench/fit_report.h"

#include <string.h>
#include <unistd.h>

static const char placeholder[] = "{n}";

struct fit {
    struct benchmark bench;
    char **program;
    struct scaling scaling, finished;
    struct trial trials[GROWTH_SIZES_MAX];
};

/* Keeps them rising, and each only once. */
static bool add_size(struct scaling *scaling, double size, struct error *error)
{
    size_t at = 0;

    while (at < scaling->count && scaling->sizes[at] < size)
        at++;
    if (at < scaling->count && scaling->sizes[at] == size)
        return true;
    if (scaling->count == GROWTH_SIZES_MAX)
        return error_set(error, ERROR_USAGE, "there are too many sizes; give at most %d",
                         GROWTH_SIZES_MAX);
    memmove(&scaling->sizes[at + 1], &scaling->sizes[at], (scaling->count++ - at) * sizeof size);
    scaling->sizes[at] = size;
    return true;
}

static bool take_sizes(void *field, const char *value, struct error *error)
{
    static const char separators[] = ", \t\n";

    while (*(value += strspn(value, separators))) {
        size_t length = strcspn(value, separators);
        double size;
        if (!option_size(value, length, &size, error) || !add_size(field, size, error))
            return false;
        value += length;
    }
    return true;
}

static const struct option_spec fit_options[] = {
    {0, "sizes", "N,N,N...", take_sizes, offsetof(struct fit, scaling),
     .help = "the sizes to try: three or more, such as 1k,2k,4k,8k"},
    {0},
};

#define FIELD(name) offsetof(struct fit, name)

static const struct option_group groups[] = {
    {"Sizes", fit_options, 0},
    {"Runs at each size", run_options, FIELD(bench)},
    {NULL, show_output_options, FIELD(bench)},
    {"How to follow the program", follow_options, FIELD(bench.session.target)},
    {"Measures", column_options, FIELD(bench.selection)},
    {NULL, run_backend_options, FIELD(bench.selection)},
    {"The report", report_output_options, FIELD(bench.session.outputs)},
    {NULL, report_format_options, FIELD(bench.session.outputs)},
    {NULL, label_options, FIELD(bench)},
    {"Other", help_options, 0},
    {0},
};

const struct usage fit_usage = {
    .command = "pptop fit",
    .before = "Usage: pptop fit [options] --sizes N,N,N... -- CMD [ARG...]\n"
              "\n"
              "Runs the command with each size in place of {n}, by default 3 times after a\n"
              "warm-up. It fits each measure to CONSTANT + FACTOR * ORDER, where the order is\n"
              "1, log n, sqrt n, n, n log n, n^1.5, n^2 or n^3.\n",
    .after = "Examples:\n"
             "  pptop fit --sizes 100k,200k,400k,800k,1600k -- seq {n}\n"
             "  pptop fit --sizes 10k,30k,100k --prepare 'shuf -i 1-{n} >in' -- sort in\n",
    .takes_program = true,
    .groups = groups,
    .first_options =
        "alloc backend config events format help ignore-failure label metric multipass no-children "
        "no-preload output param per-thread prepare runs show-output sizes timeout view warmup",
    .operand = "CMD",
};

static bool parse(struct fit *fit, int argc, char **argv, struct error *error)
{
    struct benchmark *bench = &fit->bench;

    fit->program = argv + options_parse(argc, argv, &fit_usage, fit);
    bench->session.target.program = fit->program;
    const char *prepare = bench->hooks[HOOK_PREPARE].items[0];
    bool has_placeholder = prepare && strstr(prepare, placeholder);
    for (char **word = fit->program; *word; word++)
        has_placeholder |= strstr(*word, placeholder) != NULL;
    if (fit->scaling.count < GROWTH_SIZES_LEAST)
        return error_set(
            error, ERROR_USAGE,
            "a fit needs at least %d different sizes; give them as in --sizes 1k,2k,4k,8k,16k",
            GROWTH_SIZES_LEAST);
    return (*fit->program && has_placeholder) ||
           error_set(error, ERROR_USAGE,
                     "there is no command with {n} in it; put {n} where the size goes, as in '-- "
                     "./bench {n}'");
}

static void make_trial(struct fit *fit, struct trial *trial, double size)
{
    /* A whole command may come as one word, as it does for compare. */
    bool is_line = !fit->program[1] && strchr(*fit->program, ' ');
    struct buffer text = {0}, digits = {0};

    buffer_integer(&digits, (uint64_t)size);
    const struct parameters parameters = {{{"n", buffer_string(&digits)}}, 1};
    for (char **word = fit->program; *word; word++) {
        const char *sized = words_substitute(&text, *word, &parameters);
        if (is_line)
            words_split(&trial->program, sized, words_need_shell(sized));
        else
            words_add(&trial->program, sized);
    }
    text.length = 0;
    words_join(&text, trial->program.items);
    benchmark_init_trial(&fit->bench, trial, buffer_string(&text), 0, &parameters);
    buffer_free(&digits);
    buffer_free(&text);
}

/* Picks the sizes that have runs, none of them cut off. Returns false if too few have. */
static bool pick_finished(struct fit *fit)
{
    struct benchmark *bench = &fit->bench;
    struct scaling finished = {0};
    struct buffer command = {0};

    words_join(&command, fit->program);
    for (size_t i = 0; i < fit->scaling.count; i++) {
        struct results *results = &fit->trials[i].results;
        provenance_set(&results->about.command, buffer_string(&command));
        finished.sizes[finished.count] = fit->scaling.sizes[i];
        finished.results[finished.count] = results;
        finished.count += results->runs > 0 && results->cutoff.runs == 0;
        if (results->cutoff.runs > 0)
            notices_add(&bench->selection.notices,
                        "size %.0f was cut off by --timeout, so its counts are lower bounds and "
                        "are not fitted; the order may be higher than the other sizes show",
                        fit->scaling.sizes[i]);
    }
    buffer_free(&command);
    fit->finished = finished;
    return finished.count >= GROWTH_SIZES_LEAST;
}

static void write_report(void *context, struct report *report)
{
    const struct fit *fit = context;

    report->notices = &fit->bench.selection.notices;
    fit_report(report, &fit->finished);
}

static int run(struct fit *fit)
{
    struct trial *trials[GROWTH_SIZES_MAX];

    for (size_t i = 0; i < fit->scaling.count; i++) {
        trials[i] = &fit->trials[i];
        make_trial(fit, trials[i], fit->scaling.sizes[i]);
    }
    int status = rounds_run(&fit->bench, trials, fit->scaling.count);
    bool can_fit = pick_finished(fit);
    if (!can_fit && status == 0) {
        notices_add(&fit->bench.selection.notices,
                    "fewer than %d sizes ran to their end, so nothing was fitted; give a longer "
                    "--timeout or smaller sizes",
                    GROWTH_SIZES_LEAST);
        status = ERROR_USAGE;
    }
    return benchmark_finish(&fit->bench, status, can_fit ? write_report : NULL, fit);
}

int command_fit(int argc, char **argv)
{
    static struct fit fit;
    struct error error;

    benchmark_init(&fit.bench, 3, 1);
    bool ready = parse(&fit, argc, argv, &error) && benchmark_plan(&fit.bench, 1, &error);
    int status = ready ? run(&fit) : print_error(&error);
    for (size_t i = 0; i < fit.scaling.count; i++)
        trial_free(&fit.trials[i]);
    benchmark_free(&fit.bench);
    return status;
}

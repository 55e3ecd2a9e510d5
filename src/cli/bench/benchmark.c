#include "cli/bench/benchmark.h"

#include "backends/sim/sim.h"
#include "cli/messages.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/config.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { PARAM_KEY_MAX = 48 };

const char *const hook_options[HOOKS] = {"--setup", "--prepare or --pre", "--conclude or --post",
                                         "--cleanup"};

static bool take_runs_from(uint64_t least, void *field, const char *value, struct error *error)
{
    return text_to_count(value, least, RUNS_MAX, field) ||
           error_set(error, ERROR_USAGE, "'%s' is not a whole number from %d to %d", value,
                     (int)least, RUNS_MAX);
}

bool benchmark_take_runs(void *field, const char *value, struct error *error)
{
    return take_runs_from(1, field, value, error);
}

static bool take_warmups(void *field, const char *value, struct error *error)
{
    return take_runs_from(0, field, value, error);
}

static bool take_label(void *field, const char *value, struct error *error)
{
    const char *label;

    provenance_set(field, value);
    return option_string(&label, value, error);
}

static bool take_param(void *field, const char *value, struct error *error)
{
    struct provenance *about = field;
    size_t length = strcspn(value, "=");
    char key[PARAM_KEY_MAX + 1];

    if (length == 0 || length > PARAM_KEY_MAX || !value[length])
        return error_set(
            error, ERROR_USAGE,
            "'%.200s' is not KEY=VALUE with a key of up to %d bytes, such as threads=4", value,
            PARAM_KEY_MAX);
    if (about->param_count == PARAMS_MAX)
        return error_set(error, ERROR_USAGE, "it is given more than %d times; give fewer",
                         PARAMS_MAX);
    text_copy(key, length + 1, value);
    provenance_add_param(about, text_trim(key), value + length + 1);
    return true;
}

#define FIELD(name) offsetof(struct benchmark, name)

const struct option_spec run_options[] = {
    {'r', "runs", "N", benchmark_take_runs, FIELD(runs), .help = "measure N times"},
    {'w', "warmup", "N", take_warmups, FIELD(warmups), .help = "first do N runs that do not count"},
    {0, "prepare", "CMD", option_append, FIELD(hooks[HOOK_PREPARE]),
     .help = "run this shell command before each run"},
    {'i', "ignore-failure", NULL, option_flag, FIELD(ignore_failure),
     .help = "go on after a run that fails, and count it"},
    {0, "timeout", "TIME", option_duration, FIELD(session.target.timeout_ns),
     .help = "end each run after TIME: 250ms, 10s, 2m"},
    {0, "multipass", NULL, option_flag, FIELD(multipass),
     .help = "repeat the run for each set of events that fits the counters, so that none is "
             "multiplexed"},
    {0, "per-thread", NULL, option_flag, FIELD(session.target.follow.per_thread),
     .help = "also report each thread and pool"},
    {0},
};

const struct option_spec show_output_options[] = {
    {0, "show-output", NULL, option_flag, FIELD(show_output),
     .help = "show the command's output, which is otherwise discarded"},
    {0},
};

const struct option_spec label_options[] = {
    {0, "label", "TEXT", take_label, FIELD(about.label),
     .help = "name this measurement in reports and recordings"},
    {0, "param", "KEY=VALUE", take_param, FIELD(about),
     .help = "note a setting with the measurement; repeatable"},
    {0},
};

void benchmark_init(struct benchmark *bench, uint64_t runs, uint64_t warmups)
{
    static const struct view usual = {
        .name = "stat",
        .help = "",
        .columns = "task-clock, context-switches, cpu-migrations, page-faults, cycles, "
                   "instructions, branches, branch-misses, ipc, branch_miss_pct",
        .fallback = "",
        .avoids_multiplexing = true,
    };

    bench->runs = runs;
    bench->warmups = warmups;
    bench->selection.default_view = &usual;
    bench->session.selection = &bench->selection;
    bench->session.is_benchmark = true;
    bench->session.outputs.stream = STDOUT_FILENO;
}

static bool check_hooks(const struct benchmark *bench, size_t commands, struct error *error)
{
    for (enum hook hook = 0; hook < HOOKS; hook++)
        if (bench->hooks[hook].count > 1 && bench->hooks[hook].count != commands)
            return error_set(error, ERROR_USAGE,
                             "%s is given %zu times for %zu command%s; give it once, or once "
                             "for each command, and join several steps with &&",
                             hook_options[hook], bench->hooks[hook].count, commands,
                             commands == 1 ? "" : "s");
    return true;
}

static bool prepare_simulation(struct benchmark *bench, struct error *error)
{
    static const struct view usual = {
        .name = "stat",
        .help = "",
        .columns = "instructions, branches, branch-misses, L1-dcache-load-misses, "
                   "L1-icache-load-misses, cache-references, cache-misses, branch_miss_pct, "
                   "cache_miss_pct",
        .fallback = "",
    };
    struct target *target = &bench->session.target;

    if (target_attaches(target) || bench->multipass || target->follow.alloc)
        return error_set(error, ERROR_USAGE,
                         "--backend sim runs a command under Valgrind, so give '-- CMD', and "
                         "neither --multipass nor --alloc");
    bench->selection.default_view = &usual;
    target->follow.no_preload = true;
    notices_add(&bench->selection.notices, "the counts are of user mode on a processor that is %s",
                SIM_PROCESSOR);
    return true;
}

bool benchmark_plan(struct benchmark *bench, size_t commands, struct error *error)
{
    struct session *session = &bench->session;
    struct selection *selection = &bench->selection;
    bool is_simulated = selection->backend == BACKEND_SIM;

    selection->catalog.defers_waits = true;
    if (!check_hooks(bench, commands, error) ||
        (is_simulated && !prepare_simulation(bench, error)) || !session_load(session, error) ||
        (bench->multipass && !multipass_add_anchors(selection, error)))
        return false;
    for (size_t i = 0; i < selection->schema.count; i++)
        if (event_is_of(&selection->schema.events[i], GENERIC_WAIT))
            config_load_waits(&selection->catalog);
    bench->pass_count = 1;
    if (bench->multipass) {
        bench->passes = multipass_plan(selection, &bench->pass_count);
        session->chain = &bench->passes[0].chain;
    }
    if (bench->warmups == WARMUPS_UNSET)
        bench->warmups = bench->multipass;
    /* Without perf_event a thread's figures go when it ends, so running ones are read often. */
    if (!session->target.program && !session->interval_ns)
        session->interval_ns = 100 * NS_PER_MS;
    return session_open(session, error) &&
           (!is_simulated || chain_claimed_without(session->chain, 0) > 0 ||
            error_set(error, ERROR_USAGE,
                      "the simulation counts none of these events; 'pptop list "
                      "--backend sim' shows those that it does"));
}

void benchmark_init_trial(const struct benchmark *bench, struct trial *trial, const char *command,
                          size_t index, const struct parameters *parameters)
{
    struct provenance *about = &trial->results.about;
    struct buffer processor = {0}, line = {0};

    results_init(&trial->results, bench->selection.columns);
    provenance_set(&about->command, command);
    provenance_set(&about->label, bench->about.label);
    for (size_t i = 0; i < bench->about.param_count; i++)
        provenance_add_param(about, bench->about.params[i].key, bench->about.params[i].value);
    if (!trial->results.is_simulated)
        run_facts_processor(&processor);
    provenance_set(&about->processor, processor.length ? buffer_string(&processor) : NULL);
    buffer_free(&processor);
    for (enum hook hook = 0; hook < HOOKS; hook++) {
        const struct option_list *given = &bench->hooks[hook];
        if (given->count > 0)
            words_for_shell(
                &trial->hooks[hook], bench->shell,
                words_substitute(&line, given->items[given->count > 1 ? index : 0], parameters));
    }
    buffer_free(&line);
}

void trial_free(struct trial *trial)
{
    words_free(&trial->program);
    for (enum hook hook = 0; hook < HOOKS; hook++)
        words_free(&trial->hooks[hook]);
    results_free(&trial->results);
}

bool benchmark_spare_from_output(const struct benchmark *bench, const char *path,
                                 struct error *error)
{
    struct stat output, other;

    return !bench->output_path || !path || stat(bench->output_path, &output) != 0 ||
           !S_ISREG(output.st_mode) || stat(path, &other) != 0 || output.st_dev != other.st_dev ||
           output.st_ino != other.st_ino ||
           error_set(error, ERROR_USAGE, "--stdout would overwrite the input %s; name another file",
                     path);
}

bool benchmark_was_interrupted(const struct benchmark *bench)
{
    const struct session *session = &bench->session;

    return session->signal && (session->target.program || session->target.timeout_ns);
}

void benchmark_print_notices(struct benchmark *bench)
{
    if (!outputs_own_stderr(&bench->session.outputs))
        print_notices(&bench->selection.notices, &bench->session.notices_printed);
}

int benchmark_finish(struct benchmark *bench, int status, report_writer *write, void *context)
{
    const struct notices *notices = &bench->selection.notices;
    struct outputs *outputs = &bench->session.outputs;
    struct error error;

    if (write && !outputs_report(outputs, write, context, &error))
        status = print_error(&error);
    if (write && outputs->paths.count == 0 && outputs->items[0].format == &format_text &&
        bench->session.notices_printed < notices->count)
        fputc('\n', stderr);
    /* JSON has them inside; CSV has no place for why it failed. */
    if (!outputs_own_stderr(outputs) || !write ||
        (status && outputs->items[0].format == &format_csv))
        print_notices(notices, &bench->session.notices_printed);
    return status;
}

bool benchmark_check_comparable(const struct results *reference, const struct results *other,
                                const char *name, struct error *error)
{
    return reference->is_simulated == other->is_simulated ||
           error_set(
               error, ERROR_USAGE,
               "%s is %s and the other side is %s, so they cannot be compared; use '--backend "
               "sim' for both, or for neither",
               name, other->is_simulated ? "simulated" : "counted",
               other->is_simulated ? "counted" : "simulated");
}

void benchmark_check_alike(struct benchmark *bench, const struct results *reference,
                           const struct results *other, const char *name)
{
    const char *there = reference->about.processor, *here = other->about.processor;

    if (there && here && !other->is_simulated && strcmp(there, here) != 0)
        notices_add(&bench->selection.notices,
                    "%s was measured on another processor (%s, against %s), so that times and "
                    "hardware counts differ for that reason alone",
                    name, there, here);
    for (size_t i = 0; i < other->measures.count; i++) {
        const struct measure *measure = &other->measures.items[i];
        int same = results_find_measure(reference, measure->name);
        if (same >= 0 && reference->measures.items[same].narrowed != measure->narrowed)
            notices_add(
                &bench->selection.notices,
                "one side counted %s in user mode only, for lack of privilege, and the other "
                "in the kernel too; measure both as the same user, or with %s:u",
                measure->name, measure->name);
    }
}

void benchmark_free(struct benchmark *bench)
{
    multipass_free(bench->passes, bench->pass_count);
    provenance_free(&bench->about);
    session_close(&bench->session);
}

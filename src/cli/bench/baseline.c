#include "cli/bench/baseline.h"

#include "core/bench/cutoff.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/bench/results_builder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool take_percent(void *field, const char *value, struct error *error)
{
    char *end;
    double pct = fabs(strtod(value, &end));

    *(double *)field = pct;
    return (end != value && isfinite(pct) && (!*end || strcmp(end, "%") == 0)) ||
           error_set(error, ERROR_USAGE, "'%s' is not a percentage, such as 10 or 2.5%%", value);
}

#define FIELD(name) offsetof(struct baseline, name)

const struct option_spec baseline_options[] = {
    {0, "baseline", "FILE", option_string, FIELD(path),
     .help = "compare with a recording; exit with 1 if degraded"},
    {0, "gate", "MEASURES", option_append, FIELD(measures),
     .help = "judge these measures; by default those of -e, else instructions, else CPU time"},
    {0, "fail-above", "PCT", take_percent, FIELD(gate.thresholds.degraded),
     .help = "fail if worse by more than PCT; default 20"},
    {0, "warn-above", "PCT", take_percent, FIELD(gate.thresholds.warning),
     .help = "warn if worse by more than PCT; default 5"},
    {0, "improved-above", "PCT", take_percent, FIELD(gate.thresholds.improved),
     .help = "report a gain of more than PCT; default 5"},
    {0},
};

void baseline_defaults(struct baseline *baseline)
{
    baseline->gate.thresholds = (struct thresholds){NAN, NAN, NAN};
}

/* Returns whether the user gave a value. */
static bool apply_default(double *threshold, double standard)
{
    bool is_given = !isnan(*threshold);

    *threshold = is_given ? *threshold : standard;
    return is_given;
}

static bool gate_measure(struct gate *gate, const char *name, struct error *error)
{
    const struct results *current = gate->current;
    int measure = results_find_measure(current, name);
    struct nearest nearest = {.wanted = name};

    if (measure >= 0)
        return gate->gated[measure] = true;
    for (size_t i = 0; i < current->measures.count; i++)
        nearest_offer(&nearest, current->measures.items[i].name);
    return error_set(error, ERROR_USAGE,
                     "--gate: '%s' is not measured%s; add an event with -e or a metric with -M",
                     name, nearest_hint(&nearest));
}

static bool gate_list(struct gate *gate, const char *list, struct error *error)
{
    char *names = mem_string(list), *rest = names;
    /* The name of a raw event may have commas of its own. */
    bool is_one = results_find_measure(gate->current, list) >= 0, ok = true;

    for (char *name; ok && (name = strsep(&rest, is_one ? "" : ","));)
        ok = gate_measure(gate, text_trim(name), error);
    free(names);
    return ok;
}

bool baseline_load(struct baseline *baseline, struct benchmark *bench,
                   const struct results *current, struct error *error)
{
    struct thresholds *thresholds = &baseline->gate.thresholds;
    bool gates = baseline->measures.count > 0;

    gates |= apply_default(&thresholds->degraded, 20);
    gates |= apply_default(&thresholds->warning, 5);
    gates |= apply_default(&thresholds->improved, 5);
    if (!baseline->path)
        return !gates || error_set(error, ERROR_USAGE,
                                   "--gate or a threshold needs --baseline FILE to compare with");
    if (strcmp(baseline->path, "-") != 0 && access(baseline->path, F_OK) != 0)
        return error_set(error, ERROR_USAGE,
                         "there is no baseline %s; make one with 'pptop stat --record %s -- CMD'",
                         baseline->path, baseline->path);
    baseline->gate.baseline = &baseline->results;
    baseline->gate.current = current;
    for (size_t i = 0; i < baseline->measures.count; i++)
        if (!gate_list(&baseline->gate, baseline->measures.items[i], error))
            return false;
    return outputs_spare(&bench->session.outputs, baseline->path, error) &&
           results_builder_load(&baseline->results, baseline->path,
                                bench->session.target.follow.per_thread, &bench->selection.notices,
                                error) &&
           benchmark_check_comparable(current, &baseline->results, baseline->path, error);
}

static const struct subject *main_subject(const struct gate *gate)
{
    return gate->only ? gate->only : results_total(gate->current);
}

static void warn_of_missing(const struct baseline *baseline, struct notices *notices)
{
    const struct gate *gate = &baseline->gate;

    for (int i = 0; i < (int)gate->current->measures.count; i++) {
        const char *name = gate->current->measures.items[i].name;
        enum grade grade = gate_find(gate, main_subject(gate), i).grade;
        if (grade == GRADE_NEW)
            notices_add(notices, "the baseline %s has no %s; record it again to gate that",
                        baseline->path, name);
        else if (grade == GRADE_MISSING)
            notices_add(notices, "%s was not counted here, so it is not gated", name);
    }
}

/* The report's CSV has no place for the baseline's state, and a log may have only the notices. */
static void warn_of_partial(const struct gate *gate, struct notices *notices)
{
    size_t position = 0;

    for (const struct subject *subject; (subject = gate_next_subject(gate, &position));) {
        for (int i = 0; i < (int)gate->current->measures.count; i++) {
            struct judgement judgement = gate_find(gate, subject, i);
            if (judgement.grade && judgement.change.state == VALUE_PARTIAL &&
                !judgement.before->cutoff_window && !judgement.now->cutoff_window)
                notices_add(
                    notices,
                    "some of %s was not counted, now or in the baseline, so its grade may be wrong",
                    gate->current->measures.items[i].name);
        }
    }
}

/* The default gate counts work, so it passes a program that only waits for longer. */
static void warn_of_real_time(const struct gate *gate, struct notices *notices)
{
    enum { LONGER_PCT = 50, LONGER_NS = 10000000 }; /* less is usual between two short runs */
    int index = results_find_measure(gate->current, MEASURE_REAL_TIME);
    struct judgement time = gate_find(gate, main_subject(gate), index);
    double before = series_mean(time.before), now = series_mean(time.now);

    if (!gate->gated[index] && time.change.pct > LONGER_PCT && now - before > LONGER_NS &&
        !time.before->cutoff_window)
        notices_add(notices,
                    "warning: the real time is %.1f times the baseline's, and is not gated; "
                    "--gate real-time gates on it",
                    now / before);
}

static void name_risen_functions(struct baseline *baseline, struct notices *notices)
{
    const struct results *now = baseline->gate.current;
    struct function_change changes[5];
    size_t count = function_costs_risen(&baseline->results.functions, baseline->results.runs,
                                        &now->functions, now->runs, changes, COUNT_OF(changes));

    for (const struct function_change *change = changes; change < changes + count; change++)
        /* What is a hundredth of the first is no cause. */
        if (100 * (change->now - change->before) >= changes->now - changes->before)
            notices_add(notices, "%.0f more instructions in %.200s: %.0f now, %.0f in the baseline",
                        change->now - change->before, change->name, change->now, change->before);
}

static void note_worse(struct notices *notices, const char *grade, size_t count, double pct)
{
    if (count > 0)
        notices_add(notices, "%s: %zu %s worse than the baseline by over %g%%", grade, count,
                    count == 1 ? "measure is" : "measures are", pct);
}

int baseline_judge(struct baseline *baseline, struct benchmark *bench, struct results *current)
{
    struct gate *gate = &baseline->gate;
    struct notices *notices = &bench->selection.notices, *verdicts = &baseline->verdicts;

    cutoff_infer(&baseline->results, baseline->path, (double)bench->session.target.timeout_ns,
                 notices);
    cutoff_mark((struct results *const[]){&baseline->results, current},
                (const char *const[]){"the baseline", current->about.command}, 2, notices);
    if (baseline->measures.count == 0)
        results_mark_main(gate->current, gate->baseline, gate->gated);
    bool compared = gate_judge(gate);
    benchmark_check_alike(bench, gate->baseline, gate->current, "the baseline");
    warn_of_missing(baseline, notices);
    warn_of_partial(gate, notices);
    if (baseline->measures.count == 0)
        warn_of_real_time(gate, notices);
    /* Also if no row can be compared, as when it hung before the gated region. */
    bool is_cut_off =
        gate->tally[GRADE_CUT_OFF] > 0 || results_total(current)->series[MEASURE_CPU].cutoff_window;
    size_t worse = gate->tally[GRADE_DEGRADED] + gate->tally[GRADE_WARNING];
    if (worse > 0 && !current->is_simulated && gate->baseline->runs == 1 &&
        gate->current->runs == 1)
        notices_add(notices, "single runs cannot tell a change from noise; use -r 5 or more");
    if (is_cut_off)
        notices_add(verdicts, "failed: lower bounds cannot pass the gate; let the program finish "
                              "on both sides, or cut off both with the same --timeout");
    else if (!compared)
        notices_add(verdicts, "nothing could be compared with the baseline");
    note_worse(verdicts, "warning", gate->tally[GRADE_WARNING], gate->thresholds.warning);
    note_worse(verdicts, "degraded", gate->tally[GRADE_DEGRADED], gate->thresholds.degraded);
    if (worse > 0)
        name_risen_functions(baseline, verdicts);
    for (size_t i = 0; i < verdicts->count; i++)
        notices_add(notices, "%s", verdicts->items[i]);
    if (!compared && !is_cut_off)
        return ERROR_USAGE;
    return gate->tally[GRADE_DEGRADED] > 0 || is_cut_off;
}

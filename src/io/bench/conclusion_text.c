#include "io/bench/conclusion_text.h"

#include "io/bench/bench_cells.h"

#include <stdio.h>

enum { NAME_BYTES_MAX = 200, EXPLAINING_MAX = 4 };

struct mention {
    char text[NAME_BYTES_MAX + sizeof "“”"];
};

/* One contender against the first. */
struct pair {
    const struct comparison *comparison;
    size_t index;
    struct mention name, first;
    struct conclusion conclusion;
    bool is_time;
};

struct contender_letters contender_letters(size_t index)
{
    char last = (char)('A' + index % 26);

    return index < 26 ? (struct contender_letters){{last}}
                      : (struct contender_letters){{(char)('A' + index / 26 - 1), last}};
}

/* Its name; or its letter, if the name is very long or is also another's. */
static struct mention mention(const struct report *report, const struct comparison *comparison,
                              size_t index)
{
    const char *name = comparison->items[index].name;
    bool by_letter = strlen(name) > NAME_BYTES_MAX;
    struct mention mention;

    for (size_t i = 0; i < comparison->count; i++)
        by_letter |= i != index && strcmp(comparison->items[i].name, name) == 0;
    snprintf(mention.text, sizeof mention.text,
             by_letter                     ? "%s"
             : report->format->is_document ? "“%s”"
                                           : "`%s`",
             by_letter ? contender_letters(index).text : name);
    return mention;
}

static struct report_amount factor(double number)
{
    return amount_text(number, "%.*f", number < 10 ? 2 : number < 100 ? 1 : 0, number);
}

static void put_single(struct report *report, const struct pair *pair)
{
    const struct run_series *series = pair->conclusion.assessment.after;
    const struct measure *measure = pair->conclusion.measure;
    double mean = series_mean(series), margin = statistics_margin(&series->summary);
    bool is_cut_off = pair->comparison->items->results->cutoff.runs > 0;
    struct buffer rest = {0};

    if (!pair->is_time)
        buffer_format(&rest, " %s", measure->name);
    if (is_cut_off)
        buffer_text(&rest, "; it was cut off");
    else if (margin > 0)
        buffer_format(&rest, " on average (%s to %s)",
                      measure_amount(fmax(mean - margin, 0), measure, DIGITS_ALL).text,
                      measure_amount(mean + margin, measure, DIGITS_ALL).text);
    report_line(report, LINE_SENTENCE, "%s takes %s%s%s.", pair->name.text,
                is_cut_off ? "at least " : "", measure_amount(mean, measure, DIGITS_ALL).text,
                buffer_string(&rest));
    buffer_free(&rest);
}

static void put_difference(struct report *report, const struct pair *pair, bool is_cut_off)
{
    const struct conclusion *conclusion = &pair->conclusion;
    bool is_higher = conclusion->assessment.change.verdict == VERDICT_HIGHER;
    struct ratio ratio = conclusion->ratio;
    struct buffer text = {0};

    if (!is_higher)
        ratio = (struct ratio){1 / ratio.value, 1 / ratio.high, 1 / ratio.low};
    buffer_format(&text, "%s %s ", pair->name.text, pair->is_time ? "is" : "takes");
    if (isfinite(ratio.value) && !(is_cut_off && isnan(ratio.low)))
        buffer_format(&text, "%s%s times ", is_cut_off ? "at least " : "",
                      factor(is_cut_off ? ratio.low : ratio.value).text);
    if (pair->is_time)
        buffer_text(&text, is_higher ? "slower" : "faster");
    else
        buffer_format(&text, "%s %s", is_higher ? "more" : "fewer", conclusion->measure->name);
    buffer_format(&text, " than %s", pair->first.text);
    if (is_cut_off)
        buffer_text(&text, is_higher ? ", and was cut off" : ", which was cut off");
    else if (isfinite(ratio.low) && isinf(ratio.high))
        buffer_format(&text, " (%s or more)", factor(ratio.low).text);
    else if (ratio.low < ratio.high)
        buffer_format(&text, " (%s to %s)", factor(ratio.low).text, factor(ratio.high).text);
    report_line(report, LINE_SENTENCE, "%s.", buffer_string(&text));
    buffer_free(&text);
}

static void put_unclear(struct report *report, const struct pair *pair)
{
    const struct conclusion *conclusion = &pair->conclusion;
    const struct ratio *ratio = &conclusion->ratio;
    double runs = conclusion->runs_needed, step = pow(10, fmax(floor(log10(runs)) - 1, 0));
    struct buffer interval = {0};

    if (isfinite(ratio->high))
        buffer_format(&interval, " (%s to %s)", amount_change(100 * (ratio->low - 1)).text,
                      amount_change(100 * (ratio->high - 1)).text);
    report_line(report, LINE_SENTENCE, "%s against %s is unclear: %s in %s%s.", pair->name.text,
                pair->first.text, amount_change(conclusion->assessment.change.pct).text,
                pair->is_time ? "time" : conclusion->measure->name, buffer_string(&interval));
    if (isnan(runs))
        report_line(report, LINE_SENTENCE,
                    "  Single runs do not show the noise; try 10 runs of each.");
    else if (isinf(runs))
        report_line(report, LINE_SENTENCE, "  More runs would not tell; try a quieter machine%s.",
                    pair->comparison->is_serial ? ", or --prepare in the place of --setup" : "");
    else
        report_line(report, LINE_SENTENCE, "  It would take about %.0f runs of each to tell.",
                    ceil(runs / step) * step);
    buffer_free(&interval);
}

static struct assessment assess_total(const struct pair *pair, size_t measure)
{
    const struct results *results = pair->comparison->items[pair->index].results;

    return comparison_assess(pair->comparison, pair->index, results_total(results),
                             &results->measures.items[measure]);
}

/* Whether its counts are whole, and moved as the conclusion's measure did. */
static bool moved_alike(const struct pair *pair, const struct assessment *other, bool is_inverse)
{
    return other->is_conclusive && other->change.verdict != VERDICT_SAME &&
           other->change.state != VALUE_PARTIAL &&
           (other->change.verdict == pair->conclusion.assessment.change.verdict) != is_inverse;
}

/* How much of a difference in real time is one in CPU time. */
static void put_cpu_share(struct report *report, const struct pair *pair)
{
    const struct assessment *time = &pair->conclusion.assessment;
    const struct assessment cpu = assess_total(pair, MEASURE_CPU);
    bool is_slower = time->change.verdict == VERDICT_HIGHER;
    double scale = series_mean(cpu.before) / series_mean(time->before);
    double share = scale * cpu.change.pct / time->change.pct;
    double share_at_most = scale * (is_slower ? cpu.change.high_pct / time->change.low_pct
                                              : cpu.change.low_pct / time->change.high_pct);

    if (cpu.change.state != VALUE_PARTIAL && share_at_most < 0.25)
        report_line(report, LINE_SENTENCE,
                    "  CPU time explains little of it: %s waits longer, or does less in parallel.",
                    is_slower ? pair->name.text : pair->first.text);
    else if (moved_alike(pair, &cpu, false))
        report_line(report, LINE_SENTENCE, "  CPU time explains %s: task-clock %s.",
                    share >= 0.9   ? "it"
                    : share >= 0.5 ? "most of it"
                                   : "a part of it",
                    amount_change(cpu.change.pct).text);
}

/* The counters that moved with it by at least a quarter as much, in the order of the table. */
static void put_counters(struct report *report, const struct pair *pair)
{
    const struct results *results = pair->comparison->items[pair->index].results;
    double least = fabs(log(pair->conclusion.ratio.value)) / 4;
    struct buffer list = {0};
    size_t count = 0;

    for (size_t i = pair->is_time; i < results->measures.count && count < EXPLAINING_MAX; i++) {
        const struct measure *measure = &results->measures.items[i];
        const struct assessment other = assess_total(pair, i);
        bool is_inverse = measure->better == BETTER_HIGHER;
        if ((measure->is_metric ? !is_inverse : measure->event < 0) ||
            strcmp(measure->name, pair->conclusion.measure->name) == 0 ||
            !moved_alike(pair, &other, is_inverse) || fabs(log1p(other.change.pct / 100)) < least)
            continue;
        buffer_format(&list, "%s%s %s", count++ ? ", " : "", measure->name,
                      isinf(other.change.pct) ? "up from 0" : amount_change(other.change.pct).text);
    }
    if (count > 0)
        report_line(report, LINE_SENTENCE, "  Counters that changed with it: %s.",
                    buffer_string(&list));
    buffer_free(&list);
}

static void put_pair(struct report *report, const struct pair *pair)
{
    const struct assessment *found = &pair->conclusion.assessment;
    bool first_is_cut = pair->comparison->items[0].results->cutoff.runs > 0;
    bool other_is_cut = pair->comparison->items[pair->index].results->cutoff.runs > 0;
    bool is_cut_off = first_is_cut || other_is_cut;

    if ((first_is_cut && other_is_cut) || (is_cut_off && !found->is_conclusive)) {
        report_line(report, LINE_SENTENCE,
                    "%s against %s is unclear: %s cut off, so try a longer --timeout.",
                    pair->name.text, pair->first.text,
                    first_is_cut && other_is_cut ? "both were" : "one was");
    } else if (!found->is_conclusive) {
        put_unclear(report, pair);
    } else if (found->change.verdict == VERDICT_SAME) {
        report_line(report, LINE_SENTENCE, "%s takes the same %s as %s, to within %d%% (%s to %s).",
                    pair->name.text, pair->is_time ? "time" : pair->conclusion.measure->name,
                    pair->first.text, SAME_WITHIN_PCT, amount_change(found->change.low_pct).text,
                    amount_change(found->change.high_pct).text);
    } else {
        put_difference(report, pair, is_cut_off);
        if (pair->is_time && !is_cut_off)
            put_cpu_share(report, pair);
        put_counters(report, pair);
    }
}

void conclusion_text(struct report *report, const struct comparison *comparison)
{
    for (size_t i = comparison->count > 1; i < comparison->count; i++) {
        struct pair pair = {comparison, i, mention(report, comparison, i),
                            mention(report, comparison, 0),
                            .conclusion = comparison_conclude(comparison, i)};
        const struct measure *measure = pair.conclusion.measure;
        pair.is_time = measure && strcmp(measure->name, MEASURE_REAL_TIME) == 0;
        if (!measure)
            report_line(report, LINE_SENTENCE, "%s has nothing to be compared by.", pair.name.text);
        else if (i == 0)
            put_single(report, &pair);
        else
            put_pair(report, &pair);
    }
}

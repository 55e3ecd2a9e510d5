#include "io/bench/hyperfine_export.h"

#include "core/memory.h"
#include "io/report/format.h"

#include <jansson.h>
#include <stdlib.h>

const struct format hyperfine_formats[HYPERFINE_EXPORTS] = {
    {.names = {"hyperfine-json"}}, {.names = {"hyperfine-csv"}}, {.names = {"hyperfine-markdown"}}};

enum figure { MEAN, STDDEV, MEDIAN, USER, SYSTEM, MIN, MAX, FIGURES };

static const char *const figure_names[FIGURES] = {"mean",   "stddev", "median", "user",
                                                  "system", "min",    "max"};

/* In seconds; NAN where it is not known. */
struct figures {
    double of[FIGURES];
};

static const struct run_series *total_of(const struct results *results, const char *measure)
{
    return subject_series(results_total(results), results_find_measure(results, measure));
}

static struct figures figures_of(const struct results *results)
{
    const struct run_series *real = total_of(results, MEASURE_REAL_TIME);
    const struct summary time = real ? real->summary : statistics_summary(NULL, 0);
    struct figures figures = {{time.mean, time.stddev, time.median,
                               series_mean(total_of(results, "user-time")),
                               series_mean(total_of(results, "system-time")), time.min, time.max}};

    for (enum figure i = 0; i < FIGURES; i++)
        figures.of[i] /= 1e9;
    return figures;
}

static json_t *real_or_null(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *json_of(const struct contender *contender)
{
    const struct results *results = contender->results;
    const struct figures figures = figures_of(results);
    json_t *object = json_pack("{ss}", "command", contender->name);
    json_t *times = json_array(), *codes = json_array(), *parameters = json_object();

    for (enum figure i = 0; i < FIGURES; i++)
        json_object_set_new(object, figure_names[i], real_or_null(figures.of[i]));
    for (size_t i = 0; i < results->log.count; i++) {
        const struct logged_run *run = &results->log.items[i];
        json_array_append_new(times, real_or_null(run->real_ns / 1e9));
        json_array_append_new(codes, run->is_cut_off ? json_null() : json_integer(run->status));
    }
    json_object_set_new(object, "times", times);
    json_object_set_new(object, "exit_codes", codes);
    for (size_t i = 0; i < results->about.param_count; i++)
        json_object_set_new(parameters, results->about.params[i].key,
                            json_string(results->about.params[i].value));
    if (results->about.param_count > 0)
        json_object_set(object, "parameters", parameters);
    json_decref(parameters);
    return object;
}

static void put_json(struct buffer *out, const struct comparison *comparison)
{
    json_t *list = json_array(), *document = json_pack("{so}", "results", list);

    for (size_t i = 0; i < comparison->count; i++)
        json_array_append_new(list, json_of(&comparison->items[i]));
    char *text = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    if (!text)
        abort();
    buffer_format(out, "%s\n", text);
    free(text);
    json_decref(document);
}

static void put_parameter(struct report *csv, const struct provenance *about, const char *key)
{
    struct buffer name = {0};
    const char *value = "";
    char *end;

    for (size_t i = 0; i < about->param_count; i++)
        if (strcmp(about->params[i].key, key) == 0)
            value = about->params[i].value;
    buffer_format(&name, "parameter_%s", key);
    double number = strtod(value, &end);
    /* As text, a negative number would be guarded like a formula. */
    if (number < 0 && isfinite(number) && !*end)
        report_cell(csv,
                    &(struct report_cell){CELL_SECONDS, buffer_string(&name), .number = number});
    else
        report_text(csv, buffer_string(&name), value);
    buffer_free(&name);
}

static void put_csv(struct buffer *out, const struct comparison *comparison)
{
    const struct provenance *keys = &comparison->items[0].results->about;
    struct report csv = {.format = &format_csv};

    for (size_t c = 1; c < comparison->count; c++)
        if (comparison->items[c].results->about.param_count > keys->param_count)
            keys = &comparison->items[c].results->about;
    report_table(&csv, 0);
    for (size_t c = 0; c < comparison->count; c++) {
        const struct results *results = comparison->items[c].results;
        struct figures figures = figures_of(results);
        /* As in hyperfine's, a single run has a deviation of 0. */
        figures.of[STDDEV] = fmax(figures.of[STDDEV], 0);
        report_row(&csv);
        report_text(&csv, "command", comparison->items[c].name);
        for (enum figure i = 0; i < FIGURES; i++)
            report_cell(&csv, &(struct report_cell){CELL_SECONDS, figure_names[i],
                                                    .number = figures.of[i]});
        for (size_t i = 0; i < keys->param_count; i++)
            put_parameter(&csv, &results->about, keys->params[i].key);
    }
    report_end(&csv);
    buffer_bytes(out, csv.out.data, csv.out.length);
    report_free(&csv);
}

/* `spread` may be NAN. */
static void put_cell(struct buffer *out, const char *mark, int decimals, double number,
                     double spread)
{
    buffer_format(out, " %s%.*f", mark, decimals, number);
    if (isfinite(spread))
        buffer_format(out, " ± %.*f", decimals, spread);
    buffer_text(out, " |");
}

static void put_markdown(struct buffer *out, const struct comparison *comparison,
                         enum time_unit unit)
{
    const struct results *fastest = comparison->items[0].results;

    if (unit == TIME_UNIT_AUTO)
        unit = figures_of(fastest).of[MEAN] < 1 ? TIME_UNIT_MS : TIME_UNIT_S;
    const char *name = (const char *const[]){"", "µs", "ms", "s"}[unit];
    double scale = pow(1000, TIME_UNIT_S - unit);
    int decimals = unit == TIME_UNIT_S ? 3 : 1;
    for (size_t c = 1; c < comparison->count; c++)
        if (figures_of(comparison->items[c].results).of[MEAN] < figures_of(fastest).of[MEAN])
            fastest = comparison->items[c].results;
    const struct figures least = figures_of(fastest);
    buffer_format(out,
                  "| Command | Mean [%s] | Min [%s] | Max [%s] | Relative |\n"
                  "|:---|---:|---:|---:|---:|\n",
                  name, name, name);
    for (size_t c = 0; c < comparison->count; c++) {
        const struct results *results = comparison->items[c].results;
        const struct figures own = figures_of(results);
        const char *mark = results->cutoff.runs > 0 ? ">" : "";
        double ratio = own.of[MEAN] / least.of[MEAN];
        double spread = hypot(own.of[STDDEV] / own.of[MEAN], least.of[STDDEV] / least.of[MEAN]);
        buffer_text(out, "| ");
        markdown_code(out, comparison->items[c].name);
        buffer_text(out, " |");
        put_cell(out, mark, decimals, own.of[MEAN] * scale, own.of[STDDEV] * scale);
        put_cell(out, mark, decimals, own.of[MIN] * scale, NAN);
        put_cell(out, mark, decimals, own.of[MAX] * scale, NAN);
        put_cell(out, fastest->cutoff.runs > 0 ? "!" : mark, 2, ratio,
                 results == fastest ? NAN : ratio * spread);
        buffer_char(out, '\n');
    }
}

bool hyperfine_export(struct report *report, const struct comparison *comparison,
                      enum time_unit unit)
{
    if (report->format == &hyperfine_formats[HYPERFINE_JSON])
        put_json(&report->out, comparison);
    else if (report->format == &hyperfine_formats[HYPERFINE_CSV])
        put_csv(&report->out, comparison);
    else if (report->format == &hyperfine_formats[HYPERFINE_MARKDOWN])
        put_markdown(&report->out, comparison, unit);
    else
        return false;
    return true;
}

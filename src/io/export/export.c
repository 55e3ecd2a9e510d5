#include "io/export/export.h"

#include "core/memory.h"
#include "io/export/interval_csv.h"
#include "io/export/interval_json.h"
#include "io/export/interval_text.h"
#include "io/export/summary_print.h"

#include <string.h>
#include <strings.h>

/* Each is a format's name, and the ending of its files. */
static enum format find_format(const char *word)
{
    static const struct {
        const char *word;
        enum format format;
    } words[] = {
        {"text", FORMAT_TEXT},       {"csv", FORMAT_CSV},     {"json", FORMAT_JSON},
        {"jsonl", FORMAT_JSON},      {"ndjson", FORMAT_JSON}, {"prometheus", FORMAT_PROMETHEUS},
        {"prom", FORMAT_PROMETHEUS},
    };

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(word, words[i].word) == 0)
            return words[i].format;
    return FORMAT_BY_NAME;
}

bool format_parse(const char *name, enum format *format, struct error *error)
{
    *format = find_format(name);
    return *format != FORMAT_BY_NAME ||
           error_set(error, ERROR_USAGE, "'%s' is no format; choose text, csv, json or prometheus",
                     name);
}

enum format format_for(enum format format, const char *path)
{
    const char *ending = path ? strrchr(path, '.') : NULL;

    if (format == FORMAT_BY_NAME && ending)
        format = find_format(ending + 1);
    return format == FORMAT_BY_NAME ? FORMAT_TEXT : format;
}

static bool write_counters(struct exporter *exporter, struct error *error)
{
    prometheus_write(&exporter->text, &exporter->prometheus, exporter->columns,
                     sink_is_file(&exporter->sink) ? exporter->sink.name : NULL);
    return sink_replace(&exporter->sink, &exporter->text, error);
}

bool export_interval(struct exporter *exporter, const struct model *model,
                     const struct interval *interval, struct error *error)
{
    struct table_options options = exporter->options;

    options.with_parts = true;
    options.active_only &= !exporter->at_end && exporter->format != FORMAT_PROMETHEUS;
    table_build(&exporter->table, model, interval, options);
    if (exporter->format == FORMAT_PROMETHEUS) {
        prometheus_add(&exporter->prometheus, &exporter->table);
        return exporter->at_end || write_counters(exporter, error);
    }
    if (exporter->at_end) {
        exporter->stats.columns = exporter->columns;
        row_stats_add(&exporter->stats, &exporter->table);
        return true;
    }
    if (exporter->format == FORMAT_TEXT) {
        interval_text(&exporter->text, exporter->columns, &exporter->table);
    } else if (exporter->format == FORMAT_JSON) {
        jsonl_rows(&exporter->text, exporter->columns, &exporter->table);
    } else {
        if (!exporter->sink.begun)
            csv_header(&exporter->text, exporter->columns, exporter->options.by);
        csv_rows(&exporter->text, exporter->columns, &exporter->table);
    }
    return sink_write(&exporter->sink, &exporter->text, error);
}

bool export_summary_report(struct exporter *exporter, const struct summary_report *report,
                           struct error *error)
{
    if (exporter->format == FORMAT_TEXT)
        summary_print_text(&exporter->text, report);
    else if (exporter->format == FORMAT_JSON)
        summary_print_json(&exporter->text, report);
    else
        summary_print_csv(&exporter->text, report);
    return sink_write(&exporter->sink, &exporter->text, error);
}

bool export_finish(struct exporter *exporter, struct error *error)
{
    struct summary_report report = {.columns = exporter->columns};

    if (!exporter->at_end || exporter->sink.begun || exporter->table.count == 0)
        return true;
    if (exporter->format == FORMAT_PROMETHEUS)
        return write_counters(exporter, error);
    row_stats_finish(&exporter->stats, exporter->options.active_only);
    summary_report_add_rows(&report, &exporter->stats);
    bool ok = export_summary_report(exporter, &report, error);
    summary_report_free(&report);
    return ok;
}

void export_close(struct exporter *exporter)
{
    sink_close(&exporter->sink);
    table_free(&exporter->table);
    buffer_free(&exporter->text);
    row_stats_free(&exporter->stats);
    prometheus_free(&exporter->prometheus);
}

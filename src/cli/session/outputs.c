#include "cli/session/outputs.h"

#include <string.h>
#include <unistd.h>

static bool take_by(void *field, const char *value, struct error *error)
{
    int choice =
        option_choose(value, (const char *const[]){"thread", "pool", "process", NULL}, error);
    struct outputs *outputs = field;

    outputs->by = (enum row_kind)choice;
    outputs->by_given = true;
    return choice >= 0;
}

static bool take_format(void *field, const char *value, struct error *error)
{
    return format_parse(value, field, error);
}

#define FIELD(name) offsetof(struct outputs, name)

const struct option_spec output_options[] = {
    {'b', "batch", NULL, option_flag, FIELD(batch), "no screen: print each interval"},
    {'o', "output", "FILE", option_string, FIELD(path),
     "write each interval there; - is standard output"},
    {0, "format", "NAME", take_format, FIELD(format),
     "text, csv, json or prometheus; default: by the ending of FILE"},
    {0, "by", "KIND", take_by, 0, "a row for each thread, pool or process"},
    {0, "active", NULL, option_flag, FIELD(active), "leave out rows that did not run"},
    {0, "summary", NULL, option_flag, FIELD(summary),
     "totals and statistics at the end, in place of the intervals"},
    {0, "record", "FILE", option_string, FIELD(record_path),
     "keep the raw readings, for 'pptop replay'"},
    {0},
};

static bool is_stdout(const char *path)
{
    return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}

bool outputs_exclude_screen(const struct outputs *outputs)
{
    if (outputs->batch || (!outputs->path && (outputs->summary || outputs->format)))
        return true;
    return (is_stdout(outputs->path) || is_stdout(outputs->record_path)) && isatty(STDOUT_FILENO);
}

/* A launched program's inputs are its own file, its standard input and perhaps its arguments. */
static bool open_sink(const struct outputs *outputs, struct sink *sink, const char *pattern,
                      struct error *error)
{
    char *const *program = outputs->origin.program;
    bool ok = sink_open_pattern(sink, pattern, error) &&
              sink_spares(sink, outputs->config, error) &&
              (!program || sink_spares(sink, "-", error));

    for (; ok && program && *program; program++)
        ok = sink_spares(sink, *program, error);
    return ok;
}

static bool open_recording(struct outputs *outputs, const struct columns *columns,
                           struct error *error)
{
    struct recorder *recorder = &outputs->recorder;

    if (!open_sink(outputs, &recorder->sink, outputs->record_path, error))
        return false;
    if (sink_shares(&outputs->exporter.sink, recorder->sink.fd) &&
        !S_ISCHR(recorder->sink.status.st_mode))
        return error_set(error, ERROR_USAGE,
                         "the recording and the report would both go to %s; name another file",
                         recorder->sink.name);
    recorder_begin(recorder, columns->schema, &outputs->origin);
    if (outputs->by_given)
        recorder_fact(recorder, "by", row_kind_name(outputs->by));
    if (outputs->active)
        recorder_fact(recorder, "active", "yes");
    recorder_columns(recorder, columns);
    return true;
}

bool outputs_open(struct outputs *outputs, const struct columns *columns, int stream,
                  struct error *error)
{
    struct exporter *exporter = &outputs->exporter;

    exporter->format = format_for(outputs->format, outputs->path);
    exporter->columns = columns;
    exporter->options = (struct table_options){.by = outputs->by, .active_only = outputs->active};
    if (outputs->path && !open_sink(outputs, &exporter->sink, outputs->path, error))
        return false;
    if (!outputs->path && stream >= 0 &&
        !(stream == STDOUT_FILENO && is_stdout(outputs->record_path)))
        sink_open_stream(&exporter->sink, stream);
    exporter->at_end = outputs->summary;
    if (exporter->format == FORMAT_PROMETHEUS) {
        /* A stream cannot be replaced, and a series may appear only once in it. */
        exporter->at_end |= !sink_is_file(&exporter->sink);
        exporter->options.by = outputs->by_given ? outputs->by : ROW_POOL;
    }
    return !outputs->record_path || open_recording(outputs, columns, error);
}

bool outputs_write(struct outputs *outputs, const struct frame *frame, const struct model *model,
                   const struct interval *interval, struct error *error)
{
    struct error second;
    bool recorded =
        !outputs->recorder.sink.name || recorder_frame(&outputs->recorder, frame, error);
    bool exported =
        !outputs->exporter.sink.name ||
        export_interval(&outputs->exporter, model, interval, recorded ? error : &second);

    return recorded && exported;
}

void outputs_hurry(struct outputs *outputs)
{
    outputs->exporter.sink.hurried = outputs->recorder.sink.hurried = true;
}

bool outputs_finish(struct outputs *outputs, struct error *error)
{
    struct error second;
    bool recorded = recorder_finish(&outputs->recorder, error);

    return export_finish(&outputs->exporter, recorded ? error : &second) && recorded;
}

bool outputs_own_stderr(const struct outputs *outputs)
{
    const struct sink *sink = &outputs->exporter.sink;

    /* Behind a reader that has stalled, more text would be stuck too. */
    if (sink->failed && !S_ISREG(sink->status.st_mode) && sink_shares(sink, STDERR_FILENO))
        return true;
    return sink->fd == STDERR_FILENO &&
           (outputs->exporter.format != FORMAT_TEXT || outputs->summary);
}

void outputs_close(struct outputs *outputs)
{
    export_close(&outputs->exporter);
    recorder_close(&outputs->recorder);
}

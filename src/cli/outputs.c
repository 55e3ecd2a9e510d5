#include "cli/outputs.h"

#include <string.h>
#include <unistd.h>

static bool take_by(void *field, const char *value, struct error *error)
{
    int choice =
        option_choose(value, (const char *const[]){"thread", "pool", "process", NULL}, error);

    *(enum row_kind *)field = (enum row_kind)choice;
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
     "text or csv; default: by the ending of FILE"},
    {0, "by", "KIND", take_by, FIELD(by), "a row for each thread, pool or process"},
    {0, "active", NULL, option_flag, FIELD(active), "leave out rows that did not run"},
    {0},
};

bool outputs_exclude_screen(const struct outputs *outputs)
{
    if (!outputs->path)
        return outputs->batch || outputs->format != FORMAT_BY_NAME;
    return outputs->batch || (strcmp(outputs->path, "-") == 0 && isatty(STDOUT_FILENO));
}

bool outputs_open(struct outputs *outputs, const struct columns *columns, int stream,
                  struct error *error)
{
    struct exporter *exporter = &outputs->exporter;

    exporter->format = format_for(outputs->format, outputs->path);
    exporter->columns = columns;
    exporter->options = (struct table_options){.by = outputs->by, .active_only = outputs->active};
    if (outputs->path)
        return sink_open(&exporter->sink, outputs->path, error);
    if (stream >= 0)
        sink_open_stream(&exporter->sink, stream);
    return true;
}

bool outputs_write(struct outputs *outputs, const struct frame *frame, const struct model *model,
                   const struct interval *interval, struct error *error)
{
    (void)frame;
    return !outputs->exporter.sink.name ||
           export_interval(&outputs->exporter, model, interval, error);
}

bool outputs_own_stderr(const struct outputs *outputs)
{
    return outputs->exporter.sink.fd == STDERR_FILENO && outputs->exporter.format != FORMAT_TEXT;
}

void outputs_close(struct outputs *outputs)
{
    export_close(&outputs->exporter);
}

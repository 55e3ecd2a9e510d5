#include "io/export.h"

#include "core/memory.h"
#include "io/interval_csv.h"
#include "io/interval_text.h"

#include <string.h>
#include <strings.h>

bool format_parse(const char *name, enum format *format, struct error *error)
{
    static const char *const names[] = {[FORMAT_TEXT] = "text", [FORMAT_CSV] = "csv"};

    for (size_t i = FORMAT_TEXT; i < COUNT_OF(names); i++) {
        if (strcasecmp(name, names[i]) == 0) {
            *format = (enum format)i;
            return true;
        }
    }
    return error_set(error, ERROR_USAGE, "'%s' is no format; choose text or csv", name);
}

enum format format_for(enum format format, const char *path)
{
    const char *ending = path ? strrchr(path, '.') : NULL;

    if (format != FORMAT_BY_NAME)
        return format;
    return ending && strcasecmp(ending, ".csv") == 0 ? FORMAT_CSV : FORMAT_TEXT;
}

bool export_interval(struct exporter *exporter, const struct model *model,
                     const struct interval *interval, struct error *error)
{
    table_build(&exporter->table, model, interval, exporter->options);
    if (exporter->format == FORMAT_TEXT) {
        interval_text(&exporter->text, exporter->columns, &exporter->table);
    } else {
        if (!exporter->sink.begun)
            csv_header(&exporter->text, exporter->columns, exporter->options.by);
        csv_rows(&exporter->text, exporter->columns, &exporter->table);
    }
    return sink_write(&exporter->sink, &exporter->text, error);
}

void export_close(struct exporter *exporter)
{
    sink_close(&exporter->sink);
    table_free(&exporter->table);
    buffer_free(&exporter->text);
}

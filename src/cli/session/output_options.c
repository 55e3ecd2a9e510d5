#include "cli/session/output_options.h"

#include <string.h>

static void list_row_kinds(struct option_list *names)
{
    for (enum row_kind kind = 0; row_kinds[kind].groups_threads; kind++)
        names->items[names->count++] = row_kind_name(kind);
}

static bool take_by(void *field, const char *value, struct error *error)
{
    struct option_list names = {0};
    struct outputs *outputs = field;

    (void)error;
    list_row_kinds(&names);
    int choice = option_choose(value, names.items);
    outputs->by = (enum row_kind)choice;
    outputs->by_given = true;
    return choice >= 0;
}

/* The formats that every report has, and those of the kinds that `wanted` sets. */
static void list_formats(struct option_list *names, struct format wanted)
{
    for (const struct format *const *format = format_table; *format; format++)
        if ((*format)->of_intervals <= wanted.of_intervals &&
            (*format)->of_stacks <= wanted.of_stacks && (*format)->of_perf <= wanted.of_perf)
            names->items[names->count++] = *(*format)->names;
}

void list_report_formats(struct option_list *names)
{
    list_formats(names, (struct format){0});
}

static void list_profile_formats(struct option_list *names)
{
    list_formats(names, (struct format){.of_stacks = true});
}

static void list_stat_formats(struct option_list *names)
{
    list_formats(names, (struct format){.of_perf = true});
}

static void list_interval_formats(struct option_list *names)
{
    list_formats(names, (struct format){.of_intervals = true});
}

/* Another command's format passes here; outputs_open then says which command has it. */
static bool take_format(void *field, const char *value, struct error *error)
{
    (void)error;
    return (*(const struct format **)field = format_find(value)) != NULL;
}

static bool take_path(void *field, const char *value, struct error *error)
{
    return option_string(&value, value, error) && option_append(field, value, error);
}

#define FIELD(name) offsetof(struct outputs, name)
#define FORMAT_OPTION(list)                                                                        \
    {                                                                                              \
        0, "format", "FORMAT", take_format, FIELD(format),                                         \
            .help = "write %s; by default the ending of FILE decides", .choices = (list)           \
    }

const struct option_spec report_output_options[] = {
    {'o', "output", "FILE", take_path, FIELD(paths),
     .help = "write the report to FILE; - is standard output; repeatable"},
    {0},
};

const struct option_spec record_options[] = {
    {0, "record", "FILE", option_string, FIELD(record_path),
     .help = "save the run, to replay or compare it later", .is_common = true},
    {0},
};

const struct option_spec report_format_options[] = {FORMAT_OPTION(list_report_formats), {0}};
const struct option_spec profile_format_options[] = {FORMAT_OPTION(list_profile_formats), {0}};
const struct option_spec stat_format_options[] = {FORMAT_OPTION(list_stat_formats), {0}};

const struct option_spec interval_output_options[] = {
    {'b', "batch", NULL, option_flag, FIELD(batch),
     .help = "print each interval, and show no dashboard", .is_common = true},
    {'o', "output", "FILE", take_path, FIELD(paths),
     .help = "write to FILE.csv, FILE.json, FILE.html and so on", .is_common = true},
    FORMAT_OPTION(list_interval_formats),
    {0, "by", "KIND", take_by, 0, .help = "show a row for each %s", .choices = list_row_kinds},
    {0, "active", NULL, option_flag, FIELD(active), .help = "leave out the rows that did not run"},
    {0, "summary", NULL, option_flag, FIELD(summary),
     .help = "write totals and statistics at the end, in place of the intervals"},
    {0, "cmdline", NULL, option_flag, FIELD(cmdline),
     .help = "also write command lines, which may hold secrets"},
    {0},
};

/* Any unknown ending means text, which is a surprise in a file that is named as a picture. */
static void note_pictures(const struct outputs *outputs, struct notices *notices)
{
    static const char *const endings[] = {".svg", ".png", ".jpg", ".pdf", NULL};

    for (size_t i = 0; !outputs->format && i < outputs->paths.count; i++) {
        const char *path = outputs->paths.items[i], *ending = strrchr(path, '.');
        if (ending && option_choose(ending, endings) >= 0)
            notices_add(notices,
                        "%s gets plain text, as pptop writes no %s; for charts and a flame graph, "
                        "use -o FILE.html",
                        path, ending + 1);
    }
}

void output_options_note_unused(const struct outputs *outputs, struct notices *notices)
{
    bool only_traces = true;

    note_pictures(outputs, notices);
    /* Without a stream there is a dashboard, which uses them. */
    if (!outputs->intervals || !outputs->stream || outputs->count == 0)
        return;
    for (size_t i = 0; i < outputs->count; i++) {
        if (!outputs->items[i].format->of_intervals)
            return;
        only_traces &= outputs->items[i].format == &format_trace;
    }
    if (!outputs->record_path)
        options_note_unused(notices, "active cmdline", "in this format");
    if (only_traces)
        options_note_unused(notices, "summary", "in this format");
}

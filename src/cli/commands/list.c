/* pptop list: events, metrics and views, each tried on this machine. */
#include "cli/commands/commands.h"
#include "cli/commands/list_definitions.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "cli/print.h"
#include "cli/selection.h"
#include "cli/session/output_options.h"
#include "collect/trial_plans.h"
#include "core/events/grammar.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/report/format.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Closing a tracepoint takes the kernel tens of milliseconds. */
enum { TRACEPOINTS_TRIED_MAX = 32, HELP_SHOWN = 110 };

struct listing {
    struct selection selection;
    bool only_working, verbose, smt;
    const char *cpuid;
    const char *pattern; /* "" for all */
    const char *kind;    /* the one that the pattern names, or NULL */

    struct report report;
    const char *table_kind; /* of the rows being listed */
    struct notices causes;
    size_t tracepoints;
    struct nearest nearest;
};

static const char *const kinds[] = {"hardware", "software", "cache", "sysfs",
                                    "libpfm4",  "PAPI",     "/proc", "tracepoint",
                                    "metric",   "view",     "event", "processor"};

static bool take_format(void *field, const char *value, struct error *error)
{
    const struct format *format = *(const struct format **)field = format_find(value);

    (void)error;
    return format && !format->of_intervals && !format->of_stacks && !format->of_perf;
}

static void list_cpuid_examples(struct option_list *names)
{
    option_list_add_all(names, (const char *const[]){"GenuineIntel-6-55-4", "AuthenticAMD-25-11-1",
                                                     "0x410fd4f0", NULL});
}

#define FIELD(name) offsetof(struct listing, name)

static const struct option_spec list_options[] = {
    {'w', "working", NULL, option_flag, FIELD(only_working), .help = "list only what works here"},
    {'v', "verbose", NULL, option_flag, FIELD(verbose),
     .help = "show whole descriptions, formulas and columns"},
    {0, "config", "FILE", option_string, FIELD(selection.config),
     .help = "read metrics and views of your own from FILE"},
    {0},
};

static const struct option_spec definition_options[] = {
    {0, "cpuid", "CPUID", option_string, FIELD(cpuid),
     .help = "show those of another processor, named as in PERF_CPUID: %s, for example",
     .choices = list_cpuid_examples},
    {0, "smt", NULL, option_flag, FIELD(smt),
     .help = "assume that it runs two threads on each core"},
    {0, "view", "VIEW", option_string, FIELD(selection.view_name),
     .help = "show only those of one view"},
    {0, "format", "FORMAT", take_format, FIELD(report.format), .help = "write them as %s",
     .choices = list_report_formats},
    {0},
};

static const struct option_group groups[] = {
    {"What to list", list_options, 0},
    {NULL, run_backend_options, FIELD(selection)},
    {"Encodings and formulas", definition_options, 0},
    {"Other", help_options, 0},
    {0},
};

const struct usage list_usage = {
    .command = "pptop list",
    .before = "Usage: pptop list [options] [PATTERN]\n"
              "       pptop list [--cpuid CPUID] [--view VIEW] [--format FORMAT]\n"
              "\n"
              "Lists events, metrics and views, and tries whether each works here. PATTERN is\n"
              "part of a name or description, a glob, or a kind: events, metrics, views,\n"
              "hardware, software, cache, sysfs, processor, libpfm4, papi, proc or\n"
              "tracepoints. The second form shows the encodings and formulas that pptop uses,\n"
              "and tries nothing.\n",
    .after = "Examples:\n"
             "  pptop list --working\n"
             "  pptop list -v metrics\n"
             "  pptop list tlb\n"
             "  pptop list --cpuid AuthenticAMD-25-11-1 --view topdown\n"
             "  sudo pptop list 'sched:*'\n",
    .groups = groups,
    .first_options = "backend config help verbose working",
    .operand = "EVENT",
};

static const char *kind_named(const char *pattern)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *word = kinds[i] + (*kinds[i] == '/' && *pattern != '/');
        size_t length = strlen(word);
        if (strncasecmp(pattern, word, length) == 0 &&
            (!pattern[length] || strcasecmp(pattern + length, "s") == 0))
            return kinds[i];
    }
    return NULL;
}

static bool is_event(const char *kind)
{
    return strcmp(kind, "metric") != 0 && strcmp(kind, "view") != 0;
}

static bool lists_kind(const struct listing *listing, const char *kind)
{
    /* "cache" is as likely a part of a name. */
    return !listing->kind || strcmp(listing->kind, kind) == 0 ||
           strcmp(listing->kind, "cache") == 0 ||
           (is_event(kind) && strcmp(listing->kind, "event") == 0);
}

static bool matches(struct listing *listing, const char *name, const char *kind, const char *help)
{
    const char *pattern = listing->pattern;

    if (!lists_kind(listing, kind))
        return false;
    if (listing->kind && (strcmp(listing->kind, "cache") != 0 || strcmp(kind, "cache") == 0))
        return true;
    if (strpbrk(pattern, "*?["))
        return fnmatch(pattern, name, FNM_CASEFOLD) == 0;
    nearest_offer(&listing->nearest, name);
    return strcasestr(name, pattern) || strcasestr(help, pattern);
}

/* The number of the footnote that gives `cause`. */
static size_t footnote(struct listing *listing, const char *cause)
{
    size_t i = 0;

    notices_add(&listing->causes, "%s", cause);
    while (i + 1 < listing->causes.count && strcmp(listing->causes.items[i], cause) != 0)
        i++;
    return i + 1;
}

static void add_row(struct listing *listing, const char *name, const char *kind,
                    const char *verdict, const char *cause, const char *help)
{
    struct report *report = &listing->report;
    char shown[2048], heading[32];

    if (listing->only_working && strcmp(verdict, "no") == 0)
        return;
    if (!listing->table_kind || strcmp(listing->table_kind, kind) != 0)
        report_table(report, listing->table_kind ? TABLE_SPACED : 0);
    listing->table_kind = kind;
    snprintf(heading, sizeof heading,
             is_event(kind) ? "EVENT (%s)"
             : *kind == 'm' ? "METRIC"
                            : "VIEW",
             kind);
    text_copy(shown, listing->verbose ? sizeof shown : HELP_SHOWN + 1, help);
    report_row(report);
    report_text(report, heading, name);
    report_textf(report, "WORKS", *cause ? "%s [%zu]" : "%s", verdict,
                 *cause ? footnote(listing, cause) : 0);
    report_textf(report, "DESCRIPTION", "%s%s", shown, strlen(shown) < strlen(help) ? "..." : "");
}

static void list_event(void *context, const char *name, const char *kind, const char *help)
{
    struct listing *listing = context;
    const struct generic_event *generic = generic_find(name);
    char names[EVENT_TEXT_MAX];
    struct event event;
    struct error error;

    snprintf(names, sizeof names, generic && generic->alias ? "%s, %s" : "%s", name,
             generic ? generic->alias : "");
    if (!matches(listing, name, kind, help) && !matches(listing, names, kind, help))
        return;
    if (strcmp(kind, "tracepoint") == 0 && ++listing->tracepoints > TRACEPOINTS_TRIED_MAX) {
        add_row(listing, names, kind, "untried", "tracepoints are slow to try; narrow the pattern",
                help);
        return;
    }
    if (!grammar_parse_one(name, &event, &error))
        return;
    event.named = named_events_find(&listing->selection.catalog.events, event.name);
    struct event_plan planned = chain_try(&listing->selection.chain, &event);
    if (planned.state != VALUE_EXACT)
        add_row(listing, names, kind, "no", planned.cause, help);
    else
        add_row(listing, names, kind, planned.narrowed ? "user mode" : "yes", "", help);
}

/* A metric is tried as a view of one column. Appends the columns that count here to `shown`. */
static void try_view(struct listing *listing, const struct view *view, struct buffer *shown,
                     struct error *cause)
{
    struct selection *selection = &listing->selection;

    schema_init(&selection->schema);
    struct columns *columns = chain_columns(&selection->chain, &selection->catalog,
                                            (struct column_request){0}, view, cause);
    if (!columns) {
        cause->text[strcspn(cause->text, "\n")] = '\0';
        return;
    }
    text_copy(cause->text, sizeof cause->text, columns->why_empty);
    for (size_t i = COLUMN_CPU + 1; i < columns->count; i++)
        buffer_format(shown, "%s%s", i > COLUMN_CPU + 1 ? ", " : "", columns->items[i].name);
    columns_free(columns);
}

static void list_definition(struct listing *listing, const char *kind, const struct view *view,
                            const char *formula)
{
    struct buffer shown = {0}, help = {0};
    struct error cause;

    if (!matches(listing, view->name, kind, view->help))
        return;
    try_view(listing, view, &shown, &cause);
    const char *detail = formula ? formula : buffer_string(&shown);
    bool has_detail = *detail && (listing->verbose || !*view->help);
    buffer_text(&help, view->help);
    if (has_detail)
        buffer_format(&help, *view->help ? " (%s)" : "%s", detail);
    add_row(listing, view->name, kind, *cause.text ? "no" : "yes", cause.text,
            buffer_string(&help));
    buffer_free(&shown);
    buffer_free(&help);
}

static void list_all(struct listing *listing)
{
    const struct catalog *catalog = &listing->selection.catalog;

    if (listing->selection.backend == BACKEND_SIM) {
        backends[SOURCE_SIM]->list(list_event, listing);
    } else if (!listing->kind || is_event(listing->kind)) {
        /* The events that need no library come first. */
        backends[SOURCE_PERF]->list(list_event, listing);
        for (enum event_source source = 0; source < SOURCES; source++)
            if (source != SOURCE_PERF && !source_can(source, CAN_SIMULATE))
                backends[source]->list(list_event, listing);
        for (size_t i = 0; i < catalog->events.count; i++) {
            const struct named_event *named = &catalog->events.items[i];
            /* Those that are generic, or only stand for a name in sysfs, have been listed. */
            if (!generic_find(named->name) && strchr(named->encodings->terms, '='))
                list_event(listing, named->name, "processor",
                           *named->help ? named->help : named->encodings->terms);
        }
    }
    if (*listing->pattern && (!listing->kind || strcmp(listing->kind, "tracepoint") == 0))
        backend_list_tracepoints(list_event, listing);
    for (size_t i = 0; i < catalog->metrics.count; i++) {
        struct metric *metric = &catalog->metrics.items[i];
        struct view view = {.help = metric->help, .columns = metric->name, .fallback = ""};
        text_copy(view.name, sizeof view.name, metric->name);
        list_definition(listing, "metric", &view, metric->formula);
    }
    for (size_t i = 0; i < catalog->views.count; i++)
        list_definition(listing, "view", &catalog->views.items[i], NULL);
    report_empty_line(&listing->report);
    for (size_t i = 0; i < listing->causes.count; i++)
        report_line(&listing->report, LINE_SENTENCE, "[%zu] %s", i + 1, listing->causes.items[i]);
    report_end(&listing->report);
}

static bool run(struct listing *listing, struct error *error)
{
    struct selection *selection = &listing->selection;
    size_t printed = 0;

    if (!selection_load(selection, error) ||
        !chain_init(&selection->chain, selection->backend, &selection->schema, &selection->notices,
                    error))
        return false;
    print_notices(&selection->notices, &printed);
    listing->kind = kind_named(listing->pattern);
    listing->nearest.wanted = listing->pattern;
    list_all(listing);
    if (!listing->table_kind)
        return error_set(error, ERROR_USAGE, "nothing %smatches '%.200s'%s; %s",
                         listing->only_working ? "that works here " : "", listing->pattern,
                         nearest_hint(&listing->nearest),
                         listing->kind || strchr(listing->pattern, ':')
                             ? "'pptop doctor' shows what this machine offers"
                             : "'pptop list' shows everything");
    return print_text(&listing->report.out, error);
}

static bool run_definitions(struct listing *listing, struct error *error)
{
    struct selection *selection = &listing->selection;
    struct processor_model *processor = &selection->catalog.processors.processor;
    size_t printed = 0;

    if (*listing->pattern || listing->only_working)
        return error_set(
            error, ERROR_USAGE,
            "a pattern or --working cannot be combined with --cpuid, --view or --format; "
            "narrow the list with --view NAME");
    if (listing->smt && !listing->cpuid)
        return error_set(error, ERROR_USAGE, "--smt describes another processor; add --cpuid ID");
    options_note_unused(&selection->notices, "verbose backend", "with --cpuid, --view or --format");
    if (listing->cpuid && !processor_set_id(processor, listing->cpuid, error))
        return error_prefix(error, "--cpuid: ");
    processor->smt = listing->smt;
    selection->is_for_other_machine = listing->cpuid;
    if (!selection_load(selection, error) ||
        !list_definitions(&listing->report, &selection->catalog,
                          selection->view_name ? selection->view : NULL, &selection->notices,
                          error))
        return false;
    bool ok = print_text(&listing->report.out, error);
    print_notices(&selection->notices, &printed);
    return ok;
}

int command_list(int argc, char **argv)
{
    static struct listing listing;
    int first = options_parse(argc, argv, &list_usage, &listing);
    struct error error;

    bool defines =
        listing.cpuid || listing.smt || listing.selection.view_name || listing.report.format;

    listing.report.format = format_for(listing.report.format, "");
    listing.pattern = first < argc ? argv[first] : "";
    bool ok = first + 1 < argc
                  ? error_set(&error, ERROR_USAGE, "list takes one pattern; put a glob in quotes")
              : defines ? run_definitions(&listing, &error)
                        : run(&listing, &error);
    report_free(&listing.report);
    notices_free(&listing.causes);
    selection_free(&listing.selection);
    return ok ? 0 : print_error(&error);
}

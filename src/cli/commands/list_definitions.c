#include "cli/commands/list_definitions.h"

#include "core/events/formula.h"
#include "core/events/grammar.h"
#include "core/memory.h"
#include "core/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct names {
    struct name {
        char text[EVENT_TEXT_MAX];
    } * items;
    size_t count, capacity;
};

struct lister {
    const struct catalog *catalog;
    struct names metrics, events;      /* that can be counted, in the order of first use */
    const struct named_event *lacking; /* the first that the current column lacks */
    struct report *report;
};

static void add_once(struct names *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i].text, name) == 0)
            return;
    text_copy(LIST_PUSH(names)->text, EVENT_TEXT_MAX, name);
}

static bool has_encoding(const struct named_event *event)
{
    for (size_t i = 0; i < event->encoding_count; i++)
        if (*event->encodings[i].terms)
            return true;
    return false;
}

static bool note_operand(void *context, const char *name, struct operand *operand,
                         struct error *error)
{
    struct lister *lister = context;
    const struct metric *metric = catalog_metric(lister->catalog, name);
    struct event event;

    if (metric) {
        operand->formula = metric->formula;
        add_once(&lister->metrics, metric->name);
        return true;
    }
    if (!grammar_parse_one(name, &event, error))
        return false;
    const struct named_event *named = named_events_find(&lister->catalog->events, event.name);
    if (named && !event.generic && !has_encoding(named) &&
        (!lister->lacking || !*lister->lacking->missing))
        lister->lacking = named;
    add_once(&lister->events, event.name);
    return true;
}

/* Notes what a column uses. One that the processor cannot count gets a notice instead. */
static bool note_column(struct lister *lister, const char *name, struct notices *notices,
                        struct error *error)
{
    size_t metrics = lister->metrics.count, events = lister->events.count;
    struct operand operand = {0};
    struct formula formula = {0};

    lister->lacking = NULL;
    bool ok = note_operand(lister, name, &operand, error) &&
              (!operand.formula ||
               formula_compile(&formula, operand.formula, note_operand, lister, error));
    formula_free(&formula);
    if (lister->lacking) {
        lister->metrics.count = metrics;
        lister->events.count = events;
        notices_add(notices, "left out: %s",
                    *lister->lacking->missing ? lister->lacking->missing : name);
    }
    return ok || error_prefix(error, "in the formula of %s: ", name);
}

static bool note_view(struct lister *lister, const struct view *view, struct notices *notices,
                      struct error *error)
{
    struct event_list *columns = mem_alloc(1, sizeof *columns);
    bool ok = grammar_parse(view->columns, columns, error);

    for (size_t i = 0; ok && i < columns->count; i++)
        ok = note_column(lister, columns->items[i].name, notices, error);
    free(columns);
    return ok;
}

static void put_row(struct report *report, const char *name, const char *definition,
                    const char *pmu, const struct metric *metric, const char *help)
{
    report_row(report);
    if (report->format->for_people) {
        report_textf(report, metric ? "METRIC" : "EVENT", *pmu ? "%s on %s" : "%s", name, pmu);
        report_text(report, metric ? "FORMULA" : "ENCODING", definition);
        return;
    }
    report_text(report, "kind", metric ? "metric" : "event");
    report_text(report, "name", name);
    report_text(report, "definition", definition);
    report_text(report, "pmu", pmu);
    report_number(report, "low", metric ? metric->low : NAN);
    report_number(report, "high", metric ? metric->high : NAN);
    report_text(report, "help", help);
}

/* An event without an encoding of pptop's is the kernel's own, and is defined by its name. */
static void put_event(const struct lister *lister, const char *name)
{
    const struct named_event *named = named_events_find(&lister->catalog->events, name);
    const struct generic_event *generic = generic_find(name);
    const char *help = named && *named->help ? named->help : generic ? generic->help : "";

    if (!named || !has_encoding(named))
        put_row(lister->report, name, name, "", NULL, help);
    for (size_t i = 0; named && i < named->encoding_count; i++)
        if (*named->encodings[i].terms)
            put_row(lister->report, name, named->encodings[i].terms, named->encodings[i].pmu, NULL,
                    help);
}

static void put_rows(const struct lister *lister)
{
    struct report *report = lister->report;

    report_table(report, TABLE_SPACED);
    for (size_t i = 0; i < lister->events.count; i++)
        put_event(lister, lister->events.items[i].text);
    if (report->format->for_people)
        report_table(report, TABLE_SPACED);
    for (size_t i = 0; i < lister->metrics.count; i++) {
        const struct metric *metric =
            catalog_metric(lister->catalog, lister->metrics.items[i].text);
        put_row(report, metric->name, metric->formula, "", metric, metric->help);
    }
}

bool list_definitions(struct report *report, const struct catalog *catalog, const struct view *view,
                      struct notices *notices, struct error *error)
{
    const struct processor_model *processor = &catalog->processors.processor;
    const char *known = processor_classes_describe(&catalog->processors);
    struct lister lister = {.catalog = catalog, .report = report};
    bool ok = !view || note_view(&lister, view, notices, error);

    for (size_t i = 0; ok && !view && i < catalog->metrics.count; i++)
        ok = note_column(&lister, catalog->metrics.items[i].name, notices, error);
    for (size_t i = 0; ok && !view && i < catalog->views.count; i++)
        ok = note_view(&lister, &catalog->views.items[i], notices, error);
    if (known)
        report_line(report, LINE_TITLE, "%s: %s%s", processor->id, known,
                    processor->smt ? ", with SMT" : "");
    else
        notices_add(notices,
                    "%s%s: these are the generic definitions, which count as far as the kernel "
                    "has their events",
                    *processor->id ? "unknown processor " : "this machine has no PMU",
                    processor->id);
    if (ok) {
        put_rows(&lister);
        report_end(report);
    }
    free(lister.metrics.items);
    free(lister.events.items);
    return ok;
}

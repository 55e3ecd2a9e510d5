#include "io/report/document.h"

#include "io/run_facts.h"

static void put_facts(struct report *report, const struct run_facts *facts)
{
    static const char *const headings[RUN_FACTS] = {"Host",      "Kernel",     "Architecture",
                                                    "Processor", "Processors", "Started",
                                                    "Command",   "Counted by"};

    report_line(report, LINE_TITLE, "Where it was measured");
    for (enum run_fact i = 0; i < RUN_FACTS; i++)
        if (facts->items[i] && *facts->items[i])
            report_line(report, LINE_ITEM, "%s: %s", headings[i], facts->items[i]);
    report_line(report, LINE_ITEM, "Report by: %s", PACKAGE_STRING);
}

static void put_marks(struct report *report)
{
    static const char *const meanings[VALUE_STATES] = {
        [VALUE_SIMULATED] = "Counts are of a simulated processor, not of this one.",
        [VALUE_SCALED] = "~ marks an estimate: a short user or system time, or a count that is "
                         "scaled up from a part of the time. * marks a ratio of events that were "
                         "counted at different times.",
        [VALUE_SAMPLED] = "≈ marks an estimate from samples.",
        [VALUE_PARTIAL] = "> marks a lower bound, as some of the work was not counted, and ! a "
                          "value that may be too high or too low for that reason.",
        [VALUE_NOT_COUNTED] = "? stands for a value that was not counted.",
        [VALUE_UNSUPPORTED] = "n/a stands for an event that the machine cannot count.",
        [VALUE_DENIED] = "denied stands for an event that the user was not allowed to count.",
    };

    for (enum value_state state = 0; state < VALUE_STATES; state++)
        if (meanings[state] && (report->states & 1U << state))
            report_line(report, LINE_ITEM, "%s", meanings[state]);
    if (report->has_upper_bound)
        report_line(report, LINE_ITEM, "%s marks an upper bound.", unicode_or("≤", "<="));
}

static void put_narrowed(struct report *report, const struct schema *schema)
{
    struct buffer narrowed = {0};

    for (size_t i = 0; i < schema->count; i++) {
        const struct event_plan *plan = &schema->plans[i];
        if (plan->wanted && plan->narrowed)
            buffer_format(&narrowed, "%s%s", narrowed.length ? ", " : "", schema->events[i].label);
    }
    if (narrowed.length > 0)
        report_line(report, LINE_ITEM, "Counted in user mode only, for lack of privilege: %s.",
                    buffer_string(&narrowed));
    buffer_free(&narrowed);
}

void document_end(struct report *report)
{
    const struct run_facts *facts = report->facts;

    if (!facts)
        return;
    if (facts->items[FACT_HOST])
        put_facts(report, facts);
    report_line(report, LINE_TITLE, "How far the values can be trusted");
    size_t length = report->out.length;
    for (size_t i = 0; report->notices && i < report->notices->count; i++)
        if (!report->stated || !notices_have(report->stated, report->notices->items[i]))
            report_line(report, LINE_ITEM, "%s", report->notices->items[i]);
    if (facts->schema)
        put_narrowed(report, facts->schema);
    put_marks(report);
    if (report->out.length == length)
        report_line(report, LINE_SENTENCE, "No count is extrapolated, incomplete or missing.");
}

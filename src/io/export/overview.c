#include "io/export/overview.h"

#include "core/memory.h"
#include "io/findings_report.h"
#include "io/html/run_charts.h"
#include "io/report/format.h"

#include <stdlib.h>

struct overview {
    const struct columns *columns;
    bool has_charts;
    enum row_kind by;
    struct evidence evidence;
    struct timeline timeline;
    struct profile samples;
    const struct profile *shown;
};

struct overview *overview_new(const struct format *format, const struct columns *columns,
                              const struct profile *profile)
{
    struct overview *overview = mem_alloc(1, sizeof *overview);

    overview->columns = columns;
    overview->has_charts = format == &format_html;
    overview->shown = profile ? profile : &overview->samples;
    return overview;
}

void overview_add(struct overview *overview, const struct model *model, const struct table *table)
{
    evidence_add(&overview->evidence, model, table->interval);
    if (!overview->has_charts)
        return;
    overview->by = table->options.by;
    timeline_add(&overview->timeline, table, model->schema);
    if (overview->shown == &overview->samples)
        profile_add(&overview->samples, &table->interval->stacks, NULL, NULL);
}

void overview_findings(struct overview *overview, struct report *report)
{
    struct findings findings = {0};

    findings_make(&findings, &overview->evidence, &overview->columns->catalog->waits,
                  overview->columns);
    findings_report(report, &findings, &overview->evidence);
    findings_free(&findings);
}

void overview_charts(struct overview *overview, struct report *report)
{
    if (!overview || !overview->has_charts)
        return;
    /* A profile is about its functions. */
    bool is_profile = overview->shown != &overview->samples;
    if (is_profile)
        chart_flame_graph(report, overview->shown);
    chart_timeline(report, &overview->timeline, overview->columns, overview->by);
    chart_time_split(report, &overview->evidence, &overview->columns->catalog->waits);
    if (!is_profile)
        chart_flame_graph(report, overview->shown);
    else if (overview->evidence.threads.count > 0 && overview->evidence.waits.count == 0)
        report_line(report, LINE_SENTENCE,
                    "Waits were not sampled, so the rest is not known; 'pptop why' samples them.");
}

void overview_free(struct overview *overview)
{
    if (!overview)
        return;
    evidence_free(&overview->evidence);
    timeline_free(&overview->timeline);
    profile_free(&overview->samples);
    free(overview);
}

bool overview_want(struct schema *schema, struct error *error)
{
    static const char *const names[] = {"user-time",          "system-time",  "run-queue-wait",
                                        "voluntary-switches", "minor-faults", "major-faults",
                                        "other-wait"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!schema_want_unseen(schema, names[i], error))
            return false;
    return true;
}

#include "cli/screen/snapshot.h"

#include "io/export/interval_report.h"
#include "io/report/format.h"
#include "io/sink.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static bool create(struct sink *sink, struct error *error)
{
    time_t now = time(NULL);
    char stem[48], name[64];

    strftime(stem, sizeof stem, "pptop-%Y%m%d-%H%M%S", localtime(&now));
    for (int copy = 1;; copy++) {
        snprintf(name, sizeof name, copy == 1 ? "%s.csv" : "%s-%d.csv", stem, copy);
        if (sink_create(sink, name, error))
            return true;
        if (error->code != EEXIST)
            return false;
    }
}

void snapshot_save(struct dashboard_state *dash, const struct wall_clock *clock)
{
    struct sink sink = {0};
    struct report report = {.format = &format_csv};
    struct error error;

    if (dash->table.count == 0) {
        dash_say(dash, true, "Nothing has been measured yet");
        return;
    }
    struct table table = table_view_as_table(&dash->table);
    struct interval_report rows = {
        .columns = dash_columns(dash), .with_cmdline = dash->saves_cmdline, .clock = clock};
    interval_report_add(&rows, &report, &table);
    interval_report_free(&rows);
    if (create(&sink, &error) && sink_write(&sink, &report.out, &error))
        dash_say(dash, false, "Saved %s (%zu rows)", sink.name, table.count);
    else
        dash_say(dash, true, "Cannot save in the current folder: %s; start pptop in another",
                 strerror(error.code));
    sink_close(&sink);
    report_free(&report);
    free(table.items);
}

#include "io/export/exit_summary.h"

#include "core/memory.h"

#include <stdio.h>

enum { THREADS_SHOWN = 10 };

static const char *const shown_events[] = {"user-time",          "system-time",
                                           "voluntary-switches", "involuntary-switches",
                                           "minor-faults",       "major-faults"};

bool exit_summary_want(struct schema *schema, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(shown_events); i++)
        if (!schema_want_unseen(schema, shown_events[i], error))
            return false;
    return true;
}

/*
 * Threads lack their last switches, and all since the last reading if a signal killed them. The
 * kernel's sum has those, which completes the total and gives the unattributed row the rest.
 */
static struct value complete_switches(const struct row *row, const struct row *total, int event,
                                      long kernels_sum)
{
    const struct value *counted = &total->values[event];
    double rest = (double)kernels_sum - (value_known(counted) ? counted->amount : 0);

    if (counted->state == VALUE_EXACT || rest < 0)
        return row->values[event];
    return row == total                    ? (struct value){.amount = (double)kernels_sum}
           : row->kind == ROW_UNATTRIBUTED ? (struct value){.amount = rest}
                                           : row->values[event];
}

static void put_row(struct report *report, const struct schema *schema, const struct table *table,
                    const struct row *row, const struct rusage *usage)
{
    enum row_kind by = table->options.by;
    const struct column clock = {.event = EVENT_TASK_CLOCK};
    struct buffer name = {0};

    present_name(&name, row);
    report_row(report);
    if (by == ROW_THREAD)
        report_positive(report, "TID", row->tid);
    report_textf(report, row_kinds[by].heading, "%s%s", buffer_string(&name),
                 row->flags & TASK_PARTIAL ? " (partial)" : "");
    buffer_free(&name);
    report_amount(report, "REAL", amount_duration(row->seconds * 1e9));
    report_amount(
        report, "CPU%",
        amount_of_column(present_value(row, &clock, schema, RATE_WALL), &clock, schema, RATE_WALL));
    for (size_t i = 0; i < COUNT_OF(shown_events); i++) {
        const struct column column = {.event = schema_find(schema, shown_events[i], 0)};
        enum account account = event_account(&schema->events[column.event]);
        struct value value = row->values[column.event];
        if (usage && (account == ACCOUNT_VOLUNTARY || account == ACCOUNT_INVOLUNTARY))
            value = complete_switches(row, &table->items[table->count - 1], column.event,
                                      account == ACCOUNT_VOLUNTARY ? usage->ru_nvcsw
                                                                   : usage->ru_nivcsw);
        report_amount(report, generic_find(shown_events[i])->heading,
                      amount_of_column(value, &column, schema, RATE_NONE));
    }
}

void exit_summary_report(struct report *report, const struct model *model,
                         const struct interval *last, enum row_kind by, const struct rusage *usage)
{
    struct table table = {0};
    size_t threads = model->live + model->exited, shown = 0;
    char processes[64] = "";

    /* It leaves out the children that nobody waited for. */
    if (model->processes > 1 || (usage && !usage->ru_maxrss))
        usage = NULL;
    if (!row_kinds[by].of_processes)
        by = model->processes > THREADS_SHOWN ? ROW_PROGRAM : ROW_THREAD;
    table_build(&table, model, last, (struct table_options){.by = by, .cumulative = true});
    table_sort_by_cpu(&table);
    if (by != ROW_THREAD)
        snprintf(processes, sizeof processes, ", in %zu process%s", model->processes,
                 model->processes == 1 ? "" : "es");
    bool has_more =
        table.count > THREADS_SHOWN && row_kinds[table.items[THREADS_SHOWN].kind].groups_threads;
    report_line(report, LINE_TITLE, "pptop: %zu thread%s in all, %zu spawned%s%s", threads,
                plural(threads), model->spawned, processes, has_more ? "; the busiest:" : "");
    report_table(report, TABLE_TIGHT);
    for (const struct row *row = table.items; row < table.items + table.count; row++)
        if (!row_kinds[row->kind].groups_threads || shown++ < THREADS_SHOWN)
            put_row(report, model->schema, &table, row, usage);
    table_free(&table);
}

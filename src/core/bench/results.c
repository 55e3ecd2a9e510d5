#include "core/bench/results.h"

#include "core/bench/passes.h"
#include "core/memory.h"
#include "core/rows/present.h"
#include "core/text.h"

#include <math.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* No value yet; any real state is better. */
static const struct value absent = {.state = VALUE_STATES};

int results_find_measure(const struct results *results, const char *name)
{
    for (size_t i = 0; i < results->measures.count; i++)
        if (strcasecmp(results->measures.items[i].name, name) == 0)
            return (int)i;
    return -1;
}

static struct measure *add_measure(struct results *results, const char *name, const char *heading,
                                   const char *unit, const char *note)
{
    struct measure *measure = LIST_PUSH(&results->measures);

    *measure =
        (struct measure){.explains = -1, .decimals = -1, .event = -1, .section = SECTION_RESOURCES};
    provenance_set(&measure->name, name);
    provenance_set(&measure->heading, heading);
    provenance_set(&measure->unit, unit);
    provenance_set(&measure->note, note);
    return measure;
}

static bool is_operand(const struct columns *columns, int event)
{
    for (size_t c = 0; c < columns->count; c++) {
        const struct formula *formula = &columns->items[c].formula;
        for (size_t i = 0; i < formula->count; i++)
            if (formula->items[i].kind == STEP_EVENT && formula->items[i].event == event)
                return true;
    }
    return event == EVENT_TASK_CLOCK;
}

static struct measure *add_event(struct results *results, const struct columns *columns, int index)
{
    const struct event *event = &columns->schema->events[index];
    const struct event_plan *planned = &columns->schema->plans[index];
    int column = columns_find(columns, event->label);
    char heading[HEADING_MAX];

    present_heading(&(struct column){.event = index}, columns->schema, RATE_NONE, heading);
    struct measure *measure = add_measure(results, event->label, heading, event->unit, "");
    measure->event = index;
    measure->group = planned->group;
    measure->narrowed = planned->narrowed;
    measure->section = is_operand(columns, index) ? SECTION_EVENTS : SECTION_RESOURCES;
    measure->named = column >= 0 && !columns->items[column].optional;
    measure->additive = event_account(event) != ACCOUNT_PEAK_LIVE;
    return measure;
}

static int measure_of_event(const struct results *results, int event)
{
    for (size_t i = 0; event >= 0 && i < results->measures.count; i++)
        if (results->measures.items[i].event == event)
            return (int)i;
    return -1;
}

static void add_metric(struct results *results, const struct columns *columns, size_t index)
{
    const struct column *column = &columns->items[index];
    const struct metric *metric = column->metric;
    struct measure *measure = add_measure(results, metric->name, metric->heading, "", metric->note);
    bool is_cpu_share = index == COLUMN_CPU;

    measure->may_fall = formula_may_fall(&column->formula);
    measure->crossed = column_crosses_groups(column, columns->schema);
    measure->is_metric = true;
    measure->section = is_cpu_share ? SECTION_RESOURCES : SECTION_METRICS;
    measure->better = metric->better;
    measure->decimals = metric->decimals;
    if (*metric->note && !is_cpu_share)
        measure->explains = measure_of_event(results, column->event);
}

static int compare_subjects(const void *a, const void *b)
{
    const struct subject *first = a, *second = b;
    int order = (int)first->kind - (int)second->kind;

    return order ? order : strcmp(first->name, second->name);
}

static struct subject *find_subject(const struct results *results, enum row_kind kind,
                                    const char *name)
{
    const struct subject wanted = {.kind = kind, .name = (char *)name};
    struct subject **found = tfind(&wanted, &results->index, compare_subjects);

    return found ? *found : NULL;
}

const struct subject *results_find_subject(const struct results *results, enum row_kind kind,
                                           const char *name)
{
    return find_subject(results, kind, name);
}

static struct subject *subject_named(struct results *results, struct subject_list *list,
                                     enum row_kind kind, const char *name)
{
    struct subject *subject = find_subject(results, kind, name);

    if (subject)
        return subject;
    subject = *LIST_PUSH(list) = mem_alloc(1, sizeof *subject);
    *subject =
        (struct subject){.kind = kind,
                         .name = mem_string(name),
                         .series = mem_alloc(results->measures.count, sizeof(struct run_series)),
                         .series_count = results->measures.count};
    for (size_t i = 0; i < subject->series_count; i++)
        subject->series[i] = (struct run_series){
            .samples = {.state = absent.state, .unbounded = results->measures.items[i].may_fall},
            .crossed = results->measures.items[i].crossed,
            .pending = absent};
    if (!tsearch(subject, &results->index, compare_subjects))
        abort();
    return subject;
}

void results_init(struct results *results, const struct columns *columns)
{
    const struct schema *schema = columns->schema;
    int real_time = schema_find_label(schema, MEASURE_REAL_TIME);

    *results = (struct results){.is_simulated = schema_is_simulated(schema)};
    for (int i = results->is_simulated; i < (int)schema->count; i++)
        if (is_operand(columns, i) && i != real_time)
            add_event(results, columns, i);
    for (size_t i = COLUMN_CPU + 1; i < columns->count; i++)
        if (columns->items[i].metric)
            add_metric(results, columns, i);
    if (real_time >= 0)
        add_event(results, columns, real_time)->section = SECTION_RESOURCES;
    else
        add_measure(results, MEASURE_REAL_TIME, "REAL", "ns", "")->additive = true;
    if (!results->is_simulated)
        add_metric(results, columns, COLUMN_CPU);
    for (int i = 0; i < (int)schema->count; i++)
        if (!is_operand(columns, i) && i != real_time && schema->plans[i].state == VALUE_EXACT)
            add_event(results, columns, i);
    add_measure(results, MEASURE_MAX_RSS, "PEAK", "bytes", "");
    add_measure(results, MEASURE_SPAWNED, "SPAWNED", "", "");
    subject_named(results, &results->subjects, ROW_TOTAL, row_kind_name(ROW_TOTAL));
}

static void offer(struct subject *subject, int measure, struct value value)
{
    struct value *pending = measure >= 0 ? &subject->series[measure].pending : NULL;

    if (pending && !value_known(pending) && value.state < pending->state)
        *pending = value;
}

void results_take_total(struct results *results, const char *measure, double amount)
{
    struct subject *total = results->subjects.items[0];
    bool is_bound = strcmp(measure, MEASURE_RSS_BOUND) == 0;
    int index = results_find_measure(results, is_bound ? MEASURE_MAX_RSS : measure);

    if (strcmp(measure, MEASURE_CUT_OFF) == 0) {
        results->cutoff.is_known = true;
        results->cutoff.is_pending |= amount > 0;
        results->cutoff.limit_ns = fmax(results->cutoff.limit_ns, amount);
    }
    offer(total, index, (struct value){.amount = amount});
    if (is_bound)
        total->series[index].at_most = amount;
}

static struct subject *subject_of_row(struct results *results, const struct row *row)
{
    enum row_kind kind = row->kind;
    struct subject *first = subject_named(results, &results->subjects, kind, row->name);
    struct subject *subject = first;
    char name[TASK_NAME_MAX + 24];

    if (first->stamp != results->tables)
        first->copies = 1;
    while (subject->stamp == results->tables) {
        snprintf(name, sizeof name, "%s#%zu", row->name, ++first->copies);
        subject = subject_named(results, &results->subjects, kind, name);
    }
    subject->stamp = results->tables;
    subject->members = row->members;
    subject->tid = row->tid;
    return subject;
}

static void take_spread(struct run_series *series, const struct row *row, int event)
{
    if (value_known(&series->pending) || isnan(model_task_spread(row->task, event, SPREAD_FIRST)))
        return;
    if (!series->calls)
        series->calls = mem_alloc(1, sizeof *series->calls);
    for (enum spread statistic = 0; statistic < SPREAD_STATISTICS; statistic++)
        series->calls->pending[statistic] = model_task_spread(row->task, event, statistic);
    series->calls->is_pending = true;
}

static void take_row(struct results *results, const struct columns *columns, const struct row *row)
{
    struct subject *subject = subject_of_row(results, row);
    int real = results_find_measure(results, MEASURE_REAL_TIME);
    bool has_calls = row_kinds[row->kind].has_calls;
    /* The mutator's row follows the collector's. */
    struct value real_time = row_own_time(row, row->kind == ROW_MUTATOR ? row[-1].values : NULL,
                                          columns->schema, columns->schema->count);

    for (int i = 0; i < (int)results->measures.count; i++) {
        const struct measure *measure = &results->measures.items[i];
        int event = measure->event;
        if (event >= 0 && has_calls)
            take_spread(&subject->series[i], row, event);
        if (i == real)
            offer(subject, i,
                  row->kind == ROW_UNATTRIBUTED || results->is_simulated ? absent : real_time);
        else if (measure->is_metric)
            offer(subject, i,
                  row_value(row, &columns->items[columns_find(columns, measure->name)]));
        else if (event >= 0 &&
                 (has_calls || !event_is_of(&columns->schema->events[event], GENERIC_REGION)))
            offer(subject, i, row->values[event]);
    }
}

static void take_pass(struct results *results, const struct schema *schema, const struct row *total,
                      size_t pass)
{
    char name[24];

    snprintf(name, sizeof name, "%zu", pass);
    struct subject *subject = subject_named(results, &results->passes, KIND_PASS, name);
    for (const char *const *anchor = pass_anchors; *anchor; anchor++) {
        int event = passes_find_anchor(schema, *anchor);
        if (event >= 0)
            offer(subject, measure_of_event(results, event), total->values[event]);
    }
    offer(subject, results_find_measure(results, MEASURE_REAL_TIME),
          row_own_time(total, NULL, schema, 0));
}

void results_take_model(struct results *results, const struct columns *columns,
                        const struct model *model, const struct interval *last, bool per_thread,
                        size_t pass)
{
    struct table table = {0};

    results->tables++;
    table_build(&table, model, last,
                (struct table_options){.cumulative = true, .with_parts = true});
    for (const struct row *row = table.items; row < table.items + table.count; row++) {
        if (row->kind != ROW_POOL && (per_thread || !row_kinds[row->kind].adds_up))
            take_row(results, columns, row);
        if (pass && row->kind == ROW_TOTAL)
            take_pass(results, columns->schema, row, pass);
    }
    if (per_thread)
        table_build(&table, model, last,
                    (struct table_options){.by = ROW_POOL, .cumulative = true});
    for (const struct row *row = table.items; row < table.items + table.count; row++)
        if (per_thread && row->kind == ROW_POOL && row->members > 1)
            take_row(results, columns, row);
    table_free(&table);
}

/* For the metrics whose operands no one pass had together. */
static void derive_across_passes(const struct results *results, const struct columns *columns,
                                 struct subject *subject)
{
    const struct run_series *real =
        &subject->series[results_find_measure(results, MEASURE_REAL_TIME)];
    struct value events[columns->schema->count];

    memset(events, 0, sizeof events);
    if (!value_known(&real->pending))
        return;
    for (size_t i = 0; i < results->measures.count; i++)
        if (results->measures.items[i].event >= 0)
            events[results->measures.items[i].event] = subject->series[i].pending;
    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        if (!column->metric)
            continue;
        struct value value = column_evaluate(column, events, real->pending.amount / 1e9);
        /* Its operands are of different executions of the program. */
        if (value.state == VALUE_EXACT)
            value.state = VALUE_SCALED;
        offer(subject, results_find_measure(results, column->name), value);
    }
}

static void keep_pending(struct run_series *series)
{
    const struct value *value = &series->pending;

    series_add(&series->samples, value);
    if (value_known(value))
        value_add(&series->sum, value);
    else if (series->samples.count == 0 && value->state < series->samples.state)
        series->samples.state = value->state;
    series->pending = absent;
    if (!series->calls || !series->calls->is_pending)
        return;
    for (enum spread statistic = 0; statistic < SPREAD_STATISTICS; statistic++)
        moments_add(&series->calls->statistics[statistic], series->calls->pending[statistic], 1);
    series->calls->is_pending = false;
}

static void each_series(struct results *results, void (*visit)(struct run_series *series))
{
    const struct subject_list *lists[] = {&results->subjects, &results->passes};

    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t s = 0; s < lists[list]->count; s++)
            for (size_t i = 0; i < results->measures.count; i++)
                visit(&lists[list]->items[s]->series[i]);
}

void results_keep_run(struct results *results, const struct columns *columns, int status)
{
    const struct value *time =
        &results_total(results)->series[results_find_measure(results, MEASURE_REAL_TIME)].pending;

    *LIST_PUSH(&results->log) = (struct logged_run){value_known(time) ? time->amount : NAN, status,
                                                    results->cutoff.is_pending};
    for (size_t i = 0; results->passes.count > 0 && i < results->subjects.count; i++)
        derive_across_passes(results, columns, results->subjects.items[i]);
    each_series(results, keep_pending);
    results->runs++;
    results->cutoff.runs += results->cutoff.is_pending;
    results->cutoff.is_pending = false;
}

static void summarise(struct run_series *series)
{
    series->summary = series_summary(&series->samples);
    if (series->at_most == 0 || series->samples.count == 0)
        return;
    /* The runs that did give a number are the larger ones, and would mislead by themselves. */
    series->at_most = series->summary.max;
    series->samples.count = 0;
    series->summary = statistics_summary(NULL, 0);
    series->samples.state = VALUE_NOT_COUNTED;
}

/* The values of an unfinished run stay pending, so they are in no summary. */
void results_finish(struct results *results)
{
    each_series(results, summarise);
}

static void free_subject(void *item)
{
    struct subject *subject = item;

    for (size_t i = 0; i < subject->series_count; i++) {
        series_free(&subject->series[i].samples);
        free(subject->series[i].calls);
    }
    free(subject->series);
    free(subject->name);
    free(subject);
}

void results_free(struct results *results)
{
    tdestroy(results->index, free_subject);
    free(results->subjects.items);
    free(results->passes.items);
    free(results->log.items);
    for (size_t i = 0; i < results->measures.count; i++) {
        struct measure *measure = &results->measures.items[i];
        free(measure->name);
        free(measure->heading);
        free(measure->unit);
        free(measure->note);
    }
    free(results->measures.items);
    function_costs_free(&results->functions);
    provenance_free(&results->about);
    *results = (struct results){0};
}

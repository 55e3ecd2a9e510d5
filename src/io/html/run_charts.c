#include "io/html/run_charts.h"

#include "core/memory.h"
#include "core/text.h"
#include "core/why/thread_time.h"
#include "io/report/html.h"
#include "io/run_facts.h"

#include <stdlib.h>

enum { TOTALS_SHOWN = 24, SPLITS_SHOWN = 1500, FLAME_BYTES_MAX = 2000000, FLAME_PARTS = 10000 };

/* Nothing for a column that is 0 or unknown throughout. */
static void put_total(struct report *chart, const struct timeline *timeline,
                      const struct column *column, const struct schema *schema)
{
    struct value values[TIMELINE_STEPS_MAX];
    char heading[HEADING_MAX];
    bool shows = false;

    for (size_t i = 0; i < timeline->step_count; i++) {
        const struct timeline_step *step = &timeline->steps[i];
        const struct row row = {
            .kind = ROW_TOTAL, .values = step->totals, .seconds = step->seconds};
        values[i] = present_value(&row, column, schema, RATE_WALL);
        shows |= value_known(&values[i]) && values[i].amount != 0;
    }
    if (!shows)
        return;
    present_heading(column, schema, RATE_WALL, heading);
    report_nest(chart, CELL_OBJECT, NULL);
    report_text(chart, "name", heading);
    report_text(chart, "help", present_help(column, schema));
    for (int texts = 0; texts < 2; texts++) {
        report_nest(chart, CELL_LIST, texts ? "texts" : "values");
        for (size_t i = 0; i < timeline->step_count; i++) {
            struct report_amount amount = amount_of_column(values[i], column, schema, RATE_WALL);
            if (texts)
                report_text(chart, NULL, amount.text);
            else
                report_amount(chart, NULL, amount);
        }
        report_nest(chart, CELL_LIST_END, NULL);
    }
    report_nest(chart, CELL_OBJECT_END, NULL);
}

static double seconds_of(uint64_t ns)
{
    return round((double)ns / 1e3) / 1e6;
}

static void put_lane(struct report *chart, const struct timeline *timeline, const struct lane *lane)
{
    double pcts[TIMELINE_STEPS_MAX];
    size_t count = 0;

    for (size_t i = 0; i < timeline->step_count; i++) {
        const struct timeline_step *step = &timeline->steps[i];
        double end_ns = (double)step->end_ns, length_ns = step->seconds * 1e9;
        double alive_ns =
            fmin((double)lane->end_ns, end_ns) - fmax((double)lane->start_ns, end_ns - length_ns);
        /* The share is of the part of the step in which it lived. Any work shows as at least 1. */
        alive_ns = fmax(alive_ns, fmin(lane->steps[i], length_ns));
        pcts[i] = lane->steps[i] > 0 && alive_ns > 0
                      ? fmax(round(100 * lane->steps[i] / alive_ns), 1)
                      : 0;
        count = pcts[i] > 0 ? i + 1 : count;
    }
    report_nest(chart, CELL_OBJECT, NULL);
    report_text(chart, "name", lane->name);
    report_positive(chart, "id", lane->id);
    report_number(chart, "from", seconds_of(lane->start_ns));
    report_number(chart, "to", seconds_of(lane->end_ns));
    report_text(chart, "cpu",
                amount_marked(lane->state, present_mark(lane->state, false, false),
                              amount_duration(lane->cpu_ns))
                    .text);
    chart->states |= 1U << lane->state;
    html_numbers(chart, "values", pcts, count);
    report_nest(chart, CELL_OBJECT_END, NULL);
}

void chart_timeline(struct report *report, struct timeline *timeline, const struct columns *columns,
                    enum row_kind by)
{
    const struct wall_clock *clock = &report->facts->clock;
    double edges[TIMELINE_STEPS_MAX + 1] = {seconds_of(timeline->start_ns)};

    if (timeline->step_count == 0)
        return;
    timeline_finish(timeline);
    report_line(report, LINE_TITLE, "Over time");
    report_line(report, LINE_SENTENCE, "The totals, and the CPU%% of each %s that ran.",
                row_kind_name(by));
    if (timeline->per_step > 1)
        report_line(report, LINE_SENTENCE,
                    "Each step is the mean of %llu intervals. To see a shorter spike, replay a "
                    "recording with --from and --to.",
                    (unsigned long long)timeline->per_step);
    struct report chart = html_begin_chart("timeline");
    report_positive(&chart, "zeroMs", (double)clock->zero_ms);
    report_nest(&chart, CELL_LIST, "marks");
    for (size_t i = 0; i < timeline->step_count; i++) {
        edges[i + 1] = seconds_of(timeline->steps[i].end_ns);
        if (timeline->steps[i].marked)
            report_number(&chart, NULL, edges[i + 1]);
    }
    report_nest(&chart, CELL_LIST_END, NULL);
    html_numbers(&chart, "edges", edges, timeline->step_count + 1);
    report_nest(&chart, CELL_LIST, "totals");
    for (size_t i = 0; i < columns->count && i < TOTALS_SHOWN; i++)
        /* CPU% is the rate of task-clock. */
        if (columns->items[i].metric || columns->items[i].event != EVENT_TASK_CLOCK)
            put_total(&chart, timeline, &columns->items[i], columns->schema);
    report_nest(&chart, CELL_LIST_END, NULL);
    report_nest(&chart, CELL_LIST, "lanes");
    timeline_sort(timeline);
    for (size_t i = 0; i < timeline->lanes.count; i++)
        put_lane(&chart, timeline, timeline->lanes.items[i]);
    text_copy(timeline->other.name, sizeof timeline->other.name, "(other)");
    timeline->other.end_ns = timeline->steps[timeline->step_count - 1].end_ns;
    if (timeline->other.cpu_ns > 0)
        put_lane(&chart, timeline, &timeline->other);
    report_nest(&chart, CELL_LIST_END, NULL);
    html_end_chart(report, &chart);
}

static double working(const struct thread_time *thread)
{
    return thread->cpu + thread->queue + thread->waited[WAIT_LOCK] + thread->waited[WAIT_DISK] +
           thread->waited[WAIT_NETWORK];
}

static int most_working_first(const void *a, const void *b)
{
    const struct thread_time *first = a, *second = b;

    if (working(first) != working(second))
        return working(first) > working(second) ? -1 : 1;
    return first->evidence->info.tid - second->evidence->info.tid;
}

static void put_split(struct report *chart, const struct thread_time *thread)
{
    double parts[WAIT_KINDS + 3] = {thread->cpu, thread->queue}, rest = thread->life;

    memcpy(parts + 2, thread->waited, sizeof thread->waited);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        double ns = i + 1 < COUNT_OF(parts) ? parts[i] : fmax(rest, 0);
        rest -= ns;
        parts[i] = round(1000 * ratio_of(ns, thread->life)) / 10;
    }
    chart->states |= thread->longest ? 1U << VALUE_SAMPLED : 0;
    report_nest(chart, CELL_OBJECT, NULL);
    report_text(chart, "name",
                thread->evidence->members > 1 || thread->evidence->has_role
                    ? thread->evidence->pool_name
                    : thread->evidence->info.name);
    report_positive(chart, "id", thread->evidence->members > 1 ? 0 : thread->evidence->info.tid);
    report_text(chart, "life", amount_duration(thread->life).text);
    html_numbers(chart, "values", parts, COUNT_OF(parts));
    report_nest(chart, CELL_OBJECT_END, NULL);
}

void chart_time_split(struct report *report, const struct evidence *evidence,
                      const struct wait_rules *rules)
{
    struct thread_times times;
    size_t threads = 0;

    if (evidence->threads.count == 0)
        return;
    thread_times_make(&times, evidence, rules);
    qsort(times.items, times.count, sizeof *times.items, most_working_first);
    struct report chart = html_begin_chart("split");
    report_nest(&chart, CELL_LIST, "waits");
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
        report_text(&chart, NULL, wait_kind_names[kind]);
    report_nest(&chart, CELL_LIST_END, NULL);
    report_nest(&chart, CELL_LIST, "threads");
    for (size_t i = 0; i < times.count; i++)
        if (times.items[i].evidence->info.kind == TASK_THREAD && threads++ < SPLITS_SHOWN)
            put_split(&chart, &times.items[i]);
    report_nest(&chart, CELL_LIST_END, NULL);
    report_line(report, LINE_TITLE, "Where each thread's time went");
    if (threads > SPLITS_SHOWN)
        report_line(report, LINE_SENTENCE, "The %d busiest of %zu.", SPLITS_SHOWN, threads);
    html_end_chart(report, &chart);
    thread_times_free(&times);
}

struct flame {
    struct report chart;
    const struct call_tree *tree;
    uint64_t least_total, least_running; /* a narrower call is left out */
    uint32_t *places;                    /* by function: its place among the names, from 1 */
    uint32_t *functions, function_count;
};

/* Four numbers for each call, callers first: its depth, name, weight and blocked weight. */
static void put_call(struct flame *flame, const struct call_node *node)
{
    if (node->total <= flame->least_total && node->total - node->blocked <= flame->least_running)
        return;
    if (!flame->places[node->function]) {
        flame->functions[flame->function_count++] = node->function;
        flame->places[node->function] = flame->function_count;
    }
    report_number(&flame->chart, NULL, node->depth);
    report_number(&flame->chart, NULL, flame->places[node->function] - 1);
    report_number(&flame->chart, NULL, (double)node->total);
    report_number(&flame->chart, NULL, (double)node->blocked);
    for (uint32_t child = node->first_child; child; child = flame->tree->items[child].next_sibling)
        put_call(flame, &flame->tree->items[child]);
}

/* With the calls that are wider than one of so many parts of the whole. */
static struct report flame_chart(const struct profile *profile, const struct call_tree *tree,
                                 uint64_t parts)
{
    const struct stack_table *table = profile->stacks.table;
    const struct call_node *root = tree->items;
    struct flame flame = {html_begin_chart("flame"),
                          tree,
                          root->total / parts,
                          (root->total - root->blocked) / parts,
                          mem_alloc(table->functions.count, sizeof(uint32_t)),
                          mem_alloc(table->functions.count, sizeof(uint32_t)),
                          0};

    report_text(&flame.chart, "unit",
                *profile->stacks.sampling.event ? profile->stacks.sampling.event : "ns");
    report_nest(&flame.chart, CELL_LIST, "calls");
    put_call(&flame, root);
    report_nest(&flame.chart, CELL_LIST_END, NULL);
    report_nest(&flame.chart, CELL_LIST, "names");
    for (uint32_t i = 0; i < flame.function_count; i++)
        report_text(&flame.chart, NULL,
                    i ? table->functions.items[flame.functions[i]].name : "all");
    report_nest(&flame.chart, CELL_LIST_END, NULL);
    free(flame.places);
    free(flame.functions);
    return flame.chart;
}

/* html_end_chart writes six bytes for a '<'. */
static size_t size_in_page(const struct buffer *json)
{
    size_t size = json->length;

    for (size_t i = 0; i < json->length; i++)
        size += json->data[i] == '<' ? 5 : 0;
    return size;
}

void chart_flame_graph(struct report *report, const struct profile *profile)
{
    uint64_t parts = FLAME_PARTS;

    if (profile->weight == 0)
        return;
    struct call_tree tree = profile_tree(profile);
    struct report chart = flame_chart(profile, &tree, parts);
    while (size_in_page(&chart.out) > FLAME_BYTES_MAX && parts > 2) {
        report_free(&chart);
        chart = flame_chart(profile, &tree, parts /= 2);
    }
    report_line(report, LINE_TITLE, "Flame graph");
    report_line(report, LINE_SENTENCE,
                "From %s sample%s of %s threads. Callers are above their callees; calls "
                "below %.2g%% are left out. Click a function to zoom in.",
                amount_count((double)profile->samples).text, plural(profile->samples),
                profile->blocked == profile->weight ? "blocked"
                : profile->blocked                  ? "running or blocked"
                                                    : "running",
                100 / (double)parts);
    report->states |= 1U << VALUE_SAMPLED;
    html_end_chart(report, &chart);
    free(tree.items);
}

/* The sentences for time on a processor, and for the lack of one. */
#include "core/memory.h"
#include "core/rows/advice.h"
#include "core/rows/present.h"
#include "core/why/describe.h"
#include "core/why/phrases.h"

#include <math.h>
#include <stdlib.h>

/* The sum of the members' figures. */
static struct thread_time sum_members(const struct candidate *candidate)
{
    struct thread_time sum = {0};

    for (size_t i = 0; i < candidate->members.count; i++) {
        const struct thread_time *thread = candidate->members.items[i];
        sum.cpu += thread->cpu;
        sum.queue += thread->queue;
        sum.waited[WAIT_IDLE] += thread->waited[WAIT_IDLE];
        sum.system += thread->system;
        sum.minor_faults += thread->minor_faults;
        sum.major_faults += thread->major_faults;
    }
    return sum;
}

static double host_number(const struct description *description, enum host_number number)
{
    return (double)description->times->evidence->host.numbers[number];
}

static double per_second(const struct description *description, double count)
{
    return ratio_of(count * 1e9, description->times->evidence->length_ns);
}

static bool uses_hardware(const struct column *column, const struct schema *schema)
{
    for (size_t i = 0; i < column->formula.count; i++)
        if (column->formula.items[i].kind == STEP_EVENT &&
            schema->plans[column->formula.items[i].event].group)
            return true;
    return false;
}

/*
 * Quotes the metrics of hardware events among the columns. Then comes the advice for the largest
 * top-down share or, without one, the help of the first metric that is bad.
 */
static void describe_counters(struct description *description)
{
    const struct columns *columns = description->columns;
    const struct candidate *candidate = description->candidate;
    const struct schema *schema = columns->schema;
    struct value *values = mem_alloc(schema->count, sizeof *values);
    struct row row = {.values = values, .seconds = description->times->evidence->length_ns / 1e9};
    struct buffer text = {0};
    const char *advice = NULL;

    for (size_t i = 0; i < candidate->members.count; i++) {
        const struct thread_evidence *thread = candidate->members.items[i]->evidence;
        for (size_t event = 0; event < schema->count; event++)
            value_add(&values[event], event < thread->event_count
                                          ? &thread->values[event]
                                          : &(struct value){.state = VALUE_NOT_COUNTED});
    }
    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        struct value value = row_value(&row, column);
        char cell[CELL_MAX];
        if (!column->metric || *column->metric->part_of || !uses_hardware(column, schema) ||
            !value_known(&value))
            continue;
        const char *concern = present_concern(&row, column, schema);
        present_cell(&value, column, schema, RATE_NONE, cell);
        buffer_format(&text, "%s%s %s", text.length ? ", " : "", column->metric->name, cell);
        if (concern)
            buffer_format(&text, " (%s)", concern);
        if (concern && !advice)
            advice = present_help(column, schema);
    }
    if (text.length)
        sentences_add(&description->finding->lines, "The counters say: %s.", buffer_string(&text));
    text.length = 0;
    if (advice_for_row(&text, &row, columns))
        advice = buffer_string(&text);
    if (advice)
        sentences_add(&description->finding->lines, "%s.", advice);
    buffer_free(&text);
    free(values);
}

static void describe_saturation(struct description *description)
{
    const struct thread_time *thread = description->candidate->members.items[0];
    const struct process_time *process = thread->process;

    if (description->candidate->members.count == 1 && thread_time_is_saturated(thread) &&
        thread->queue < thread->cpu / 2 && process->threads > 1 &&
        process->cpu < 1.25 * thread->cpu)
        sentences_add(&description->finding->lines,
                      "This one thread is saturated while the rest of the process hardly runs: "
                      "more processors would not help.");
}

void describe_cpu(struct description *description)
{
    const struct candidate *candidate = description->candidate;
    struct sentences *lines = &description->finding->lines;
    struct thread_time sum = sum_members(candidate);
    struct hot_path path = phrase_running_path(description->times, candidate->members.items,
                                               candidate->members.count, false);
    double kernel_pct = 100 * ratio_of(sum.system, sum.cpu);
    const char *where = buffer_string(&path.text);
    bool names_kernel = strncmp(where, "the kernel", 10) == 0;

    buffer_text(&description->doing, kernel_pct > 50 ? "running" : "computing");
    if (*where) {
        buffer_format(&description->doing, ", ≈%.0f%% of it %s %.*s", path.pct,
                      path.is_spread ? "under" : "in", (int)phrase_first_frame(where), where);
        if (where[phrase_first_frame(where)])
            sentences_add(lines, "called from %s",
                          where + phrase_first_frame(where) + strlen(" < "));
    }
    buffer_text(&description->detail, *where ? where : kernel_pct > 50 ? "the kernel" : "");
    if (kernel_pct >= 20 && !names_kernel && sum.cpu > 100e6)
        sentences_add(lines, "%.0f%% of that is in the kernel.", kernel_pct);
    if (candidate->members.items[0]->evidence->info.kind == TASK_UNATTRIBUTED)
        sentences_add(lines, "This is the work of threads and processes that ended before pptop "
                             "could see them.");
    if (sum.waited[WAIT_IDLE] > 0.7 * candidate->life_ns)
        sentences_add(lines,
                      "Most of the time goes to waiting for work, so there is room for more.");
    describe_saturation(description);
    if (description->columns)
        describe_counters(description);
    buffer_free(&path.text);
}

void describe_spinning(struct description *description)
{
    const struct candidate *candidate = description->candidate;
    struct hot_path path = phrase_running_path(description->times, candidate->members.items,
                                               candidate->members.count, true);

    buffer_text(&description->doing, "spinning for a lock");
    buffer_text(&description->detail, "a spin lock");
    if (path.text.length) {
        sentences_add(&description->finding->lines, "in %s", buffer_string(&path.text));
        buffer_format(&description->detail, " in %s", buffer_string(&path.text));
    }
    buffer_free(&path.text);
}

void describe_gc(struct description *description)
{
    const struct thread_times *times = description->times;
    const struct candidate *candidate = description->candidate;
    double calls = evidence_amount(times->evidence, &times->evidence->marked, "calls");
    double stopped = 0;

    for (size_t i = 0; i < candidate->portions.count; i++)
        stopped += candidate->portions.items[i].wait ? candidate->portions.items[i].ns : 0;
    buffer_text(&description->doing, stopped < 0.1 * candidate->ns ? "collecting garbage"
                                     : stopped > 0.9 * candidate->ns
                                         ? "waiting for the garbage collector"
                                         : "collecting garbage, or waiting for that");
    buffer_format(&description->detail, "garbage collection takes %.0f%% of the CPU time",
                  100 * ratio_of(candidate->running_ns, times->cpu));
    if (calls > 0)
        buffer_format(&description->detail, ", in %.0f collections", calls);
    sentences_add(&description->finding->lines, "G%s.", buffer_string(&description->detail) + 1);
}

void describe_paging(struct description *description)
{
    struct thread_time sum = sum_members(description->candidate);
    struct sentences *lines = &description->finding->lines;
    struct hot_path path = phrase_wait_path(description->times, description->candidate);
    struct buffer *detail = &description->detail;
    bool reads_disk = sum.major_faults > 0;

    buffer_text(&description->doing, "in page faults");
    /* The object is a guess from the mappings, and swapping makes it a poor one. */
    if (sum.major_faults > 2 * host_number(description, HOST_SWAP_INS))
        phrase_objects(detail, description->times, description->candidate);
    if (detail->length) {
        buffer_format(&description->doing, ", probably on %s", buffer_string(detail));
        buffer_text(detail, "; ");
    }
    buffer_format(detail, "%.0f major and %.0f minor faults a second",
                  per_second(description, sum.major_faults),
                  per_second(description, sum.minor_faults));
    if (path.text.length)
        sentences_add(lines, "in %s", buffer_string(&path.text));
    if (reads_disk)
        sentences_add(lines, "%.0f faults a second have to read a disk.",
                      per_second(description, sum.major_faults));
    else if (sum.minor_faults > 0)
        sentences_add(lines,
                      "There are %.0f a second, and none reads a disk: memory is touched for the "
                      "first time, or is given back and taken again.",
                      per_second(description, sum.minor_faults));
    if (reads_disk && host_number(description, HOST_SWAP_INS) > 0)
        sentences_add(lines, "The machine swaps in %.0f pages a second.",
                      per_second(description, host_number(description, HOST_SWAP_INS)));
    if (reads_disk && host_number(description, HOST_MEMORY_LIMIT) > 0)
        sentences_add(lines, "The cgroup is at its memory limit of %.0f MiB.",
                      host_number(description, HOST_MEMORY_LIMIT) / (1 << 20));
    buffer_free(&path.text);
}

/* "ffmpeg (4120) 85%, cc1 40%", in shares of one processor. */
static void write_competitors(struct buffer *out, const struct host_facts *host)
{
    for (size_t i = 0; i < host->competitor_count && i < 4; i++) {
        const struct competitor *competitor = &host->competitors[i];
        double pct =
            100 * ratio_of((double)competitor->cpu_ns, (double)host->numbers[HOST_COMPETITOR_NS]);
        if (pct < 5)
            return;
        buffer_format(out, "%s%s", i ? ", " : "", competitor->name);
        if (competitor->pid)
            buffer_format(out, " (%d)", competitor->pid);
        buffer_format(out, " %.0f%%", pct);
    }
}

/* Adds a sentence, and the same without its first words to the detail. */
static void add_reason(struct description *description, const char *start, struct buffer *reason)
{
    sentences_add(&description->finding->lines, "%s %s.", start, buffer_string(reason));
    buffer_format(&description->detail, "%s%s", description->detail.length ? "; " : "",
                  buffer_string(reason));
    reason->length = 0;
}

void describe_contention(struct description *description)
{
    const struct thread_times *times = description->times;
    const struct host_facts *host = &times->evidence->host;
    double allowed = host_number(description, HOST_ALLOWED);
    double busy = host_number(description, HOST_BUSY_NS);
    double busy_pct = 100 * ratio_of(busy, host_number(description, HOST_ALLOWED_NS));
    double wanted = ratio_of(times->cpu + times->queue, times->evidence->length_ns);
    struct buffer reason = {0};

    buffer_text(&description->doing, "ready to run, with no processor free");
    if (portions_foreign_ns(times) > 0.15 * busy) {
        write_competitors(&reason, host);
        if (!reason.length)
            buffer_text(&reason, "other programs, which pptop could not see");
        add_reason(description, "Competing for the processors:", &reason);
    }
    if (wanted > 1.4 * allowed) {
        buffer_format(&reason, "its own threads want %.1f processors and have %.0f", wanted,
                      allowed);
        add_reason(description, "The target competes with itself:", &reason);
    }
    if (allowed < host_number(description, HOST_PROCESSORS)) {
        buffer_format(&reason, "%s allows only processor%s %s of %.0f",
                      host->numbers[HOST_BY_CPUSET] ? "cpuset" : "affinity mask",
                      allowed > 1 ? "s" : "", host->texts[HOST_MASK],
                      host_number(description, HOST_PROCESSORS));
        if (portions_mask_binds(host))
            buffer_text(&reason, ", while others are idle");
        add_reason(description, "Its", &reason);
    }
    if (busy_pct < 70 || !description->detail.length) {
        buffer_format(&reason,
                      "processors are %.0f%% busy: threads wake in bursts, or a limit applies that "
                      "pptop cannot see",
                      busy_pct);
        add_reason(description, "The", &reason);
    }
    buffer_free(&reason);
}

void describe_quota(struct description *description)
{
    const struct host_facts *host = &description->times->evidence->host;
    double processors = host_number(description, HOST_QUOTA_MILLIS) / 1000;

    buffer_format(&description->detail, "%g processor%s for the cgroup %s", processors,
                  processors == 1 ? "" : "s", host->texts[HOST_CGROUP]);
    buffer_format(&description->doing, "held back by the CPU quota of %s",
                  buffer_string(&description->detail));
    sentences_add(&description->finding->lines, "It was throttled in %.0f of %.0f periods.",
                  host_number(description, HOST_THROTTLED_PERIODS),
                  host_number(description, HOST_PERIODS));
}

void describe_steal(struct description *description)
{
    double steal = host_number(description, HOST_STEAL_NS);

    buffer_text(&description->doing, "on a virtual processor that the hypervisor has taken away");
    buffer_format(&description->detail, "%.0f%% of the time that the processors wanted was stolen",
                  100 * ratio_of(steal, steal + host_number(description, HOST_BUSY_NS)));
    sentences_add(&description->finding->lines,
                  "%s: the host is overcommitted, or this machine is out of CPU credits.",
                  buffer_string(&description->detail));
}

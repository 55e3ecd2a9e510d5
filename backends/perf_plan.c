/* Plans the perf_event groups by trying each event, and each group, on pptop's own thread. */
#include "backends/encode.h"
#include "backends/perf.h"
#include "backends/perf_ring.h"
#include "core/grouping.h"
#include "core/memory.h"
#include "core/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct planner {
    struct schema *schema;
    struct perf_plan *plan;
    struct encoding encodings[EVENTS_MAX];
};

static int try_open(const struct perf_event_attr *attr)
{
    int fd = perf_open_event(attr, 0, -1);

    if (fd < 0)
        return errno;
    close(fd);
    return 0;
}

static bool is_refusal(int code)
{
    return code == EACCES || code == EPERM;
}

static bool has_pmu(void)
{
    const struct perf_event_attr cycles = {
        .size = sizeof cycles, .exclude_kernel = 1, .exclude_hv = 1};

    return try_open(&cycles) == 0;
}

static void reject(struct event *event, const struct encoding *encoding, int code)
{
    const char *cause = strerror(code);

    if (is_refusal(code))
        cause = "counting in the kernel needs root, or 'sudo sysctl kernel.perf_event_paranoid=1'";
    else if (encoding->class == ENCODING_HARDWARE && !has_pmu())
        cause = "this machine has no hardware counters; a virtual machine needs its PMU enabled";
    else if (code == ENOENT || code == EOPNOTSUPP || code == EINVAL)
        cause = "not supported by this processor or kernel; 'pptop list' shows what is";
    event->state = is_refusal(code) ? VALUE_DENIED : VALUE_UNSUPPORTED;
    text_copy(event->cause, sizeof event->cause, cause);
}

/* Narrows the event to user mode where the kernel refuses more. */
static bool try_event(struct event *event, struct encoding *encoding)
{
    enum account account = event_account(event);
    bool ignores_mode = event->generic && event->generic->ignores_mode;
    int code = try_open(&encoding->attr);

    if (is_refusal(code) && (ignores_mode || !event->modes || (event->modes & MODE_USER))) {
        /* These happen in the kernel only: narrowed, they would open and count 0. */
        if (account == ACCOUNT_SWITCHES || account == ACCOUNT_MIGRATIONS)
            return false;
        encoding->attr.exclude_kernel = encoding->attr.exclude_hv = 1;
        code = try_open(&encoding->attr);
        event->narrowed = code == 0 && !ignores_mode;
    }
    if (code != 0)
        reject(event, encoding, code);
    return code == 0;
}

static struct perf_event_attr group_attr(const struct planner *planner, int event)
{
    struct perf_event_attr attr = planner->encodings[event].attr;

    attr.read_format = PERF_READ_FORMAT;
    /* For the times of births; a group must agree on its clock. */
    attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    return attr;
}

static uint64_t time_running(int leader_fd)
{
    struct perf_group_reading group = {0};

    return read(leader_fd, &group, sizeof group) > 0 ? group.running : 0;
}

/* A group can open and yet never run, when a watchdog or another tool holds a counter. */
static bool group_runs(void *context, const int *events, size_t count)
{
    int fds[EVENTS_MAX] = {0};
    size_t opened = 0;
    bool runs = false;

    for (; opened < count; opened++) {
        struct perf_event_attr attr = group_attr(context, events[opened]);
        fds[opened] = perf_open_event(&attr, 0, opened ? fds[0] : -1);
        if (fds[opened] < 0)
            break;
    }
    if (opened == count) {
        uint64_t before = time_running(fds[0]);
        runs = time_running(fds[0]) > before;
    }
    while (opened > 0)
        close(fds[--opened]);
    return runs;
}

static void add_group(struct planner *planner, int group)
{
    struct perf_plan *plan = planner->plan;
    size_t first = plan->count;

    for (size_t i = 0; i < planner->schema->count; i++) {
        const struct event *event = &planner->schema->events[i];
        if (event->source == SOURCE_PERF && event->group == group)
            plan->slots[plan->count++] = (struct perf_slot){group_attr(planner, (int)i), (int)i, 0};
    }
    if (plan->count > first)
        plan->slots[first].members = (int)(plan->count - first);
}

struct plan *perf_make_plan(struct schema *schema, const struct columns *const *columns,
                            size_t columns_count, struct notices *notices)
{
    struct planner *planner = mem_alloc(1, sizeof *planner);
    struct perf_plan *plan = mem_alloc(1, sizeof *plan);
    struct grouping grouping = {.fits = group_runs, .context = planner};

    planner->schema = schema;
    planner->plan = plan;
    plan->base.backend = &perf_backend;
    for (size_t i = 0; i < schema->count; i++) {
        struct event *event = &schema->events[i];
        struct encoding *encoding = &planner->encodings[i];
        if (!event->wanted || event->source != SOURCE_NONE || event->prefer_proc ||
            !encode_event(event, encoding) || encoding->class == ENCODING_NONE ||
            !try_event(event, encoding))
            continue;
        event->source = SOURCE_PERF;
        plan->base.claimed++;
        grouping.claimed[i] = true;
        grouping.takes_turns[i] = encoding->class == ENCODING_HARDWARE;
    }
    int groups = grouping_assign(&grouping, schema, columns, columns_count, notices);
    for (int group = 0; group <= groups; group++)
        add_group(planner, group);
    perf_ring_configure(&plan->slots[0].attr);
    free(planner);
    return &plan->base;
}

#include "collect/launch/marker_cost.h"

#include "collect/launch/regions.h"
#include "collect/monitor.h"
#include "core/memory.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BATCHES = 20, PAIRS = 500 };

int marker_cost_child(void)
{
    void (*begin)(const char *) = dlsym(RTLD_DEFAULT, "pptop_region_begin");
    void (*end)(const char *) = dlsym(RTLD_DEFAULT, "pptop_region_end");

    for (int batch = 0; begin && end && batch < BATCHES; batch++) {
        begin("batch");
        for (int pair = 0; pair < PAIRS; pair++) {
            begin("empty");
            end("empty");
        }
        end("batch");
    }
    return 0;
}

/* The median call, which other work on the machine disturbs least; 0 if there is none. */
static double median_ns(const struct frame *frame, const struct schema *schema, const char *path)
{
    uint64_t task = 0;

    for (size_t i = 0; i < frame->count; i++)
        if (strcmp(frame->items[i].info.name, path) == 0)
            task = frame->items[i].info.id;
    for (size_t i = 0; i < frame->spreads.count; i++) {
        const struct spread_value *spread = &frame->spreads.items[i];
        if (spread->task == task && spread->statistic == SPREAD_MEDIAN &&
            (int)spread->event == schema_find(schema, "real-time", 0))
            return (double)spread->count;
    }
    return 0;
}

/* The child's end of the pipe closes when it exits. */
static bool run_child(struct backend_chain *chain, double *pair_ns, double *inside_ns,
                      struct error *error)
{
    char *const argv[] = {"/proc/self/exe", MARKER_COST_ARGUMENT, NULL};
    struct launch launch;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, ERROR_SYSTEM, "too few file descriptors; raise 'ulimit -n'");
    struct monitor *monitor = monitor_launch(
        chain, &launch, &(struct launch_request){.argv = argv, .streams[1] = ends[1]},
        &(struct follow){0}, error);
    close(ends[1]);
    bool ok = monitor && launch_release(&launch, error);
    if (ok) {
        while (!monitor_wait(monitor, ends[0]))
            continue;
        const struct frame *frame = monitor_tick(monitor);
        *pair_ns = median_ns(frame, chain->schema, "batch") / PAIRS;
        *inside_ns = median_ns(frame, chain->schema, "batch/empty");
        launch_reap(&launch, NULL);
    }
    monitor_free(monitor);
    close(ends[0]);
    return ok;
}

bool marker_cost_measure(double *pair_ns, double *inside_ns, struct error *error)
{
    struct schema *schema = mem_alloc(1, sizeof *schema);
    struct notices notices = {0};
    struct backend_chain chain;

    schema_init(schema);
    bool ok =
        chain_init(&chain, BACKEND_AUTO, schema, &notices, error) && regions_want(schema, error);
    if (ok) {
        chain_plan(&chain, NULL, 0);
        ok = run_child(&chain, pair_ns, inside_ns, error) &&
             (*pair_ns > 0 || error_set(error, ERROR_SYSTEM, "%s",
                                        notices.count ? notices.items[notices.count - 1]
                                                      : "pptop cannot preload into itself"));
    }
    chain_free(&chain);
    notices_free(&notices);
    free(schema);
    return ok;
}

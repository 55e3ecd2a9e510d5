#include "cli/session/attach.h"

#include "cli/bench/progress.h"
#include "collect/clock.h"

#define SHOWN_AFTER_NS (300 * NS_PER_MS)

struct attaching {
    struct loop *loop;
    const int *signal;
    uint64_t start_ns;
    const char *stage;
    struct progress bar;
};

static bool report(void *context, const char *stage, size_t done, size_t total)
{
    struct attaching *attaching = context;

    if (stage != attaching->stage) {
        progress_clear(&attaching->bar);
        progress_start(&attaching->bar, total, false);
        attaching->stage = stage;
    }
    attaching->bar.done = done;
    attaching->bar.total = total;
    if (clock_now() - attaching->start_ns > SHOWN_AFTER_NS)
        progress_step(&attaching->bar, stage);
    loop_take_signals(attaching->loop);
    return !*attaching->signal;
}

struct monitor *attach_with_progress(struct backend_chain *chain, struct targets targets,
                                     const struct follow *follow, struct loop *loop,
                                     const int *signal, struct error *error)
{
    struct attaching attaching = {loop, signal, .start_ns = clock_now()};

    targets.progress = (struct attach_progress){.report = report, .context = &attaching};
    struct monitor *monitor = monitor_attach(chain, &targets, follow, error);
    progress_clear(&attaching.bar);
    return monitor;
}

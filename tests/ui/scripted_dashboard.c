/*
 * The real dashboard, as a paused replay of the scripted run. The argument "marked" marks its
 * middle, "waits" adds blocked stacks, and any other is the view's bar.
 */
#include "cli/messages.h"
#include "cli/screen/dashboard.h"
#include "core/text.h"
#include "scripted.h"

#include <locale.h>
#include <string.h>

enum { INTERVALS = 40 };

static bool done;

static void quit(void *context)
{
    (void)context;
    done = true;
}

static void on_signal(void *context, const struct signalfd_siginfo *signal)
{
    if (loop_is_termination(signal))
        quit(context);
}

int main(int argc, char **argv)
{
    static struct script script;
    struct loop loop = {.on_signal = on_signal};
    struct playback playback = {.speed = 1, .length_ns = 60 * NS_PER_S};
    const struct dashboard_request request = {.host = {.quit = quit},
                                              .loop = &loop,
                                              .selection = &script.selection,
                                              .model = &script.model,
                                              .source = "script",
                                              .interval_ns = NS_PER_S,
                                              .playback = &playback};
    struct dashboard *dashboard = NULL;
    struct error error;

    bool marked = argc > 1 && strcmp(argv[1], "marked") == 0;
    setlocale(LC_CTYPE, "");
    script_open(&script);
    script.samples_stacks = true;
    script.samples_waits = argc > 1 && strcmp(argv[1], "waits") == 0;
    if (argc > 1 && !marked && !script.samples_waits &&
        !view_bar_parse(&script.selection.catalog.views.items->bar, argv[1], &error))
        return print_error(&error);
    if (!loop_open(&loop, &error) || !(dashboard = dashboard_open(&request, &error)))
        return print_error(&error);
    for (int i = 0; i < INTERVALS; i++)
        dashboard_add(dashboard, script_next(&script, marked && i == INTERVALS / 2,
                                             marked && i > INTERVALS / 2));
    dashboard_draw(dashboard);
    while (!done)
        loop_step(&loop);
    interval_free(dashboard_close(dashboard));
    script_close(&script);
    loop_close(&loop);
    return 0;
}

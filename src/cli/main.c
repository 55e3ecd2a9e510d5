/* pptop: top for performance counters. */
#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/print.h"
#include "collect/launch/launch.h"
#include "collect/launch/marker_cost.h"
#include "core/memory.h"

#include <locale.h>
#include <string.h>

static int command_version(int argc, char **argv)
{
    struct buffer text = {0};
    struct error error;

    (void)argc, (void)argv;
    buffer_text(&text, PACKAGE_STRING "\n");
    int status = print_text(&text, &error) ? 0 : print_error(&error);
    buffer_free(&text);
    return status;
}

static int command_empty_regions(int argc, char **argv)
{
    (void)argc, (void)argv;
    return marker_cost_child();
}

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"list", command_list},
    {"doctor", command_doctor},
    {"replay", command_replay},
    {"profile", command_profile},
    {"stat", command_stat},
    {"compare", command_compare},
    {"fit", command_fit},
    {"why", command_why},
    {MARKER_COST_ARGUMENT, command_empty_regions},
    {"--version", command_version},
    {"-V", command_version},
};

int main(int argc, char **argv)
{
    launch_prepare();
    /* Characters only: numbers are written the same way everywhere. */
    setlocale(LC_CTYPE, "");
    for (size_t i = 0; argc > 1 && i < COUNT_OF(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    return command_live(argc, argv);
}

/* pptop: top for performance counters. */
#include "cli/commands/commands.h"
#include "collect/launch/launch.h"
#include "collect/launch/marker_cost.h"

#include <locale.h>
#include <string.h>

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    const struct command *command = command_find(name);

    launch_prepare();
    /* Characters only: numbers are written the same way everywhere. */
    setlocale(LC_CTYPE, "");
    if (command)
        return command->run(argc - 1, argv + 1);
    if (strcmp(name, "help") == 0)
        return command_help(argc - 1, argv + 1);
    if (strcmp(name, "__complete") == 0)
        return command_complete(argc - 1, argv + 1);
    if (strcmp(name, MARKER_COST_ARGUMENT) == 0)
        return marker_cost_child();
    return command_live(argc, argv);
}

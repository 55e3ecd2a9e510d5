#include "cli/commands.h"

#include <stdio.h>

int command_compare(int argc, char **argv)
{
    (void)argc;
    fprintf(stderr, "pptop: %s is not available yet\n", argv[0]);
    return 2;
}

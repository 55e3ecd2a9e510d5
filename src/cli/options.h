/* Parses the command line into a command's settings. */
#ifndef PPTOP_CLI_OPTIONS_H
#define PPTOP_CLI_OPTIONS_H

#include "cli/option_table.h"

/* Returns the index of the first operand. After -h or an error it prints, and exits. */
int options_parse(int argc, char **argv, const struct usage *usage, void *settings);
/*
 * For each of these options that was given, adds the notice "--NAME has no effect CONDITION".
 * `names` holds long names, separated by spaces.
 */
void options_note_unused(struct notices *notices, const char *names, const char *condition);
/* The same for all of the command's options but those. */
void options_note_unused_except(struct notices *notices, const char *names, const char *condition);

#endif

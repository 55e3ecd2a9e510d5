/* The help, made from the tables of commands and options. */
#ifndef PPTOP_CLI_HELP_H
#define PPTOP_CLI_HELP_H

#include "cli/option_table.h"

/* --help, for a command; and --help, --help-all and --version, for pptop itself. */
extern const struct option_spec help_options[], main_help_options[];

/* Prints what one of those options asks for. Returns the exit status. */
int help_answer(const struct option_spec *spec, const struct usage *usage);
/* The option that lists all of a command's options: "--help" or "--help-all". */
const char *help_full_option(const struct usage *usage);
/* Writes an option's description, with its choices, to `text` and returns it. */
const char *help_of_option(const struct option_spec *spec, struct buffer *text);

#endif

/* The messages for a mistyped option. Those that return a value return false. */
#ifndef PPTOP_CLI_OPTION_ERRORS_H
#define PPTOP_CLI_OPTION_ERRORS_H

#include "cli/option_table.h"

/* After OPTION_UNKNOWN. `word` is the one before `optind`. */
bool option_error_unknown(const struct option_reader *reader, const struct usage *usage,
                          const char *word, struct error *error);
/* `word` is the option as it was typed. */
bool option_error_no_value(const struct option_spec *spec, const char *word, struct error *error);
/* For a value that is none of the option's choices. */
bool option_error_value(const struct option_spec *spec, const char *value, struct error *error);
/* Replaces the error if `word` is a long name after a single dash, such as -pid. */
void option_error_one_dash(const struct option_reader *reader, const char *word,
                           struct error *error);

#endif

/* The commands. Each takes its own arguments, from its name on, and returns the exit status. */
#ifndef PPTOP_CLI_COMMANDS_COMMANDS_H
#define PPTOP_CLI_COMMANDS_COMMANDS_H

#include "cli/option_table.h"
#include "core/text.h"

typedef int command_runner(int argc, char **argv);

struct command {
    const char *name;
    command_runner *run;
    const struct usage *usage;
    const char *example, *summary; /* its line in the short help */
};

/* In the order of the help. The first is the dashboard, which has no name; a NULL usage ends them.
 */
extern const struct command command_table[];
extern const struct usage live_usage, why_usage, profile_usage, stat_usage, compare_usage,
    fit_usage, replay_usage, list_usage, doctor_usage;

command_runner command_live, command_why, command_profile, command_stat, command_compare,
    command_fit, command_replay, command_list, command_doctor;
/* These take no options, and are not in the table. */
command_runner command_help, command_complete;

/* NULL if no command has that name. */
const struct command *command_find(const char *name);
/* Offers every command, and returns the hint. */
const char *command_hint(struct nearest *nearest);
/* For a word that stands where a command could: says what it may have meant. Returns false. */
bool command_error_unknown(const char *word, struct error *error);

#endif

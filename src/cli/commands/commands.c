#include "cli/commands/commands.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const struct command command_table[] = {
    {NULL, command_live, &live_usage, "-p PID", "watch a running process, or with -a all of them"},
    {"why", command_why, &why_usage, "-p PID", "say why a program is slow"},
    {"profile", command_profile, &profile_usage, "-p PID", "find the functions that take the time"},
    {"stat", command_stat, &stat_usage, "CMD", "count the events of a whole run, like perf stat"},
    {"compare", command_compare, &compare_usage, "'A' 'B'", "find out which command is faster"},
    {"fit", command_fit, &fit_usage, "... CMD {n}", "find how a command's cost grows with n"},
    {"replay", command_replay, &replay_usage, "FILE", "open or convert a recording"},
    {"list", command_list, &list_usage, "[PATTERN]", "list the events, metrics and views"},
    {"doctor", command_doctor, &doctor_usage, "", "show what this machine allows, and what to fix"},
    {0},
};

const struct command *command_find(const char *name)
{
    for (const struct command *command = command_table + 1; command->usage; command++)
        if (strcmp(name, command->name) == 0)
            return command;
    return NULL;
}

const char *command_hint(struct nearest *nearest)
{
    for (const struct command *command = command_table + 1; command->usage; command++)
        nearest_offer(nearest, command->name);
    nearest_offer(nearest, "help");
    nearest_offer(nearest, "--version");
    return nearest_hint(nearest);
}

bool command_error_unknown(const char *word, struct error *error)
{
    struct nearest nearest = {.wanted = word};
    struct stat file;

    if (command_find(word))
        return error_set(error, ERROR_USAGE,
                         "the command comes before the options; write 'pptop %s [options]'", word);
    if (option_is_id_word(word))
        return error_set(error, ERROR_USAGE,
                         "'%s' is not a command; to watch that process, write 'pptop -p %s'", word,
                         word);
    if (stat(word, &file) == 0 && S_ISREG(file.st_mode) && access(word, X_OK) != 0)
        return error_set(error, ERROR_USAGE,
                         "'%s' is not a command; to open a recording, write 'pptop replay %s'",
                         word, word);
    if (*command_hint(&nearest))
        return error_set(error, ERROR_USAGE,
                         "'%s' is not a command%s; see 'pptop --help', or launch a program with "
                         "'pptop -- %s'",
                         word, nearest.hint, word);
    return error_set(error, ERROR_USAGE,
                     "'%s' is not a command; write 'pptop -- %s' to launch a program, or 'pptop "
                     "--name %s' to watch a running one; see 'pptop --help'",
                     word, word, basename(word));
}

#include "cli/option_errors.h"

#include "cli/commands/commands.h"
#include "cli/help.h"
#include "core/text.h"

#include <stdio.h>
#include <string.h>

/* An option as it was typed: a letter, or else a long name without its dashes. */
struct typed_option {
    char letter;
    char name[64];
};

static bool is_named(const struct typed_option *typed, char letter, const char *name)
{
    return typed->letter ? typed->letter == letter : strcmp(typed->name, name) == 0;
}

static const char *advice_of(const struct usage *usage)
{
    return usage == &compare_usage ? "put each command in quotes with its own options, or " : "";
}

/* Lists the commands that take the option. */
static void find_commands(const struct typed_option *typed, struct option_list *found)
{
    struct option_reader reader;

    for (const struct command *command = command_table; command->usage; command++) {
        option_reader_init(&reader, command->usage);
        for (size_t i = 0; i < reader.count; i++)
            if (is_named(typed, reader.specs[i]->letter, reader.specs[i]->name))
                found->items[found->count++] = command->usage->command;
    }
}

static bool explain_long_name(const struct option_reader *reader, const struct usage *usage,
                              const struct typed_option *typed, struct error *error)
{
    char names[OPTIONS_MAX + 1][sizeof typed->name + 2];
    struct nearest nearest = {.wanted = names[OPTIONS_MAX]};
    struct option_list begun = {0}, owners = {0};
    struct buffer list = {0};

    snprintf(names[OPTIONS_MAX], sizeof *names, "--%s", typed->name);
    for (size_t i = 0; i < reader->count; i++) {
        snprintf(names[i], sizeof *names, "--%s", reader->specs[i]->name);
        /* With the dashes, any two short names are alike. */
        if (strlen(typed->name) > 2)
            nearest_offer(&nearest, names[i]);
        if (*typed->name && strncmp(names[i], nearest.wanted, strlen(nearest.wanted)) == 0)
            begun.items[begun.count++] = names[i];
    }
    find_commands(typed, &owners);
    if (begun.count > 1)
        error_set(error, ERROR_USAGE, "%s is ambiguous; write %s", nearest.wanted,
                  option_list_join(&begun, &list));
    else if (owners.count > 0)
        error_set(error, ERROR_USAGE, "%s is an option of %s, not of %s%s; see '%s %s'",
                  nearest.wanted, option_list_join(&owners, &list), usage->command,
                  nearest_hint(&nearest), usage->command, help_full_option(usage));
    else
        error_set(error, ERROR_USAGE, "unknown option %s%s; %ssee '%s %s'", nearest.wanted,
                  nearest_hint(&nearest), advice_of(usage), usage->command,
                  help_full_option(usage));
    buffer_free(&list);
    return false;
}

bool option_error_unknown(const struct option_reader *reader, const struct usage *usage,
                          const char *word, struct error *error)
{
    struct typed_option typed = {0};

    /* getopt sets optopt for an unknown letter, and for a known flag that was given a value. */
    for (size_t i = 0; i < reader->count; i++)
        if (optopt == reader->longs[i].val)
            return error_set(error, ERROR_USAGE, "--%s takes no value; leave out '%s'",
                             reader->specs[i]->name, word + strcspn(word, "="));
    if (optopt)
        typed.letter = (char)optopt;
    else
        snprintf(typed.name, sizeof typed.name, "%.*s", (int)strcspn(word + 2, "="), word + 2);
    for (const struct refused_option *refused = usage->refused; refused && refused->name;
         refused++) {
        const char letter[] = {'-', refused->letter, ',', ' ', '\0'};
        if (is_named(&typed, refused->letter, refused->name))
            return error_set(error, ERROR_USAGE, "%s--%s is not supported: %s",
                             refused->letter ? letter : "", refused->name, refused->advice);
    }
    if (!typed.letter)
        return explain_long_name(reader, usage, &typed, error);
    return error_set(error, ERROR_USAGE, "unknown option -%c; %ssee '%s %s'", typed.letter,
                     advice_of(usage), usage->command, help_full_option(usage));
}

void option_error_one_dash(const struct option_reader *reader, const char *word,
                           struct error *error)
{
    for (size_t i = 0; *word == '-' && i < reader->count; i++)
        if (strcmp(word + 1, reader->specs[i]->name) == 0)
            error_set(error, ERROR_USAGE, "%s needs two dashes; write -%s", word, word);
}

bool option_error_no_value(const struct option_spec *spec, const char *word, struct error *error)
{
    struct buffer help = {0};

    error_set(error, ERROR_USAGE, "%s needs a value; write --%s %s (%s)", word, spec->name,
              spec->argument, help_of_option(spec, &help));
    buffer_free(&help);
    return false;
}

bool option_error_value(const struct option_spec *spec, const char *value, struct error *error)
{
    struct nearest nearest = {.wanted = value};
    struct option_list choices = {0};
    struct buffer list = {0};

    spec->choices(&choices);
    for (size_t i = 0; i < choices.count; i++)
        nearest_offer(&nearest, choices.items[i]);
    error_set(error, ERROR_USAGE, "'%.200s' is not known%s; choose %s", value,
              nearest_hint(&nearest), option_list_join(&choices, &list));
    buffer_free(&list);
    return false;
}

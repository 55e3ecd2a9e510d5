#include "cli/help.h"

#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/print.h"

#include <string.h>

enum { WIDTH = 79, DESCRIPTION_COLUMN = 26 };

const struct option_spec help_options[] = {
    {'h', "help", .help = "print this command's help"},
    {0},
};

enum { SHORT_HELP, FULL_HELP, SHOW_VERSION };

const struct option_spec main_help_options[] = {
    [SHORT_HELP] = {'h', "help", .help = "print the commands and the common options"},
    [FULL_HELP] = {0, "help-all", .help = "print all of these options"},
    [SHOW_VERSION] = {'V', "version", .help = "print the version"},
    {0},
};

const char *help_full_option(const struct usage *usage)
{
    return usage == &live_usage ? "--help-all" : "--help";
}

const char *help_of_option(const struct option_spec *spec, struct buffer *text)
{
    struct option_list choices = {0};
    struct buffer list = {0};

    if (!spec->choices)
        return spec->help;
    spec->choices(&choices);
    text->length = 0;
    buffer_format(text, spec->help, option_list_join(&choices, &list));
    buffer_free(&list);
    return buffer_string(text);
}

/* Ends the line that began at `start` with the description, wrapped in its own column. */
static void add_description(struct buffer *text, size_t start, const char *description)
{
    size_t used = text->length - start;

    if (used + 2 > DESCRIPTION_COLUMN) {
        buffer_char(text, '\n');
        used = 0;
    }
    for (; *description; used = 0) {
        size_t length = strlen(description);
        if (length > WIDTH - DESCRIPTION_COLUMN)
            for (length = WIDTH - DESCRIPTION_COLUMN; description[length] != ' ';)
                length--;
        buffer_format(text, "%*s%.*s\n", (int)(DESCRIPTION_COLUMN - used), "", (int)length,
                      description);
        description += length + (description[length] == ' ');
    }
}

static void add_options(struct buffer *text, const struct usage *usage, bool only_common)
{
    struct buffer help = {0};

    for (const struct option_group *group = usage->groups; group->specs; group++) {
        if (group->title && !only_common)
            buffer_format(text, "\n%s:\n", group->title);
        for (const struct option_spec *spec = group->specs; spec->name; spec++) {
            const char letter[] = {'-', spec->letter, ',', '\0'};
            size_t start = text->length;
            if (only_common && !spec->is_common)
                continue;
            buffer_format(text, "  %3s --%s%s%s", spec->letter ? letter : "", spec->name,
                          spec->argument ? " " : "", spec->argument ? spec->argument : "");
            add_description(text, start, help_of_option(spec, &help));
        }
    }
    buffer_free(&help);
}

static void add_commands(struct buffer *text, const struct command *first)
{
    for (const struct command *command = first; command->usage; command++) {
        size_t start = text->length;
        buffer_format(text, "  %s %s", command->usage->command, command->example);
        add_description(text, start, command->summary);
    }
}

/* It must fit on a screen of 24 lines, with the prompt. */
static void add_short_help(struct buffer *text)
{
    buffer_text(text,
                "pptop shows what each thread of a program does, and why the program is slow.\n"
                "\n"
                "  pptop                   pick a process from a list, and watch it\n"
                "  pptop -- CMD [ARG...]   start a program and watch it\n");
    add_commands(text, command_table);
    buffer_text(text, "\nCommon options for watching:\n");
    add_options(text, &live_usage, true);
    buffer_text(text, "\nSee also 'pptop --help-all', 'pptop COMMAND --help' and 'man pptop'.\n");
}

static void add_full_help(struct buffer *text, const struct usage *usage)
{
    buffer_text(text, usage->before);
    add_options(text, usage, false);
    if (usage == &live_usage) {
        buffer_text(text, "\nOther commands, each with its own --help:\n");
        add_commands(text, command_table + 1);
    }
    buffer_format(text, "\n%s", usage->after);
}

int help_answer(const struct option_spec *spec, const struct usage *usage)
{
    struct buffer text = {0};

    if (spec == &main_help_options[SHOW_VERSION])
        buffer_text(&text, PACKAGE_STRING "\n");
    else if (spec == &main_help_options[SHORT_HELP])
        add_short_help(&text);
    else
        add_full_help(&text, usage);
    return print_and_free(&text);
}

int command_help(int argc, char **argv)
{
    const struct command *command = argc > 1 ? command_find(argv[1]) : NULL;
    struct error error;

    if (command)
        return help_answer(help_options, command->usage);
    if (argc == 1 || *argv[1] == '-' || strcmp(argv[1], "help") == 0)
        return help_answer(&main_help_options[SHORT_HELP], &live_usage);
    struct nearest nearest = {.wanted = argv[1]};
    error_set(&error, ERROR_USAGE, "'%s' is not a command%s; 'pptop --help' lists them", argv[1],
              command_hint(&nearest));
    return print_error(&error);
}

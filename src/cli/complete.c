/*
 * pptop __complete WORD... CURRENT: tells the scripts in packaging/completion what may stand at
 * CURRENT, the word under the cursor.
 *
 * The first line names what the shell should complete by itself, such as FILE or EVENTS, and may be
 * empty. "PROGRAM N" means that another program's command line starts N words before CURRENT. Each
 * further line is a word to offer, a tab and its description.
 */
#include "cli/commands/commands.h"
#include "cli/help.h"
#include "cli/print.h"

#include <string.h>

static void offer_values(struct buffer *out, const struct option_spec *spec)
{
    struct option_list choices = {0};

    if (spec->choices)
        spec->choices(&choices);
    buffer_format(out, "%.*s\n", (int)strcspn(spec->argument, "[ "), spec->argument);
    for (size_t i = 0; i < choices.count; i++)
        buffer_format(out, "%s\t\n", choices.items[i]);
}

/* After "--name=", it offers that option's values. */
static void offer_options(struct buffer *out, const struct option_reader *reader, char *current)
{
    struct buffer help = {0};
    size_t index;

    if (strchr(current, '=')) {
        optind = 0;
        if (option_reader_next(reader, 2, (char *[]){"pptop", current, NULL}, &index) ==
                OPTION_FOUND &&
            reader->specs[index]->argument)
            offer_values(out, reader->specs[index]);
        return;
    }
    buffer_char(out, '\n');
    for (size_t i = 0; i < reader->count; i++) {
        const struct option_spec *spec = reader->specs[i];
        const char *description = help_of_option(spec, &help);
        buffer_format(out, "--%s\t%s\n", spec->name, description);
        if (spec->letter)
            buffer_format(out, "-%c\t%s\n", spec->letter, description);
    }
    buffer_free(&help);
}

static void offer_commands(struct buffer *out, bool with_help)
{
    buffer_char(out, '\n');
    for (const struct command *command = command_table + 1; command->usage; command++)
        buffer_format(out, "%s\t%s\n", command->name, command->summary);
    if (with_help)
        buffer_text(out, "help\tprint a command's help\n");
}

/* Moves `optind` past the further words of an option that takes several. */
static void skip_further_values(const struct option_spec *spec, char **argv)
{
    while (spec->take == option_ids && option_is_id_word(argv[optind]))
        optind++;
    for (const char *rest = spec->argument; rest && (rest = strchr(rest + 1, ' '));)
        optind++;
}

/* `argv` holds the words before the current one, from the command's name on. */
static void complete(struct buffer *out, const struct usage *usage, int argc, char **argv,
                     char *current)
{
    struct option_reader reader;
    enum option_result result;
    size_t index;

    option_reader_init(&reader, usage);
    while ((result = option_reader_next(&reader, argc, argv, &index)) != OPTIONS_END) {
        if (result == OPTION_LACKS_VALUE) {
            offer_values(out, reader.specs[index]);
            return;
        }
        if (result == OPTION_FOUND)
            skip_further_values(reader.specs[index], argv);
        if (optind > argc)
            return;
    }
    bool has_dashes = strcmp(argv[optind - 1], "--") == 0;
    bool needs_no_dashes = usage->operand && strcmp(usage->operand, "CMD") == 0;
    if (usage->takes_program && (has_dashes || (needs_no_dashes && optind < argc)))
        buffer_format(out, "PROGRAM %d\n", argc - optind);
    else if (*current == '-' && !has_dashes)
        offer_options(out, &reader, current);
    else if (usage->operand)
        buffer_format(out, "%s\n", usage->operand);
}

int command_complete(int argc, char **argv)
{
    struct buffer out = {0};

    if (argc < 2)
        return ERROR_USAGE;
    char *current = argv[--argc];
    argv[argc] = NULL;
    const struct command *command = argc > 1 ? command_find(argv[1]) : NULL;
    if (command)
        complete(&out, command->usage, argc - 1, argv + 1, current);
    else if (argc == 1 ? *current != '-' : argc == 2 && strcmp(argv[1], "help") == 0)
        offer_commands(&out, argc == 1);
    else
        complete(&out, &live_usage, argc, argv, current);
    return print_and_free(&out);
}

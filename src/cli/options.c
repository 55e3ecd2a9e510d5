#include "cli/options.h"

#include "cli/help.h"
#include "cli/messages.h"
#include "cli/option_errors.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The options of this process's command, and which of them were given. */
static struct option_reader parsed;
static bool is_given[OPTIONS_MAX];

/* `-p $(pidof app)` is any number of words, so that with none the next option takes their place. */
static bool take_ids(void *field, char **argv, bool has_value, struct error *error)
{
    bool is_option = has_value && *optarg == '-' && !isdigit((unsigned char)optarg[1]);
    bool ok = option_ids(field, has_value && !is_option ? optarg : "", error);

    while (ok && option_is_id_word(argv[optind]))
        ok = option_ids(field, argv[optind++], error);
    return ok;
}

static bool take_words(const struct option_spec *spec, void *field, char **argv,
                       struct error *error)
{
    *error->text = '\0';
    bool ok = spec->take(field, optarg, error);

    if (!ok && !*error->text)
        return option_error_value(spec, optarg, error);
    for (const char *rest = spec->argument; ok && rest && (rest = strchr(rest + 1, ' '));)
        ok = argv[optind]
                 ? spec->take(field, argv[optind++], error)
                 : error_set(error, ERROR_USAGE, "a value is missing; give %s", spec->argument);
    return ok;
}

static bool take(const struct option_spec *spec, void *field, char **argv, bool has_value,
                 struct error *error)
{
    if (!has_value && spec->take != option_ids)
        return option_error_no_value(spec, argv[optind - 1], error);
    return (spec->take == option_ids ? take_ids(field, argv, has_value, error)
                                     : take_words(spec, field, argv, error)) ||
           error_prefix(error, "--%s: ", spec->name);
}

int options_parse(int argc, char **argv, const struct usage *usage, void *settings)
{
    struct error error;

    option_reader_init(&parsed, usage);
    for (;;) {
        const char *word = argv[optind];
        size_t i;
        enum option_result result = option_reader_next(&parsed, argc, argv, &i);
        if (result == OPTIONS_END)
            return optind;
        if (result == OPTION_FOUND && !parsed.specs[i]->take)
            exit(help_answer(parsed.specs[i], usage));
        if (result == OPTION_UNKNOWN
                ? !option_error_unknown(&parsed, usage, argv[optind - 1], &error)
                : !take(parsed.specs[i], (char *)settings + parsed.offsets[i], argv,
                        result == OPTION_FOUND, &error)) {
            option_error_one_dash(&parsed, word, &error);
            exit(print_error(&error));
        }
        is_given[i] = true;
    }
}

static void note_unused(struct notices *notices, const char *names, bool are_unused,
                        const char *condition)
{
    for (size_t i = 0; i < parsed.count; i++) {
        if (!is_given[i] || option_is_among(parsed.specs[i]->name, names) != are_unused)
            continue;
        notices_add(notices, "--%s has no effect %s", parsed.specs[i]->name, condition);
        is_given[i] = false;
    }
}

void options_note_unused(struct notices *notices, const char *names, const char *condition)
{
    note_unused(notices, names, true, condition);
}

void options_note_unused_except(struct notices *notices, const char *names, const char *condition)
{
    note_unused(notices, names, false, condition);
}

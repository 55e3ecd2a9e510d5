#include "cli/option_table.h"

#include <string.h>

enum { FIRST_LONG_ONLY = 256 };

void option_reader_init(struct option_reader *reader, const struct usage *usage)
{
    *reader = (struct option_reader){.first_options = usage->first_options};
    char *letter = stpcpy(reader->letters, usage->takes_program ? "+:" : ":");

    for (const struct option_group *group = usage->groups; group->specs; group++) {
        for (const struct option_spec *spec = group->specs; spec->name; spec++) {
            size_t i = reader->count++;
            int code = spec->letter ? spec->letter : FIRST_LONG_ONLY + (int)i;
            reader->longs[i] = (struct option){spec->name, spec->argument != NULL, NULL, code};
            reader->specs[i] = spec;
            reader->offsets[i] = group->offset + spec->offset;
            if (spec->letter)
                *letter++ = spec->letter;
            if (spec->letter && spec->argument)
                *letter++ = ':';
        }
    }
}

bool option_is_among(const char *name, const char *names)
{
    size_t length = strlen(name);

    for (const char *at = names; (at = strstr(at, name)); at++)
        if ((at == names || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

/* Like getopt_long, but an ambiguous abbreviation is tried again among the first options alone. */
static int next_code(const struct option_reader *reader, int argc, char **argv)
{
    struct option first[OPTIONS_MAX + 1] = {0};
    int code = getopt_long(argc, argv, reader->letters, reader->longs, NULL);

    if (code != '?' || optopt || !reader->first_options)
        return code;
    for (size_t i = 0, count = 0; i < reader->count; i++)
        if (option_is_among(reader->longs[i].name, reader->first_options))
            first[count++] = reader->longs[i];
    optind--;
    return getopt_long(argc, argv, reader->letters, first, NULL);
}

enum option_result option_reader_next(const struct option_reader *reader, int argc, char **argv,
                                      size_t *index)
{
    int code = next_code(reader, argc, argv);

    for (*index = 0; *index < reader->count; ++*index)
        if (reader->longs[*index].val == (code == ':' ? optopt : code))
            return code == ':' ? OPTION_LACKS_VALUE : OPTION_FOUND;
    return code == -1 ? OPTIONS_END : OPTION_UNKNOWN;
}

bool option_is_id_word(const char *word)
{
    return word && *word && !word[strspn(word, "0123456789,")];
}

#include "cli/options.h"

#include "cli/messages.h"
#include "cli/print.h"
#include "core/memory.h"
#include "core/text.h"

#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { OPTIONS_MAX = 96, FIRST_LONG_ONLY = 256 };

struct parser {
    struct option longs[OPTIONS_MAX + 2];
    const struct option_spec *specs[OPTIONS_MAX];
    void *settings[OPTIONS_MAX];
    size_t count;
    char letters[2 * OPTIONS_MAX + 4];
};

/* Returns the exit status. */
static int print_help(const struct usage *usage, const struct option_group *groups)
{
    struct buffer text = {0};
    struct error error;

    buffer_text(&text, usage->before);
    for (const struct option_group *group = groups; group->specs; group++) {
        if (group->title)
            buffer_format(&text, "\n%s:\n", group->title);
        for (const struct option_spec *spec = group->specs; spec->name; spec++) {
            if (!spec->help)
                continue;
            char letter[] = {'-', spec->letter, ',', '\0'}, name[64];
            snprintf(name, sizeof name, "--%s %s", spec->name,
                     spec->argument ? spec->argument : "");
            buffer_format(&text, "  %3s %-23s", spec->letter ? letter : "", name);
            if (strlen(name) > 23)
                buffer_format(&text, "\n%29s", "");
            buffer_format(&text, " %s\n", spec->help);
        }
    }
    buffer_format(&text, "\n%s", usage->after);
    int status = print_text(&text, &error) ? 0 : print_error(&error);
    buffer_free(&text);
    return status;
}

static void build(struct parser *parser, const struct usage *usage,
                  const struct option_group *groups)
{
    char *letter = stpcpy(parser->letters, usage->takes_program ? "+:h" : ":h");

    for (const struct option_group *group = groups; group->specs; group++) {
        for (const struct option_spec *spec = group->specs; spec->name; spec++) {
            size_t i = parser->count++;
            int code = spec->letter ? spec->letter : FIRST_LONG_ONLY + (int)i;
            parser->longs[i] = (struct option){spec->name, spec->argument != NULL, NULL, code};
            parser->specs[i] = spec;
            parser->settings[i] = group->settings;
            if (spec->letter)
                *letter++ = spec->letter;
            if (spec->letter && spec->argument)
                *letter++ = ':';
        }
    }
    parser->longs[parser->count] = (struct option){"help", 0, NULL, 'h'};
}

/* A new option must not make an abbreviation of one of these ambiguous. */
static const char first_options[] =
    " active alloc backend baseline batch by config count events fail-above format from gate help "
    "ignore-failure improved-above interval label metric mouse multipass no-children no-preload "
    "output param per-thread pid prepare record region runs show-output sizes summary tid timeout "
    "to units verbose view warmup warn-above working ";

static bool is_first_option(const char *name)
{
    char word[64];

    snprintf(word, sizeof word, " %s ", name);
    return strstr(first_options, word);
}

/* Like getopt_long, but an ambiguous abbreviation is tried again among the first options alone. */
static int next_option(const struct parser *parser, int argc, char **argv)
{
    struct option first[OPTIONS_MAX + 2] = {0};
    int code = getopt_long(argc, argv, parser->letters, parser->longs, NULL);

    if (code != '?' || optopt)
        return code;
    for (size_t i = 0, count = 0; i <= parser->count; i++)
        if (is_first_option(parser->longs[i].name))
            first[count++] = parser->longs[i];
    optind--;
    return getopt_long(argc, argv, parser->letters, first, NULL);
}

static bool reject(const struct parser *parser, const struct usage *usage, const char *word,
                   struct error *error)
{
    char name[64];
    struct nearest nearest = {.wanted = name};

    /* In a cluster such as -An, `word` is still the one before. */
    for (const struct refused_option *refused = usage->refused; refused && refused->name;
         refused++) {
        size_t length = strlen(refused->name);
        const char letter[] = {'-', refused->letter, ',', ' ', '\0'};
        if (optopt
                ? optopt == refused->letter
                : strcspn(word, "=") == length + 2 && strncmp(word + 2, refused->name, length) == 0)
            return error_set(error, ERROR_USAGE, "%s--%s is not supported: %s",
                             refused->letter ? letter : "", refused->name, refused->advice);
    }
    if (optopt && strncmp(word, "--", 2) != 0)
        return error_set(error, ERROR_USAGE, "unknown option -%c; see '%s --help'", optopt,
                         usage->command);
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    if (optopt)
        return error_set(error, ERROR_USAGE, "%s takes no value; see '%s --help'", name,
                         usage->command);
    for (size_t i = 0; i < parser->count; i++) {
        char candidate[64];
        snprintf(candidate, sizeof candidate, "--%s", parser->specs[i]->name);
        nearest_offer(&nearest, candidate);
    }
    return error_set(error, ERROR_USAGE, "unknown option %s%s; see '%s --help'", name,
                     nearest_hint(&nearest), usage->command);
}

/* `-p $(pidof app)` is any number of words, so that with none the next option takes their place. */
static bool take_ids(void *field, char **argv, bool has_value, struct error *error)
{
    bool is_option = has_value && *optarg == '-' && !isdigit((unsigned char)optarg[1]);
    bool ok = option_ids(field, has_value && !is_option ? optarg : "", error);

    for (;
         ok && argv[optind] && *argv[optind] && !argv[optind][strspn(argv[optind], "0123456789,")];
         optind++)
        ok = option_ids(field, argv[optind], error);
    return ok;
}

static bool take_words(const struct option_spec *spec, void *field, char **argv,
                       struct error *error)
{
    bool ok = spec->take(field, optarg, error);

    for (const char *rest = spec->argument; ok && rest && (rest = strchr(rest + 1, ' '));)
        ok = argv[optind] ? spec->take(field, argv[optind++], error)
                          : error_set(error, ERROR_USAGE, "it needs %s", spec->argument);
    return ok;
}

static bool take(const struct parser *parser, const struct usage *usage, int code, char **argv,
                 struct error *error)
{
    const char *word = argv[optind - 1];

    for (size_t i = 0; i < parser->count; i++) {
        const struct option_spec *spec = parser->specs[i];
        void *field = (char *)parser->settings[i] + spec->offset;
        if (parser->longs[i].val != (code == ':' ? optopt : code))
            continue;
        if (code == ':' && spec->take != option_ids)
            return error_set(error, ERROR_USAGE, "%s needs a value; see '%s --help'", word,
                             usage->command);
        return (spec->take == option_ids ? take_ids(field, argv, code != ':', error)
                                         : take_words(spec, field, argv, error)) ||
               error_prefix(error, "--%s: ", spec->name);
    }
    return reject(parser, usage, word, error);
}

int options_parse(int argc, char **argv, const struct usage *usage,
                  const struct option_group *groups)
{
    struct parser parser = {0};
    struct error error;

    build(&parser, usage, groups);
    for (int code; (code = next_option(&parser, argc, argv)) != -1;) {
        if (code == 'h')
            exit(print_help(usage, groups));
        if (!take(&parser, usage, code, argv, &error))
            exit(print_error(&error));
    }
    return optind;
}

bool option_flag(void *field, const char *value, struct error *error)
{
    (void)value, (void)error;
    *(bool *)field = true;
    return true;
}

bool option_string(void *field, const char *value, struct error *error)
{
    *(const char **)field = value;
    return *value || error_set(error, ERROR_USAGE, "the value is empty");
}

bool option_append(void *field, const char *value, struct error *error)
{
    struct option_list *list = field;

    if (list->count == OPTION_LIST_MAX)
        return error_set(error, ERROR_USAGE, "given more than %d times", OPTION_LIST_MAX);
    list->items[list->count++] = value;
    return true;
}

bool option_count(void *field, const char *value, struct error *error)
{
    return text_to_count(value, 1, UINT64_MAX, field) ||
           error_set(error, ERROR_USAGE, "'%s' is not a whole number from 1 up", value);
}

bool option_ids(void *field, const char *value, struct error *error)
{
    struct option_ids *ids = field;
    size_t before = ids->count;
    uint64_t id = 0;
    bool ok = true;

    if (!value[strspn(value, " \t\r\n")])
        return error_set(error, ERROR_USAGE,
                         "the list of ids is empty; if pidof or pgrep was to give it, that found "
                         "no process");
    char *words = mem_string(value), *rest = words;
    for (const char *word; ok && (word = strsep(&rest, ", \t\r\n"));) {
        ok = !*word || (text_to_count(word, 1, INT_MAX, &id) && ids->count < COUNT_OF(ids->items));
        if (ok && *word)
            ids->items[ids->count++] = (int)id;
    }
    free(words);
    return (ok && ids->count > before) ||
           error_set(
               error, ERROR_USAGE,
               "'%.200s' is not a list of up to %zu ids, such as 123,456; 'pgrep NAME' finds them",
               value, COUNT_OF(ids->items));
}

bool option_duration(void *field, const char *value, struct error *error)
{
    uint64_t *ns = field;

    if (!text_to_duration(value, NS_PER_MS, ns))
        return error_set(error, ERROR_USAGE, "'%s' is not a time; write 250, 250ms, 0.5s or 2s",
                         value);
    return *ns >= 10 * NS_PER_MS ||
           error_set(error, ERROR_USAGE,
                     "'%s' is under the least interval, 10 ms; a bare number is milliseconds",
                     value);
}

bool option_size(const char *text, size_t length, double *size, struct error *error)
{
    static const char prefixes[] = "kmgt";
    char *end;
    double number = strtod(text, &end);
    const char *prefix = *end ? strchr(prefixes, tolower((unsigned char)*end)) : NULL;

    if (prefix) {
        bool binary = end[1] == 'i';
        number *= pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
        end += 1 + binary;
    }
    *size = round(number);
    return (end == text + length && *size >= 1 && *size <= 0x1p53 &&
            fabs(number - *size) <= 1e-12 * *size) ||
           error_set(error, ERROR_USAGE,
                     "'%.*s' is not a whole number from 1 up, such as 4096, 10k or 64Mi",
                     (int)length, text);
}

int option_choose(const char *value, const char *const *names, struct error *error)
{
    struct buffer choices = {0};

    for (int i = 0; names[i]; i++)
        if (strcasecmp(value, names[i]) == 0)
            return i;
    for (int i = 0; names[i]; i++)
        buffer_format(&choices, "%s%s", i == 0 ? "" : names[i + 1] ? ", " : " or ", names[i]);
    error_set(error, ERROR_USAGE, "'%s' is not known; choose %s", value, buffer_string(&choices));
    buffer_free(&choices);
    return -1;
}

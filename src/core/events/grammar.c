#include "core/events/grammar.h"

#include "core/events/modifiers.h"
#include "core/memory.h"
#include "core/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct parser {
    const char *text, *at;
    struct event_list *list;
    struct error *error;
    unsigned modifiers[EVENTS_MAX]; /* as typed after each event */
};

static bool fail(const struct parser *parser, const char *at, const char *problem)
{
    return error_at(parser->error, parser->text, (size_t)(at - parser->text), problem);
}

static void skip_spaces(struct parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
}

static bool is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '-' || c == '.';
}

static bool is_breakpoint(const char *name)
{
    return strncasecmp(name, "mem:", 4) == 0;
}

/* Copies an event without spaces or quotes. Between a PMU's slashes a comma does not end it. */
static bool scan_event(struct parser *parser, char *out)
{
    const char *slash = NULL;
    size_t length = 0;

    for (; *parser->at; parser->at++) {
        char c = *parser->at;
        if (strchr("{}()", c) || (c == ',' && !slash))
            break;
        if (isspace((unsigned char)c) || (c == '\'' && slash))
            continue;
        if (!is_word(c) && !strchr(":/=,", c))
            return fail(parser, parser->at, "this character cannot be part of an event");
        if (length > 0 && is_word(c) && is_word(out[length - 1]) &&
            isspace((unsigned char)parser->at[-1]))
            return fail(parser, parser->at, "expected a comma between events");
        if (length == EVENT_TEXT_MAX - 8)
            return fail(parser, parser->at, "an event is limited to 248 characters; shorten it");
        /* In mem:ADDR/LEN the slash stands alone. */
        if (c == '/' && !(length >= 4 && is_breakpoint(out)))
            slash = slash ? NULL : parser->at;
        out[length++] = c;
    }
    out[length] = '\0';
    if (slash)
        return fail(parser, slash, "this '/' is never closed; write pmu/term=value/");
    return length > 0 || fail(parser, parser->at, "expected an event");
}

/* An event's name= term is its label. */
static void take_label(struct event *event, const char *typed)
{
    const char *term = strchr(typed, '/');

    for (; term; term = strchr(term + 1, ',')) {
        size_t length = strncasecmp(term + 1, "name=", 5) == 0 ? strcspn(term + 6, ",/") : 0;
        if (length > 0)
            text_copy(event->label, length + 1, term + 6);
    }
}

static bool check_suffix(const struct parser *parser, const char *start, char *name)
{
    char *colon = strchr(name, ':'), *slash = strchr(name, '/');

    if (slash && !is_breakpoint(name)) {
        const char *closing = strchr(strchr(start, '/') + 1, '/');
        if (slash == name || (colon && colon < slash && !terms_are_neutral(name)))
            return fail(parser, start, "expected the name of a PMU before the '/'");
        return strchr(slash + 1, '/')[1] == '\0' ||
               fail(parser, closing + 1, "expected " MODIFIERS_EXPECTED);
    }
    if (!colon)
        return true;
    *colon = '\0';
    bool takes_only_modes = generic_find(name) || colon == name || colon[1] == '\0';
    *colon = ':';
    return !takes_only_modes ||
           fail(parser, strchr(start, ':'), "expected an event, then ':' and " MODIFIERS_EXPECTED);
}

/* Whether what follows its name can only be perf's syntax. */
static bool starts_with_generic(const char *typed)
{
    char name[EVENT_TEXT_MAX];

    text_copy(name, strcspn(typed, ":/") + 1, typed);
    return generic_find(name) || strcmp(name, METRIC_DURATION) == 0;
}

static bool parse_event(struct parser *parser, int group)
{
    char typed[EVENT_TEXT_MAX] = "", name[EVENT_TEXT_MAX];
    const char *start = parser->at;

    if (!scan_event(parser, typed))
        return false;
    text_copy(name, sizeof name, typed);
    bool is_generic = starts_with_generic(name);
    unsigned modifiers =
        modifiers_cut(name, is_generic || (strchr(name, '/') && !is_breakpoint(name)));
    if (!check_suffix(parser, start, name))
        return false;
    if (parser->list->count == EVENTS_MAX - 1)
        return fail(parser, start, "too many events: the limit is 95; name fewer");
    if (is_generic && terms_are_neutral(name))
        *strchr(name, '/') = '\0';
    parser->modifiers[parser->list->count] = modifiers;
    struct event *event = &parser->list->items[parser->list->count++];
    event_init(event, name, 0);
    modifiers_apply(event, modifiers);
    event->typed_group = group;
    text_copy(event->label, sizeof event->label, typed);
    take_label(event, typed);
    return true;
}

static bool parse_group_modes(struct parser *parser, size_t first)
{
    skip_spaces(parser);
    if (*parser->at != ':')
        return true;
    parser->at++;
    skip_spaces(parser);
    size_t length = strcspn(parser->at, ", \t\r\n");
    unsigned modifiers = modifiers_parse(parser->at, length);
    if (!modifiers)
        return fail(parser, parser->at, "expected " MODIFIERS_EXPECTED);
    parser->at += length;
    for (size_t i = first; i < parser->list->count; i++) {
        parser->list->items[i].modes = 0;
        modifiers_apply(&parser->list->items[i],
                        modifiers_in_group(parser->modifiers[i], modifiers));
    }
    return true;
}

static bool parse_group(struct parser *parser)
{
    char closer = *parser->at == '{' ? '}' : ')';
    size_t first = parser->list->count;
    int group = ++parser->list->groups;

    do {
        parser->at++;
        skip_spaces(parser);
        if (*parser->at == '{' || *parser->at == '(')
            return fail(parser, parser->at, "groups cannot be nested");
        if (!parse_event(parser, group))
            return false;
    } while (*parser->at == ',');
    if (*parser->at != closer)
        return fail(parser, parser->at,
                    closer == '}' ? "expected '}' to close the group"
                                  : "expected ')' to close the group");
    parser->at++;
    return parse_group_modes(parser, first);
}

bool grammar_parse(const char *text, struct event_list *list, struct error *error)
{
    struct parser parser = {.text = text, .at = text, .list = list, .error = error};

    if (strnlen(text, GRAMMAR_TEXT_MAX + 1) > GRAMMAR_TEXT_MAX)
        return error_set(error, ERROR_USAGE,
                         "an event list is limited to %d characters; split it among several -e",
                         GRAMMAR_TEXT_MAX);
    for (;; parser.at++) {
        skip_spaces(&parser);
        bool is_group = *parser.at == '{' || *parser.at == '(';
        if (!(is_group ? parse_group(&parser) : parse_event(&parser, 0)))
            return false;
        skip_spaces(&parser);
        if (*parser.at != ',')
            return !*parser.at || fail(&parser, parser.at, "expected a comma between events");
    }
}

/* The items are not zeroed: they are large, and every operand of a formula takes a list. */
static struct event_list *new_list(void)
{
    struct event_list *list = mem_resize(NULL, 1, sizeof *list);

    list->count = 0;
    list->groups = 0;
    return list;
}

bool grammar_check(const char *text, struct error *error)
{
    struct event_list *list = new_list();
    bool ok = grammar_parse(text, list, error);

    free(list);
    return ok;
}

bool grammar_parse_one(const char *text, struct event *event, struct error *error)
{
    struct event_list *list = new_list();
    bool ok = grammar_parse(text, list, error) &&
              (list->count == 1 ||
               error_set(error, ERROR_USAGE, "'%s' is not one event; name a single event", text));
    if (ok)
        *event = list->items[0];
    free(list);
    return ok;
}

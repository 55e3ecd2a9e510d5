#include "core/events/grammar.h"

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

/* 0 unless all of `text` is mode letters. */
static unsigned parse_modes(const char *text, size_t length)
{
    unsigned modes = 0;

    for (size_t i = 0; i < length; i++) {
        int letter = tolower((unsigned char)text[i]);
        if (letter != 'u' && letter != 'k' && letter != 'h')
            return 0;
        /* As in perf, H is the host and h the hypervisor. */
        modes |= letter == 'u'    ? MODE_USER
                 : letter == 'k'  ? MODE_KERNEL
                 : text[i] == 'h' ? MODE_HYPERVISOR
                                  : MODE_HOST;
    }
    return modes;
}

static unsigned complete_modes(unsigned modes)
{
    return modes == MODE_HOST ? MODE_HOST | MODE_ALL : modes;
}

static bool is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '-' || c == '.';
}

static bool is_breakpoint(const char *name)
{
    return strncasecmp(name, "mem:", 4) == 0;
}

/* Copies an event without its spaces. Between a PMU's slashes a comma does not end it. */
static bool scan_event(struct parser *parser, char *out)
{
    const char *slash = NULL;
    size_t length = 0;

    for (; *parser->at; parser->at++) {
        char c = *parser->at;
        if (strchr("{}()", c) || (c == ',' && !slash))
            break;
        if (isspace((unsigned char)c))
            continue;
        if (!is_word(c) && !strchr(":/=,", c))
            return fail(parser, parser->at, "this character cannot be part of an event");
        if (length > 0 && is_word(c) && is_word(out[length - 1]) &&
            isspace((unsigned char)parser->at[-1]))
            return fail(parser, parser->at, "expected a comma between events");
        if (length == EVENT_TEXT_MAX - 8)
            return fail(parser, parser->at, "an event is limited to 248 characters");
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

/* Removes the trailing modes, as in "a:u", "a:u:k" and "pmu/x/u". */
static unsigned cut_modes(char *name)
{
    unsigned modes = 0;

    for (;;) {
        char *tail = name + strlen(name);
        while (tail > name && tail[-1] != ':' && tail[-1] != '/')
            tail--;
        unsigned more = tail > name + 1 ? parse_modes(tail, strlen(tail)) : 0;
        if (!more)
            return modes;
        modes |= more;
        tail[tail[-1] == ':' ? -1 : 0] = '\0';
    }
}

/* A PMU event's name= term is its label. */
static void take_label(struct event *event)
{
    const char *term = strchr(event->name, '/');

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
        if (slash == name || (colon && colon < slash))
            return fail(parser, start, "expected the name of a PMU before the '/'");
        return strchr(slash + 1, '/')[1] == '\0' ||
               fail(parser, closing + 1, "expected any of the modifiers u, k and h");
    }
    if (!colon)
        return true;
    *colon = '\0';
    bool takes_only_modes = generic_find(name) || colon == name || colon[1] == '\0';
    *colon = ':';
    return !takes_only_modes ||
           fail(parser, strchr(start, ':'), "expected an event, then ':' and any of u, k and h");
}

static bool parse_event(struct parser *parser, int group)
{
    char typed[EVENT_TEXT_MAX] = "", name[EVENT_TEXT_MAX];
    const char *start = parser->at;

    if (!scan_event(parser, typed))
        return false;
    text_copy(name, sizeof name, typed);
    unsigned modes = complete_modes(cut_modes(name));
    if (!check_suffix(parser, start, name))
        return false;
    if (parser->list->count == EVENTS_MAX - 1)
        return fail(parser, start, "too many events: the limit is 95");
    struct event *event = &parser->list->items[parser->list->count++];
    event_init(event, name, modes);
    event->typed_group = group;
    text_copy(event->label, sizeof event->label, typed);
    take_label(event);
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
    unsigned modes = complete_modes(parse_modes(parser->at, length));
    if (!modes)
        return fail(parser, parser->at, "expected any of the modifiers u, k and h");
    parser->at += length;
    for (size_t i = first; i < parser->list->count; i++)
        if (!parser->list->items[i].modes)
            parser->list->items[i].modes = modes;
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
        return error_set(error, ERROR_USAGE, "an event list is limited to %d characters",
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
              (list->count == 1 || error_set(error, ERROR_USAGE, "'%s' is not one event", text));
    if (ok)
        *event = list->items[0];
    free(list);
    return ok;
}

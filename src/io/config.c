#include "io/config.h"

#include "core/buffer.h"
#include "core/events/formula.h"
#include "core/events/grammar.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/read_advice.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { CONFIG_SIZE_MAX = 1 << 20, VALUE_MAX = 8192, LINE_SPARE = 4 };

/* The name and the text of each file of BUILTIN_INI in Makefile.am, and then NULL. */
extern const char *const builtin_ini[][2];
static const char WAITS_FILE[] = "data/waits.ini";

static bool set_metric(struct catalog *catalog, const char *name, const char *key,
                       const char *value, struct error *error)
{
    return catalog_set_metric(catalog, name, key, value, error) &&
           (strcasecmp(key, "formula") != 0 || formula_check(value, error));
}

static bool set_view(struct catalog *catalog, const char *name, const char *key, const char *value,
                     struct error *error)
{
    bool is_list = strcasecmp(key, "columns") == 0 || (strcasestr(key, "fallback") && *value);

    return catalog_set_view(catalog, name, key, value, error) &&
           (!is_list || grammar_check(value, error));
}

static bool set_wait(struct catalog *catalog, const char *name, const char *key, const char *value,
                     struct error *error)
{
    config_load_waits(catalog);
    return wait_rules_set(&catalog->waits, name, key, value, error);
}

static bool set_runtime(struct catalog *catalog, const char *name, const char *key,
                        const char *value, struct error *error)
{
    config_load_waits(catalog);
    return wait_rules_set_runtime(&catalog->waits, name, key, value, error);
}

static bool set_event(struct catalog *catalog, const char *name, const char *key, const char *value,
                      struct error *error)
{
    return named_events_set(&catalog->events, name, key, value, error);
}

static bool set_processor(struct catalog *catalog, const char *name, const char *key,
                          const char *value, struct error *error)
{
    return processor_classes_set(&catalog->processors, name, key, value, error);
}

/* A section is headed [KIND NAME], or [KIND NAME on PROCESSOR, ...]. */
static const struct {
    const char *kind;
    bool (*set)(struct catalog *catalog, const char *name, const char *key, const char *value,
                struct error *error);
} sections[] = {
    {"metric", set_metric},       {"view", set_view},       {"collector", catalog_set_collector},
    {"wait", set_wait},           {"runtime", set_runtime}, {"event", set_event},
    {"processor", set_processor},
};

struct section {
    char kind[16], name[64]; /* the kind is empty unless the heading is two words */
};

struct reader {
    struct catalog *catalog;
    struct error *error;
    const char *next; /* the text that inih has not yet read */
    int line, failed_line;
    size_t indent;          /* of the current line */
    struct section section; /* inih would cut a long name short */
    /* The latest key. It is defined once no more lines can continue its value. */
    struct {
        int line; /* 0 if there is none */
        size_t indent;
        char key[64];
        struct buffer value;
    } entry;
};

static bool define(struct catalog *catalog, const struct section *section, const char *key,
                   const char *value, struct error *error)
{
    struct buffer kinds = {0};

    if (strlen(value) > VALUE_MAX)
        return error_set(error, ERROR_USAGE, "a value is limited to %d bytes; shorten it",
                         VALUE_MAX);
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (strcasecmp(section->kind, sections[i].kind) == 0)
            return sections[i].set(catalog, section->name, key, value, error);
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        buffer_format(&kinds, "%s[%s NAME]", i ? ", " : "", sections[i].kind);
    error_set(error, ERROR_USAGE, "'%s' is in no known section; it must follow one of %s", key,
              buffer_string(&kinds));
    buffer_free(&kinds);
    return false;
}

/* A formula that is one quoted word is an event, and keeps its quotes. */
static char *unquote(const char *key, char *value)
{
    char *closing = *value == '"' ? strchr(value + 1, '"') : NULL;

    if (!closing || closing[1] || (strcasecmp(key, "formula") == 0 && !strchr(value, ' ')))
        return value;
    *closing = '\0';
    return value + 1;
}

static void end_entry(struct reader *reader)
{
    char *value = unquote(reader->entry.key, text_trim(buffer_string(&reader->entry.value)));

    if (reader->entry.line && !reader->failed_line &&
        !define(reader->catalog, &reader->section, reader->entry.key, value, reader->error))
        reader->failed_line = reader->entry.line;
    reader->entry.line = 0;
    reader->entry.value.length = 0;
}

/* Returns the end of the line. */
static const char *pass_line(struct reader *reader)
{
    const char *end = reader->next + strcspn(reader->next, "\r\n");

    reader->line++;
    reader->next = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
    return end;
}

/* The keys of a section for other processors are passed over unread, as most of the built-in are.
 */
static void begin_section(struct reader *reader, const char *start, size_t length)
{
    char *text = mem_resize(NULL, length + 1, 1);
    struct section *section = &reader->section;
    bool applies = true;
    int name_end = 0, list = 0;

    text_copy(text, length + 1, start);
    char *closing = strrchr(text, ']');
    *(closing ? closing : text) = '\0';
    sscanf(text, "%*s %*s%n %*1[oO]%*1[nN]%*[ \t]%n", &name_end, &list);
    if (list && !processor_classes_match(&reader->catalog->processors, text + list, &applies,
                                         reader->error))
        reader->failed_line = reader->line;
    if (list)
        text[name_end] = '\0';
    reader->catalog->in_processor_section = list > 0;
    if (!applies || sscanf(text, "%15s %63s %c", section->kind, section->name, &(char){0}) != 2)
        *section->kind = '\0';
    while (closing && !applies && *reader->next && reader->next[strspn(reader->next, " \t")] != '[')
        pass_line(reader);
    free(text);
}

/*
 * Gives inih one line, without its comment. inih joins any indented line to the value before it,
 * so only a line that is indented further than its key keeps an indent.
 */
static char *read_line(char *line, int size, void *context)
{
    struct reader *reader = context;
    const char *start = reader->next;
    int length = 0;

    if (!*start)
        return NULL;
    const char *end = pass_line(reader);
    reader->indent = strspn(start, " \t");
    start += reader->indent;
    while (start + length < end && !((start[length] == ';' || start[length] == '#') &&
                                     (length == 0 || isblank((unsigned char)start[length - 1]))))
        length++;
    if (length > 0 && (*start == '[' || reader->indent <= reader->entry.indent))
        end_entry(reader);
    if (length > size - LINE_SPARE && !reader->failed_line) {
        error_set(reader->error, ERROR_USAGE,
                  "longer than %d bytes; continue the value on an indented line",
                  size - LINE_SPARE);
        reader->failed_line = reader->line;
    }
    if (*start == '[' && !reader->failed_line)
        begin_section(reader, start + 1, (size_t)length - 1);
    if (reader->failed_line)
        return NULL;
    *line = ' ';
    *(char *)mempcpy(line + (reader->entry.line != 0), start, (size_t)length) = '\0';
    return line;
}

/* Called for a key's first line, and again for each line that continues its value. */
static int take_value(void *context, const char *section, const char *key, const char *value)
{
    struct reader *reader = context;

    (void)section;
    if (!reader->entry.line) {
        reader->entry.line = reader->line;
        reader->entry.indent = reader->indent;
        text_copy(reader->entry.key, sizeof reader->entry.key, key);
    }
    buffer_char(&reader->entry.value, ' ');
    buffer_text(&reader->entry.value, value);
    return 1;
}

bool config_parse(struct catalog *catalog, const char *text, const char *origin,
                  struct error *error)
{
    struct buffer plain = {0};

    /* Text that was copied from a web page has no-break spaces. */
    for (const char *space; (space = strstr(text, "\xc2\xa0")); text = space + 2)
        buffer_format(&plain, "%.*s ", (int)(space - text), text);
    buffer_text(&plain, text);
    struct reader reader = {.catalog = catalog, .error = error, .next = buffer_string(&plain)};
    reader.next += strncmp(reader.next, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    int line = ini_parse_stream(read_line, &reader, take_value, &reader);
    end_entry(&reader);
    catalog->in_processor_section = false;
    buffer_free(&reader.entry.value);
    buffer_free(&plain);
    if (line != 0)
        error_set(error, ERROR_USAGE, "expected '[section]', 'key = value' or '; comment'");
    line = line ? line : reader.failed_line;
    if (line != 0)
        return error_prefix(error, "%s, line %d: ", origin, line);
    return catalog_end_file(catalog, error) || error_prefix(error, "%s: ", origin);
}

static bool load_file(struct catalog *catalog, const char *path, bool optional, struct error *error)
{
    struct buffer text = {0};
    FILE *file = fopen(path, "re");
    bool ok;

    if (!file && optional && (errno == ENOENT || errno == ENOTDIR || errno == EACCES))
        return true;
    if (file)
        text.length =
            fread(buffer_reserve(&text, CONFIG_SIZE_MAX + 1), 1, CONFIG_SIZE_MAX + 1, file);
    if (!file || ferror(file))
        ok = error_set(error, ERROR_USAGE, "cannot read %s: %s; %s", path, strerror(errno),
                       read_advice(errno));
    else if (text.length > CONFIG_SIZE_MAX)
        ok = error_set(error, ERROR_USAGE,
                       "%s is larger than 1 MiB, the limit for a configuration; check that it is "
                       "the right file",
                       path);
    else if (strlen(buffer_string(&text)) < text.length)
        ok = error_set(error, ERROR_USAGE, "%s is not UTF-8 text; save it as UTF-8", path);
    else
        ok = config_parse(catalog, text.data, path, error);
    if (file)
        fclose(file);
    buffer_free(&text);
    return ok;
}

/* Through a catalog of their own, as the caller's may be in the middle of a file. */
void config_load_waits(struct catalog *catalog)
{
    struct catalog rules_only = {0};
    struct error ignored;

    if (!catalog->defers_waits)
        return;
    for (size_t i = 0; builtin_ini[i][0]; i++)
        if (strcmp(builtin_ini[i][0], WAITS_FILE) == 0)
            config_parse(&rules_only, builtin_ini[i][1], WAITS_FILE, &ignored);
    catalog->waits = rules_only.waits;
    catalog->defers_waits = false;
}

static bool is_needed(const struct catalog *catalog, const char *file)
{
    if (strcmp(file, "data/processors.ini") == 0)
        return *catalog->processors.processor.id;
    return !catalog->defers_waits || strcmp(file, WAITS_FILE) != 0;
}

bool config_load(struct catalog *catalog, const char *path, struct error *error)
{
    const char *folder = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    char usual[PATH_MAX];

    for (size_t i = 0; builtin_ini[i][0]; i++)
        if (is_needed(catalog, builtin_ini[i][0]) &&
            !config_parse(catalog, builtin_ini[i][1], builtin_ini[i][0], error))
            return false;
    if (path)
        return load_file(catalog, path, false, error);
    if (folder && *folder)
        snprintf(usual, sizeof usual, "%s/pptop/pptop.ini", folder);
    else
        snprintf(usual, sizeof usual, "%s/.config/pptop/pptop.ini", home ? home : "");
    return load_file(catalog, usual, true, error);
}

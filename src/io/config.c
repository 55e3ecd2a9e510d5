#include "io/config.h"

#include "core/buffer.h"
#include "core/events/formula.h"
#include "core/events/grammar.h"
#include "core/text.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { CONFIG_SIZE_MAX = 1 << 20, VALUE_MAX = 8192, LINE_SPARE = 4 };

/* data/builtin.ini, which the build embeds. */
extern const char builtin_ini[];

struct reader {
    struct catalog *catalog;
    const char *at;
    int line, failed_line;
    size_t indent;  /* of the current line */
    bool continues; /* the current line belongs to the pending value */
    /* A value is defined once no more lines can follow. */
    struct {
        int line; /* 0 if there is none */
        size_t indent;
        char section[64], key[64];
        struct buffer value;
    } pending;
    struct error *error;
};

static bool define(struct catalog *catalog, const char *section, const char *key, const char *value,
                   struct error *error)
{
    char kind[16], name[64], more;
    bool named = sscanf(section, "%15s %63s %c", kind, name, &more) == 2;
    bool is_list = strcasecmp(key, "columns") == 0 || (strcasecmp(key, "fallback") == 0 && *value);

    if (strlen(value) > VALUE_MAX)
        return error_set(error, ERROR_USAGE, "a value is limited to %d bytes", VALUE_MAX);
    if (named && strcasecmp(kind, "metric") == 0)
        return catalog_set_metric(catalog, name, key, value, error) &&
               (strcasecmp(key, "formula") != 0 || formula_check(value, error));
    if (named && strcasecmp(kind, "view") == 0)
        return catalog_set_view(catalog, name, key, value, error) &&
               (!is_list || grammar_check(value, error));
    if (named && strcasecmp(kind, "collector") == 0)
        return catalog_set_collector(catalog, name, key, value, error);
    return error_set(error, ERROR_USAGE,
                     "'%s' must follow [metric NAME], [view NAME] or [collector NAME]", key);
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

/* No-break spaces come with text copied from a web page, and inih knows only ';' after a value. */
static char *tidy(char *line)
{
    for (char *space; (space = strstr(line, "\xc2\xa0"));) {
        *space = ' ';
        memmove(space + 1, space + 2, strlen(space + 1));
    }
    for (char *hash = line; (hash = strchr(hash, '#')); hash++)
        if (hash > line && isblank((unsigned char)hash[-1]))
            *hash = ';';
    return line;
}

static void define_pending(struct reader *reader)
{
    if (reader->pending.line && !reader->failed_line &&
        !define(reader->catalog, reader->pending.section, reader->pending.key,
                unquote(reader->pending.key, text_trim(buffer_string(&reader->pending.value))),
                reader->error))
        reader->failed_line = reader->pending.line;
    reader->pending.line = 0;
    reader->pending.value.length = 0;
}

/*
 * inih would cut a long line without a word, and take any indented line for more of the value
 * before it. Here that is only a line indented further than its key.
 */
static char *next_line(char *line, int size, void *context)
{
    struct reader *reader = context;
    const char *start = reader->at;
    size_t length = strcspn(start, "\r\n");

    if (!*start || reader->failed_line)
        return NULL;
    reader->line++;
    reader->at += length + (strncmp(start + length, "\r\n", 2) == 0 ? 2 : start[length] != '\0');
    reader->indent = strspn(start, " \t");
    char first = start[reader->indent];
    if (strchr(";#", first))
        length = reader->indent; /* a comment may have any length */
    if (first == '[')
        define_pending(reader);
    reader->continues = reader->pending.line && reader->indent > reader->pending.indent;
    length -= reader->indent;
    if (length > (size_t)size - LINE_SPARE && !reader->failed_line) {
        error_set(reader->error, ERROR_USAGE,
                  "longer than %d bytes; continue the value on an indented line",
                  size - LINE_SPARE);
        reader->failed_line = reader->line;
    }
    /* As a value of its own, a continued line loses its comment as any other does. */
    snprintf(line, (size_t)size, "%s%.*s", reader->continues && length ? "=" : "", (int)length,
             start + reader->indent);
    return reader->failed_line ? NULL : tidy(line);
}

static int take_pair(void *context, const char *section, const char *key, const char *value)
{
    struct reader *reader = context;

    if (!reader->continues) {
        define_pending(reader);
        reader->pending.line = reader->line;
        reader->pending.indent = reader->indent;
        text_copy(reader->pending.section, sizeof reader->pending.section, section);
        text_copy(reader->pending.key, sizeof reader->pending.key, key);
    }
    buffer_char(&reader->pending.value, ' ');
    buffer_text(&reader->pending.value, value);
    return 1;
}

bool config_parse(struct catalog *catalog, const char *text, const char *origin,
                  struct error *error)
{
    struct reader reader = {.catalog = catalog, .at = text, .error = error};
    int line = ini_parse_stream(next_line, &reader, take_pair, &reader);

    define_pending(&reader);
    buffer_free(&reader.pending.value);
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
        ok = error_set(error, ERROR_USAGE, "cannot read %s: %s", path, strerror(errno));
    else if (text.length > CONFIG_SIZE_MAX)
        ok = error_set(error, ERROR_USAGE, "%s is larger than 1 MiB, the limit for a configuration",
                       path);
    else if (strlen(buffer_string(&text)) < text.length)
        ok = error_set(error, ERROR_USAGE, "%s is not UTF-8 text; save it as that", path);
    else
        ok = config_parse(catalog, text.data, path, error);
    if (file)
        fclose(file);
    buffer_free(&text);
    return ok;
}

bool config_load(struct catalog *catalog, const char *path, struct error *error)
{
    const char *folder = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    char usual[PATH_MAX];

    if (!config_parse(catalog, builtin_ini, "the built-in definitions", error))
        return false;
    if (path)
        return load_file(catalog, path, false, error);
    if (folder && *folder)
        snprintf(usual, sizeof usual, "%s/pptop/pptop.ini", folder);
    else
        snprintf(usual, sizeof usual, "%s/.config/pptop/pptop.ini", home ? home : "");
    return load_file(catalog, usual, true, error);
}

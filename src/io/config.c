#include "io/config.h"

#include "core/buffer.h"
#include "core/text.h"

#include <errno.h>
#include <ini.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { CONFIG_SIZE_MAX = 1 << 20, VALUE_MAX = 8192 };

/* data/builtin.ini, which the build embeds. */
extern const char builtin_ini[];

struct reader {
    struct catalog *catalog;
    const char *at;
    int line, failed_line;
    bool indented;
    char key[128];       /* with its section, to tell a continued value */
    struct buffer value; /* so far */
    struct error *error;
};

static int fail(struct reader *reader)
{
    reader->failed_line = reader->line;
    return 0;
}

/* inih would cut a long line without a word. */
static char *next_line(char *line, int size, void *context)
{
    struct reader *reader = context;
    size_t length = strcspn(reader->at, "\n");

    if (!*reader->at || reader->failed_line)
        return NULL;
    reader->line++;
    if (length + 3 > (size_t)size) {
        error_set(reader->error, ERROR_USAGE,
                  "longer than %d bytes; continue the value on an indented line", size - 3);
        fail(reader);
        return NULL;
    }
    reader->indented = *reader->at == ' ' || *reader->at == '\t';
    text_copy(line, length + 1, reader->at);
    reader->at += length + (reader->at[length] == '\n');
    return line;
}

static bool define(struct reader *reader, const char *section, const char *key)
{
    char kind[16], name[64], more;
    const char *value = buffer_string(&reader->value);
    bool named = sscanf(section, "%15s %63s %c", kind, name, &more) == 2;

    if (reader->value.length > VALUE_MAX)
        return error_set(reader->error, ERROR_USAGE, "a value is limited to %d bytes", VALUE_MAX);
    if (named && strcasecmp(kind, "metric") == 0)
        return catalog_set_metric(reader->catalog, name, key, value, reader->error);
    if (named && strcasecmp(kind, "view") == 0)
        return catalog_set_view(reader->catalog, name, key, value, reader->error);
    return error_set(reader->error, ERROR_USAGE, "'%s' must follow [metric NAME] or [view NAME]",
                     key);
}

static int take_pair(void *context, const char *section, const char *key, const char *value)
{
    struct reader *reader = context;
    char full_key[sizeof reader->key];

    snprintf(full_key, sizeof full_key, "%s]%s", section, key);
    if (reader->indented && strcmp(full_key, reader->key) == 0)
        buffer_char(&reader->value, ' ');
    else
        reader->value.length = 0;
    text_copy(reader->key, sizeof reader->key, full_key);
    buffer_text(&reader->value, value);
    return define(reader, section, key) || fail(reader);
}

bool config_parse(struct catalog *catalog, const char *text, const char *origin,
                  struct error *error)
{
    struct reader reader = {.catalog = catalog, .at = text, .error = error};
    int line = ini_parse_stream(next_line, &reader, take_pair, &reader);

    buffer_free(&reader.value);
    if (line != 0 && line != reader.failed_line)
        error_set(error, ERROR_USAGE, "expected '[section]', 'key = value' or '; comment'");
    line = line ? line : reader.failed_line;
    return line == 0 || error_prefix(error, "%s, line %d: ", origin, line);
}

static bool load_file(struct catalog *catalog, const char *path, bool optional, struct error *error)
{
    struct buffer text = {0};
    FILE *file = fopen(path, "re");
    bool ok;

    if (!file && optional && (errno == ENOENT || errno == EACCES))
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

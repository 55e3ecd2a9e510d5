#include "cli/bench/words.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\n"
#define SHELL_SYNTAX "|&;<>(){}$`*?[~#!\n"

void words_add(struct words *words, const char *word)
{
    words->items = mem_reserve(words->items, &words->capacity, words->count + 2, sizeof(char *));
    words->items[words->count++] = mem_string(word);
    words->items[words->count] = NULL;
}

bool words_need_shell(const char *command)
{
    static const char *const built_in[] = {":", ".", "cd", "command", "eval", "exec", "exit"};
    const char *first = command + strspn(command, " \t");
    size_t length = strcspn(first, " \t");

    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (strlen(built_in[i]) == length && strncmp(first, built_in[i], length) == 0)
            return true;
    return strpbrk(command, SHELL_SYNTAX) || memchr(first, '=', length);
}

/* Reads one word, and returns its end; NULL for an open quote. */
static const char *read_word(struct buffer *word, const char *text)
{
    char quote = 0;

    for (; *text && (quote || !strchr(BLANKS, *text)); text++) {
        if (*text == '\\' && text[1] && quote != '\'' && (!quote || strchr("\"\\$`", text[1])))
            buffer_char(word, *++text);
        else if (quote ? *text == quote : *text == '\'' || *text == '"')
            quote = quote ? '\0' : *text;
        else
            buffer_char(word, *text);
    }
    return quote ? NULL : text;
}

bool words_split_plain(struct words *words, const char *command)
{
    struct buffer word = {0};

    while (command && *(command += strspn(command, BLANKS))) {
        word.length = 0;
        command = read_word(&word, command);
        words_add(words, buffer_string(&word));
    }
    buffer_free(&word);
    if (!command)
        words_free(words);
    return command;
}

void words_for_shell(struct words *words, const char *shell, const char *command)
{
    words_split_plain(words, shell ? shell : "/bin/sh");
    words_add(words, "-c");
    words_add(words, command);
}

void words_split(struct words *words, const char *command, bool by_shell)
{
    /* The shell also explains an open quote. */
    if (by_shell || !words_split_plain(words, command) || words->count == 0)
        words_for_shell(words, NULL, command);
}

void words_join(struct buffer *out, char *const *words)
{
    for (char *const *word = words; *word; word++) {
        const char *quote =
            !**word || strpbrk(*word, " \t\n") ? strchr(*word, '\'') ? "\"" : "'" : "";
        buffer_format(out, "%s%s%s%s", word == words ? "" : " ", quote, *word, quote);
    }
}

void words_free(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){0};
}

/* The value of the {NAME} at the start of `*text`, which it then skips; or NULL. */
static const char *take_placeholder(const char **text, const struct parameters *parameters)
{
    for (size_t i = 0; **text == '{' && i < parameters->count; i++) {
        size_t length = strlen(parameters->items[i].name);
        if (strncmp(*text + 1, parameters->items[i].name, length) == 0 &&
            (*text)[length + 1] == '}') {
            *text += length + 2;
            return parameters->items[i].value;
        }
    }
    return NULL;
}

const char *words_substitute(struct buffer *out, const char *text,
                             const struct parameters *parameters)
{
    out->length = 0;
    while (*text) {
        const char *value = take_placeholder(&text, parameters);
        if (value)
            buffer_text(out, value);
        else
            buffer_char(out, *text++);
    }
    return buffer_string(out);
}

#include "cli/bench/words.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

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

void words_split(struct words *words, const char *command, bool by_shell)
{
    wordexp_t split;

    if (!by_shell && wordexp(command, &split, WRDE_NOCMD) == 0) {
        for (size_t i = 0; i < split.we_wordc; i++)
            words_add(words, split.we_wordv[i]);
        wordfree(&split);
    }
    /* The shell also explains an open quote. */
    if (words->count == 0) {
        words_add(words, "/bin/sh");
        words_add(words, "-c");
        words_add(words, command);
    }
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

#include "core/why/wait_table.h"

#include "core/memory.h"
#include "core/text.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

const char *const wait_kind_names[] = {"lock",  "disk", "network", "pipe", "child",
                                       "sleep", "idle", "other",   NULL};
const char *const wait_cause_names[] = {"none", "gc", "paging", NULL};

/* The texts follow it in the same block. */
struct kept_wait {
    struct wait wait;
    uint32_t id;
};

static int compare_waits(const void *a, const void *b)
{
    const struct wait *first = a, *second = b;
    const int64_t differences[] = {
        (int64_t)first->stack - second->stack,
        (int64_t)first->program_stack - second->program_stack,
        (int64_t)first->kind - second->kind,
        (int64_t)first->cause - second->cause,
        (int64_t)first->peer - second->peer,
    };

    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    int order = strcmp(first->object, second->object);
    order = order ? order : strcmp(first->call, second->call);
    return order ? order : strcmp(first->doing, second->doing);
}

static uint32_t append(struct wait_table *table, const struct wait *wait)
{
    struct kept_wait *entry = mem_alloc(1, sizeof *entry + strlen(wait->doing) +
                                               strlen(wait->call) + strlen(wait->object) + 3);
    const char **texts[] = {&entry->wait.doing, &entry->wait.call, &entry->wait.object};
    char *at = (char *)(entry + 1);

    *entry = (struct kept_wait){*wait, (uint32_t)table->count};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        size_t size = strlen(*texts[i]) + 1;
        *texts[i] = memcpy(at, *texts[i], size);
        at += size;
    }
    *LIST_PUSH(table) = &entry->wait;
    if (!tsearch(entry, &table->index, compare_waits))
        abort();
    return entry->id;
}

struct wait_table *wait_table_new(const struct stack_table *stacks)
{
    static const char *const reserved[WAITS_RESERVED] = {"", "running",
                                                         "in waits that no sample saw"};
    struct wait_table *table = mem_alloc(1, sizeof *table);

    table->stacks = stacks;
    for (size_t i = 0; i < WAITS_RESERVED; i++)
        append(table,
               &(struct wait){.kind = WAIT_OTHER, .doing = reserved[i], .call = "", .object = ""});
    return table;
}

void wait_table_free(struct wait_table *table)
{
    if (!table)
        return;
    tdestroy(table->index, free);
    free(table->items);
    free(table);
}

static const char *clean(char text[WAIT_TEXT_MAX], const char *raw)
{
    text_copy(text, WAIT_TEXT_MAX, raw ? raw : "");
    text_clean(text);
    return text;
}

uint32_t wait_table_add(struct wait_table *table, const struct wait *wait)
{
    char doing[WAIT_TEXT_MAX], call[WAIT_TEXT_MAX], object[WAIT_TEXT_MAX];
    struct wait wanted = *wait;

    wanted.doing = clean(doing, wait->doing);
    wanted.call = clean(call, wait->call);
    wanted.object = clean(object, wait->object);
    struct kept_wait **found = tfind(&wanted, &table->index, compare_waits);
    if (!found && table->count >= WAITS_MAX - WAITS_MAX / 16) {
        wanted = (struct wait){wait->kind, wait->cause, doing, call, .object = ""};
        found = tfind(&wanted, &table->index, compare_waits);
    }
    if (found)
        return (*found)->id;
    return table->count < WAITS_MAX ? append(table, &wanted) : WAIT_UNSEEN;
}

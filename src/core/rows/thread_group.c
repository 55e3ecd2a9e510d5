#include "core/rows/thread_group.h"

#include "core/memory.h"
#include "core/text.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

int group_compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct thread_group *)a)->key, ((const struct thread_group *)b)->key);
}

static struct thread_group *find(struct group_index *index, const struct thread_group *wanted)
{
    struct thread_group **found = tfind(wanted, &index->tree, group_compare_keys);

    return found ? *found : NULL;
}

static struct thread_group *insert(struct group_index *index, const struct thread_group *wanted,
                                   const char *name)
{
    struct thread_group *group = mem_alloc(1, sizeof *group);

    *group = *wanted;
    group->id = ++index->last_id;
    group->index = index;
    group->first_interval = UINT64_MAX;
    text_copy(group->name, sizeof group->name, name);
    if (!tsearch(group, &index->tree, group_compare_keys))
        abort();
    return group;
}

static void unlist(struct thread_group *group)
{
    if (group->index)
        tdelete(group, &group->index->tree, group_compare_keys);
    group->index = NULL;
}

/* Each number becomes a byte that a clean name cannot hold. */
static void make_pool_key(const char *name, char *key)
{
    while (*name) {
        size_t digits = strspn(name, DIGITS);
        *key++ = digits ? '\1' : *name;
        name += digits ? digits : 1;
    }
    *key = '\0';
}

/* Blanks the numbers in which a new member differs: '*' inside the name, nothing at its end. */
static void generalise(struct thread_group *pool, const char *member)
{
    char name[TASK_NAME_MAX];
    const char *old = pool->name;
    size_t length = 0;

    for (const char *key = pool->key; *key && *old; key++) {
        size_t old_size = *key == '\1' && *old != '*' ? strspn(old, DIGITS) : 1;
        size_t new_size = *key == '\1' ? strspn(member, DIGITS) : 1;
        if (old_size == new_size && memcmp(old, member, old_size) == 0) {
            memcpy(name + length, old, old_size);
            length += old_size;
        } else if (key[1] || length == 0) {
            name[length++] = '*';
        } else if (length > 1 && strchr("-_ :./", name[length - 1])) {
            length--;
        }
        old += old_size;
        member += new_size;
    }
    name[length] = '\0';
    text_copy(pool->name, sizeof pool->name, name);
}

struct thread_group *group_join_pool(struct group_index *index, const char *name)
{
    struct thread_group wanted = {0};

    make_pool_key(name, wanted.key);
    struct thread_group *pool = find(index, &wanted);
    if (pool)
        generalise(pool, name);
    else
        pool = insert(index, &wanted, name);
    pool->references++;
    return pool;
}

struct thread_group *group_join_process(struct group_index *index, const struct task_info *thread)
{
    struct thread_group wanted = {0};

    snprintf(wanted.key, sizeof wanted.key, "\2%d", thread->pid);
    struct thread_group *process = find(index, &wanted);
    if (process && process->had_leader && process->live == 0 && thread->born_ns > process->end_ns) {
        unlist(process);
        process = NULL;
    }
    if (!process)
        process = insert(index, &wanted, thread->name);
    process->had_leader |= thread->tid == thread->pid;
    process->references++;
    return process;
}

void group_leave(struct thread_group *group)
{
    if (!group || --group->references > 0)
        return;
    unlist(group);
    free(group);
}

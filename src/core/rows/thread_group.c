#include "core/rows/thread_group.h"

#include "core/key_map.h"
#include "core/memory.h"
#include "core/text.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define SEPARATORS "-_ :./"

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

/* Each number becomes a byte that a clean name cannot hold, but for that of "C2 CompilerThre". */
static void make_pool_key(const char *name, char *key)
{
    if (name[0] && strchr("CG", name[0]) && name[1] && strchr("12", name[1]) && name[2] == ' ') {
        key = mempcpy(key, name, 2);
        name += 2;
    }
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
        if (!*member && *key != '\1') {
            name[length++] = *old++;
            continue;
        }
        size_t old_size = *key == '\1' && *old != '*' ? strspn(old, DIGITS) : 1;
        size_t new_size = *key == '\1' ? strspn(member, DIGITS) : 1;
        if (old_size == new_size && memcmp(old, member, old_size) == 0) {
            memcpy(name + length, old, old_size);
            length += old_size;
        } else if (key[1] || length == 0) {
            name[length++] = '*';
        } else if (length > 1 && strchr(SEPARATORS, name[length - 1])) {
            length--;
        }
        old += old_size;
        member += new_size;
    }
    /* The pool's first name was cut just before a number. */
    if (*member && length > 1 && strchr(SEPARATORS, name[length - 1]))
        length--;
    name[length] = '\0';
    text_copy(pool->name, sizeof pool->name, name);
}

static int compare_starts(const void *a, const void *b)
{
    const char *first = ((const struct thread_group *)a)->key;
    const struct thread_group *second = b;
    size_t length = strnlen(first, strlen(second->key));

    return second->is_cut && memchr(first, '\1', length) ? strncmp(first, second->key, length)
                                                         : strcmp(first, second->key);
}

/* A longer number leaves less of the rest: "pool-9-thread-1", "pool-10-thread-". */
static struct thread_group *find_cut(struct group_index *index, const struct thread_group *wanted)
{
    struct thread_group **found = tfind(wanted, &index->tree, compare_starts);

    return found ? *found : NULL;
}

struct thread_group *group_join_pool(struct group_index *index, const char *name)
{
    enum { CUT_AT = 15 };
    struct thread_group wanted = {.is_cut = strlen(name) == CUT_AT};

    make_pool_key(name, wanted.key);
    struct thread_group *pool = find(index, &wanted);
    if (!pool && wanted.is_cut)
        pool = find_cut(index, &wanted);
    if (pool)
        generalise(pool, name);
    else
        pool = insert(index, &wanted, name);
    pool->is_cut |= wanted.is_cut;
    pool->references++;
    return pool;
}

static struct thread_group process_key(int pid)
{
    struct thread_group wanted = {0};

    snprintf(wanted.key, sizeof wanted.key, "\2%d", pid);
    return wanted;
}

struct thread_group *group_find_process(struct group_index *index, int pid)
{
    const struct thread_group wanted = process_key(pid);

    return find(index, &wanted);
}

struct thread_group *group_join_process(struct group_index *index, const struct task_info *thread)
{
    const struct thread_group wanted = process_key(thread->pid);
    struct thread_group *process = find(index, &wanted);

    if (process && process->had_leader && process->live == 0 && thread->born_ns > process->end_ns) {
        unlist(process);
        process = NULL;
    }
    if (!process) {
        process = insert(index, &wanted, thread->name);
        process->sets[SET_PROGRAM] = group_join_set(index, SET_PROGRAM, thread->name);
        process->sets[SET_CGROUP] = group_join_set(index, SET_CGROUP, NULL);
    }
    process->had_leader |= thread->tid == thread->pid;
    process->references++;
    return process;
}

/* Its id comes from its name, so that it is the same row after a time without members. */
struct thread_group *group_join_set(struct group_index *index, enum process_set set,
                                    const char *name)
{
    struct thread_group wanted = {0};
    uint64_t id = (name ? key_of_text(set, name) >> 8 : 0) | 1ULL << 56;

    snprintf(wanted.key, sizeof wanted.key, "\3%d %llx", set, (unsigned long long)id);
    struct thread_group *group = find(index, &wanted);
    if (!group) {
        group = insert(index, &wanted, name ? name : "(unknown)");
        group->id = id;
        group->text = name ? mem_string(name) : NULL;
    }
    group->references++;
    return group;
}

void group_place(struct group_index *index, struct thread_group *process, enum process_set set,
                 const char *name, uint64_t interval)
{
    struct thread_group *old = process->sets[set];

    process->sets[set] = group_join_set(index, set, name);
    group_count_out(old, process->live, interval);
    group_count_in(process->sets[set], process->live, process->first_interval);
    if (process->live == 0 && process->sets[set]->last_interval < process->last_interval)
        process->sets[set]->last_interval = process->last_interval;
    group_leave(old);
}

void group_count_in(struct thread_group *group, size_t threads, uint64_t interval)
{
    group->live += threads;
    if (interval < group->first_interval)
        group->first_interval = interval;
    for (enum process_set set = 0; set < PROCESS_SETS && group->sets[set]; set++)
        group_count_in(group->sets[set], threads, interval);
}

void group_count_out(struct thread_group *group, size_t threads, uint64_t interval)
{
    group->live -= threads;
    group->last_interval = interval;
    for (enum process_set set = 0; set < PROCESS_SETS && group->sets[set]; set++)
        group_count_out(group->sets[set], threads, interval);
}

void group_leave(struct thread_group *group)
{
    if (!group || --group->references > 0)
        return;
    for (enum process_set set = 0; set < PROCESS_SETS; set++)
        group_leave(group->sets[set]);
    unlist(group);
    free(group->text);
    free(group);
}

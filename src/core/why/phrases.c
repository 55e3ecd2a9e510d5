#include "core/why/phrases.h"

#include "core/memory.h"

#include <stdlib.h>

void tally_add(struct tally *tally, const char *text, double ns, size_t count)
{
    tally->ns += ns;
    if (*text)
        *LIST_PUSH(tally) = (struct tally_item){text, ns, count};
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(((const struct tally_item *)a)->text, ((const struct tally_item *)b)->text);
}

static int compare_times(const void *a, const void *b)
{
    double first = ((const struct tally_item *)a)->ns, second = ((const struct tally_item *)b)->ns;

    return first != second ? (first < second) - (first > second) : compare_texts(a, b);
}

void tally_sort(struct tally *tally)
{
    size_t last = 0;

    if (tally->count == 0)
        return;
    qsort(tally->items, tally->count, sizeof *tally->items, compare_texts);
    for (size_t i = 1; i < tally->count; i++) {
        if (compare_texts(&tally->items[last], &tally->items[i]) != 0) {
            tally->items[++last] = tally->items[i];
            continue;
        }
        tally->items[last].ns += tally->items[i].ns;
        tally->items[last].count += tally->items[i].count;
    }
    tally->count = last + 1;
    qsort(tally->items, tally->count, sizeof *tally->items, compare_times);
}

const char *phrase_separator(size_t index, size_t count)
{
    return index == 0 ? "" : index + 1 == count ? " and " : ", ";
}

struct tally phrase_pools(const struct candidate *candidate)
{
    const struct thread_time *previous = NULL;
    struct tally pools = {0};

    for (size_t i = 0; i < candidate->portions.count; i++) {
        const struct portion *portion = &candidate->portions.items[i];
        const struct thread_evidence *thread = portion->thread->evidence;
        bool is_alone = candidate->members.count == 1 && thread->members == 1 && thread->pool;
        const char *name = is_alone && !thread->has_role ? thread->info.name : thread->pool_name;
        tally_add(&pools, *name ? name : "(no name)", portion->ns,
                  portion->thread == previous ? 0 : thread->members);
        previous = portion->thread;
    }
    tally_sort(&pools);
    return pools;
}

void phrase_threads(struct buffer *out, const struct candidate *candidate)
{
    struct tally pools = phrase_pools(candidate);
    size_t named = pools.count > 2 ? 1 : pools.count, others = 0;

    for (size_t i = 0; i < named; i++) {
        buffer_format(out, "%s%s", phrase_separator(i, named), pools.items[i].text);
        if (pools.items[i].count > 1)
            buffer_format(out, " ×%zu", pools.items[i].count);
    }
    for (size_t i = named; i < pools.count; i++)
        others += pools.items[i].count;
    if (others)
        buffer_format(out, " and %zu other threads", others);
    free(pools.items);
}

/* A child that was first seen before its exec has another name by now. */
static void write_object(struct buffer *out, const struct thread_times *times,
                         const struct candidate *candidate, const char *object)
{
    const struct portion *portion = candidate->portions.items;

    while (!portion->wait || strcmp(portion->wait->object, object) != 0)
        portion++;
    const struct thread_time *child =
        candidate->cause == CAUSE_CHILD ? thread_times_find(times, portion->wait->peer) : NULL;
    if (child && !strchr(object, ','))
        buffer_format(out, "%s (%d)", child->evidence->info.name, portion->wait->peer);
    else
        buffer_text(out, object);
}

void phrase_objects(struct buffer *out, const struct thread_times *times,
                    const struct candidate *candidate)
{
    struct tally objects = {0};

    for (size_t i = 0; i < candidate->portions.count; i++)
        if (candidate->portions.items[i].wait)
            tally_add(&objects, candidate->portions.items[i].wait->object,
                      candidate->portions.items[i].ns, 1);
    tally_sort(&objects);
    if (objects.count > 0)
        write_object(out, times, candidate, objects.items[0].text);
    if (objects.count == 2 && objects.items[1].ns > 0.1 * objects.ns) {
        buffer_text(out, " and ");
        write_object(out, times, candidate, objects.items[1].text);
    } else if (objects.count > 2 && objects.items[0].ns < 0.9 * objects.ns) {
        buffer_format(out, " and %zu others", objects.count - 1);
    }
    free(objects.items);
}

void phrase_wait(struct buffer *out, const struct thread_times *times,
                 const struct candidate *candidate)
{
    buffer_format(out, "%s ", candidate->portions.items[0].wait->doing);
    size_t length = out->length;
    phrase_objects(out, times, candidate);
    out->length -= out->length == length;
}

static struct hot_path path_of(struct stack_samples *samples)
{
    struct profile profile = {0};

    profile_add(&profile, samples, NULL, NULL);
    struct hot_path path = hot_path_find(&profile);
    profile_free(&profile);
    stack_samples_free(samples);
    return path;
}

struct hot_path phrase_wait_path(const struct thread_times *times,
                                 const struct candidate *candidate)
{
    const struct wait_table *table = times->evidence->waits.table;
    struct stack_samples samples = {.table = table ? table->stacks : NULL};

    for (size_t i = 0; i < candidate->portions.count; i++) {
        const struct portion *portion = &candidate->portions.items[i];
        uint32_t stack = portion->wait
                             ? hot_path_first_named(samples.table, portion->wait->program_stack)
                             : STACK_NONE;
        if (stack != STACK_NONE)
            stack_samples_add(
                &samples, &(struct stack_sample){.weight = (uint64_t)portion->ns, .stack = stack});
    }
    return path_of(&samples);
}

struct hot_path phrase_running_path(const struct thread_times *times,
                                    const struct thread_time *const *threads, size_t count,
                                    bool spinning)
{
    enum { SAMPLES_LEAST = 8 };
    const struct stack_samples *all = &times->evidence->stacks;
    struct stack_samples samples = {.table = all->table};
    bool *wanted = mem_alloc(times->count + 1, sizeof *wanted);
    uint64_t taken = 0;

    for (size_t i = 0; i < count; i++)
        wanted[threads[i] - times->items] = true;
    for (size_t i = 0; i < all->count; i++)
        if (wanted[all->items[i].task] &&
            times->roles[all->items[i].stack] == (spinning ? ROLE_SPINS : 0)) {
            stack_samples_add(&samples, &all->items[i]);
            taken += all->items[i].count;
        }
    free(wanted);
    if (taken < SAMPLES_LEAST)
        stack_samples_clear(&samples);
    return path_of(&samples);
}

size_t phrase_first_frame(const char *path)
{
    const char *next = strstr(path, " < ");

    return next ? (size_t)(next - path) : strlen(path);
}

#include "core/why/thread_profiles.h"

#include "core/memory.h"
#include "core/text.h"

#include <fnmatch.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static const char *name_of(const struct model *model, const struct interval *interval, uint64_t id)
{
    const struct sample *row = interval_find(interval, id);
    const struct task *task = row ? row->task : model_find(model, id);

    return task ? task->info.name : "unattributed";
}

static struct profile *profile_of(struct thread_profiles *profiles, const char *name)
{
    struct thread_profile **found = tfind(name, &profiles->by_name, compare_names);

    if (profiles->stack_count >= PROFILE_ITEMS_MAX ||
        (!found && profiles->count >= PROFILE_NAMES_MAX))
        found = tfind(name = "(other)", &profiles->by_name, compare_names);
    if (found)
        return &(*found)->profile;
    struct thread_profile *added = mem_alloc(1, sizeof *added);
    text_copy(added->name, sizeof added->name, name);
    if (!tsearch(added, &profiles->by_name, compare_names))
        abort();
    *LIST_PUSH(profiles) = added;
    return &added->profile;
}

void thread_profiles_add(struct thread_profiles *profiles, const struct model *model,
                         const struct interval *interval)
{
    const struct stack_samples *samples = &interval->stacks;
    bool is_sampled = samples->sampling.hz > 0;

    profile_add(&profiles->all,
                &(struct stack_samples){.table = samples->table, .sampling = samples->sampling},
                NULL, NULL);
    for (size_t i = 0; i < samples->count; i++) {
        const struct stack_samples one = {
            .table = samples->table, .items = &samples->items[i], .count = 1};
        const char *name = name_of(model, interval, one.items->task);
        if ((one.items->blocked && !profiles->with_blocked) ||
            (profiles->only && fnmatch(profiles->only, name, 0) != 0))
            continue;
        struct profile *profile = profile_of(profiles, name);
        size_t before = profile->stacks.count;
        profile_add(profile, &one, NULL, NULL);
        profile_add(&profiles->all, &one, NULL, NULL);
        profiles->stack_count += profile->stacks.count - before;
        is_sampled = true;
    }
    profiles->sampled_ns += is_sampled ? interval->length_ns : 0;
}

static int by_weight(const void *a, const void *b)
{
    const struct thread_profile *first = *(struct thread_profile *const *)a;
    const struct thread_profile *second = *(struct thread_profile *const *)b;

    if (first->profile.weight != second->profile.weight)
        return first->profile.weight > second->profile.weight ? -1 : 1;
    return strcmp(first->name, second->name);
}

void thread_profiles_sort(struct thread_profiles *profiles)
{
    if (profiles->count > 0)
        qsort(profiles->items, profiles->count, sizeof *profiles->items, by_weight);
}

void thread_profiles_free(struct thread_profiles *profiles)
{
    for (size_t i = 0; i < profiles->count; i++)
        profile_free(&profiles->items[i]->profile);
    tdestroy(profiles->by_name, free);
    free(profiles->items);
    profile_free(&profiles->all);
}

/* The kernel's generic cache events: a cache, an operation and a result, as in LLC-load-misses. */
#include "backends/names/encode.h"

#include "core/memory.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { SPELLINGS = 4 };

/* In the order of the kernel's numbers; the usual spelling comes first. */
struct part {
    const char *spellings[SPELLINGS];
    const char *help;
};

static const struct part caches[] = {
    {{"L1-dcache", "l1-data", "l1-d", "l1d"}, "the first-level data cache"},
    {{"L1-icache", "l1-instruction", "l1-i", "l1i"}, "the first-level instruction cache"},
    {{"LLC"}, "the last-level cache"},
    {{"dTLB", "d-tlb", "data-tlb"}, "the data TLB"},
    {{"iTLB", "i-tlb", "instruction-tlb"}, "the instruction TLB"},
    {{"branch", "bpu", "btb", "bpc"}, "the branch predictor"},
    {{"node"}, "the local memory node"},
};

static const struct part operations[] = {
    {{"loads", "load", "read"}, "Loads"},
    {{"stores", "store", "write"}, "Stores"},
    {{"prefetches", "prefetch", "speculative-read", "speculative-load"}, "Prefetches"},
};

static const struct part results[] = {
    {{"refs", "reference", "ops", "access"}, "reached"},
    {{"misses", "miss"}, "missed"},
};

/* Which part `*at` starts with, or -1. Moves past it and the hyphen that follows. */
static int take_part(const char **at, const struct part *parts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < SPELLINGS && parts[i].spellings[j]; j++) {
            size_t length = strlen(parts[i].spellings[j]);
            if (strncasecmp(*at, parts[i].spellings[j], length) != 0)
                continue;
            const char *end = *at + length;
            if (*end == '\0' || (*end == '-' && end[1])) {
                *at = end + (*end == '-');
                return (int)i;
            }
        }
    }
    return -1;
}

bool encode_cache(const char *name, struct encoding *encoding)
{
    int cache = take_part(&name, caches, COUNT_OF(caches));
    int operation = take_part(&name, operations, COUNT_OF(operations));
    int result = take_part(&name, results, COUNT_OF(results));

    if (cache < 0 || *name || (operation < 0 && result < 0))
        return false;
    encoding->class = ENCODING_HARDWARE;
    encoding->attr.type = PERF_TYPE_HW_CACHE;
    encoding->attr.config =
        (uint64_t)(cache | (operation < 0 ? 0 : operation) << 8 | (result < 0 ? 0 : result) << 16);
    return true;
}

void encode_list_caches(event_visitor *visit, void *context)
{
    char name[64], help[128];

    for (size_t cache = 0; cache < COUNT_OF(caches); cache++) {
        bool only_read = cache == PERF_COUNT_HW_CACHE_L1I || cache == PERF_COUNT_HW_CACHE_ITLB ||
                         cache == PERF_COUNT_HW_CACHE_BPU;
        for (size_t i = 0; i < 2 * (only_read ? 1 : COUNT_OF(operations)); i++) {
            const struct part *operation = &operations[i / 2];
            size_t missed = i % 2;
            snprintf(name, sizeof name, "%s-%s%s", caches[cache].spellings[0],
                     operation->spellings[missed], missed ? "-misses" : "");
            snprintf(help, sizeof help, "%s that %s %s", operation->help, results[missed].help,
                     caches[cache].help);
            visit(context, name, "cache", help);
        }
    }
}

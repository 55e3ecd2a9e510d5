#include "collect/stacks/ranges.h"

int range_compare(const void *a, const void *b)
{
    const struct range *first = a, *second = b;

    return (first->start > second->start) - (first->start < second->start);
}

static struct range *item_at(const void *items, size_t index, size_t size)
{
    return (struct range *)((const char *)items + index * size);
}

size_t ranges_before(const void *items, size_t count, size_t size, uint64_t address)
{
    size_t low = 0;

    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (item_at(items, middle, size)->start <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

void *ranges_find(const void *items, size_t count, size_t size, uint64_t address)
{
    size_t before = ranges_before(items, count, size, address);
    struct range *range = before ? item_at(items, before - 1, size) : NULL;

    return range && address < range->end ? range : NULL;
}

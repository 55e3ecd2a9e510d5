#include "heap.h"

static void *mapped_heaps;
static THREAD_LOCAL struct heap *own_heap;

static struct heap *claim(struct heap *heaps, int tid)
{
    for (int i = 0; i < HEAP_PROBES; i++) {
        struct heap *heap = &heaps[(tid + i) % HEAPS];
        int32_t owner = LOAD(heap->tid);
        if ((owner == 0 || (owner > 0 && LOAD(heap->released))) && REPLACE(heap->tid, owner, -1)) {
            heap->allocations = heap->bytes = heap->peak_bytes = heap->released = heap->images = 0;
            STORE(heap->tid, tid);
            return heap;
        }
    }
    return NULL;
}

struct heap *heap_of_thread(bool counting)
{
    struct segment *segment = LOAD(attached_segment);

    if (own_heap || !segment || !segment->counts_heaps)
        return own_heap;
    struct heap *heaps = segment_map(segment, &mapped_heaps, offsetof(struct whole_segment, heaps),
                                     HEAPS * sizeof *heaps);
    if (!heaps)
        return NULL;
    own_heap = heap_find(heaps, own_tid());
    if (!own_heap && (counting || heap_find(heaps, (int)syscall(SYS_getpid))))
        own_heap = claim(heaps, own_tid());
    return own_heap;
}

void heap_forget(void)
{
    own_heap = NULL;
}

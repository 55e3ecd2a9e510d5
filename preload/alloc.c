/*
 * libpptop-alloc: counts allocations, in front of whichever allocator the program uses. It is a
 * library of its own, so that a run without --alloc pays nothing.
 */
#include "heap.h"
#include "interpose.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

DECLARE_NEXT(malloc);
DECLARE_NEXT(calloc);
DECLARE_NEXT(realloc);
DECLARE_NEXT(free);
DECLARE_NEXT(posix_memalign);
DECLARE_NEXT(aligned_alloc);
DECLARE_NEXT(memalign);
DECLARE_NEXT(valloc);
DECLARE_NEXT(malloc_usable_size);

static int64_t live_bytes;
static struct heap *process_heap; /* the first thread's, which has the peak */
static struct heap early;         /* what came before this library's constructor */
static bool loaded;
static THREAD_LOCAL bool finding;

static void change_live(int64_t bytes)
{
    int64_t live = ADD(live_bytes, bytes);
    struct heap *heap = LOAD(process_heap);

    if (heap && live > 0)
        atomic_raise(&heap->peak_bytes, (uint64_t)live);
}

static int64_t size_of(void *block)
{
    return block && !interpose_meets_sanitizer() ? (int64_t)NEXT(malloc_usable_size)(block) : 0;
}

/* The block replaces one of `freed` bytes. */
static void *count(void *block, size_t size, int64_t freed)
{
    if (!block)
        return NULL;
    struct heap *heap = LOAD(process_heap) ? heap_of_thread(true) : loaded ? NULL : &early;
    if (heap) {
        STORE(heap->allocations, heap->allocations + 1);
        STORE(heap->bytes, heap->bytes + size);
    }
    change_live(size_of(block) - freed);
    return block;
}

static void start_counting(void)
{
    heap_forget();
    STORE(process_heap, segment_usable() ? heap_of_thread(true) : NULL);
    change_live(0);
}

/* A program with its own malloc bypasses this one, and must not read as allocating nothing. */
static bool is_default_malloc(void)
{
    Dl_info first, own;

    return dladdr(dlsym(RTLD_DEFAULT, "malloc"), &first) && dladdr(&live_bytes, &own) &&
           first.dli_fbase == own.dli_fbase;
}

__attribute__((constructor)) static void on_load(void)
{
    int saved = errno;

    segment_attach();
    if (attached_segment && (interpose_meets_sanitizer() || !is_default_malloc())) {
        segment_warn(attached_segment, WARNING_OWN_MALLOC);
    } else if (attached_segment) {
        pthread_atfork(NULL, NULL, start_counting);
        start_counting();
    }
    if (process_heap) {
        process_heap->images++;
        process_heap->allocations += early.allocations;
        process_heap->bytes += early.bytes;
    }
    loaded = true;
    errno = saved;
}

void *malloc(size_t size)
{
    /* Before the first block: dlsym frees the message of an earlier failure, and would recurse. */
    (void)NEXT(free);
    (void)NEXT(malloc_usable_size);
    return count(NEXT(malloc)(size), size, 0);
}

void *calloc(size_t number, size_t size)
{
    /* An older dlsym calls calloc, and gets by without it. */
    if (finding)
        return NULL;
    finding = true;
    void *(*next)(size_t, size_t) = NEXT(calloc);
    finding = false;
    return count(next(number, size), number * size, 0);
}

void *realloc(void *old, size_t size)
{
    int64_t old_size = size_of(old);
    void *block = NEXT(realloc)(old, size);

    if (!block && size == 0)
        change_live(-old_size);
    return count(block, size, old_size);
}

void free(void *block)
{
    if (!block)
        return;
    change_live(-size_of(block));
    NEXT(free)(block);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    int failure = NEXT(posix_memalign)(block, alignment, size);

    if (!failure)
        count(*block, size, 0);
    return failure;
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return count(NEXT(aligned_alloc)(alignment, size), size, 0);
}

void *memalign(size_t alignment, size_t size)
{
    return count(NEXT(memalign)(alignment, size), size, 0);
}

void *valloc(size_t size)
{
    return count(NEXT(valloc)(size), size, 0);
}

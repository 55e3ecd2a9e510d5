/* Finding the function that one of ours stands in front of. */
#ifndef PPTOP_PRELOAD_INTERPOSE_H
#define PPTOP_PRELOAD_INTERPOSE_H

#include "link.h"

#include <dlfcn.h>

static inline void *interpose_find(void **cache, const char *name)
{
    if (!LOAD(*cache))
        STORE(*cache, dlsym(RTLD_NEXT, name));
    return LOAD(*cache);
}

__attribute__((weak)) void __asan_init(void);
__attribute__((weak)) void __tsan_init(void);

/* A sanitizer's allocator checks how it is called, also while it is still starting. */
static inline bool interpose_meets_sanitizer(void)
{
    return __asan_init || __tsan_init;
}

/* Looked up at first use, since another library's constructor may run before ours. */
#define DECLARE_NEXT(function) static void *next_##function
#define NEXT(function) ((__typeof__(&(function)))interpose_find(&next_##function, #function))

#endif

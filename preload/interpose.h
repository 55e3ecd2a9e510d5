/* Finds the function that one of ours interposes on. */
#ifndef PPTOP_PRELOAD_INTERPOSE_H
#define PPTOP_PRELOAD_INTERPOSE_H

#include "segment.h"

#include <dlfcn.h>

static inline void *interpose_find(void **cache, const char *name)
{
    if (!LOAD(*cache))
        STORE(*cache, dlsym(RTLD_NEXT, name));
    return LOAD(*cache);
}

/* Every sanitizer that replaces malloc has this. */
__attribute__((weak)) size_t __sanitizer_get_allocated_size(const volatile void *block);

/* A sanitizer's allocator checks how it is called, also while it is still starting. */
static inline bool interpose_meets_sanitizer(void)
{
    return __sanitizer_get_allocated_size != NULL;
}

/* Looked up at first use, since another library's constructor may run before ours. */
#define DECLARE_NEXT(function) static void *next_##function
#define NEXT(function) ((__typeof__(&(function)))interpose_find(&next_##function, #function))

#endif

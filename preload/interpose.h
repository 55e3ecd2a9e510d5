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

/* Looked up at first use, since another library's constructor may run before ours. */
#define DECLARE_NEXT(function) static void *next_##function
#define NEXT(function) ((__typeof__(&(function)))interpose_find(&next_##function, #function))

#endif

#include "boehm.h"

#include "interpose.h"
#include "pptop.h"
#include "regions.h"

/* Of the Boehm collector's GC_EventType. */
enum { BOEHM_START = 0, BOEHM_MARK_START = 1, BOEHM_RECLAIM_END = 4, BOEHM_END = 5 };

typedef void boehm_hook(int event);
void GC_set_on_collection_event(boehm_hook *hook);
boehm_hook *GC_get_on_collection_event(void);

/* Tells that the collector is there without a failing dlsym, which would allocate. */
__attribute__((weak)) unsigned GC_get_version(void);

DECLARE_NEXT(GC_set_on_collection_event);
DECLARE_NEXT(GC_get_on_collection_event);

static bool hooked;
static boehm_hook *programs_hook;

/* An incremental collection has no start or end, only its marking and reclaiming. */
static void on_boehm_event(int event)
{
    static THREAD_LOCAL int closing_event;
    boehm_hook *hook = LOAD(programs_hook);

    if (event == BOEHM_START || (event == BOEHM_MARK_START && !closing_event)) {
        /* One that was abandoned has no end; it counts as part of the next. */
        if (!closing_event)
            regions_begin_hooked_gc();
        closing_event = event == BOEHM_START ? BOEHM_END : BOEHM_RECLAIM_END;
    }
    if (hook)
        hook(event);
    if (closing_event && event == closing_event) {
        closing_event = 0;
        pptop_gc_end();
    }
}

void boehm_install_hook(void)
{
    if (!GC_get_version || !NEXT(GC_set_on_collection_event) || !NEXT(GC_get_on_collection_event))
        return;
    programs_hook = NEXT(GC_get_on_collection_event)();
    NEXT(GC_set_on_collection_event)(on_boehm_event);
    hooked = true;
}

/* A collector that was loaded later, and privately, is not next in the search order. */
static void find_from_caller(void **cache, const char *name, const void *caller)
{
    Dl_info info;

    if (interpose_find(cache, name) || !dladdr(caller, &info))
        return;
    void *object = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (object)
        STORE(*cache, dlsym(object, name));
}

void GC_set_on_collection_event(boehm_hook *hook)
{
    find_from_caller(&next_GC_set_on_collection_event, __func__, __builtin_return_address(0));
    if (hooked)
        STORE(programs_hook, hook);
    else if (next_GC_set_on_collection_event &&
             NEXT(GC_set_on_collection_event) != GC_set_on_collection_event)
        NEXT(GC_set_on_collection_event)(hook);
}

boehm_hook *GC_get_on_collection_event(void)
{
    find_from_caller(&next_GC_get_on_collection_event, __func__, __builtin_return_address(0));
    if (hooked || !next_GC_get_on_collection_event ||
        NEXT(GC_get_on_collection_event) == GC_get_on_collection_event)
        return LOAD(programs_hook);
    return NEXT(GC_get_on_collection_event)();
}

/* Allocates on the Boehm collector, and prints its own count of collections its hook's,
 * whether that is still installed, and its open descriptors. */
#include <fcntl.h>
#include <gc.h>
#include <stdio.h>

static unsigned long hooked;

static void on_event(GC_EventType event)
{
    hooked += event == GC_EVENT_END;
}

int main(void)
{
    GC_set_on_collection_event(on_event);
    GC_INIT();
    for (int i = 0; i < 300000; i++)
        if (!GC_MALLOC(200))
            return 1;
    GC_gcollect();
    int descriptors = 0;
    for (int fd = 0; fd < 8192; fd++)
        descriptors += fcntl(fd, F_GETFD) >= 0;
    printf("%lu %lu %d %d\n", (unsigned long)GC_get_gc_no(), hooked,
           GC_get_on_collection_event() == on_event, descriptors);
    return 0;
}

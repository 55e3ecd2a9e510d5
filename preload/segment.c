#include "segment.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>

struct segment *attached_segment;
static int segment_id;
static bool pptop_is_filtered;

/* A program's own seccomp filter may answer an unexpected call by killing it. */
static bool may_make_calls(void)
{
    return pptop_is_filtered || syscall(SYS_prctl, PR_GET_SECCOMP, 0, 0, 0, 0) <= 0;
}

/* Helgrind and DRD do not understand atomic operations, and would report ours as races. */
static bool runs_under_race_detector(void)
{
    const char *preloaded = getenv("LD_PRELOAD");

    return preloaded &&
           (strstr(preloaded, "vgpreload_helgrind") || strstr(preloaded, "vgpreload_drd"));
}

static size_t page_start(size_t offset)
{
    return offset & -(size_t)getpagesize();
}

void segment_attach(void)
{
    char *text = secure_getenv(CHANNEL_VARIABLE);
    struct shmid_ds status;

    if (!text)
        return;
    segment_id = (int)strtol(text, &text, 16);
    uint64_t secret = *text == ':' ? strtoull(text + 1, &text, 16) : 0;
    pptop_is_filtered = strcmp(text, ":1") == 0;
    /* By now the id may be that of a segment which someone else has made. */
    if (!may_make_calls() || shmctl(segment_id, IPC_STAT, &status) != 0 ||
        status.shm_segsz != sizeof(struct whole_segment) ||
        (status.shm_perm.cuid != geteuid() && status.shm_perm.cuid != 0))
        return;
    struct segment *segment = shmat(segment_id, NULL, 0);
    if (segment == (void *)-1)
        return;
    if (segment->magic != SEGMENT_MAGIC || segment->secret != secret) {
        shmdt(segment);
        return;
    }
    size_t kept = page_start(sizeof *segment + (size_t)getpagesize());
    munmap((char *)segment + kept, status.shm_segsz - kept);
    attached_segment = segment;
    /* The kernel gives the creator's pid as it is in the caller's namespace. */
    if (status.shm_cpid != segment->observer)
        segment_detach(WARNING_PID_NAMESPACE);
    else if (runs_under_race_detector())
        segment_detach(WARNING_RACE_DETECTOR);
}

void segment_detach(enum warning reason)
{
    struct segment *segment = __atomic_exchange_n(&attached_segment, NULL, __ATOMIC_ACQ_REL);

    if (segment)
        segment_warn(segment, reason);
}

struct segment *segment_usable(void)
{
    struct segment *segment = LOAD(attached_segment);

    if (!segment || !may_make_calls())
        return NULL;
    return segment->follows_children || syscall(SYS_getpid) == segment->root ? segment : NULL;
}

void *segment_map(struct segment *segment, void **cache, size_t offset, size_t size)
{
    void *part = LOAD(*cache);

    if (part || !may_make_calls())
        return part;
    /* Unlike shmat, this works after the program has changed its user. Valgrind refuses it. */
    char *start = mremap(segment, 0, offset + size, MREMAP_MAYMOVE);
    if (start == MAP_FAILED && (start = shmat(segment_id, NULL, 0)) == (void *)-1) {
        segment_warn(segment, WARNING_NO_MEMORY);
        return NULL;
    }
    munmap(start, page_start(offset));
    if (REPLACE(*cache, part, start + offset))
        return start + offset;
    munmap(start + page_start(offset), offset + size - page_start(offset));
    return part;
}

void segment_warn(struct segment *segment, enum warning warning)
{
    __atomic_fetch_or(&segment->warnings, 1U << warning, __ATOMIC_RELAXED);
}

#include "link.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

struct shared *link_shared;

void link_attach(void)
{
    const char *text = secure_getenv(CHANNEL_VARIABLE);
    struct shmid_ds status;
    char *end;

    if (!text)
        return;
    int id = (int)strtol(text, &end, 10);
    /* By now the number may be that of a segment which someone else has made. */
    if (*end != ':' || shmctl(id, IPC_STAT, &status) != 0 ||
        status.shm_segsz != sizeof *link_shared ||
        (status.shm_perm.cuid != geteuid() && status.shm_perm.cuid != 0))
        return;
    struct shared *shared = shmat(id, NULL, 0);
    if (shared == (void *)-1)
        return;
    if (shared->magic == CHANNEL_MAGIC && shared->secret == strtoull(end + 1, NULL, 16))
        link_shared = shared;
    else
        shmdt(shared);
}

bool link_may_call(void)
{
    const struct shared *shared = LOAD(link_shared);

    /* A program's own seccomp filter may answer an unexpected call by killing it. */
    return shared && (shared->filtered || syscall(SYS_prctl, PR_GET_SECCOMP, 0, 0, 0, 0) == 0);
}

struct shared *link_usable(void)
{
    struct shared *shared = LOAD(link_shared);

    if (!shared || (!shared->follows_children && syscall(SYS_getpid) != shared->root))
        return NULL;
    return link_may_call() ? shared : NULL;
}

int link_tid(void)
{
    return (int)syscall(SYS_gettid);
}

uint64_t link_clock(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void link_warn(struct shared *shared, enum warning warning)
{
    __atomic_fetch_or(&shared->warnings, 1U << warning, __ATOMIC_RELAXED);
}

void link_withdraw(enum warning reason)
{
    struct shared *shared = __atomic_exchange_n(&link_shared, NULL, __ATOMIC_ACQ_REL);

    if (!shared)
        return;
    link_warn(shared, reason);
    /* Its births and departures are no longer told. */
    STORE(shared->root_attached, 0);
}

void link_raise(uint64_t *place, uint64_t number)
{
    uint64_t old = LOAD(*place);

    while (old < number && !__atomic_compare_exchange_n(place, &old, number, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED))
        continue;
}

static THREAD_LOCAL struct heap *own_heap;

static struct heap *claim_heap(struct shared *shared, int tid)
{
    for (int i = 0; i < HEAP_PROBES; i++) {
        struct heap *heap = &shared->heaps[(tid + i) % CHANNEL_THREADS];
        int32_t owner = LOAD(heap->tid);
        if ((owner == 0 || (owner > 0 && LOAD(heap->released))) &&
            __atomic_compare_exchange_n(&heap->tid, &owner, -1, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE)) {
            heap->allocations = heap->bytes = heap->peak_bytes = heap->released = heap->images = 0;
            STORE(heap->tid, tid);
            return heap;
        }
    }
    return NULL;
}

struct heap *link_heap(bool counting)
{
    struct shared *shared = LOAD(link_shared);

    if (own_heap || !shared)
        return own_heap;
    own_heap = shared_heap(shared, link_tid());
    if (!own_heap && (counting || shared_heap(shared, (int)syscall(SYS_getpid))))
        own_heap = claim_heap(shared, link_tid());
    return own_heap;
}

void link_forget_heap(void)
{
    own_heap = NULL;
}

int link_descriptor_limit(void)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur < 1 << 30 ? (int)limit.rlim_cur : 1 << 30;
}

void link_close_counter(int fd)
{
    uint64_t id;

    if (syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id) == 0)
        syscall(SYS_close, fd);
}

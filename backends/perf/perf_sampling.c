#include "backends/perf/perf_sampling.h"

#include "backends/perf/trial.h"
#include "backends/proc/procfs.h"
#include "core/key_map.h"
#include "core/memory.h"
#include "core/text.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { RING_MIN = 128 << 10, RING_MAX = 4 << 20, RINGS_MAX = 64 << 20 };

struct processor {
    int cpu;
    const struct perf_event_attr *attr; /* of its kind of core */
    struct sample_ring ring;
};

struct perf_sampling {
    struct perf_event_attr attrs[CORES_MAX];
    struct {
        struct processor *items;
        size_t count, capacity;
    } processors;
    size_t mapped; /* rings */
    struct sample_ring *taken;
    struct id_list fds;         /* one for each processor and attachment */
    struct key_map attachments; /* by event id */
    uint32_t attachment_count;
    struct sampling_totals closed; /* of the events that are closed */
    uint64_t spare[SAMPLE_RECORD_WORDS];
};

static int open_event(const struct perf_event_attr *attr, int tid, int cpu)
{
    return (int)syscall(SYS_perf_event_open, attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static void configure(struct perf_event_attr *attr, const struct sampling_request *request)
{
    attr->read_format = FORMAT_LOST;
    attr->sample_type = SAMPLE_RING_FIELDS;
    attr->sample_period = request->event ? request->period : NS_PER_S / request->hz;
    /* With a fixed period, this field would make every software event a sample. */
    if (!attr->sample_period) {
        attr->sample_type |= PERF_SAMPLE_PERIOD;
        attr->freq = 1;
        attr->sample_freq = request->hz;
    }
    if (request->registers) {
        attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attr->sample_regs_user = request->registers;
        attr->sample_stack_user = request->stack_bytes;
    }
    attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
    attr->sample_id_all = attr->use_clockid = attr->disabled = 1;
    attr->clockid = CLOCK_MONOTONIC;
}

/* Tries the event as a counter first, which tells why it cannot be had. */
static bool encode(const struct sampling_request *request, const struct pmu *core,
                   struct perf_event_attr *attr, struct error *error)
{
    struct event clock;
    struct event_plan planned = {0};
    struct encoding encoding = {0};

    event_init(&clock, "task-clock", 0);
    const struct event *event = request->event ? request->event : &clock;
    if (!encode_event(event, core, &encoding, error) || encoding.class == ENCODING_NONE)
        return error_set(error, ERROR_SYSTEM, "cannot sample %s: %s", event->label,
                         encoding.cause ? encoding.cause
                                        : "it is no event of perf_event's; see 'pptop list'");
    if (!trial_event(event, &planned, &encoding))
        return error_set(error, ERROR_SYSTEM, "cannot sample %s: %s", event->label, planned.cause);
    *attr = encoding.attr;
    configure(attr, request);
    return true;
}

static bool explain_failure(int code, const struct sampling_request *request, struct error *error)
{
    char reason[256];

    if (code == ENOMEM)
        return error_set(error, ERROR_SYSTEM,
                         "cannot sample stacks: no more memory may be locked; raise 'ulimit -l'");
    if (request->event && (code == EOPNOTSUPP || code == EINVAL))
        return error_set(error, ERROR_SYSTEM,
                         "%s can be counted here but not sampled; leave out -e to sample time",
                         request->event->label);
    perf_explain_refusal(code, reason, sizeof reason);
    return error_set(error, ERROR_SYSTEM, "cannot sample stacks: perf_event_open: %s", reason);
}

/* Only since Linux 6.0 does an event count the records that it has lost. */
static int try_event(struct perf_event_attr *attr, int cpu)
{
    struct perf_event_attr plain = *attr;
    int fd = open_event(attr, 0, cpu);

    plain.read_format = 0;
    if (fd < 0 && errno == EINVAL && (fd = open_event(&plain, 0, cpu)) >= 0)
        *attr = plain;
    return fd;
}

/* On a hybrid processor, an event opens only on its own kind of core. */
static bool find_processors(struct perf_sampling *sampling, const struct sampling_request *request,
                            struct error *error)
{
    struct pmu cores[CORES_MAX];
    size_t kinds = request->event ? trial_cores(cores) : 1, count = 0;
    int code = 0;

    for (size_t kind = 0; kind < kinds; kind++)
        count += encode(request, kinds > 1 ? &cores[kind] : NULL, &sampling->attrs[count], error);
    if (count == 0)
        return false;
    for (int cpu = 0, cpus = (int)sysconf(_SC_NPROCESSORS_CONF); cpu < cpus; cpu++)
        for (size_t kind = 0; kind < count; kind++) {
            int fd = try_event(&sampling->attrs[kind], cpu);
            if (fd >= 0) {
                close(fd);
                *LIST_PUSH(&sampling->processors) =
                    (struct processor){.cpu = cpu, .attr = &sampling->attrs[kind]};
                break;
            }
            code = errno;
        }
    return sampling->processors.count > 0 || explain_failure(code, request, error);
}

static size_t record_size(const struct perf_sampling *sampling)
{
    enum { WITHOUT_STACK = 384 };

    return sampling->attrs->sample_stack_user + WITHOUT_STACK;
}

/* Room for 300 ms of samples, within the kernel's allowance and half of the user's own limit. */
static size_t ring_size(const struct perf_sampling *sampling,
                        const struct sampling_request *request)
{
    enum { ALLOWANCE = 512 << 10 };
    size_t wanted = request->event ? RING_MAX : record_size(sampling) * request->hz * 3 / 10;
    size_t total = RINGS_MAX, size = (size_t)2 * RING_MIN;
    struct rlimit limit;

    if (geteuid() != 0 && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur / 2 < total)
        total = limit.rlim_cur / 2;
    while (!request->least_memory && size < wanted && size < RING_MAX &&
           2 * size <= ALLOWANCE + total / sampling->processors.count)
        size *= 2;
    return size;
}

static void unmap_rings(struct perf_sampling *sampling)
{
    while (sampling->mapped > 0)
        sample_ring_close(&sampling->processors.items[--sampling->mapped].ring);
}

static bool map_rings(struct perf_sampling *sampling, const struct sampling_request *request,
                      struct error *error)
{
    for (size_t size = ring_size(sampling, request);
         sampling->mapped < sampling->processors.count;) {
        struct processor *processor = &sampling->processors.items[sampling->mapped];
        if (sample_ring_open(&processor->ring, processor->cpu, size)) {
            sampling->mapped++;
            continue;
        }
        if (errno != ENOMEM || size == RING_MIN)
            return explain_failure(errno, request, error);
        unmap_rings(sampling);
        size /= 2;
    }
    return true;
}

struct perf_sampling *perf_sampling_open(const struct sampling_request *request,
                                         struct error *error)
{
    long most = procfs_number("/proc/sys/kernel/perf_event_max_sample_rate", LONG_MAX);

    if (request->hz > (uint64_t)most) {
        error_set(error, ERROR_USAGE,
                  "the kernel allows %ld samples a second (kernel.perf_event_max_sample_rate); "
                  "lower -F",
                  most);
        return NULL;
    }
    if (!perf_backend.probe(error)) {
        error_prefix(error, "cannot sample stacks: ");
        return NULL;
    }
    struct perf_sampling *sampling = mem_alloc(1, sizeof *sampling);
    if (find_processors(sampling, request, error) && map_rings(sampling, request, error))
        return sampling;
    perf_sampling_close(sampling);
    return NULL;
}

static void close_from(struct perf_sampling *sampling, size_t first)
{
    while (sampling->fds.count > first)
        close(sampling->fds.items[--sampling->fds.count]);
}

void perf_sampling_close(struct perf_sampling *sampling)
{
    if (!sampling)
        return;
    close_from(sampling, 0);
    unmap_rings(sampling);
    free(sampling->fds.items);
    free(sampling->processors.items);
    key_map_free(&sampling->attachments);
    free(sampling);
}

size_t perf_sampling_width(const struct perf_sampling *sampling)
{
    return sampling->processors.count;
}

bool perf_sampling_sees_kernel(const struct perf_sampling *sampling)
{
    return !sampling->attrs->exclude_kernel;
}

void perf_sampling_watch(const struct perf_sampling *sampling, int epoll_fd)
{
    for (size_t i = 0; i < sampling->mapped; i++)
        epoll_ctl(epoll_fd, EPOLL_CTL_ADD, sampling->processors.items[i].ring.fd,
                  &(struct epoll_event){.events = EPOLLIN});
}

static int attach_on(struct perf_sampling *sampling, const struct processor *processor, int tid,
                     unsigned flags)
{
    struct perf_event_attr attr = *processor->attr;
    uint64_t id;

    attr.inherit = (flags & OPEN_INHERIT) != 0;
    attr.enable_on_exec = attr.disabled = (flags & OPEN_ON_EXEC) != 0;
    int fd = open_event(&attr, tid, processor->cpu);
    if (fd < 0)
        return errno;
    *LIST_PUSH(&sampling->fds) = fd;
    if (!procfs_may_keep(fd))
        return EMFILE;
    if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, processor->ring.fd) != 0 ||
        ioctl(fd, PERF_EVENT_IOC_ID, &id) != 0)
        return errno;
    key_map_set(&sampling->attachments, id, sampling->attachment_count);
    return 0;
}

int perf_sampling_attach(struct perf_sampling *sampling, int tid, unsigned flags)
{
    size_t first = sampling->fds.count;
    int code = 0;

    sampling->attachment_count++;
    for (size_t i = 0; code == 0 && i < sampling->processors.count; i++)
        code = attach_on(sampling, &sampling->processors.items[i], tid, flags);
    if (code)
        close_from(sampling, first);
    return code;
}

static void add_totals(struct sampling_totals *totals, int fd)
{
    uint64_t words[2] = {0};

    if (read(fd, words, sizeof words) <= 0)
        return;
    totals->counted += words[0];
    totals->lost += words[1];
}

struct sampling_totals perf_sampling_totals(const struct perf_sampling *sampling)
{
    struct sampling_totals totals = sampling->closed;

    for (size_t i = 0; i < sampling->fds.count; i++)
        add_totals(&totals, sampling->fds.items[i]);
    return totals;
}

size_t perf_sampling_sweep(struct perf_sampling *sampling)
{
    size_t width = sampling->processors.count, count = sampling->fds.count / width, kept = 0;
    struct pollfd *firsts = mem_alloc(count, sizeof *firsts);
    int *fds = sampling->fds.items;

    for (size_t i = 0; i < count; i++)
        firsts[i].fd = fds[i * width];
    poll(firsts, count, 0);
    for (size_t i = 0; i < count * width; i++)
        if (firsts[i / width].revents & POLLHUP) {
            add_totals(&sampling->closed, fds[i]);
            close(fds[i]);
        } else {
            fds[kept++] = fds[i];
        }
    free(firsts);
    sampling->fds.count = kept;
    return kept / width;
}

void perf_sampling_begin(struct perf_sampling *sampling)
{
    for (size_t i = 0; i < sampling->mapped; i++)
        sample_ring_begin(&sampling->processors.items[i].ring, record_size(sampling));
}

bool perf_sampling_next(struct perf_sampling *sampling, struct sampling_record *record)
{
    uint64_t oldest = UINT64_MAX;

    if (sampling->taken)
        sample_ring_release(sampling->taken);
    sampling->taken = NULL;
    for (size_t i = 0; i < sampling->mapped; i++) {
        struct sample_ring *ring = &sampling->processors.items[i].ring;
        uint64_t time = sample_ring_time(ring);
        if (time < oldest) {
            oldest = time;
            sampling->taken = ring;
        }
    }
    if (!sampling->taken)
        return false;
    uint64_t id = sample_ring_take(sampling->taken, sampling->attrs, sampling->spare, record);
    record->attachment = key_map_get(&sampling->attachments, id);
    return true;
}

bool perf_sampling_hides_loss(const struct perf_sampling *sampling)
{
    for (size_t i = 0; i < sampling->mapped; i++)
        if (sampling->processors.items[i].ring.was_full)
            return true;
    return false;
}

/*
 * Preloaded, it puts the machine in the folder $MOCK_PMU in place of the real one. A hardware
 * event is opened as task-clock, so that the real kernel does permissions, inheritance and time.
 */
#include "driver.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The C library's function of that name. */
#define REAL(name)                                                                                 \
    __extension__({                                                                                \
        static __typeof__(name) *real;                                                             \
        real ? real : (real = (__typeof__(name) *)dlsym(RTLD_NEXT, #name));                        \
    })

static char folder[PATH_MAX / 2];

__attribute__((constructor)) static void start(void)
{
    const char *path = getenv("MOCK_PMU");

    if (!path)
        return;
    driver_load(path);
    snprintf(folder, sizeof folder, "%s", path);
}

/* 0 unless it is a descriptor of perf_event. */
static uint64_t id_of(int fd)
{
    uint64_t id = 0;
    int saved = errno;

    if (*folder)
        REAL(syscall)(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id);
    errno = saved;
    return id;
}

static long open_event(const struct perf_event_attr *attr, int tid, int cpu, int leader_fd,
                       long flags)
{
    struct perf_event_attr clock = {0};

    memcpy(&clock, attr, attr->size && attr->size < sizeof clock ? attr->size : sizeof clock);
    clock.size = sizeof clock;
    if (driver_is_hardware(attr)) {
        clock.type = PERF_TYPE_SOFTWARE;
        clock.config = PERF_COUNT_SW_TASK_CLOCK;
        clock.config1 = clock.config2 = 0;
    }
    int fd = (int)REAL(syscall)(SYS_perf_event_open, &clock, tid, cpu, leader_fd, flags);
    if (fd < 0)
        return -1;
    int refusal =
        driver_add(attr, (struct mock_event){.id = id_of(fd),
                                             .leader_id = id_of(leader_fd < 0 ? fd : leader_fd),
                                             .owner = getpid(),
                                             .tid = tid ? tid : (int)REAL(syscall)(SYS_gettid)});
    if (!refusal)
        return fd;
    REAL(close)(fd);
    errno = refusal;
    return -1;
}

static long after_read(int fd, void *data, long size)
{
    const struct mock_event *event = size > 0 && *folder ? driver_find(id_of(fd)) : NULL;

    if (event)
        driver_read(event, data);
    return size;
}

long syscall(long number, ...)
{
    va_list arguments;
    long a[6];

    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        a[i] = va_arg(arguments, long);
    va_end(arguments);
    // NOLINTBEGIN(performance-no-int-to-ptr)
    if (number == SYS_perf_event_open && *folder)
        return open_event((void *)a[0], (int)a[1], (int)a[2], (int)a[3], a[4]);
    long result = REAL(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    return number == SYS_read ? after_read((int)a[0], (void *)a[1], result) : result;
    // NOLINTEND(performance-no-int-to-ptr)
}

ssize_t read(int fd, void *data, size_t size)
{
    return after_read(fd, data, REAL(read)(fd, data, size));
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    struct mock_event *event = *folder ? driver_find(id_of(fd)) : NULL;

    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (event && (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE))
        event->enabled = request == PERF_EVENT_IOC_ENABLE;
    if (event && request == PERF_EVENT_IOC_RESET)
        event->running_at_reset = event->last_running;
    return REAL(ioctl)(fd, request, argument);
}

/* As on x86, a hardware event's first page offers rdpmc, whichever thread the event counts. */
void *mmap(void *address, size_t size, int access, int flags, int fd, off_t offset)
{
    bool is_one_page = *folder && fd >= 0 && size == (size_t)getpagesize();
    const struct mock_event *event = is_one_page ? driver_find(id_of(fd)) : NULL;

    if (!event || !event->is_hardware)
        return REAL(mmap)(address, size, access, flags, fd, offset);
    struct perf_event_mmap_page *page =
        REAL(mmap)(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *page = (struct perf_event_mmap_page){.index = 1, .cap_user_rdpmc = 1, .pmc_width = 48};
    return page;
}

int close(int fd)
{
    struct mock_event *event = *folder ? driver_find(id_of(fd)) : NULL;

    if (event && event->owner == getpid())
        event->id = 0;
    return REAL(close)(fd);
}

/* The machine's own copy of a file that describes the PMUs; any other path stays as it is. */
static const char *redirect(const char *path, char copy[PATH_MAX])
{
    static const char pmus[] = "/sys/bus/event_source/";

    if (!*folder || (strncmp(path, pmus, sizeof pmus - 1) != 0 &&
                     strcmp(path, "/sys/devices/system/cpu/smt/active") != 0 &&
                     strcmp(path, "/proc/sys/kernel/nmi_watchdog") != 0))
        return path;
    snprintf(copy, PATH_MAX, "%s%s", folder, path);
    return copy;
}

int open(const char *path, int flags, ...)
{
    char copy[PATH_MAX];
    va_list arguments;

    va_start(arguments, flags);
    mode_t mode = va_arg(arguments, mode_t);
    va_end(arguments);
    return REAL(open)(redirect(path, copy), flags, mode);
}

int scandir(const char *path, struct dirent ***entries, int (*select)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **))
{
    char copy[PATH_MAX];

    return REAL(scandir)(redirect(path, copy), entries, select, compare);
}

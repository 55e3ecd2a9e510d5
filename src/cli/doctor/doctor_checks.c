#include "cli/doctor/doctor_checks.h"

#include "backends/papi/papi.h"
#include "backends/perf/trial.h"
#include "backends/proc/procfs.h"
#include "collect/launch/marker_cost.h"
#include "core/memory.h"
#include "core/text.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#ifndef CAP_PERFMON /* in the headers from Linux 5.8 on */
#define CAP_PERFMON 38
#endif

/* A limit is a problem if it does not allow for a large service. */
enum { THREADS_WANTED = 1000, DESCRIPTORS_PER_THREAD = 8, PAGES_PER_THREAD = 2 };
/* More counters than any processor has. */
enum { GROUP_MAX = 96 };

/* What the findings depend on. */
struct host {
    struct doctor_checks *checks;
    long paranoid; /* LONG_MAX without perf_event in the kernel */
    bool has_watchdog, opens, counts_kernel, has_counters, filtered;
    char hypervisor[64]; /* "" on bare metal */
};

static void add(struct host *host, const char *subject, const char *remedy, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

static void add(struct host *host, const char *subject, const char *remedy, const char *format, ...)
{
    struct doctor_check *finding = &host->checks->items[host->checks->count++];
    va_list arguments;

    finding->subject = subject;
    text_copy(finding->remedy, sizeof finding->remedy, remedy);
    va_start(arguments, format);
    vsnprintf(finding->text, sizeof finding->text, format, arguments);
    va_end(arguments);
    text_clean(finding->text);
}

static void find_hypervisor(char *name, size_t size)
{
#if defined(__x86_64__) || defined(__i386__)
    unsigned leaf, vendor[4] = {0};

    __cpuid(1, leaf, vendor[0], vendor[1], vendor[2]);
    if (vendor[1] >> 31) {
        __cpuid(0x40000000, leaf, vendor[0], vendor[1], vendor[2]);
        text_copy(name, size, strncmp((char *)vendor, "KVM", 3) == 0 ? "KVM" : (char *)vendor);
    }
#else
    char maker[128];

    if (procfs_read(name, size, "/sys/hypervisor/type"))
        return;
    if ((procfs_read(maker, sizeof maker, "/sys/class/dmi/id/product_name") ||
         procfs_read(maker, sizeof maker, "/sys/firmware/devicetree/base/compatible")) &&
        (strcasestr(maker, "virt") || strstr(maker, "KVM") || strstr(maker, "Compute Engine")))
        text_copy(name, size, maker);
#endif
}

static void check_machine(struct host *host)
{
    struct utsname system;
    bool contained = access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0;

    uname(&system);
    add(host, "kernel", "", "%s %s on %s%s", system.sysname, system.release, system.machine,
        contained ? ", in a container" : "");
    add(host, "hypervisor", "", "%s", *host->hypervisor ? host->hypervisor : "none found");
}

static void check_access(struct host *host)
{
    static const char subject[] = "perf_event_paranoid";

    if (host->paranoid == LONG_MAX)
        add(host, subject, "boot a kernel built with CONFIG_PERF_EVENTS=y",
            "missing: this kernel has no perf_event, so only /proc can be used");
    else if (host->counts_kernel)
        add(host, subject, "", "%ld: this user can count in user and kernel mode", host->paranoid);
    else if (host->opens)
        add(host, subject, "sudo sysctl kernel.perf_event_paranoid=1",
            "%ld: this user can count in user mode only", host->paranoid);
    else if (host->paranoid > 2)
        add(host, subject, "sudo sysctl kernel.perf_event_paranoid=2",
            "%ld: perf_event is refused, so only /proc can be used", host->paranoid);
    else
        add(host, subject, host->filtered ? "" : "sudo dmesg | grep -i denied",
            "%ld would allow it, but %s refuses perf_event", host->paranoid,
            host->filtered ? "seccomp" : "a security module");
    if (host->filtered && !host->opens)
        add(host, "seccomp",
            "docker run --cap-add PERFMON ...   (systemd: SystemCallFilter=perf_event_open)",
            "a filter is in force, and may be what refuses perf_event");
    else
        add(host, "seccomp", "",
            host->filtered ? "a filter is in force, and allows perf_event" : "no filter");
}

static void check_capabilities(struct host *host)
{
    static const struct {
        int number;
        const char *name;
    } useful[] = {{CAP_PERFMON, "CAP_PERFMON"},
                  {CAP_SYS_ADMIN, "CAP_SYS_ADMIN"},
                  {CAP_SYS_PTRACE, "CAP_SYS_PTRACE"},
                  {CAP_IPC_LOCK, "CAP_IPC_LOCK"}};
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {{0}};
    struct buffer names = {0};

    syscall(SYS_capget, &header, held);
    for (size_t i = 0; i < COUNT_OF(useful); i++)
        if (held[CAP_TO_INDEX(useful[i].number)].effective &
            CAP_TO_MASK((unsigned)useful[i].number))
            buffer_format(&names, "%s%s", names.length ? ", " : "", useful[i].name);
    add(host, "capabilities", "", "%s",
        names.length ? buffer_string(&names)
                     : "none: only this user's own processes can be counted");
    buffer_free(&names);
}

static void check_pmus(struct host *host)
{
    struct entries entries = entries_open("%s", sysfs_pmu_folder);
    struct buffer names = {0};
    size_t uncore = 0;

    for (struct pmu pmu; sysfs_next_pmu(&entries, &pmu);) {
        if (pmu.kind == PMU_UNCORE)
            uncore++;
        else
            buffer_format(&names, "%s%s%s", names.length ? ", " : "", pmu.name,
                          pmu.kind == PMU_CORE ? " (core)" : "");
    }
    if (uncore > 0)
        buffer_format(&names, ", and %zu that cannot count for a thread", uncore);
    add(host, "PMUs", "", "%s", names.length ? buffer_string(&names) : "none in /sys");
    buffer_free(&names);
}

static struct perf_slot user_slot(const char *name, const struct pmu *core)
{
    struct event event;
    struct encoding encoding;
    struct error ignored;

    event_init(&event, name, MODE_USER | MODE_HOST);
    encode_event(&event, core, &encoding, &ignored);
    encoding.attr.read_format = PERF_READ_FORMAT;
    return (struct perf_slot){.attr = encoding.attr};
}

/* Grows a group of cycles and copies of an event that needs a general counter. */
static void check_counters_of(struct host *host, const struct pmu *core)
{
    struct perf_slot slots[GROUP_MAX] = {user_slot("cycles", core)};
    struct perf_slot copy = user_slot("branch-misses", core);
    int open = 0, run = 0;

    if (trial_open(&copy.attr) != 0)
        copy = user_slot("instructions", core);
    while (open + 1 < GROUP_MAX) {
        slots[0].members = open + 1;
        enum trial_outcome outcome = trial_group(slots, core);
        if (outcome == TRIAL_FAILS)
            break;
        run += outcome == TRIAL_RUNS;
        slots[++open] = copy;
    }
    host->has_counters |= open > 0;
    if (open == 0)
        add(host, "counters",
            *host->hypervisor ? "enable the guest's PMU on the host (QEMU: -cpu host,pmu=on), or "
                                "choose an instance type that has one"
                              : "sudo dmesg | grep -iE 'pmu|performance events'",
            "none: only software events and /proc can be counted");
    else if (trial_pmu_is_dead())
        add(host, "counters",
            "enable the guest's PMU on the host (QEMU: -cpu host,pmu=on), or choose another "
            "instance type",
            "they open and report that they run, but count nothing; pptop leaves them out");
    else if (run + host->has_watchdog < open)
        add(host, "counters",
            "stop what holds them: sudo ls -l /proc/*/fd | grep -E '^/proc|perf_event'",
            "%s%s%d of %d are free; another user's or tool's pinned events hold the rest",
            core ? core->name : "", core ? ": " : "", run, open);
    else
        add(host, "counters", "", "%s%s%d events fit at once, cycles among them",
            core ? core->name : "", core ? ": " : "", run);
}

static void check_counters(struct host *host)
{
    struct pmu cores[CORES_MAX];
    size_t count = host->opens ? trial_cores(cores) : 0;

    if (count == 0)
        add(host, "counters", "", "unknown while perf_event is refused");
    for (size_t i = 0; i < count; i++)
        check_counters_of(host, count > 1 ? &cores[i] : NULL);
    if (count == 1 && sysfs_cores(cores) > 1)
        add(host, "hybrid", "boot Linux 6.6 or later",
            "this kernel counts generic events on one kind of core only, so they are partial");
    if (host->has_watchdog && host->has_counters)
        add(host, "NMI watchdog", "sudo sysctl kernel.nmi_watchdog=0", "on: it holds a counter");
    else
        add(host, "NMI watchdog", "", host->has_watchdog ? "on" : "off");
}

/* pptop has raised its soft limits to the hard ones by now. */
static void check_limits(struct host *host)
{
    struct rlimit files, locked;

    getrlimit(RLIMIT_NOFILE, &files);
    getrlimit(RLIMIT_MEMLOCK, &locked);
    unsigned long long threads = files.rlim_cur / DESCRIPTORS_PER_THREAD;
    add(host, "descriptors",
        threads < THREADS_WANTED ? "sudo prlimit --pid $$ --nofile=524288" : "",
        "%llu: enough for about %llu threads with %d events each",
        (unsigned long long)files.rlim_cur, threads, DESCRIPTORS_PER_THREAD);
    if (locked.rlim_cur == RLIM_INFINITY) {
        add(host, "locked memory", "", "unlimited");
        return;
    }
    unsigned long long kib =
        locked.rlim_cur / 1024 +
        (unsigned long long)(sysconf(_SC_NPROCESSORS_ONLN) *
                             procfs_number("/proc/sys/kernel/perf_event_mlock_kb", 0));
    threads = kib * 1024 / (PAGES_PER_THREAD * (unsigned long long)sysconf(_SC_PAGESIZE));
    add(host, "locked memory",
        threads < THREADS_WANTED ? "sudo prlimit --pid $$ --memlock=268435456" : "",
        "%llu KiB without CAP_IPC_LOCK: enough to watch %llu threads; any more are polled", kib,
        threads);
}

static void count_name(void *context, const char *name, const char *kind, const char *help)
{
    (void)name, (void)kind, (void)help;
    ++*(size_t *)context;
}

static void check_names(struct host *host)
{
    char processor[256];
    size_t tracepoints = 0;
    struct error error;
    bool known = encode_native_processor(processor, sizeof processor);

    add(host, "libpfm4", "", "%s%s", processor,
        known ? "" : "; generic, sysfs and raw names still work");
    if (encode_explain_tracefs(&error)) {
        add(host, "tracepoints", "", "%.400s", error.text);
    } else {
        backend_list_tracepoints(count_name, &tracepoints);
        add(host, "tracepoints", "", "%zu", tracepoints);
    }
    if (papi_backend.probe(&error)) {
        add(host, "PAPI", "", "%s: its perf_event component is enabled", papi_version());
        return;
    }
    char *advice = strstr(error.text, "; see ");
    if (advice)
        *advice = '\0';
    /* PAPI gives up at this level even for root. */
    bool too_paranoid = papi_version() && host->paranoid > 2 && host->paranoid != LONG_MAX;
    add(host, "PAPI", too_paranoid ? "sudo sysctl kernel.perf_event_paranoid=2" : "", "%.400s",
        error.text);
}

static void check_markers(struct host *host)
{
    double pair_ns, inside_ns;
    struct error error;

    if (marker_cost_measure(&pair_ns, &inside_ns, &error))
        add(host, "empty region", "",
            "a begin and end pair takes %.0f ns, of which the region shows %.0f", pair_ns,
            inside_ns);
    else
        add(host, "empty region", "", "not measured: %.400s", error.text);
}

void doctor_checks_run(struct doctor_checks *checks)
{
    struct error ignored;
    struct host host = {
        .checks = checks,
        .paranoid = procfs_number("/proc/sys/kernel/perf_event_paranoid", LONG_MAX),
        .has_watchdog = procfs_number("/proc/sys/kernel/nmi_watchdog", 0) > 0,
        .opens = perf_backend.probe(&ignored),
        .counts_kernel = trial_may_count_kernel(),
        .filtered = prctl(PR_GET_SECCOMP) > 0,
    };

    find_hypervisor(host.hypervisor, sizeof host.hypervisor);
    check_machine(&host);
    if (procfs_problem())
        add(&host, "/proc", "mount -t proc proc /proc, in a mount namespace of your own",
            "of another PID namespace: pptop cannot attach, and has none of its figures");
    check_access(&host);
    check_capabilities(&host);
    check_pmus(&host);
    check_counters(&host);
    check_limits(&host);
    check_names(&host);
    check_markers(&host);
}

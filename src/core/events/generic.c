/* The table of generic events. */
#include "core/events/event.h"

#include "core/why/wait_table.h"

#include <linux/perf_event.h>
#include <strings.h>

#define HARDWARE(id) .kind = GENERIC_HARDWARE, .config = PERF_COUNT_HW_##id
#define SOFTWARE(id) .kind = GENERIC_SOFTWARE, .config = PERF_COUNT_SW_##id
#define PROC_ONLY(id) .kind = GENERIC_ACCOUNT, .account = ACCOUNT_##id, .ignores_mode = true
#define REGION_ONLY .kind = GENERIC_REGION, .ignores_mode = true
#define HEAP(id) .kind = GENERIC_HEAP, .account = ACCOUNT_##id, .ignores_mode = true
#define BLOCKED(id) .kind = GENERIC_WAIT, .config = WAIT_##id, .is_time = true, .ignores_mode = true
#define CLOCK .account = ACCOUNT_CPU_TIME, .is_time = true, .ignores_mode = true

const struct generic_event generic_events[] = {
    {"cycles", "cpu-cycles", "CYCLES", HARDWARE(CPU_CYCLES), .help = "Processor cycles"},
    {"instructions", NULL, "INSN", HARDWARE(INSTRUCTIONS), .help = "Instructions retired"},
    {"cache-references", NULL, "CREFS", HARDWARE(CACHE_REFERENCES),
     .help = "Cache accesses, on most processors of the last level"},
    {"cache-misses", NULL, "CMISS", HARDWARE(CACHE_MISSES),
     .help = "Cache misses, on most processors of the last level"},
    {"branches", "branch-instructions", "BRANCH", HARDWARE(BRANCH_INSTRUCTIONS),
     .help = "Branch instructions retired"},
    {"branch-misses", NULL, "BMISS", HARDWARE(BRANCH_MISSES), .help = "Mispredicted branches"},
    {"bus-cycles", NULL, "BUSCYC", HARDWARE(BUS_CYCLES), .help = "Bus cycles"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", "FESTALL",
     HARDWARE(STALLED_CYCLES_FRONTEND), .help = "Cycles in which no instruction was issued"},
    {"stalled-cycles-backend", "idle-cycles-backend", "BESTALL", HARDWARE(STALLED_CYCLES_BACKEND),
     .help = "Cycles spent waiting for data or an execution unit"},
    {"ref-cycles", NULL, "REFCYC", HARDWARE(REF_CPU_CYCLES),
     .help = "Cycles at the nominal frequency"},

    {"task-clock", NULL, "TASK", SOFTWARE(TASK_CLOCK), CLOCK, .help = "Time on a processor"},
    {"cpu-clock", NULL, "CLOCK", SOFTWARE(CPU_CLOCK), CLOCK,
     .help = "Time on a processor, by that processor's own clock"},
    {"page-faults", "faults", "FAULTS", SOFTWARE(PAGE_FAULTS), ACCOUNT_FAULTS,
     .help = "Page faults, minor and major"},
    {"minor-faults", NULL, "MINFLT", SOFTWARE(PAGE_FAULTS_MIN), ACCOUNT_MINOR_FAULTS,
     .help = "Page faults served from memory, mostly the first touch of a page"},
    {"major-faults", NULL, "MAJFLT", SOFTWARE(PAGE_FAULTS_MAJ), ACCOUNT_MAJOR_FAULTS,
     .help = "Page faults that waited for a disk"},
    {"context-switches", "cs", "CSW", SOFTWARE(CONTEXT_SWITCHES), ACCOUNT_SWITCHES,
     .ignores_mode = true, .help = "Times the thread left a processor"},
    {"cpu-migrations", "migrations", "MIGR", SOFTWARE(CPU_MIGRATIONS), ACCOUNT_MIGRATIONS,
     .ignores_mode = true, .help = "Moves to another processor"},
    {"alignment-faults", NULL, "ALIGN", SOFTWARE(ALIGNMENT_FAULTS),
     .help = "Unaligned accesses that the kernel had to complete"},
    {"emulation-faults", NULL, "EMUL", SOFTWARE(EMULATION_FAULTS),
     .help = "Instructions that the kernel had to emulate"},

    {"user-time", "user_time", "USER", PROC_ONLY(USER_TIME), .is_time = true,
     .help = "Time in user mode; the kernel reports it in steps of 10 ms"},
    {"system-time", "system_time", "SYS", PROC_ONLY(SYSTEM_TIME), .is_time = true,
     .help = "Time in the kernel; it is reported in steps of 10 ms"},
    {"run-queue-wait", NULL, "RUNQ", PROC_ONLY(WAIT_TIME), .is_time = true,
     .help = "Time ready to run, but waiting for a processor"},
    {"voluntary-switches", NULL, "VCSW", PROC_ONLY(VOLUNTARY),
     .help = "Times the thread blocked: on a lock, on I/O or to sleep"},
    {"involuntary-switches", NULL, "ICSW", PROC_ONLY(INVOLUNTARY),
     .help = "Times the thread was preempted"},
    {"read-bytes", NULL, "READB", PROC_ONLY(READ_BYTES), .is_bytes = true,
     .help = "Bytes read from storage; reads that the page cache serves are left out"},
    {"write-bytes", NULL, "WRITEB", PROC_ONLY(WRITE_BYTES), .is_bytes = true,
     .help = "Bytes for storage, counted when a page is first made dirty"},

    {"lock-wait", NULL, "LOCK", BLOCKED(LOCK),
     .help = "Time blocked for a lock that someone else holds"},
    {"disk-wait", NULL, "DISK", BLOCKED(DISK),
     .help = "Time blocked in file I/O, a sync or a page-in"},
    {"network-wait", NULL, "NET", BLOCKED(NETWORK),
     .help = "Time blocked for a peer's answer, or for room to send"},
    {"pipe-wait", NULL, "PIPE", BLOCKED(PIPE), .help = "Time blocked on a pipe"},
    {"child-wait", NULL, "CHILD", BLOCKED(CHILD),
     .help = "Time blocked for a child or a thread to end"},
    {"sleep-wait", NULL, "SLEEP", BLOCKED(SLEEP), .help = "Time in a sleep that it asked for"},
    {"idle-wait", NULL, "IDLE", BLOCKED(IDLE),
     .help = "Time blocked for work to arrive: on a queue, a listening socket or an event loop"},
    {"other-wait", NULL, "OTHER", BLOCKED(OTHER),
     .help = "Time blocked in anything else, or where the kind cannot be told"},
    {"rss", NULL, "RSS", .kind = GENERIC_LEVEL, .is_bytes = true, .ignores_mode = true,
     .help = "A process's resident memory, in the row of its first thread; in totals, the highest"},

    {"calls", NULL, "CALLS", REGION_ONLY, .help = "Finished calls of a region, or collections"},
    {"real-time", NULL, "REAL", REGION_ONLY, .is_time = true, .help = "Wall time inside a region"},
    {"tsc-ticks", NULL, "TSC", REGION_ONLY, .help = "Time-stamp counter ticks inside a region"},
    {"units", NULL, "UNITS", REGION_ONLY, .help = "The work that a region has declared"},

    {"allocations", NULL, "ALLOCS", HEAP(ALLOCATIONS),
     .help = "Successful calls of malloc and its kin"},
    {"allocated-bytes", NULL, "ALLOCB", HEAP(ALLOCATED), .is_bytes = true,
     .help = "Bytes asked of malloc and its kin"},
    {"peak-live-bytes", NULL, "PEAKB", HEAP(PEAK_LIVE), .is_bytes = true,
     .help = "The most heap that a process held at once; over an interval, the growth of that"},
    {0},
};

const struct generic_event *generic_find(const char *name)
{
    for (const struct generic_event *generic = generic_events; generic->name; generic++)
        if (strcasecmp(name, generic->name) == 0 ||
            (generic->alias && strcasecmp(name, generic->alias) == 0))
            return generic;
    return NULL;
}

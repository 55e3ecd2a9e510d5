/* Events, and the schema: the numbered list of them that readings and values are indexed by. */
#ifndef PPTOP_CORE_EVENTS_EVENT_H
#define PPTOP_CORE_EVENTS_EVENT_H

#include "core/error.h"
#include "core/events/sources.h"
#include "core/value.h"

enum {
    EVENT_TEXT_MAX = 256,
    EVENTS_MAX = 96,
    EVENT_TASK_CLOCK = 0, /* every schema starts with it */
};

/* The built-in metric that stands for this event of perf's. It takes modifiers, and ignores them.
 */
#define METRIC_DURATION "duration_time"

enum event_mode {
    MODE_USER = 1,
    MODE_KERNEL = 2,
    MODE_HYPERVISOR = 4,
    MODE_ALL = 7,
    MODE_HOST = 8,   /* with any of those: not while the thread runs a virtual machine */
    MODE_GUEST = 16, /* with any of those: only while it does */
    MODES_END = 32,
};

/* What the kernel keeps for every thread, with or without perf_event. */
enum account {
    ACCOUNT_NONE,
    ACCOUNT_CPU_TIME,
    ACCOUNT_USER_TIME,
    ACCOUNT_SYSTEM_TIME,
    ACCOUNT_WAIT_TIME,
    ACCOUNT_VOLUNTARY,
    ACCOUNT_INVOLUNTARY,
    ACCOUNT_SWITCHES,
    ACCOUNT_MIGRATIONS,
    ACCOUNT_MINOR_FAULTS,
    ACCOUNT_MAJOR_FAULTS,
    ACCOUNT_FAULTS,
    ACCOUNT_READ_BYTES,
    ACCOUNT_WRITE_BYTES,
    ACCOUNT_ALLOCATIONS, /* these three are kept by libpptop */
    ACCOUNT_ALLOCATED,
    ACCOUNT_PEAK_LIVE,
    ACCOUNTS
};

enum generic_kind {
    GENERIC_HARDWARE,
    GENERIC_SOFTWARE,
    GENERIC_ACCOUNT, /* in /proc only */
    GENERIC_WAIT,    /* blocked time of one enum wait_kind, which is its `config` */
    GENERIC_LEVEL,   /* a size that a process has; over several intervals, the highest */
    GENERIC_REGION,  /* only regions and collections have it */
    GENERIC_HEAP,    /* counted by libpptop, with --alloc */
};

/* A name that means the same on every machine. */
struct generic_event {
    const char *name;
    const char *alias; /* or NULL */
    const char *heading;
    enum generic_kind kind;
    uint32_t config; /* perf_event_attr's */
    enum account account;
    bool is_time; /* counts nanoseconds */
    bool is_bytes;
    bool ignores_mode; /* the kernel cannot split it into user and kernel mode */
    const char *help;
};

/* Ends with a NULL name. */
extern const struct generic_event generic_events[];
/* By name or alias, in any letter case; NULL if there is none. */
const struct generic_event *generic_find(const char *name);

/* What the user asked for, and what that name means. Planning never changes it. */
struct event {
    char label[EVENT_TEXT_MAX]; /* as typed, or its name= term; unique in a schema */
    char name[EVENT_TEXT_MAX];  /* without modifiers or spaces; a generic one's own spelling */
    const struct generic_event *generic;
    const struct named_event *named; /* its [event] section, once it is resolved; or NULL */
    unsigned modes;                  /* enum event_mode; 0 for all */
    bool pinned;                     /* it keeps its counter while other events take turns */
    int typed_group;                 /* the same for events typed in one pair of braces; else 0 */
    double scale;                    /* `unit`s per count */
    char unit[32];                   /* "ns" for clocks, "" for plain counts */
};

/* How an event is counted at present. It is made anew when the columns change. */
struct event_plan {
    /* What the columns need. */
    bool wanted;
    bool optional;    /* only a view asks for it: where it is missing, nothing is said */
    bool prefer_proc; /* not shown, so not worth a descriptor for each thread */
    int forced_group; /* to be counted with those of the same number; at first `typed_group` */

    /* What the backends made of it. */
    enum event_source source;
    bool is_extra;          /* in a second plan, which leaves the counters of the first open */
    enum value_state state; /* of an idle thread: exact, or why there is never a value */
    bool running_hidden;    /* the backend multiplexes it, and does not say how much */
    int group;              /* events that take turns on the PMU together; 0 if it never does */
    bool narrowed;          /* counted in user mode only, for lack of privilege */
    bool misses_cores;      /* some kind of core on this hybrid does not count it */
    bool starved;           /* it opens, and other events left it no counter when it was tried */
    char cause[256];        /* why it cannot be counted, and the remedy */
};

/* Events are only ever added, so an index stays valid for a whole run. */
struct schema {
    struct event events[EVENTS_MAX];
    struct event_plan plans[EVENTS_MAX];
    size_t count;
};

/* `name` has no modifiers; it is also the label. */
void event_init(struct event *event, const char *name, unsigned modes);
bool event_is_time(const struct event *event);
bool event_is_of(const struct event *event, enum generic_kind kind);
enum account event_account(const struct event *event);
/* Takes a later interval's value into a total: adds a count, and keeps the highest of a level. */
void event_accumulate(const struct event *event, struct value *total, const struct value *value);
/* For a hardware event that is open, and gets no turn on the PMU. */
void event_report_starved(const struct event *event, struct notices *notices);
/* Says why the event cannot be counted. Returns false. */
bool event_plan_refuse(struct event_plan *planned, enum value_state state, const char *cause);

void schema_init(struct schema *schema);
/* The first event of that name and modes, or -1. */
int schema_find(const struct schema *schema, const char *name, unsigned modes);
bool schema_is_simulated(const struct schema *schema);
/* Whether the event is counted in the user and kernel mode of the host, as the clocks are. */
bool schema_counts_all_time(const struct schema *schema, int event);
int schema_find_label(const struct schema *schema, const char *label);
/* Appends `event`; a label in use gets "#2", "#3" and so on. Returns the index, or -1. */
int schema_add(struct schema *schema, const struct event *event, struct error *error);
int schema_find_or_add(struct schema *schema, const struct event *event, struct error *error);
/* Whether the plans count any event of that kind. */
bool schema_counts_kind(const struct schema *schema, enum generic_kind kind);
/* Wants a generic event that no column shows. */
bool schema_want_unseen(struct schema *schema, const char *name, struct error *error);

#endif

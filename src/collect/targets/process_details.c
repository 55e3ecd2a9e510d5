#include "collect/targets/process_details.h"

#include "collect/targets/cgroup_paths.h"
#include "collect/targets/server_role.h"
#include "core/key_map.h"
#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <unistd.h>

/*
 * A process that runs is read at every tick of a second; while nothing changes, less often. Most
 * programs never change their title, and are read least often.
 */
#define REREAD_NS (900 * NS_PER_MS)
enum { DOUBLINGS_MAX = 2, DOUBLINGS_IF_UNCHANGED = 4 };

/* The thread_data of the thread that stands for its process. */
struct known {
    uint64_t hashes[DETAILS];
    uint64_t program; /* a hash of its name and the base of its stack */
    uint64_t read_ns; /* 0 to read it at the next tick */
    unsigned same;    /* reads since the last change */
    int unread_execs; /* -1 if libpptop told of one before the kernel did */
    bool is_due;
    bool changes_title;
};

bool process_read_cmdline(int pid, char *text, size_t size)
{
    int fd = procfs_open("/proc/%d/cmdline", pid);
    ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);

    if (fd >= 0)
        close(fd);
    for (ssize_t i = 0; i < length; i++)
        if (text[i] == '\0' || text[i] == '\n' || text[i] == '\t')
            text[i] = ' ';
    text[length > 0 ? length : 0] = '\0';
    text_copy(text, size, text_trim(text));
    return length >= 0;
}

static void put(struct process_details *details, struct thread *thread, enum detail_kind detail,
                const char *text)
{
    struct known *known = thread_data(thread, &details->listener);
    uint64_t hash = *text ? key_of_text(0, text) : 0;

    if (hash == known->hashes[detail])
        return;
    frame_add_detail(thread_table_frame(details->table), thread_info(thread)->id, detail, text);
    known->changes_title |= detail == DETAIL_CMDLINE && known->hashes[detail] && hash;
    known->hashes[detail] = hash;
    known->same = 0;
}

static bool wants_role(const struct process_details *details, const struct thread *thread)
{
    return details->wanted[DETAIL_ROLE] && server_role_is_possible(thread_info(thread)->name);
}

/* An exiting process has no command line, and keeps the one that it had. */
static void read_cmdline(struct process_details *details, struct thread *thread)
{
    char text[DETAIL_TEXT_MAX];
    bool has_role = wants_role(details, thread);

    if (!(details->wanted[DETAIL_CMDLINE] || has_role) ||
        !process_read_cmdline(thread_info(thread)->pid, text, sizeof text) || !*text)
        return;
    if (details->wanted[DETAIL_CMDLINE])
        put(details, thread, DETAIL_CMDLINE, text);
    put(details, thread, DETAIL_ROLE, has_role ? server_role_of_title(text) : "");
}

static void read_cgroup(struct process_details *details, struct thread *thread)
{
    const struct task_info *info = thread_info(thread);
    char text[MEMBERSHIP_MAX];

    if (details->wanted[DETAIL_CGROUP] &&
        procfs_read(text, sizeof text, "/proc/%d/task/%d/cgroup", info->pid, info->tid))
        put(details, thread, DETAIL_CGROUP, cgroup_main_path(text));
}

static void on_ran(void *context, struct thread *thread)
{
    struct process_details *details = context;
    struct thread *leader = thread_table_find(details->table, thread_info(thread)->pid);
    struct known *known = thread_data(leader ? leader : thread, &details->listener);

    if (!known->is_due)
        *LIST_PUSH(&details->due) = thread_info(leader ? leader : thread)->tid;
    known->is_due = true;
}

/* A child that ends before the next tick is given its parent's cgroup by the model. */
static void on_added(void *context, struct thread *thread)
{
    if (thread_info(thread)->tid == thread_info(thread)->pid && !thread_process(thread)->parent)
        read_cgroup(context, thread);
    on_ran(context, thread);
}

/* The kernel tells of an exec before the new command line is in place. */
static void on_executed(void *context, struct thread *thread)
{
    struct process_details *details = context;
    struct known *known = thread_data(thread, &details->listener);

    if (++known->unread_execs > 0) {
        put(details, thread, DETAIL_CMDLINE, "");
        put(details, thread, DETAIL_ROLE, "");
    }
    read_cmdline(details, thread);
    known->read_ns = 0;
    on_ran(details, thread);
}

static void on_loaded(void *context, struct thread *thread)
{
    struct process_details *details = context;
    struct known *known = thread_data(thread, &details->listener);

    known->unread_execs = known->unread_execs > 0 ? 0 : -1;
    read_cmdline(details, thread);
}

static unsigned most_doublings(const struct process_details *details, const struct thread *thread,
                               const struct known *known)
{
    return known->changes_title || wants_role(details, thread) || !details->cgroups_are_hidden
               ? DOUBLINGS_MAX
               : DOUBLINGS_IF_UNCHANGED;
}

/* Without a ring, these are the only signs of an exec. A new name also takes it out of its role. */
static void check_program(const struct thread *thread, struct known *known)
{
    enum { STALE_HASH = 1 };
    uint64_t program = key_of_text(thread_process(thread)->stack_base, thread_info(thread)->name);

    if (program == known->program)
        return;
    known->program = program;
    known->read_ns = 0;
    if (known->hashes[DETAIL_ROLE])
        known->hashes[DETAIL_ROLE] = STALE_HASH;
}

static void on_report(void *context, struct frame *frame)
{
    struct process_details *details = context;
    size_t kept = 0;

    for (size_t i = 0; i < details->due.count; i++) {
        struct thread *thread = thread_table_find(details->table, details->due.items[i]);
        struct known *known = thread ? thread_data(thread, &details->listener) : NULL;
        if (!known)
            continue;
        check_program(thread, known);
        if (known->read_ns && frame->time_ns < known->read_ns + (REREAD_NS << known->same)) {
            details->due.items[kept++] = details->due.items[i];
        } else {
            bool is_settled = known->read_ns && known->same >= DOUBLINGS_MAX;
            known->read_ns = frame->time_ns;
            known->is_due = false;
            unsigned most = most_doublings(details, thread, known);
            known->same = known->same < most ? known->same + 1 : most;
            read_cmdline(details, thread);
            if (!is_settled || !details->cgroups_are_hidden)
                read_cgroup(details, thread);
        }
    }
    details->due.count = kept;
}

void process_details_hide_cgroups(struct process_details *details, bool hidden)
{
    const struct process_list *processes = thread_table_processes(details->table);

    for (size_t i = 0; details->cgroups_are_hidden && !hidden && i < processes->count; i++) {
        struct thread *leader = thread_table_find(details->table, processes->items[i]->pid);
        if (!leader)
            continue;
        struct known *known = thread_data(leader, &details->listener);
        known->same = known->same < DOUBLINGS_MAX ? known->same : DOUBLINGS_MAX;
        read_cgroup(details, leader);
    }
    details->cgroups_are_hidden = hidden;
}

void process_details_follow(struct process_details *details, struct thread_table *table)
{
    details->table = table;
    details->due.count = 0;
    details->listener = (struct thread_listener){.context = details,
                                                 .data_size = sizeof(struct known),
                                                 .added = on_added,
                                                 .executed = on_executed,
                                                 .loaded = on_loaded,
                                                 .ran = on_ran,
                                                 .report = on_report};
    if (details->wanted[DETAIL_CMDLINE] || details->wanted[DETAIL_CGROUP] ||
        details->wanted[DETAIL_ROLE])
        thread_table_listen(table, &details->listener);
}

void process_details_free(struct process_details *details)
{
    free(details->due.items);
}

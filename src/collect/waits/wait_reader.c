#include "collect/waits/wait_reader.h"

#include "collect/waits/mapped_data.h"
#include "collect/waits/system_call.h"
#include "core/memory.h"
#include "core/text.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

enum { REMEMBERED_MAX = 1 << 16 };

struct wait_reader {
    struct wait_context context;
    struct descriptors descriptors;
    struct mapped_data mapped;
    /* Matching the rules is expensive, so its results are kept by a hash of the facts. */
    struct wait_reading *items;
    size_t count, capacity;
    struct key_map by_facts;
    struct key_map stacks_by_place; /* the latest stack with a given sp and pc */
    struct key_map holders;         /* in this round, plus one */
};

/* What has been read of one thread. */
struct evidence {
    struct system_call call;
    bool has_call;
    char wchan[64], state[2], value[16];
    struct wait_object object;
    uint32_t stack;
};

struct wait_reader *wait_reader_new(const struct wait_context *context)
{
    struct wait_reader *reader = mem_alloc(1, sizeof *reader);

    reader->context = *context;
    reader->descriptors.sockets = sockets_new();
    return reader;
}

static void forget(struct wait_reader *reader)
{
    reader->count = 0;
    key_map_free(&reader->by_facts);
    key_map_free(&reader->stacks_by_place);
}

void wait_reader_free(struct wait_reader *reader)
{
    forget(reader);
    key_map_free(&reader->holders);
    sockets_free(reader->descriptors.sockets);
    relatives_free(&reader->descriptors.relatives);
    free(reader->items);
    free(reader);
}

void wait_reader_next_round(struct wait_reader *reader, uint64_t now_ns)
{
    sockets_next_round(reader->descriptors.sockets);
    relatives_expire(&reader->descriptors.relatives, now_ns);
    key_map_free(&reader->holders);
    if (reader->count + reader->stacks_by_place.count > REMEMBERED_MAX)
        forget(reader);
}

static void explain_denial(struct notices *notices)
{
    long scope = procfs_number("/proc/sys/kernel/yama/ptrace_scope", 0);

    notices_add(notices,
                "the system calls of blocked threads may not be read, so that a lock cannot be "
                "told from an idle pool (both are other-wait), and stacks and most names are "
                "missing; %s",
                scope >= 3   ? "kernel.yama.ptrace_scope is 3, which only a restart can lower"
                : scope == 2 ? "run pptop as root, or 'sudo sysctl kernel.yama.ptrace_scope=0'"
                : scope == 1 ? "start the program with 'pptop -- CMD', run pptop as root, or "
                               "'sudo sysctl kernel.yama.ptrace_scope=0'"
                             : "run pptop as the target's user, or with CAP_SYS_PTRACE");
}

static bool read_call(struct wait_reader *reader, struct wait_source *source,
                      struct system_call *call)
{
    char text[256];

    if (source->is_denied)
        return false;
    errno = 0;
    if (account_files_read(&source->files, FILE_SYSCALL, text, sizeof text))
        return system_call_parse(text, call);
    source->is_denied = errno == EPERM || errno == EACCES;
    /* An exiting thread's files belong to root. */
    struct procfs_stat stat;
    if (source->is_denied && procfs_stat(source->files.pid, source->files.tid, &stat) &&
        !stat.ended && !stat.kernel_thread)
        explain_denial(reader->context.notices);
    return false;
}

/* False if the thread turns out to be running, or gone. */
static bool read_kernel_state(struct wait_source *source, struct evidence *evidence)
{
    enum call_role role = evidence->call.role;
    char text[1024];

    account_files_read(&source->files, FILE_WCHAN, evidence->wchan, sizeof evidence->wchan);
    if (strcmp(evidence->wchan, "0") == 0)
        *evidence->wchan = '\0';
    if (role == CALL_FUTEX || role == CALL_EPOLL || role == CALL_POLL || role == CALL_SELECT)
        return true;
    const char *name_end = account_files_read(&source->files, FILE_STAT, text, sizeof text)
                               ? strrchr(text, ')')
                               : NULL;
    if (name_end && name_end[1])
        *evidence->state = name_end[2];
    return evidence->has_call || (*evidence->state && !strchr("RZX", *evidence->state));
}

/* A thread that has moved on may have overwritten its stack, so an earlier one is taken. */
static uint32_t read_stack(struct wait_reader *reader, struct wait_source *source,
                           const struct system_call *call, const struct schedstat *before)
{
    uint64_t place = key_of_bytes(call->sp, &call->pc, sizeof call->pc);
    uint32_t stack = unwinder_blocked_stack(reader->context.unwinder, source->files.pid,
                                            source->files.tid, call->sp, call->pc);
    struct schedstat after;
    uint32_t earlier = key_map_get(&reader->stacks_by_place, place);

    if (stack == earlier)
        return stack;
    if (!account_files_read_schedstat(&source->files, &after) || after.slices != before->slices)
        return earlier;
    key_map_set(&reader->stacks_by_place, place, stack);
    return stack;
}

static void describe_futex(struct wait_reader *reader, int pid, struct evidence *evidence)
{
    const struct system_call *call = &evidence->call;
    int32_t value = (int32_t)call->value;
    bool is_small = value >= -1 && value <= 3;

    /* The kernel wakes a joiner through a shared futex, which holds the tid. */
    if (!call->is_private && !is_small)
        evidence->object.peer = relatives_thread(&reader->descriptors.relatives, pid, value);
    /* Any other number may be some other process's id by chance. */
    char text[80];
    if (evidence->object.peer &&
        !procfs_read(text, sizeof text, "/proc/%d/task/%d/comm", pid, evidence->object.peer))
        evidence->object.peer = 0;
    relatives_name(evidence->object.peer, evidence->object.name, sizeof evidence->object.name);
    if (is_small)
        snprintf(evidence->value, sizeof evidence->value, "%d", value);
    else
        text_copy(evidence->value, sizeof evidence->value,
                  evidence->object.peer         ? "thread"
                  : call->value & FUTEX_WAITERS ? "waiters"
                                                : "other");
}

static void describe_object(struct wait_reader *reader, const struct waiter *waiter,
                            struct evidence *evidence)
{
    struct descriptors *descriptors = &reader->descriptors;
    const struct system_call *call = &evidence->call;
    struct wait_object *object = &evidence->object;
    const char *wchan = evidence->wchan;
    bool is_unnamed = !evidence->has_call || strcmp(call->name, "restart_syscall") == 0;
    bool writes = call->role == CALL_WRITE ||
                  (call->role == CALL_COPY && (strstr(wchan, "_wait_memory") ||
                                               strstr(wchan, "writ") || strstr(wchan, "woken")));

    if (call->role == CALL_FUTEX) {
        describe_futex(reader, waiter->pid, evidence);
    } else if (call->role == CALL_READ || call->role == CALL_WRITE || call->role == CALL_COPY) {
        descriptors_describe(descriptors, waiter,
                             call->role == CALL_COPY && writes ? call->second_fd : call->fd, writes,
                             strstr(wchan, "pipe"), object);
    } else if (call->role == CALL_EPOLL) {
        descriptors_describe_epoll(descriptors, waiter, call->fd, object);
    } else if ((call->role == CALL_POLL || call->role == CALL_SELECT) && call->count == 0) {
        object->class = "none";
    } else if (call->role == CALL_POLL || call->role == CALL_SELECT ||
               (is_unnamed && (strstr(wchan, "poll") || strstr(wchan, "select") ||
                               strstr(wchan, "wait_woken") || strstr(wchan, "unix_stream")))) {
        descriptors_infer(descriptors, waiter, call->role == CALL_SELECT || call->count == 1,
                          object);
    } else if (call->role == CALL_CHILD || (is_unnamed && strcmp(wchan, "do_wait") == 0)) {
        object->peer = relatives_child(waiter->pid, waiter->tid, call->child);
        relatives_name(object->peer, object->name, sizeof object->name);
        object->class = *object->name ? "child" : NULL;
    } else if (strcmp(call->name, "none") == 0) {
        mapped_data_name(&reader->mapped, waiter->pid, object->name, sizeof object->name);
    }
}

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

static struct wait_facts facts_of(const struct evidence *evidence, const char *thread_name,
                                  bool is_repeated)
{
    return (struct wait_facts){
        .texts = {[FACT_CALL] = evidence->has_call ? evidence->call.name : "unknown",
                  [FACT_WCHAN] = or_null(evidence->wchan),
                  [FACT_STATE] = or_null(evidence->state),
                  [FACT_OBJECT] = evidence->object.class,
                  [FACT_NAME] = or_null(evidence->object.name),
                  [FACT_OPERATION] = evidence->call.operation,
                  [FACT_VALUE] = or_null(evidence->value),
                  [FACT_TIMEOUT] = evidence->call.has_timeout ? "yes" : "no",
                  [FACT_REPEATED] = is_repeated ? "yes" : "no",
                  [FACT_THREAD] = thread_name},
        .stack = evidence->stack};
}

/* Other than in a mutex, the futex is some way into the lock, and may be one of two neighbours. */
static void name_whole_lock(char *name, uint64_t address)
{
    enum { LOCK_SIZE_MAX = 56 };
    char *offset = strstr(name, "+0x");

    if (offset && strtoul(offset + 1, NULL, 16) < LOCK_SIZE_MAX)
        *offset = '\0';
    else if (strncmp(name, "0x", 2) == 0)
        snprintf(name, WAIT_TEXT_MAX, "%#" PRIx64, address & ~(uint64_t)7);
}

static struct wait_reading apply_rules(struct wait_reader *reader, int pid,
                                       struct evidence *evidence, struct wait_facts *facts)
{
    const struct wait_context *context = &reader->context;
    char *name = evidence->object.name, doing[WAIT_TEXT_MAX];

    if (evidence->call.role == CALL_FUTEX && !*name) {
        if (!unwinder_data_name(context->unwinder, pid, evidence->call.address, name,
                                WAIT_TEXT_MAX))
            snprintf(name, WAIT_TEXT_MAX, "%#" PRIx64, evidence->call.address);
        facts->texts[FACT_NAME] = name;
    }
    const struct wait_rule *rule = wait_rules_match(context->rules, context->table->stacks, facts);
    if (evidence->call.role == CALL_FUTEX && rule->owner_offset < 0)
        name_whole_lock(name, evidence->call.address);
    struct wait wait = {
        .kind = rule->kind,
        .cause = rule->cause,
        .doing = rule->doing ? rule->doing : doing,
        .call = evidence->has_call && strcmp(evidence->call.name, "none") != 0 ? evidence->call.name
                                                                               : evidence->wchan,
        .object = rule->names_object ? name : "",
        .peer = evidence->object.peer,
        .stack = evidence->stack,
        .program_stack =
            wait_rules_program_stack(context->rules, context->table->stacks, evidence->stack),
    };
    snprintf(doing, sizeof doing, "blocked in %s%s",
             *wait.call >= '0' && *wait.call <= '9' ? "the system call " : "",
             *wait.call ? wait.call : "the kernel");
    struct wait_reading reading = {sighting_of(wait_table_add(context->table, &wait)), rule,
                                   evidence->call.address,
                                   .has_timeout = evidence->call.has_timeout};
    if (rule->grouping) {
        wait.object = rule->grouping == GROUP_BY_ADDRESS ? name : "";
        wait.kind = WAIT_LOCK;
        wait.doing = rule->contended;
        reading.seen.waits[VERDICT_LOCK] = wait_table_add(context->table, &wait);
        wait.kind = rule->unsure;
        wait.doing = "waiting for a lock or for work, which look alike here";
        wait.object = "";
        if (rule->unsure != rule->kind)
            reading.seen.waits[VERDICT_EITHER] = wait_table_add(context->table, &wait);
    }
    return reading;
}

static struct wait_reading classify(struct wait_reader *reader, const struct wait_source *source,
                                    const char *thread_name, struct evidence *evidence)
{
    struct wait_facts facts = facts_of(evidence, thread_name, source->is_repeated);
    uint64_t key = key_of_bytes(key_pair((uint32_t)source->files.pid, evidence->stack),
                                &evidence->call.address, sizeof evidence->call.address);

    for (size_t i = 0; i < FACT_TEXTS; i++)
        key = key_of_text(key, facts.texts[i] ? facts.texts[i] : "");
    if (!key_map_get(&reader->by_facts, key)) {
        struct wait_reading reading = apply_rules(reader, source->files.pid, evidence, &facts);
        *LIST_PUSH(reader) = reading;
        key_map_set(&reader->by_facts, key, (uint32_t)reader->count);
    }
    return reader->items[key_map_get(&reader->by_facts, key) - 1];
}

/* Which of its threads has the lock is not known, so the process stands in for what it does. */
static uint32_t file_lock_holder(struct wait_reader *reader, int pid, const char *path)
{
    char name[WAIT_TEXT_MAX];

    relatives_name(relatives_lock_holder(&reader->descriptors.relatives, pid, path), name,
                   sizeof name);
    return *name
               ? wait_table_add(reader->context.table,
                                &(struct wait){WAIT_OTHER, .doing = "the process", .object = name})
               : WAIT_NONE;
}

/* Whether the thread's latest poll, if it had a timeout, ended well before that. */
static void note_timeout(struct wait_source *source, const struct system_call *call, bool has_run)
{
    struct waiter *waiter = &source->waiter;

    if (has_run)
        waiter->woke_early = waiter->ran_before_ns < source->early_until_ns;
    else if (source->early_until_ns)
        return;
    bool polls = call->role == CALL_POLL || call->role == CALL_SELECT || call->role == CALL_EPOLL;
    source->early_until_ns = !polls ? 0
                             : !call->has_timeout
                                 ? UINT64_MAX
                                 : waiter->ran_after_ns + call->timeout_ms * NS_PER_MS / 2;
}

struct wait_reading wait_reader_read(struct wait_reader *reader, struct wait_source *source,
                                     const char *thread_name, const struct schedstat *before,
                                     bool has_run)
{
    struct evidence evidence = {0};

    evidence.has_call = read_call(reader, source, &evidence.call);
    if (!evidence.has_call)
        evidence.call = (struct system_call){0};
    if (evidence.call.running || !read_kernel_state(source, &evidence))
        return (struct wait_reading){.seen = sighting_of(WAIT_RUNNING)};
    if (evidence.has_call)
        evidence.stack = read_stack(reader, source, &evidence.call, before);
    note_timeout(source, &evidence.call, has_run);
    describe_object(reader, &source->waiter, &evidence);
    uint64_t place = key_of_text(evidence.call.role == CALL_READ ? (uint64_t)evidence.call.fd : 0,
                                 evidence.has_call ? evidence.call.name : evidence.wchan);
    source->is_repeated = place == source->last_place && (has_run || source->is_repeated);
    source->last_place = place;
    struct wait_reading reading = classify(reader, source, thread_name, &evidence);
    if (reading.rule->kind == WAIT_LOCK && evidence.call.role == CALL_WRITE)
        reading.seen.holder_wait =
            file_lock_holder(reader, source->files.pid, evidence.object.name);
    /* A thread that has only just blocked may have no wchan yet. */
    reading.may_change = evidence.object.may_change || (!evidence.has_call && !*evidence.wchan);
    return reading;
}

int wait_reader_holder(struct wait_reader *reader, const struct waiter *waiter, uint64_t address)
{
    uint64_t key = key_of_bytes((uint64_t)waiter->pid, &address, sizeof address);
    uint32_t word = 0;

    if (!key_map_get(&reader->holders, key)) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        struct iovec remote = {(void *)(uintptr_t)address, sizeof word};
        process_vm_readv(waiter->tid, &(struct iovec){&word, sizeof word}, 1, &remote, 1, 0);
        int tid = relatives_thread(&reader->descriptors.relatives, waiter->pid,
                                   (int)(word & FUTEX_TID_MASK));
        key_map_set(&reader->holders, key, (uint32_t)tid + 1);
    }
    return (int)key_map_get(&reader->holders, key) - 1;
}

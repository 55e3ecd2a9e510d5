#include "collect/stacks/jit_names.h"

#include "backends/proc/procfs.h"
#include "collect/clock.h"
#include "collect/stacks/perf_map.h"
#include "collect/stacks/target_files.h"
#include "core/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { UNNAMED_MAX = STACK_FRAMES_MAX / 4, READ_GAP_NS = 20 * NS_PER_MS };

static const struct frame_name unnamed = {.function = "[jit]", .module = "[jit]"};

struct jit_names {
    struct stack_table *table;
    struct notices *notices;
    int root; /* the pid, or 0 if it shares pptop's /tmp, which outlives it */
    char path[32];
    uint64_t owner;
    time_t started;
    bool expected;
    struct perf_map map;
    uint64_t read_ns;
    off_t offset;
    char tail[64]; /* the bytes before `offset`, by which a rewritten file is told */
    size_t tail_size;
    struct key_map unnamed; /* frames by address */
};

/* The last of the numbers after the key; `fallback` if there is none. */
static uint64_t last_number(const char *status, const char *key, uint64_t fallback)
{
    const char *line = strstr(status, key), *end = line ? strchrnul(line + 1, '\n') : NULL;
    const char *tab = line ? memrchr(line, '\t', (size_t)(end - line)) : NULL;

    return tab ? strtoull(tab, NULL, 10) : fallback;
}

/* By the wall clock; 0 if the process has ended. */
static time_t start_time(int pid)
{
    enum { FIELDS_AFTER_NAME = 20 };
    char stat[1024];
    const char *at =
        procfs_read(stat, sizeof stat, "/proc/%d/stat", pid) ? strrchr(stat, ')') : NULL;
    uint64_t uptime_ns = 0;

    for (int i = 0; at && i < FIELDS_AFTER_NAME; i++)
        at = strchr(at + 1, ' ');
    if (!at || !clock_read(CLOCK_BOOTTIME, &uptime_ns))
        return 0;
    return time(NULL) - (time_t)(uptime_ns / NS_PER_S) +
           (time_t)(strtoull(at, NULL, 10) / (uint64_t)sysconf(_SC_CLK_TCK));
}

static bool shares_tmp(int pid)
{
    struct stat own, other;
    char path[48];

    snprintf(path, sizeof path, "/proc/%d/root/tmp", pid);
    return stat(path, &other) != 0 ||
           (stat("/tmp", &own) == 0 && own.st_dev == other.st_dev && own.st_ino == other.st_ino);
}

static bool dumps_at_exit(int pid)
{
    static const char flag[] = "-XX:+DumpPerfMapAtExit";
    char words[1 << 16] = "";

    procfs_read(words, sizeof words, "/proc/%d/cmdline", pid);
    return memmem(words, sizeof words, flag, strlen(flag));
}

struct jit_names *jit_names_new(int pid, struct stack_table *table, struct notices *notices)
{
    struct jit_names *names = mem_alloc(1, sizeof *names);
    char status[4096] = "";

    procfs_read(status, sizeof status, "/proc/%d/status", pid);
    *names = (struct jit_names){.table = table,
                                .notices = notices,
                                .root = shares_tmp(pid) ? 0 : pid,
                                .owner = last_number(status, "\nUid:", geteuid()),
                                .started = start_time(pid),
                                .expected = dumps_at_exit(pid)};
    snprintf(names->path, sizeof names->path, "/tmp/perf-%d.map",
             (int)last_number(status, "\nNSpid:", (uint64_t)pid));
    return names;
}

void jit_names_free(struct jit_names *names)
{
    if (!names)
        return;
    perf_map_free(&names->map);
    key_map_free(&names->unnamed);
    free(names);
}

/* NULL if the file may be read. Anyone can write to /tmp, and pids are reused. */
static const char *objection(const struct jit_names *names, const struct stat *status)
{
    enum { CLOCK_SLACK_S = 2 };

    if (status->st_uid != 0 && status->st_uid != names->owner)
        return "belongs to another user; remove it";
    if (status->st_mtime < names->started - CLOCK_SLACK_S)
        return "is older than the process; remove it";
    if (status->st_size - names->offset > PERF_MAP_BYTES_MAX)
        return "is past the limit of 64 MiB; have the runtime write less";
    return NULL;
}

static void read_new(struct jit_names *names, int fd, off_t size)
{
    char block[1 << 16];

    for (ssize_t got; names->offset < size; names->offset += got) {
        if ((got = pread(fd, block, sizeof block, names->offset)) <= 0)
            return;
        perf_map_feed(&names->map, block, (size_t)got);
        names->tail_size = (size_t)got < sizeof names->tail ? (size_t)got : sizeof names->tail;
        memcpy(names->tail, block + got - names->tail_size, names->tail_size);
    }
}

static void read_file(struct jit_names *names)
{
    int fd = target_open(names->root, names->path);
    char tail[sizeof names->tail];
    struct stat status;

    if (fd >= 0 && fstat(fd, &status) == 0) {
        if (pread(fd, tail, names->tail_size, names->offset - (off_t)names->tail_size) !=
                (ssize_t)names->tail_size ||
            memcmp(tail, names->tail, names->tail_size) != 0) {
            perf_map_free(&names->map);
            names->offset = 0;
            names->tail_size = 0;
        }
        const char *problem = objection(names, &status);
        if (problem)
            notices_add(names->notices, "compiled code has no names: %s %s", names->path, problem);
        else
            read_new(names, fd, status.st_size);
        if (names->map.is_full)
            notices_add(names->notices,
                        "some compiled code has no names: those of %s take more than 64 MiB; have "
                        "the runtime write less",
                        names->path);
        names->expected |= !problem;
    }
    if (fd >= 0)
        close(fd);
    names->read_ns = clock_now();
}

static struct frame_name name_of(const struct perf_map_entry *entry)
{
    return (struct frame_name){.function = entry->name, .module = unnamed.module};
}

uint32_t jit_names_frame(struct jit_names *names, uint64_t address)
{
    /* Also after a hit, since a runtime reuses the addresses of code that it has dropped. */
    if (clock_now() - names->read_ns > READ_GAP_NS)
        read_file(names);
    struct perf_map_entry *entry = perf_map_find(&names->map, address);
    if (entry && !entry->frame) {
        struct frame_name name = name_of(entry);
        entry->frame = stack_table_frame(names->table, &name);
    }
    uint32_t frame = entry ? entry->frame : key_map_get(&names->unnamed, address);
    if (frame)
        return frame;
    frame = (uint32_t)names->table->frames.count;
    if (frame >= UNNAMED_MAX || !stack_table_set_frame(names->table, frame, &unnamed))
        return stack_table_frame(names->table, &unnamed);
    key_map_set(&names->unnamed, address, frame);
    return frame;
}

void jit_names_update(struct jit_names *names)
{
    struct key_map old = names->unnamed;

    if (old.count == 0)
        return;
    read_file(names);
    if (!names->map.entries)
        return;
    names->unnamed = (struct key_map){0};
    for (size_t i = 0; i < old.capacity; i++) {
        const struct perf_map_entry *entry =
            old.values[i] ? perf_map_find(&names->map, old.keys[i]) : NULL;
        if (entry) {
            struct frame_name name = name_of(entry);
            stack_table_set_frame(names->table, old.values[i], &name);
        } else if (old.values[i]) {
            key_map_set(&names->unnamed, old.keys[i], old.values[i]);
        }
    }
    key_map_free(&old);
}

bool jit_names_expected(const struct jit_names *names)
{
    return names->expected;
}

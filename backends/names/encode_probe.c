/* Events that the kernel counts at a place in code or memory: tracepoints and breakpoints. */
#include "backends/names/encode.h"

#include "backends/proc/procfs.h"
#include "core/text.h"

#include <ctype.h>
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *tracing_folder(void)
{
    static const char usual[] = "/sys/kernel/tracing/events";
    static const char older[] = "/sys/kernel/debug/tracing/events";

    return access(usual, F_OK) == 0 || access(older, F_OK) != 0 ? usual : older;
}

bool encode_tracepoint(const char *name, struct encoding *encoding)
{
    const char *colon = strchr(name, ':');
    char system[ENTRY_SIZE], event[ENTRY_SIZE], id[32];

    if (!colon)
        return false;
    const char *folder = tracing_folder();
    text_copy(system, (size_t)(colon - name) + 1, name);
    text_copy(event, sizeof event, colon + 1);
    if (!entries_find(entries_open("%s", folder), system) ||
        !entries_find(entries_open("%s/%s", folder, system), event) ||
        !procfs_read(id, sizeof id, "%s/%s/%s/id", folder, system, event))
        return false;
    encoding->class = ENCODING_SOFTWARE;
    encoding->attr.type = PERF_TYPE_TRACEPOINT;
    encoding->attr.config = strtoull(id, NULL, 10);
    return true;
}

bool encode_explain_tracefs(struct error *error)
{
    char id[32];

    if (procfs_read(id, sizeof id, "%s/sched/sched_switch/id", tracing_folder()))
        return false;
    error_set(error, ERROR_USAGE, "%s",
              errno == ENOENT
                  ? "tracepoints need tracefs: 'sudo mount -t tracefs tracefs /sys/kernel/tracing'"
                  : "tracepoints need read access to /sys/kernel/tracing; use sudo");
    return true;
}

void backend_list_tracepoints(event_visitor *visit, void *context)
{
    const char *folder = tracing_folder();
    struct entries systems = entries_open("%s", folder);
    char name[2 * ENTRY_SIZE];

    for (const char *system; (system = entries_next(&systems));) {
        struct entries events = entries_open("%s/%s", folder, system);
        for (const char *event; (event = entries_next(&events));) {
            snprintf(name, sizeof name, "%s:%s", system, event);
            if (strcmp(event, "enable") != 0 && strcmp(event, "filter") != 0)
                visit(context, name, "tracepoint", "");
        }
    }
}

/* 0 unless `letters` is a mix that a processor can watch. */
static uint32_t parse_access(const char *letters)
{
    uint32_t access = 0;

    for (; *letters; letters++) {
        int letter = tolower((unsigned char)*letters);
        access |= letter == 'r'   ? HW_BREAKPOINT_R
                  : letter == 'w' ? HW_BREAKPOINT_W
                  : letter == 'x' ? HW_BREAKPOINT_X
                                  : HW_BREAKPOINT_INVALID;
    }
    return access <= HW_BREAKPOINT_X ? access : 0;
}

/* An instruction's breakpoint has the length that the architecture insists on. */
static uint64_t usual_length(uint32_t access)
{
#if defined(__x86_64__) || defined(__i386__)
    if (access == HW_BREAKPOINT_X)
        return sizeof(long);
#endif
    (void)access;
    return HW_BREAKPOINT_LEN_4;
}

bool encode_breakpoint(const char *name, struct encoding *encoding, struct error *error)
{
    struct perf_event_attr *attr = &encoding->attr;
    const char *address = name + strlen("mem:");
    char *end;

    errno = 0;
    attr->bp_addr = strtoull(address, &end, 0);
    bool ok = isdigit((unsigned char)*address) && errno == 0;
    if (ok && *end == '/') {
        ok = end[1] && strchr("1248", end[1]);
        attr->bp_len = ok ? (uint64_t)(end[1] - '0') : 0;
        end += ok ? 2 : 0;
    }
    attr->bp_type = *end == ':' ? parse_access(end + 1) : *end ? 0 : HW_BREAKPOINT_RW;
    if (!ok || !attr->bp_type)
        return error_set(error, ERROR_USAGE,
                         "write a breakpoint as mem:ADDRESS[/1|2|4|8][:r|w|rw|x], "
                         "as in mem:0x404030/8:w");
    attr->bp_len = attr->bp_len ? attr->bp_len : usual_length(attr->bp_type);
    attr->type = PERF_TYPE_BREAKPOINT;
    encoding->class = ENCODING_SOFTWARE;
    return true;
}

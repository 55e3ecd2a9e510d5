#include "lifecycle.h"

#include "client.h"
#include "usage.h"

#include <errno.h>

static THREAD_LOCAL uint64_t born_ns, started_ns; /* on pptop's clock */

/* NULL if pptop does not want to hear of this thread. */
static struct segment *following_segment(void)
{
    const struct segment *segment = LOAD(attached_segment);

    return segment && LOAD(segment->follows_threads) ? segment_usable() : NULL;
}

static void send_report(struct segment *segment, enum message_kind kind)
{
    struct message message = {.kind = kind, .report.born_ns = born_ns};

    usage_report(&message.report);
    client_send(segment, &message);
}

void lifecycle_start(enum message_kind kind, uint64_t created_ns)
{
    int saved = errno;
    struct segment *segment = following_segment();

    born_ns = created_ns ? client_time(created_ns) : 0;
    started_ns = 0;
    if (segment)
        send_report(segment, kind);
    if (segment && created_ns)
        started_ns = client_time(clock_ns(CLOCK_MONOTONIC));
    errno = saved;
}

/* False if other threads' records hold all its places. */
static bool write_exit_record(struct segment *segment, uint64_t now_ns)
{
    int tid = own_tid();

    for (int probe = 0; probe < EXIT_RECORD_PROBES; probe++) {
        struct exit_record *record = exit_record_place(segment, tid, probe);
        /* The last thread of a process exits twice: as a thread, and with the process. */
        int32_t owner = LOAD(record->tid) == tid && record->report.born_ns == born_ns ? tid : 0;
        if (!REPLACE(record->tid, owner, -1))
            continue;
        record->report.born_ns = born_ns;
        record->exit_ns = now_ns;
        usage_report(&record->report);
        STORE(record->tid, tid);
        return true;
    }
    return false;
}

void lifecycle_exit(bool others_die)
{
    int saved = errno;
    struct segment *segment = following_segment();
    uint64_t now_ns = segment ? client_time(clock_ns(CLOCK_MONOTONIC)) : 0;

    if (segment && others_die && segment->wants_usage)
        send_report(segment, MESSAGE_PROCESS_EXIT);
    else if (segment &&
             (!now_ns || (segment->wants_files && now_ns - started_ns >= segment->brief_ns) ||
              !write_exit_record(segment, now_ns)))
        send_report(segment, MESSAGE_THREAD_EXIT);
    errno = saved;
}

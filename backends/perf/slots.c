#include "backends/perf/slots.h"

#include "backends/names/encode.h"

/* Event 0, with the unit mask 4 or with one from 0x80 on. */
enum { LEADER_CONFIG = 0x0400, MEMBER_CONFIG = 0x8000, MEMBER_NUMBER = 0x0f00 };

enum slots_role slots_role(const struct perf_event_attr *attr)
{
    struct encoding slots = {0};
    bool is_member = (attr->config & ~(uint64_t)MEMBER_NUMBER) == MEMBER_CONFIG;

    /* On other processors the same numbers are ordinary events. */
    if (!(is_member || attr->config == LEADER_CONFIG) || !encode_alias("slots", NULL, &slots) ||
        slots.attr.type != attr->type || slots.attr.config != LEADER_CONFIG)
        return SLOTS_NONE;
    return is_member ? SLOTS_MEMBER : SLOTS_LEADER;
}

struct perf_event_attr slots_leader_of(const struct perf_event_attr *member)
{
    struct perf_event_attr leader = *member;

    leader.config = LEADER_CONFIG;
    return leader;
}

#include "core/why/host_facts.h"

#include "core/text.h"

#include <string.h>

const char *const host_fact_names[HOST_NUMBERS + HOST_TEXTS + 1] = {
    "span-ns",       "allowed-ns",    "busy-ns",      "steal-ns",
    "other-idle-ns", "throttled-ns",  "periods",      "throttled-periods",
    "swap-ins",      "competitor-ns", "processors",   "allowed",
    "by-cpuset",     "quota-known",   "quota-millis", "memory-limit",
    "mask",          "cgroup"};

void host_facts_add_competitor(struct host_facts *facts, const char *name, int pid, uint64_t cpu_ns)
{
    struct competitor added = {.pid = pid, .cpu_ns = cpu_ns}, *list = facts->competitors;
    size_t at = 0;

    text_copy(added.name, sizeof added.name, name);
    text_clean(added.name);
    while (at < facts->competitor_count && strcmp(list[at].name, added.name) != 0)
        at++;
    if (at < facts->competitor_count) {
        added.cpu_ns += list[at].cpu_ns;
        added.pid = list[at].pid == pid ? pid : 0;
    } else if (at < COMPETITORS_MAX) {
        facts->competitor_count++;
    } else if (list[--at].cpu_ns >= cpu_ns) {
        return;
    }
    for (; at > 0 && list[at - 1].cpu_ns < added.cpu_ns; at--)
        list[at] = list[at - 1];
    list[at] = added;
}

void host_facts_merge(struct host_facts *facts, const struct host_facts *later)
{
    for (size_t i = 0; i < HOST_SUMS; i++)
        facts->numbers[i] += later->numbers[i];
    for (size_t i = 0; i < later->competitor_count; i++)
        host_facts_add_competitor(facts, later->competitors[i].name, later->competitors[i].pid,
                                  later->competitors[i].cpu_ns);
    if (later->numbers[HOST_SPAN_NS] == 0)
        return;
    memcpy(facts->numbers + HOST_SUMS, later->numbers + HOST_SUMS,
           (HOST_NUMBERS - HOST_SUMS) * sizeof *facts->numbers);
    memcpy(facts->texts, later->texts, sizeof facts->texts);
}

#include "collect/host/processors.h"

#include "core/buffer.h"
#include "core/memory.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* As the kernel writes a list of processors. */
static void write_mask(char text[HOST_TEXT_MAX], const struct processor_mask *mask, size_t count)
{
    struct buffer list = {0};

    for (size_t first = 0; first < count; first++) {
        if (!PROCESSOR_IN(first, mask))
            continue;
        size_t last = first;
        while (last + 1 < count && PROCESSOR_IN(last + 1, mask))
            last++;
        buffer_format(&list, "%s%zu", list.length ? "," : "", first);
        if (last > first)
            buffer_format(&list, "-%zu", last);
        first = last;
    }
    text_copy(text, HOST_TEXT_MAX, buffer_string(&list));
    buffer_free(&list);
}

static uint64_t ns_between(uint64_t before, uint64_t now)
{
    return now > before ? (now - before) * (NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK)) : 0;
}

void processors_read(struct processor_times *times, const char *path,
                     const struct processor_mask *allowed, struct host_facts *facts)
{
    FILE *file = fopen(path, "re");
    uint64_t *numbers = facts->numbers, idle_ns = 0;
    char line[512];

    while (file && fgets(line, sizeof line, file) && strncmp(line, "cpu", 3) == 0) {
        struct processor_time now;
        uint64_t io_wait;
        size_t number;
        if (line[3] == ' ' ||
            sscanf(line, "cpu%zu %*u %*u %*u %" SCNu64 " %" SCNu64 " %*u %*u %" SCNu64, &number,
                   &now.idle, &io_wait, &now.steal) != 4 ||
            number >= PROCESSORS_MAX)
            continue;
        now.idle += io_wait;
        while (times->count <= number)
            *LIST_PUSH(times) = now;
        struct processor_time before = times->items[number];
        times->items[number] = now;
        numbers[HOST_PROCESSORS]++;
        if (PROCESSOR_IN(number, allowed)) {
            numbers[HOST_ALLOWED]++;
            numbers[HOST_STEAL_NS] += ns_between(before.steal, now.steal);
            idle_ns += ns_between(before.idle, now.idle);
        } else {
            numbers[HOST_OTHER_IDLE_NS] += ns_between(before.idle, now.idle);
        }
    }
    if (file)
        fclose(file);
    /* The kernel measures idle time, but only samples busy time. */
    uint64_t rest_ns = idle_ns + numbers[HOST_STEAL_NS];
    numbers[HOST_ALLOWED_NS] = numbers[HOST_ALLOWED] * numbers[HOST_SPAN_NS];
    numbers[HOST_BUSY_NS] =
        numbers[HOST_ALLOWED_NS] > rest_ns ? numbers[HOST_ALLOWED_NS] - rest_ns : 0;
    write_mask(facts->texts[HOST_MASK], allowed, times->count);
}

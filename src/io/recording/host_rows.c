#include "io/recording/host_rows.h"

#include "core/text.h"

#include <limits.h>

/* The row after its key, which counts towards the frame's check. */
static void put_rest(struct buffer *out, uint64_t value, int pid, const char *text,
                     struct row_tally *tally)
{
    put_number(out, true, value);
    buffer_text(out, ",,,");
    put_number(out, pid > 0, (uint64_t)pid);
    buffer_text(out, ",,,,,");
    put_text(out, text);
    buffer_char(out, '\n');
    tally->rows++;
    tally->check = recording_check(tally->check, &(struct reading){.value = value});
}

void put_host_rows(struct buffer *out, const struct frame *frame, struct row_tally *tally)
{
    const struct host_facts *host = &frame->host;

    for (size_t i = 0; i < HOST_NUMBERS + HOST_TEXTS; i++) {
        bool is_text = i >= HOST_NUMBERS;
        uint64_t value = is_text ? 0 : host->numbers[i];
        const char *text = is_text ? host->texts[i - HOST_NUMBERS] : "";
        if (!value && !*text)
            continue;
        put_start(out, "host", frame->time_ns, 0);
        buffer_text(out, host_fact_names[i]);
        put_rest(out, value, 0, text, tally);
    }
    for (size_t i = 0; i < host->competitor_count; i++) {
        const struct competitor *competitor = &host->competitors[i];
        put_start(out, "competitor", frame->time_ns, 0);
        put_rest(out, competitor->cpu_ns, competitor->pid, competitor->name, tally);
    }
}

static bool take_value(struct reader *reader, uint64_t *value, struct error *error)
{
    if (!cell_number(reader, FIELD_VALUE, INT64_MAX, value, error))
        return false;
    reader->rows++;
    reader->check = recording_check(reader->check, &(struct reading){.value = *value});
    return true;
}

bool reader_take_host(struct reader *reader, struct error *error)
{
    struct host_facts *host = &reader->frame.host;
    int fact = cell_choose(reader->csv.cells[FIELD_KEY], host_fact_names, "host fact", error);
    uint64_t value;

    if (fact < 0 || !take_value(reader, &value, error))
        return false;
    if (fact < HOST_NUMBERS)
        host->numbers[fact] = value;
    else
        text_copy(host->texts[fact - HOST_NUMBERS], HOST_TEXT_MAX, cell_text(reader, FIELD_TEXT));
    return true;
}

bool reader_take_competitor(struct reader *reader, struct error *error)
{
    uint64_t cpu_ns, pid;

    if (!take_value(reader, &cpu_ns, error) ||
        !cell_number(reader, FIELD_PID, INT_MAX, &pid, error))
        return false;
    host_facts_add_competitor(&reader->frame.host, cell_text(reader, FIELD_TEXT), (int)pid, cpu_ns);
    return true;
}

#include "io/recording/wait_rows.h"

#include <stdio.h>

static void put_wait(struct buffer *out, const struct wait *wait, size_t id)
{
    char words[WAIT_TEXT_MAX + 32];

    snprintf(words, sizeof words, "%s %s%s%s", wait_kind_names[wait->kind],
             wait_cause_names[wait->cause], *wait->call ? " " : "", wait->call);
    buffer_format(out, "wait,,%zu,", id);
    put_text(out, wait->doing);
    buffer_format(out, ",%u,%u,,", wait->stack, wait->program_stack);
    put_text(out, words);
    put_number(out, wait->peer > 0, (uint64_t)wait->peer);
    buffer_text(out, ",,,,,");
    put_text(out, wait->object);
    buffer_char(out, '\n');
}

static void count_row(struct row_tally *tally, struct reading numbers)
{
    tally->rows++;
    tally->check = recording_check(tally->check, &numbers);
}

static void put_share(struct buffer *out, uint64_t time_ns, const struct wait_share *share)
{
    put_start(out, "blocked", time_ns, share->task);
    put_number(out, true, share->ns);
    put_number(out, true, share->wait);
    put_number(out, true, share->samples);
    buffer_char(out, ',');
    put_number(out, share->arrivals > 0, share->arrivals);
    put_number(out, share->holder > 0, (uint64_t)share->holder);
    put_number(out, share->holder_wait > 0, share->holder_wait);
    put_number(out, share->stays_from_ns > 0, share->stays_from_ns);
    buffer_text(out, ",,\n");
}

void put_wait_rows(struct buffer *out, size_t *written, const struct frame *frame,
                   struct row_tally *tally)
{
    const struct wait_shares *shares = &frame->waits;

    if (*written < WAITS_RESERVED)
        *written = WAITS_RESERVED;
    for (; shares->table && *written < shares->table->count; ++*written)
        put_wait(out, wait_table_get(shares->table, (uint32_t)*written), *written);
    for (size_t i = 0; i < shares->count; i++) {
        const struct wait_share *share = &shares->items[i];
        put_share(out, frame->time_ns, share);
        count_row(tally, (struct reading){share->ns, share->wait, share->samples, 0});
    }
    for (size_t i = 0; i < frame->residents.count; i++) {
        const struct resident *resident = &frame->residents.items[i];
        put_start(out, "resident", frame->time_ns, resident->task);
        put_number(out, true, resident->bytes);
        buffer_text(out, ",,,,,,,,,\n");
        count_row(tally, (struct reading){.value = resident->bytes});
    }
}

#include "io/recording/stack_rows.h"

#include "io/recording/wait_rows.h"

static void put_symbol(struct buffer *out, const struct stack_table *table, size_t id)
{
    const struct stack_frame *frame = &table->frames.items[id];
    const struct function *function = &table->functions.items[frame->function];

    if (*frame->file) {
        buffer_format(out, "source,,%zu,,%u,,,,,,,,,", id, frame->line);
        put_text(out, frame->file);
        buffer_char(out, '\n');
    }
    buffer_format(out, "symbol,,%zu,", id);
    put_text(out, function->module);
    buffer_format(out, ",,,,%s,,,,,,", frame->inlined ? "inlined" : "");
    put_text(out, function->name);
    buffer_char(out, '\n');
}

static void put_definitions(struct buffer *out, struct stacks_written *written,
                            const struct stack_table *table)
{
    if (written->frames == 0)
        written->frames = written->stacks = STACKS_RESERVED;
    for (; written->renamed < table->renamed.count; written->renamed++)
        if (table->renamed.items[written->renamed] < written->frames)
            put_symbol(out, table, table->renamed.items[written->renamed]);
    for (; written->frames < table->frames.count; written->frames++)
        put_symbol(out, table, written->frames);
    for (; written->stacks < table->stacks.count; written->stacks++) {
        const struct stack *stack = &table->stacks.items[written->stacks];
        buffer_format(out, "stack,,%zu,,%u,%u,,,,,,,,\n", written->stacks, stack->frame,
                      stack->caller);
    }
}

/* The rest of a row whose three numbers count towards the frame's check. */
static void put_checked(struct buffer *out, const char *key, struct reading numbers,
                        struct row_tally *tally)
{
    put_text(out, key);
    put_number(out, true, numbers.value);
    put_number(out, true, numbers.enabled);
    put_number(out, true, numbers.running);
    buffer_text(out, ",,,,,,,\n");
    tally->rows++;
    tally->check = recording_check(tally->check, &numbers);
}

void put_stack_rows(struct buffer *out, struct stacks_written *written, const struct frame *frame,
                    struct row_tally *tally)
{
    const struct stack_samples *samples = &frame->stacks;
    const struct sampling *sampling = &samples->sampling;

    if (samples->table)
        put_definitions(out, written, samples->table);
    if (sampling->hz) {
        put_start(out, "sampling", frame->time_ns, 0);
        put_checked(out, sampling->event,
                    (struct reading){sampling->hz, sampling->lost, sampling->throttled, 0}, tally);
    }
    for (size_t i = 0; i < samples->count; i++) {
        const struct stack_sample *sample = &samples->items[i];
        put_start(out, "sample", frame->time_ns, sample->task);
        put_checked(out, sample->blocked ? "blocked" : "running",
                    (struct reading){sample->weight, sample->stack, sample->count, 0}, tally);
    }
    put_wait_rows(out, &written->waits, frame, tally);
}

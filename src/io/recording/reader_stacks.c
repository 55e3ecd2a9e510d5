/* The rows of stacks and samples. */
#include "core/text.h"
#include "io/recording/reader_rows.h"

#include <strings.h>

struct stack_table *reader_stack_table(struct reader *reader)
{
    if (!reader->stacks.table)
        reader->frame.stacks.table = reader->stacks.table = stack_table_new();
    return reader->stacks.table;
}

/* After a seek, the table has the definitions already. */
static bool is_new_definition(struct reader *reader)
{
    if (reader->csv.place.offset <= reader->stacks.defined_to)
        return false;
    reader->stacks.defined_to = reader->csv.place.offset;
    return true;
}

static bool out_of_order(const char *what, uint64_t id, struct error *error)
{
    return error_set(error, ERROR_USAGE,
                     "%s %llu is out of order, or past the limit: rows were sorted or removed",
                     what, (unsigned long long)id);
}

bool reader_take_source(struct reader *reader, struct error *error)
{
    struct recorded_stacks *stacks = &reader->stacks;

    text_copy(stacks->source, sizeof stacks->source, cell_text(reader, FIELD_TEXT));
    return cell_number(reader, FIELD_ID, UINT32_MAX, &stacks->source_of, error) &&
           cell_number(reader, FIELD_VALUE, UINT32_MAX, &stacks->line, error);
}

bool reader_take_symbol(struct reader *reader, struct error *error)
{
    struct recorded_stacks *stacks = &reader->stacks;
    uint64_t id;

    if (!cell_number(reader, FIELD_ID, UINT32_MAX, &id, error))
        return false;
    bool has_source = stacks->source_of == id;
    const struct frame_name name = {cell_text(reader, FIELD_TEXT), cell_text(reader, FIELD_KEY),
                                    has_source ? stacks->source : NULL,
                                    has_source ? (uint32_t)stacks->line : 0,
                                    strcasecmp(reader->csv.cells[FIELD_STATE], "inlined") == 0};
    stacks->source_of = 0;
    return !is_new_definition(reader) ||
           stack_table_set_frame(reader_stack_table(reader), id, &name) ||
           out_of_order("symbol", id, error);
}

bool reader_take_stack(struct reader *reader, struct error *error)
{
    struct stack_table *table = reader_stack_table(reader);
    uint64_t id, frame, caller;

    if (!cell_number(reader, FIELD_ID, UINT32_MAX, &id, error) ||
        !cell_number(reader, FIELD_VALUE, UINT32_MAX, &frame, error) ||
        !cell_number(reader, FIELD_ENABLED, UINT32_MAX, &caller, error))
        return false;
    return !is_new_definition(reader) ||
           (id == table->stacks.count && caller < id && frame > 0 && frame < table->frames.count &&
            stack_table_call(table, (uint32_t)caller, (uint32_t)frame) == id) ||
           out_of_order("stack", id, error);
}

bool reader_take_checked(struct reader *reader, uint64_t most_value, struct reading *numbers,
                         struct error *error)
{
    if (!cell_number(reader, FIELD_VALUE, most_value, &numbers->value, error) ||
        !cell_number(reader, FIELD_ENABLED, UINT32_MAX, &numbers->enabled, error) ||
        !cell_number(reader, FIELD_RUNNING, UINT32_MAX, &numbers->running, error))
        return false;
    reader->rows++;
    reader->check = recording_check(reader->check, numbers);
    return true;
}

bool reader_take_sampling(struct reader *reader, struct error *error)
{
    struct sampling *sampling = &reader->frame.stacks.sampling;
    struct reading numbers;

    reader_stack_table(reader);
    if (!reader_take_checked(reader, UINT32_MAX, &numbers, error))
        return false;
    *sampling = (struct sampling){
        .hz = (uint32_t)numbers.value, .lost = numbers.enabled, .throttled = numbers.running};
    text_copy(sampling->event, sizeof sampling->event, cell_text(reader, FIELD_KEY));
    return true;
}

bool reader_take_sample(struct reader *reader, struct error *error)
{
    static const char *const states[] = {"running", "blocked", NULL};
    int state = cell_choose(reader->csv.cells[FIELD_KEY], states, "kind of sample", error);
    struct reading numbers;
    uint64_t task;

    if (state < 0 || !cell_number(reader, FIELD_ID, INT64_MAX, &task, error) ||
        !reader_take_checked(reader, INT64_MAX, &numbers, error))
        return false;
    if (numbers.enabled == STACK_NONE ||
        numbers.enabled >= reader_stack_table(reader)->stacks.count)
        return error_set(error, ERROR_USAGE, "a sample's stack is not defined: rows were removed");
    stack_samples_add(&reader->frame.stacks,
                      &(struct stack_sample){task, numbers.value, (uint32_t)numbers.enabled,
                                             (uint32_t)numbers.running, state == 1});
    return true;
}

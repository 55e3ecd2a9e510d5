/* The rows of waits and resident sizes. */
#include "core/memory.h"
#include "io/recording/reader_rows.h"

#include <limits.h>
#include <string.h>

static struct wait_table *table_of(struct reader *reader)
{
    if (!reader->waits)
        reader->frame.waits.table = reader->waits = wait_table_new(reader_stack_table(reader));
    return reader->waits;
}

/* The words are its kind, its cause and maybe its call. */
static bool parse_words(char *words, struct wait *wait, struct error *error)
{
    int kind = cell_choose(strsep(&words, " "), wait_kind_names, "kind of wait", error);
    int cause = kind < 0 ? -1
                         : cell_choose(words ? strsep(&words, " ") : "none", wait_cause_names,
                                       "cause of a wait", error);

    wait->kind = (enum wait_kind)kind;
    wait->cause = (enum wait_cause)cause;
    wait->call = words;
    return cause >= 0;
}

bool reader_take_wait(struct reader *reader, struct error *error)
{
    struct wait_table *table = table_of(reader);
    uint64_t id, stack, program_stack, peer, last_stack = table->stacks->stacks.count - 1;
    struct wait wait = {.doing = cell_text(reader, FIELD_KEY),
                        .object = cell_text(reader, FIELD_TEXT)};

    if (!cell_number(reader, FIELD_ID, UINT32_MAX, &id, error) ||
        !cell_number(reader, FIELD_VALUE, last_stack, &stack, error) ||
        !cell_number(reader, FIELD_ENABLED, last_stack, &program_stack, error) ||
        !cell_number(reader, FIELD_PID, INT_MAX, &peer, error) ||
        !parse_words(cell_text(reader, FIELD_STATE), &wait, error))
        return false;
    wait.stack = (uint32_t)stack;
    wait.program_stack = (uint32_t)program_stack;
    wait.peer = (int)peer;
    /* After a seek, the table has it already. */
    return id < table->count || wait_table_add(table, &wait) == id ||
           error_set(error, ERROR_USAGE,
                     "wait %llu is out of order, or past the limit: rows were sorted or removed",
                     (unsigned long long)id);
}

bool reader_take_blocked(struct reader *reader, struct error *error)
{
    uint64_t last_wait = table_of(reader)->count - 1, task, arrivals, holder, holder_wait, from_ns;
    struct reading numbers;

    if (!cell_number(reader, FIELD_ID, INT64_MAX, &task, error) ||
        !reader_take_checked(reader, INT64_MAX, &numbers, error) ||
        !cell_number(reader, FIELD_PID, UINT32_MAX, &arrivals, error) ||
        !cell_number(reader, FIELD_TID, INT_MAX, &holder, error) ||
        !cell_number(reader, FIELD_PPID, UINT32_MAX, &holder_wait, error) ||
        !cell_number(reader, FIELD_BORN, INT64_MAX, &from_ns, error))
        return false;
    if (numbers.enabled == WAIT_NONE || numbers.enabled > last_wait || holder_wait > last_wait)
        return error_set(error, ERROR_USAGE, "a thread's wait is not defined: rows were removed");
    *LIST_PUSH(&reader->frame.waits) = (struct wait_share){
        .task = task,
        .ns = numbers.value,
        .wait = (uint32_t)numbers.enabled,
        .samples = (uint32_t)numbers.running,
        .arrivals = (uint32_t)arrivals,
        .holder = (int)holder,
        .holder_wait = (uint32_t)holder_wait,
        .stays_from_ns = from_ns,
    };
    return true;
}

bool reader_take_resident(struct reader *reader, struct error *error)
{
    struct reading numbers;
    uint64_t task;

    if (!cell_number(reader, FIELD_ID, INT64_MAX, &task, error) ||
        !reader_take_checked(reader, INT64_MAX, &numbers, error))
        return false;
    *LIST_PUSH(&reader->frame.residents) = (struct resident){task, numbers.value};
    return true;
}

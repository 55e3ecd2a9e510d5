#include "core/rows/row.h"

const struct row_kind_info row_kinds[ROW_KINDS] = {
    [ROW_THREAD] = {"thread", "THREAD", .groups_threads = true, .adds_up = true},
    [ROW_POOL] = {"pool", "POOL", .groups_threads = true, .is_set = true, .adds_up = true},
    [ROW_PROCESS] = {"process", "PROCESS", .groups_threads = true, .is_set = true, .adds_up = true},
    [ROW_PROGRAM] = {"program", "PROGRAM", .groups_threads = true, .is_set = true,
                     .of_processes = true, .adds_up = true},
    [ROW_CGROUP] = {"cgroup", "CGROUP", .groups_threads = true, .is_set = true,
                    .of_processes = true, .adds_up = true},
    [ROW_UNATTRIBUTED] = {"unattributed", .adds_up = true},
    [ROW_REGION] = {"region", .has_calls = true},
    [ROW_GC] = {"gc", .has_calls = true, .is_unique = true},
    [ROW_MUTATOR] = {"mutator", .is_unique = true},
    [ROW_TOTAL] = {"total", .is_unique = true},
};

const char *row_cmdline(const struct row *row)
{
    bool has_process = (row->kind == ROW_THREAD || row->kind == ROW_PROCESS) && row->task;

    return has_process && row->task->process->text ? row->task->process->text : "";
}

size_t row_count(const struct row *row)
{
    return row->kind == ROW_POOL               ? row->members
           : row_kinds[row->kind].of_processes ? row->processes
                                               : 0;
}

unsigned row_flags(const struct row *row, const struct columns *columns)
{
    unsigned flags = row->flags;

    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        enum value_state state = row_value(row, column).state;
        if (state == VALUE_PARTIAL)
            flags |= TASK_PARTIAL;
        if (state == VALUE_SCALED && column_crosses_groups(column, columns->schema))
            flags |= ROW_CROSSED;
        if (state == VALUE_SAMPLED)
            flags |= ROW_SAMPLED;
    }
    return flags;
}

const char *row_flag_name(unsigned flag)
{
    static const char *const names[] = {"exited",    "partial", "uncounted",
                                        "collector", "crossed", "sampled"};

    return names[__builtin_ctz(flag)];
}

void row_write_flags(struct buffer *out, unsigned flags)
{
    for (; flags; flags &= flags - 1) {
        buffer_text(out, row_flag_name(flags & -flags));
        buffer_text(out, flags & (flags - 1) ? " " : "");
    }
}

const char *row_kind_name(enum row_kind kind)
{
    return row_kinds[kind].name;
}

void row_values_pad(struct value *to, size_t count, const struct value *from, size_t known)
{
    for (size_t i = 0; i < count; i++)
        to[i] = i < known ? from[i] : (struct value){.state = VALUE_NOT_COUNTED, .missed = 1};
}

void row_values_of_idle_region(const struct model *model, const struct task *task,
                               struct value *values)
{
    for (size_t i = 0; i < model->schema->count; i++) {
        struct value total = model_task_total(model, task, i);
        values[i] = (struct value){.state = value_known(&total) ? VALUE_EXACT : total.state};
    }
}

struct value row_value(const struct row *row, const struct column *column)
{
    if (!column->metric)
        return row->values[column->event];
    return column_evaluate(column, row->values, row->seconds);
}

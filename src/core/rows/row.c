#include "core/rows/row.h"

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
    }
    return flags;
}

const char *row_flag_name(unsigned flag)
{
    static const char *const names[] = {"exited", "partial", "uncounted", "collector", "crossed"};

    return names[__builtin_ctz(flag)];
}

const char *row_kind_name(enum row_kind kind)
{
    static const char *const names[ROW_KINDS] = {"thread", "pool", "process", "unattributed",
                                                 "region", "gc",   "mutator", "total"};

    return names[kind];
}

struct value row_value(const struct row *row, const struct column *column)
{
    if (!column->metric)
        return row->values[column->event];
    return formula_evaluate(&column->formula, row->values, row->seconds);
}

#include "core/rows/advice.h"

#include "core/rows/present.h"

#include <strings.h>

/* Shares that were counted at different times miss 100 by a little; more is a faulty counter. */
#define SUM_MOST 125

/* The text of a part that says whether it is most of `whole`; else that of `whole` itself. */
static const char *refine(const struct catalog *catalog, const struct metric *whole, double share,
                          advice_lookup *lookup, const void *context)
{
    for (size_t i = 0; i < catalog->metrics.count; i++) {
        const struct metric *part = &catalog->metrics.items[i];
        if (strcasecmp(part->part_of, whole->name) != 0)
            continue;
        struct value value = lookup(context, part);
        const char *text = value.amount >= share / 2 ? part->advice : part->rest_advice;
        if (value_known(&value) && *text)
            return text;
    }
    return whole->advice;
}

bool advice_write(struct buffer *out, const struct catalog *catalog, advice_lookup *lookup,
                  const void *context)
{
    const struct metric *largest = NULL;
    struct value most = {0};
    double sum = 0;

    for (size_t i = 0; i < catalog->metrics.count; i++) {
        const struct metric *metric = &catalog->metrics.items[i];
        if (!*metric->advice || *metric->part_of)
            continue;
        struct value value = lookup(context, metric);
        if (!value_known(&value))
            continue;
        sum += value.amount;
        if (value.amount > most.amount) {
            most = value;
            largest = metric;
        }
    }
    if (!largest || most.amount < 100 - sum || sum > SUM_MOST)
        return false;
    buffer_format(out, "%s%.0f%% %s", present_derived_mark(most.state), most.amount,
                  refine(catalog, largest, most.amount, lookup, context));
    return true;
}

struct row_columns {
    const struct row *row;
    const struct columns *columns;
};

static struct value look_in_row(const void *context, const struct metric *metric)
{
    const struct row_columns *in = context;
    int index = columns_find(in->columns, metric->name);

    return index < 0 ? (struct value){.state = VALUE_NOT_COUNTED}
                     : row_value(in->row, &in->columns->items[index]);
}

bool advice_for_row(struct buffer *out, const struct row *row, const struct columns *columns)
{
    return advice_write(out, columns->catalog, look_in_row, &(struct row_columns){row, columns});
}

#include "collect/waits/waits.h"

bool waits_are_counted(const struct schema *schema)
{
    return schema_counts_kind(schema, GENERIC_WAIT) || schema_counts_kind(schema, GENERIC_LEVEL);
}

void waits_follow_plans(struct waits *waits, struct thread_table *table, uint64_t tick_ns)
{
    const struct schema *schema = thread_table_chain(table)->schema;

    if (!waits->residents.table && schema_counts_kind(schema, GENERIC_LEVEL))
        resident_listen(&waits->residents, table, waits->is_benchmark);
    if (!waits->sampler && schema_counts_kind(schema, GENERIC_WAIT)) {
        if (!waits->context.table)
            waits->context.table = wait_table_new(unwinder_table(waits->context.unwinder));
        waits->sampler = wait_sampler_new(table, &waits->context);
    }
    if (waits->sampler)
        wait_sampler_follow_plans(waits->sampler, tick_ns);
}

void waits_end(struct waits *waits)
{
    wait_sampler_free(waits->sampler);
    waits->sampler = NULL;
    resident_close(&waits->residents);
}

void waits_free(struct waits *waits)
{
    waits_end(waits);
    wait_table_free(waits->context.table);
    waits->context.table = NULL;
}

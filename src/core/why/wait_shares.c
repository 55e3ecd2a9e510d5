#include "core/why/wait_shares.h"

#include "core/memory.h"

#include <stdlib.h>

void wait_shares_append(struct wait_shares *shares, const struct wait_shares *more)
{
    if (more->table)
        shares->table = more->table;
    for (size_t i = 0; i < more->count; i++)
        *LIST_PUSH(shares) = more->items[i];
}

void wait_shares_free(struct wait_shares *shares)
{
    free(shares->items);
    *shares = (struct wait_shares){0};
}

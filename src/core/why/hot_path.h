/* Where most of the weight of some stacks is, in a few frames. */
#ifndef PPTOP_CORE_WHY_HOT_PATH_H
#define PPTOP_CORE_WHY_HOT_PATH_H

#include "core/buffer.h"
#include "core/why/profile.h"

struct hot_path {
    struct buffer text; /* "memcpy < parse (app.c:12) < main"; empty if nothing stands out */
    double pct;         /* of the weight */
    bool is_spread;     /* the weight is in many functions below the first of `text` */
};

/*
 * The hottest innermost function and its usual callers, leaving out those in libraries if the
 * program's own follow; or else the innermost function that has most of the weight below it.
 * The caller frees `text`.
 */
struct hot_path hot_path_find(const struct profile *profile);
bool hot_path_is_named(const struct stack_table *table, uint32_t function);
/* The stack from its innermost frame that has a name; STACK_NONE if none has. */
uint32_t hot_path_first_named(const struct stack_table *table, uint32_t stack);

#endif

/* Formulas: what compiles gives a finite amount, or is undefined. */
#include "core/events/formula.h"
#include "fuzzing.h"

#include <math.h>

/* "f" is the formula itself, and "g" another. */
static bool find_operand(void *context, const char *name, struct operand *operand,
                         struct error *error)
{
    (void)error;
    operand->formula = strcmp(name, "f") == 0 ? context : strcmp(name, "g") == 0 ? "a / bb" : NULL;
    operand->event = (int)(strlen(name) % 4);
    return true;
}

static void fuzz_text(const char *text)
{
    const struct value events[] = {{.state = VALUE_DENIED},
                                   {.amount = 1e300},
                                   {.amount = 3, .state = VALUE_SCALED},
                                   {.amount = 0}};
    struct formula formula = {0};
    struct error error;

    if (formula_compile(&formula, text, find_operand, (void *)text, &error)) {
        struct value value = formula_evaluate(&formula, events, 0.5);
        assert(value_known(&value) ? isfinite(value.amount) : value.state == VALUE_UNDEFINED);
    }
    formula_free(&formula);
}

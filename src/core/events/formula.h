/*
 * Formulas: numbers, names, `interval`, + - * /, parentheses, min() and max(). A hyphen inside a
 * name belongs to the name, and any event can be written in double quotes.
 */
#ifndef PPTOP_CORE_EVENTS_FORMULA_H
#define PPTOP_CORE_EVENTS_FORMULA_H

#include "core/error.h"
#include "core/value.h"

/* The length of an interval in which nothing was timed: a pause, or a simulated run. */
#define SECONDS_OF_NO_TIME 1e-9

enum { FORMULA_TEXT_MAX = 1024, FORMULA_DEPTH_MAX = 32, FORMULA_STEPS_MAX = 256 };

enum step_kind {
    STEP_NUMBER,
    STEP_EVENT,
    STEP_INTERVAL,
    STEP_NEGATE,
    STEP_ADD,
    STEP_SUBTRACT,
    STEP_MULTIPLY,
    STEP_DIVIDE,
    STEP_MIN,
    STEP_MAX,
};

struct step {
    enum step_kind kind;
    int event;
    double number;
};

/* In postfix order, with other metrics written out. */
struct formula {
    struct step *items;
    size_t count, capacity;
};

/* What a name stands for: an event's index, or else another formula. */
struct operand {
    int event;
    const char *formula;
};

typedef bool formula_lookup(void *context, const char *name, struct operand *operand,
                            struct error *error);

/* Fills an all-zero `formula`, which the caller frees also after a failure. */
bool formula_compile(struct formula *formula, const char *text, formula_lookup *lookup,
                     void *context, struct error *error);
/* The syntax alone. */
bool formula_check(const char *text, struct error *error);
/* As good as its worst operand. An unknown one, or a division by zero, makes it undefined. */
struct value formula_evaluate(const struct formula *formula, const struct value *events,
                              double seconds);
/* False if a higher count can never make it lower, so that lower bounds give a lower bound. */
bool formula_may_fall(const struct formula *formula);
void formula_free(struct formula *formula);

#endif

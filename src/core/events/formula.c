#include "core/events/formula.h"

#include "core/memory.h"
#include "core/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct compiler {
    const char *text, *at;
    int depth;
    struct formula *formula;
    formula_lookup *lookup;
    void *context;
    struct error *error;
};

static bool compile_text(const struct compiler *outer, const char *text);
static bool parse_sum(struct compiler *compiler);

static bool fail(const struct compiler *compiler, const char *problem)
{
    return error_at(compiler->error, compiler->text, (size_t)(compiler->at - compiler->text),
                    problem);
}

static bool emit(struct compiler *compiler, struct step step)
{
    if (compiler->formula->count == FORMULA_STEPS_MAX)
        return fail(compiler, "a formula is limited to 256 operands and operators; simplify it");
    *LIST_PUSH(compiler->formula) = step;
    return true;
}

static char peek(struct compiler *compiler)
{
    while (isspace((unsigned char)*compiler->at))
        compiler->at++;
    return *compiler->at;
}

static bool take(struct compiler *compiler, char c)
{
    if (peek(compiler) != c)
        return false;
    compiler->at++;
    return true;
}

static bool is_name_char(char c)
{
    return isalnum((unsigned char)c) || (c && strchr("_.:#", c));
}

static bool parse_call(struct compiler *compiler, enum step_kind kind)
{
    if (!parse_sum(compiler))
        return false;
    while (take(compiler, ','))
        if (!parse_sum(compiler) || !emit(compiler, (struct step){.kind = kind}))
            return false;
    return take(compiler, ')') || fail(compiler, "expected ',' or ')'");
}

static bool emit_name(struct compiler *compiler, const char *start, size_t length)
{
    char name[FORMULA_TEXT_MAX + 1];
    struct operand operand = {0};

    text_copy(name, length + 1, start);
    if (take(compiler, '(')) {
        if (strcasecmp(name, "min") == 0 || strcasecmp(name, "max") == 0)
            return parse_call(compiler, strcasecmp(name, "min") == 0 ? STEP_MIN : STEP_MAX);
        compiler->at = start;
        return fail(compiler, "unknown function; there are min and max");
    }
    if (strcasecmp(name, "interval") == 0)
        return emit(compiler, (struct step){.kind = STEP_INTERVAL});
    if (!compiler->lookup(compiler->context, name, &operand, compiler->error))
        return false;
    if (operand.formula)
        return compile_text(compiler, operand.formula);
    return emit(compiler, (struct step){.kind = STEP_EVENT, .event = operand.event});
}

static bool parse_operand(struct compiler *compiler)
{
    char first = peek(compiler);
    const char *start = compiler->at;

    if (isdigit((unsigned char)first) || (first == '.' && isdigit((unsigned char)start[1]))) {
        char *end;
        double number = strtod(start, &end);
        compiler->at = end;
        return emit(compiler, (struct step){.kind = STEP_NUMBER, .number = number});
    }
    if (first == '"') {
        const char *end = strchr(start + 1, '"');
        if (!end)
            return fail(compiler, "this quote is never closed");
        compiler->at = end + 1;
        return emit_name(compiler, start + 1, (size_t)(end - start - 1));
    }
    if (!isalpha((unsigned char)first) && first != '_')
        return fail(compiler, "expected a number, a name or '('");
    while (is_name_char(*compiler->at) || (*compiler->at == '-' && is_name_char(compiler->at[1])))
        compiler->at++;
    return emit_name(compiler, start, (size_t)(compiler->at - start));
}

static bool parse_factor(struct compiler *compiler)
{
    bool ok;

    if (++compiler->depth > FORMULA_DEPTH_MAX)
        return fail(compiler,
                    "nested more than 32 deep, or a metric is defined by itself; simplify it");
    if (take(compiler, '-'))
        ok = parse_factor(compiler) && emit(compiler, (struct step){.kind = STEP_NEGATE});
    else if (take(compiler, '('))
        ok = parse_sum(compiler) && (take(compiler, ')') || fail(compiler, "expected ')'"));
    else
        ok = parse_operand(compiler);
    compiler->depth--;
    return ok;
}

static bool parse_product(struct compiler *compiler)
{
    bool ok = parse_factor(compiler);

    while (ok && (peek(compiler) == '*' || peek(compiler) == '/')) {
        enum step_kind kind = *compiler->at++ == '*' ? STEP_MULTIPLY : STEP_DIVIDE;
        ok = parse_factor(compiler) && emit(compiler, (struct step){.kind = kind});
    }
    return ok;
}

static bool parse_sum(struct compiler *compiler)
{
    bool ok = parse_product(compiler);

    while (ok && (peek(compiler) == '+' || peek(compiler) == '-')) {
        enum step_kind kind = *compiler->at++ == '+' ? STEP_ADD : STEP_SUBTRACT;
        ok = parse_product(compiler) && emit(compiler, (struct step){.kind = kind});
    }
    return ok;
}

static bool compile_text(const struct compiler *outer, const char *text)
{
    struct compiler compiler = *outer;

    compiler.text = compiler.at = text;
    if (strnlen(text, FORMULA_TEXT_MAX + 1) > FORMULA_TEXT_MAX)
        return error_set(compiler.error, ERROR_USAGE,
                         "a formula is limited to %d characters; shorten it", FORMULA_TEXT_MAX);
    return parse_sum(&compiler) && (!peek(&compiler) || fail(&compiler, "expected an operator"));
}

bool formula_compile(struct formula *formula, const char *text, formula_lookup *lookup,
                     void *context, struct error *error)
{
    const struct compiler compiler = {
        .formula = formula, .lookup = lookup, .context = context, .error = error};

    return compile_text(&compiler, text);
}

static bool accept_name(void *context, const char *name, struct operand *operand,
                        struct error *error)
{
    (void)context, (void)name, (void)operand, (void)error;
    return true;
}

bool formula_check(const char *text, struct error *error)
{
    struct formula formula = {0};
    bool ok = formula_compile(&formula, text, accept_name, NULL, error);

    formula_free(&formula);
    return ok;
}

static double apply(enum step_kind kind, double a, double b)
{
    switch (kind) {
    case STEP_ADD:
        return a + b;
    case STEP_SUBTRACT:
        return a - b;
    case STEP_MULTIPLY:
        return a * b;
    case STEP_DIVIDE:
        return b == 0 ? NAN : a / b;
    case STEP_MIN:
        return fmin(a, b);
    default:
        return fmax(a, b);
    }
}

/* The result takes the worst state, and the running time of the operand that ran least. */
static void inherit_quality(struct value *result, const struct value *operand)
{
    if (operand->state > result->state)
        result->state = operand->state;
    result->running_hidden |= operand->running_hidden;
    result->unbounded |= operand->unbounded;
    if (result->enabled == 0 ||
        operand->running * result->enabled < result->running * operand->enabled) {
        result->enabled = operand->enabled;
        result->running = operand->running;
    }
}

struct value formula_evaluate(const struct formula *formula, const struct value *events,
                              double seconds)
{
    const struct value undefined = {.state = VALUE_UNDEFINED};
    struct value result = {0};
    /* The top of the stack is `result.amount`. */
    double below[FORMULA_STEPS_MAX];
    size_t depth = 0;

    for (const struct step *step = formula->items; step < formula->items + formula->count; step++) {
        if (step->kind == STEP_NEGATE) {
            result.amount = -result.amount;
        } else if (step->kind == STEP_INTERVAL && seconds <= SECONDS_OF_NO_TIME) {
            return (struct value){.state = VALUE_NOT_COUNTED};
        } else if (step->kind < STEP_NEGATE) {
            below[depth++] = result.amount;
            result.amount = step->kind == STEP_NUMBER     ? step->number
                            : step->kind == STEP_INTERVAL ? seconds
                                                          : events[step->event].amount;
            if (step->kind == STEP_EVENT)
                inherit_quality(&result, &events[step->event]);
        } else if (depth > 0) {
            result.amount = apply(step->kind, below[--depth], result.amount);
        }
        if (!isfinite(result.amount) || !value_known(&result))
            return undefined;
    }
    return result;
}

struct trend {
    bool varies, may_fall, may_be_negative;
};

static struct trend combine(enum step_kind kind, struct trend a, struct trend b)
{
    struct trend both = {a.varies || b.varies, a.may_fall || b.may_fall,
                         a.may_be_negative || b.may_be_negative};

    if (kind == STEP_SUBTRACT || kind == STEP_DIVIDE)
        both.may_fall |= b.varies;
    if (kind == STEP_MULTIPLY || kind == STEP_DIVIDE)
        both.may_fall |= (a.varies && b.may_be_negative) || (b.varies && a.may_be_negative);
    both.may_be_negative |= kind == STEP_SUBTRACT;
    return both;
}

bool formula_may_fall(const struct formula *formula)
{
    struct trend top = {0}, below[FORMULA_STEPS_MAX];
    size_t depth = 0;

    for (size_t i = 0; i < formula->count; i++) {
        enum step_kind kind = formula->items[i].kind;
        if (kind == STEP_NEGATE) {
            top = combine(STEP_SUBTRACT, (struct trend){0}, top);
        } else if (kind < STEP_NEGATE) {
            below[depth++] = top;
            top = (struct trend){.varies = kind == STEP_EVENT};
        } else if (depth > 0) {
            top = combine(kind, below[--depth], top);
        }
    }
    return top.may_fall;
}

void formula_free(struct formula *formula)
{
    free(formula->items);
    *formula = (struct formula){0};
}

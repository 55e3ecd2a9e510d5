#include "collect/stacks/dwarf_expression.h"

#include "core/memory.h"

#include <dwarf.h>

static bool register_plus(const struct registers *registers, uint64_t number, uint64_t offset,
                          uint64_t *value)
{
    if (IS_X86 && number == REGISTER_RETURN)
        *value = registers->pc;
    else if (!register_get(registers, number, value))
        return false;
    *value += offset;
    return true;
}

/* An operation that takes nothing from the stack. */
static bool operand(const Dwarf_Op *operation, const struct expression_input *input,
                    uint64_t *value)
{
    unsigned atom = operation->atom;

    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        return register_plus(input->registers, atom - DW_OP_breg0, operation->number, value);
    if (atom == DW_OP_bregx)
        return register_plus(input->registers, operation->number, operation->number2, value);
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        *value = atom - DW_OP_lit0;
    else if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        *value = operation->number;
    else if (atom == DW_OP_call_frame_cfa)
        *value = input->frame_address;
    else
        return false;
    return true;
}

static bool combine(unsigned atom, uint64_t *left, uint64_t right)
{
    switch (atom) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left = right < 64 ? *left << right : 0;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    default:
        return false;
    }
}

bool dwarf_expression_run(const Dwarf_Op *operations, size_t count,
                          const struct expression_input *input, uint64_t *result, bool *is_value)
{
    uint64_t stack[16];
    size_t depth = 0;

    *is_value = false;
    for (const Dwarf_Op *operation = operations; operation < operations + count; operation++) {
        if (depth < COUNT_OF(stack) && operand(operation, input, &stack[depth])) {
            depth++;
            continue;
        }
        if (depth == 0)
            return false;
        uint64_t *top = &stack[depth - 1];
        if (operation->atom == DW_OP_plus_uconst) {
            *top += operation->number;
        } else if (operation->atom == DW_OP_stack_value) {
            *is_value = true;
        } else if (operation->atom == DW_OP_deref) {
            if (!thread_memory_word(input->memory, *top, top))
                return false;
        } else if (depth-- < 2 || !combine(operation->atom, top - 1, *top)) {
            return false;
        }
    }
    if (depth == 0)
        return false;
    *result = stack[depth - 1];
    return true;
}

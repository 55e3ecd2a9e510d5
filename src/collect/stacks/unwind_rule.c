#include "collect/stacks/unwind_rule.h"

#include "collect/stacks/dwarf_expression.h"
#include "core/memory.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

static void keep_saved(struct unwind_rule *rule, const struct saved_register *saved, size_t count)
{
    rule->count = count;
    rule->saved = memcpy(mem_alloc(count, sizeof *saved), saved, count * sizeof *saved);
}

static struct saved_register by_expression(unsigned number, const Dwarf_Op *operations,
                                           size_t count)
{
    return (struct saved_register){.number = (uint8_t)number,
                                   .kind = SAVED_BY_EXPRESSION,
                                   .operations = count <= UINT8_MAX ? (uint8_t)count : 0,
                                   .expression = operations};
}

static struct saved_register copy_of(unsigned number, uint64_t base, uint64_t offset)
{
    return (struct saved_register){.number = (uint8_t)number,
                                   .kind = SAVED_COPY,
                                   .base = base < REGISTERS ? (uint8_t)base : REGISTERS,
                                   .offset = (int32_t)offset};
}

/* libdw gives the simple rules as short expressions in the caller's memory. */
static struct saved_register simplify(unsigned number, const Dwarf_Op *operations, size_t count)
{
    bool has_offset = count > 1 && operations[1].atom == DW_OP_plus_uconst;

    if (operations[0].atom == DW_OP_regx)
        return copy_of(number, operations[0].number, 0);
    if (operations[count - 1].atom == DW_OP_stack_value)
        return copy_of(number, REGISTERS, 0);
    return (struct saved_register){.number = (uint8_t)number,
                                   .kind = SAVED_IN_FRAME,
                                   .offset = has_offset ? (int32_t)operations[1].number : 0};
}

static bool read_frame(struct unwind_rule *rule, Dwarf_Frame *frame)
{
    struct saved_register saved[REGISTERS];
    Dwarf_Op simple[3], *operations;
    size_t count, saved_count = 0;
    bool is_signal;

    if (libdw.dwarf_frame_info(frame, NULL, NULL, &is_signal) < 0 ||
        libdw.dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0)
        return false;
    rule->frame_address = count == 1 && operations->atom == DW_OP_bregx
                              ? copy_of(REGISTER_SP, operations->number, operations->number2)
                              : by_expression(REGISTER_SP, operations, count);
    rule->kind = is_signal ? RULE_SIGNAL : RULE_CALL;
    for (unsigned number = 0; number < REGISTERS; number++) {
        if (libdw.dwarf_frame_register(frame, (int)number, simple, &operations, &count) != 0)
            saved[saved_count++] = copy_of(number, REGISTERS, 0);
        else if (count > 0 && operations != simple)
            saved[saved_count++] = by_expression(number, operations, count);
        else if (count > 0 && number != REGISTER_SP)
            saved[saved_count++] = simplify(number, operations, count);
        else if (count == 0 && operations && number == REGISTER_RETURN)
            rule->kind = RULE_OUTERMOST;
    }
    keep_saved(rule, saved, saved_count);
    return true;
}

bool unwind_rule_read(struct unwind_rule *rule, Dwarf_CFI *table, uint64_t address)
{
    Dwarf_Frame *frame;

    if (!table || libdw.dwarf_cfi_addrframe(table, address, &frame) != 0)
        return false;
    bool found = read_frame(rule, frame);
    free(frame);
    return found;
}

void unwind_rule_for_size(struct unwind_rule *rule, int32_t frame_size)
{
    int32_t pushed = IS_X86 ? 8 : 0, return_at = IS_X86 ? -8 : -frame_size;
    const struct saved_register saved[] = {{.number = REGISTER_RETURN, .offset = return_at},
                                           {.number = REGISTER_FP, .offset = return_at - 8}};

    rule->kind = RULE_CALL;
    rule->frame_address = copy_of(REGISTER_SP, REGISTER_SP, (uint64_t)frame_size + pushed);
    keep_saved(rule, saved, frame_size > 0 ? 2 : IS_X86);
}

static bool recover(const struct saved_register *saved, const struct expression_input *input,
                    uint64_t *value)
{
    uint64_t offset = (uint64_t)(int64_t)saved->offset;
    bool is_value;

    if (saved->kind == SAVED_IN_FRAME)
        return thread_memory_word(input->memory, input->frame_address + offset, value);
    if (saved->kind == SAVED_BY_EXPRESSION)
        return dwarf_expression_run(saved->expression, saved->operations, input, value,
                                    &is_value) &&
               (is_value || thread_memory_word(input->memory, *value, value));
    if (!register_get(input->registers, saved->base, value))
        return false;
    *value += offset;
    return true;
}

static bool find_frame_address(const struct unwind_rule *rule, struct expression_input *input)
{
    const struct saved_register *address = &rule->frame_address;
    bool is_value;
    uint64_t fp;

    /* On arm64 the frame pointer points at the place where the caller's is saved. */
    for (size_t i = 0; input->registers->sp_is_guessed && i < rule->count; i++)
        if (rule->saved[i].number == REGISTER_FP && rule->saved[i].kind == SAVED_IN_FRAME &&
            register_get(input->registers, REGISTER_FP, &fp)) {
            input->frame_address = fp - (uint64_t)(int64_t)rule->saved[i].offset;
            return true;
        }
    if (address->kind == SAVED_BY_EXPRESSION)
        return dwarf_expression_run(address->expression, address->operations, input,
                                    &input->frame_address, &is_value);
    return recover(address, input, &input->frame_address);
}

/* The stack pointer is at the kernel's signal frame, which holds a struct sigcontext. */
static bool leave_signal_frame(struct registers *registers, struct thread_memory *memory)
{
    static const uint8_t x86_order[] = {8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7};
    struct registers caller = {0};
    uint64_t at = registers->values[REGISTER_SP] + (IS_X86 ? 40 : 312), value;

    for (unsigned i = 0; i < (IS_X86 ? COUNT_OF(x86_order) : REGISTERS); i++, at += sizeof value) {
        if (!thread_memory_word(memory, at, &value))
            return false;
        register_set(&caller, IS_X86 ? x86_order[i] : i, value);
    }
    if (!thread_memory_word(memory, at, &caller.pc))
        return false;
    *registers = caller;
    return true;
}

bool unwind_rule_apply(const struct unwind_rule *rule, struct registers *registers,
                       struct thread_memory *memory)
{
    struct expression_input input = {registers, memory, 0};
    struct registers caller = *registers;
    uint64_t value, sp = registers->values[REGISTER_SP];

    if (rule->kind == RULE_NONE)
        return unwind_by_frame_pointer(registers, memory);
    if (rule->kind == RULE_SIGNAL_STACK)
        return leave_signal_frame(registers, memory);
    if (!find_frame_address(rule, &input))
        return false;
    register_set(&caller, REGISTER_SP, input.frame_address);
    for (size_t i = 0; i < rule->count; i++) {
        const struct saved_register *saved = &rule->saved[i];
        /* An epilogue has popped what is saved below the stack pointer; the rule still names it. */
        bool popped = IS_X86 && saved->kind == SAVED_IN_FRAME && !registers->after_call &&
                      input.frame_address + (uint64_t)(int64_t)saved->offset < sp;
        if (popped)
            continue;
        if (recover(saved, &input, &value))
            register_set(&caller, saved->number, value);
        else
            caller.known &= ~(1U << saved->number);
    }
    caller.after_call = rule->kind == RULE_CALL;
    /* A signal handler may have a stack of its own; any other caller's frame is further up. */
    if (!register_get(&caller, REGISTER_RETURN, &value) ||
        (caller.after_call && input.frame_address < sp + (IS_X86 || registers->after_call)))
        return false;
    caller.pc = code_address(value);
    caller.known &= ~(1U << REGISTER_RETURN);
    caller.sp_is_guessed = false;
    *registers = caller;
    return true;
}

bool unwind_by_frame_pointer(struct registers *registers, struct thread_memory *memory)
{
    struct registers caller = {.after_call = true, .sp_is_guessed = IS_ARM};
    uint64_t fp, outer_fp, pc;

    if (!register_get(registers, REGISTER_FP, &fp) || fp < registers->values[REGISTER_SP] ||
        fp % sizeof fp != 0 || !thread_memory_word(memory, fp, &outer_fp) ||
        !thread_memory_word(memory, fp + sizeof fp, &pc))
        return false;
    caller.pc = code_address(pc);
    register_set(&caller, REGISTER_FP, outer_fp);
    register_set(&caller, REGISTER_SP, fp + 2 * sizeof fp);
    *registers = caller;
    return true;
}

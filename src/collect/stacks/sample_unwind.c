#include "collect/stacks/sample_unwind.h"

#include "core/memory.h"

uint64_t sample_registers_wanted(void)
{
    /* x86-64: ax to ip, and r8 to r15. arm64: x0 to x30, sp and pc. */
    return IS_X86 ? 0xff01ff : IS_ARM ? (1ULL << 33) - 1 : 0;
}

static struct registers registers_of(const uint64_t *values)
{
    enum { PC = UINT8_MAX };
    static const uint8_t x86[] = {0, 3, 2, 1, 4, 5, 6, 7, PC, 8, 9, 10, 11, 12, 13, 14, 15};
    struct registers registers = {0};

    for (unsigned i = 0; i < (IS_X86 ? COUNT_OF(x86) : REGISTERS + 1); i++) {
        unsigned number = IS_X86 ? x86[i] : i < REGISTERS ? i : PC;
        if (number == PC)
            registers.pc = values[i];
        else
            register_set(&registers, number, values[i]);
    }
    return registers;
}

static uint32_t stack_of(struct unwinder *unwinder, const struct sampling_record *sample)
{
    struct registers registers =
        sample->registers ? registers_of(sample->registers) : (struct registers){.pc = sample->ip};
    struct thread_memory memory = {
        .bytes = sample->stack, .start = registers.values[REGISTER_SP], .size = sample->stack_size};

    /* A thread that is exiting, or in the middle of an exec, has no stack of its own. */
    if (sample->in_kernel && sample->stack_size == 0)
        return STACK_KERNEL;
    return unwinder_sampled_stack(unwinder, sample->pid, sample->tid, &registers, &memory,
                                  sample->in_kernel);
}

uint32_t sample_unwind(struct unwinder *unwinder, const struct sampling_record *record)
{
    if (record->kind == SAMPLING_SAMPLE)
        return stack_of(unwinder, record);
    if (record->kind == SAMPLING_MAPPED)
        unwinder_mapped(unwinder, record->pid,
                        &(struct mapped_file){record->start, record->start + record->size,
                                              record->offset, record->inode, record->path});
    else if (record->kind == SAMPLING_BIRTH && record->pid != record->parent)
        unwinder_forked(unwinder, record->pid, record->parent);
    else if (record->kind == SAMPLING_EXEC)
        unwinder_executed(unwinder, record->pid);
    return STACK_NONE;
}

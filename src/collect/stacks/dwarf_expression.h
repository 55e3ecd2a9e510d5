/* Runs the DWARF expressions of unwind rules: those of the PLT, signal frames and aligned stacks.
 */
#ifndef PPTOP_COLLECT_STACKS_DWARF_EXPRESSION_H
#define PPTOP_COLLECT_STACKS_DWARF_EXPRESSION_H

#include "collect/stacks/libdw.h"
#include "collect/stacks/registers.h"

struct expression_input {
    const struct registers *registers;
    struct thread_memory *memory;
    uint64_t frame_address;
};

/*
 * `is_value` is false if the result is the address of the value. Fails on a jump, so that it
 * always ends.
 */
bool dwarf_expression_run(const Dwarf_Op *operations, size_t count,
                          const struct expression_input *input, uint64_t *result, bool *is_value);

#endif

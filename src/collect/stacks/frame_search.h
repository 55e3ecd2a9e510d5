/*
 * /proc gives only a blocked thread's stack pointer and address. These find on its stack what the
 * unwind rules need beside them, and accept only a return address that follows a call.
 */
#ifndef PPTOP_COLLECT_STACKS_FRAME_SEARCH_H
#define PPTOP_COLLECT_STACKS_FRAME_SEARCH_H

#include "collect/stacks/address_space.h"

/* x86-64: sets the frame pointer of the function that starts at `function`. */
bool frame_search_pointer(const struct address_space *space, uint64_t function,
                          const struct unwind_rule *rule, struct registers *registers,
                          struct thread_memory *memory);
/*
 * arm64: a function without a frame keeps its return address in a register, so its caller is
 * skipped. Searches the stack upwards of `from`. Sets the registers of the caller's caller, and
 * `*skipped` to the start of the skipped function, or to 0 if it was called through a pointer.
 */
bool frame_search_record(const struct address_space *space, uint64_t from,
                         struct registers *registers, struct thread_memory *memory,
                         uint64_t *skipped);

#endif

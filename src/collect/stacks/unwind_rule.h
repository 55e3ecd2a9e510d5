/* How to get from the registers at one address to those of the caller. */
#ifndef PPTOP_COLLECT_STACKS_UNWIND_RULE_H
#define PPTOP_COLLECT_STACKS_UNWIND_RULE_H

#include "collect/stacks/libdw.h"
#include "collect/stacks/registers.h"

/* Where the caller's value of a register is. The frame address is the caller's stack pointer. */
struct saved_register {
    uint8_t number;
    uint8_t base;       /* SAVED_COPY: the register that holds it */
    uint8_t operations; /* of the expression */
    enum { SAVED_IN_FRAME, SAVED_COPY, SAVED_BY_EXPRESSION } kind : 8;
    int32_t offset;             /* added to the frame address, or to `base` */
    const Dwarf_Op *expression; /* libdw's, and valid as long as its table */
};

enum rule_kind {
    RULE_NONE, /* only the frame pointer can tell */
    RULE_CALL,
    RULE_SIGNAL,       /* the caller was interrupted, and made no call */
    RULE_SIGNAL_STACK, /* the same without a table: the kernel's context is on the stack */
    RULE_OUTERMOST,
};

struct unwind_rule {
    enum rule_kind kind;
    struct saved_register frame_address;
    size_t count;
    struct saved_register *saved; /* other registers keep their values; the caller frees it */
};

/* False if the table, which may be NULL, has no rule for the address. */
bool unwind_rule_read(struct unwind_rule *rule, Dwarf_CFI *table, uint64_t address);
/* For a frame of a known size that Go's compiler has laid out; or with 0, for code without one. */
void unwind_rule_for_size(struct unwind_rule *rule, int32_t frame_size);

/* These leave the registers as they were if they fail. */
bool unwind_rule_apply(const struct unwind_rule *rule, struct registers *registers,
                       struct thread_memory *memory);
bool unwind_by_frame_pointer(struct registers *registers, struct thread_memory *memory);

#endif

/* A thread's registers, by their DWARF numbers, and its memory, as one frame sees them. */
#ifndef PPTOP_COLLECT_STACKS_REGISTERS_H
#define PPTOP_COLLECT_STACKS_REGISTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__)
enum { IS_X86 = 1, IS_ARM = 0 };
enum { REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_RETURN = 16, REGISTERS = 17 };
#elif defined(__aarch64__)
enum { IS_X86 = 0, IS_ARM = 1 };
enum { REGISTER_FP = 29, REGISTER_RETURN = 30, REGISTER_SP = 31, REGISTERS = 32 };
#else
/* On other processors a stack is its innermost frame. */
enum { IS_X86 = 0, IS_ARM = 0 };
enum { REGISTER_FP, REGISTER_RETURN, REGISTER_SP, REGISTERS };
#endif

struct registers {
    uint64_t pc;
    uint64_t values[REGISTERS];
    uint32_t known;  /* a bit for each */
    bool after_call; /* `pc` is a return address, and so may belong to the next line */
    bool
        sp_is_guessed; /* arm64: the callee was left by its frame pointer, which does not tell it */
};

static inline bool register_get(const struct registers *registers, uint64_t number, uint64_t *value)
{
    if (number >= REGISTERS || !(registers->known >> number & 1))
        return false;
    *value = registers->values[number];
    return true;
}

static inline void register_set(struct registers *registers, unsigned number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= 1U << number;
}

/* Without the signature that arm64's pointer authentication adds. */
static inline uint64_t code_address(uint64_t pointer)
{
    return IS_ARM ? pointer & ((1ULL << 48) - 1) : pointer;
}

struct thread_memory {
    /* A copy of a part of it: a sample's stack, or what was last read of a blocked thread. */
    const unsigned char *bytes;
    uint64_t start;
    size_t size;
    /* Only for a blocked thread, whose memory is still as it was. */
    int tid;
    unsigned char *buffer; /* of THREAD_MEMORY_BLOCK bytes */
};

enum { THREAD_MEMORY_BLOCK = 4096 };

bool thread_memory_word(struct thread_memory *memory, uint64_t address, uint64_t *word);

#endif

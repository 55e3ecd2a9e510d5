#include "collect/stacks/frame_search.h"

#include <string.h>

enum {
    WORD = 8,
    SEARCH_MAX = 1 << 14,     /* bytes of stack */
    ARGUMENTS_MAX = 8 * WORD, /* pushed for a call */
    FRAME_MAX = 1 << 20,
};

/* Whether a call ends at `address`. `*target` is 0 if it is not a direct one. */
static bool follows_call(int tid, uint64_t address, uint64_t *target)
{
    unsigned char code[8];
    int32_t last;

    *target = 0;
    if (target_read_memory(tid, address - sizeof code, code, sizeof code) != sizeof code)
        return false;
    memcpy(&last, code + 4, sizeof last);
    if (IS_ARM) {
        bool is_direct = (uint32_t)last >> 26 == 0x25;
        if (is_direct)
            *target = address - 4 + (uint64_t)((int64_t)(int32_t)((uint32_t)last << 6) / 16);
        return is_direct || ((uint32_t)last & 0xfefff000) == 0xd63f0000;
    }
    if (code[3] == 0xe8) {
        *target = address + (uint64_t)(int64_t)last;
        return true;
    }
    for (size_t length = 2; length <= 7; length++)
        if (code[8 - length] == 0xff && (code[9 - length] & 0x38) == 0x10)
            return true;
    return false;
}

/*
 * The bytes that the prologue takes below the frame pointer: its pushes, and its first subtraction
 * from the stack pointer. Compilers put other instructions in between, and these are not decoded.
 */
static uint64_t prologue_size(int tid, uint64_t function, uint64_t pc,
                              const struct unwind_rule *rule)
{
    unsigned char code[96];
    size_t length = pc - function < sizeof code ? pc - function : sizeof code;
    uint64_t pushed = 0;
    uint32_t wide;

    for (size_t i = 0; i < rule->count; i++) {
        int64_t below = -(int64_t)rule->saved[i].offset - 2 * WORD;
        if (rule->saved[i].kind == SAVED_IN_FRAME && below > (int64_t)pushed)
            pushed = (uint64_t)below;
    }
    length = target_read_memory(tid, function, code, length);
    for (size_t at = 0; at + 4 <= length; at++) {
        if (memcmp(code + at, "\x48\x83\xec", 3) == 0 && code[at + 3] < 0x80)
            return pushed + code[at + 3];
        if (memcmp(code + at, "\x48\x83\xc4\x80", 4) == 0)
            return pushed + 0x80;
        if (memcmp(code + at, "\x48\x81\xec", 3) == 0 && at + 7 <= length) {
            memcpy(&wide, code + at + 3, sizeof wide);
            return pushed + wide;
        }
    }
    return pushed;
}

static bool holds_return(const struct address_space *space, struct thread_memory *memory,
                         uint64_t slot, uint64_t *target)
{
    uint64_t address;

    return thread_memory_word(memory, slot, &address) &&
           address_space_find(space, code_address(address)) &&
           follows_call(memory->tid, code_address(address), target);
}

bool frame_search_pointer(const struct address_space *space, uint64_t function,
                          const struct unwind_rule *rule, struct registers *registers,
                          struct thread_memory *memory)
{
    uint64_t expected =
        registers->values[REGISTER_SP] + prologue_size(memory->tid, function, registers->pc, rule);
    uint64_t target;

    /*
     * A frame's unused words hold return addresses of calls long past. Away from the expected
     * place, as after alloca, only a call of this very function will do.
     */
    for (uint64_t distance = 0; distance < SEARCH_MAX; distance += WORD)
        if (holds_return(space, memory, expected + distance + WORD, &target) &&
            (distance <= ARGUMENTS_MAX || target == function)) {
            register_set(registers, REGISTER_FP, expected + distance);
            return true;
        }
    return false;
}

bool frame_search_record(const struct address_space *space, uint64_t from,
                         struct registers *registers, struct thread_memory *memory,
                         uint64_t *skipped)
{
    enum { RECORD_DISTANCE_MAX = 256 };
    uint64_t outer;

    for (uint64_t at = from; at - from < RECORD_DISTANCE_MAX; at += WORD)
        if (thread_memory_word(memory, at, &outer) && outer - at - 1 < FRAME_MAX &&
            holds_return(space, memory, at + WORD, skipped)) {
            register_set(registers, REGISTER_SP, at);
            register_set(registers, REGISTER_FP, at);
            return unwind_by_frame_pointer(registers, memory);
        }
    return false;
}

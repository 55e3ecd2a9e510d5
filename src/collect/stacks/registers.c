#include "collect/stacks/registers.h"

#include "collect/stacks/target_files.h"

#include <string.h>

static bool holds_word(const struct thread_memory *memory, uint64_t address)
{
    return memory->size >= sizeof(uint64_t) &&
           address - memory->start <= memory->size - sizeof(uint64_t);
}

bool thread_memory_word(struct thread_memory *memory, uint64_t address, uint64_t *word)
{
    if (!holds_word(memory, address) && memory->tid) {
        memory->bytes = memory->buffer;
        memory->start = address / THREAD_MEMORY_BLOCK * THREAD_MEMORY_BLOCK;
        memory->size =
            target_read_memory(memory->tid, memory->start, memory->buffer, THREAD_MEMORY_BLOCK);
    }
    if (!holds_word(memory, address))
        return false;
    memcpy(word, memory->bytes + (address - memory->start), sizeof *word);
    return true;
}

/* The functions and variables that ELF symbol tables name. */
#ifndef PPTOP_COLLECT_STACKS_SYMBOLS_H
#define PPTOP_COLLECT_STACKS_SYMBOLS_H

#include "collect/stacks/elf_file.h"
#include "collect/stacks/ranges.h"

struct symbol {
    struct range range; /* one byte if the table gives no size */
    const char *name;   /* as in the file, and valid while that is open */
    bool is_local;
};

/* Start from all zeroes; the caller frees `items`. */
struct symbols {
    struct symbol *items;
    size_t count, capacity;
};

/* Adds those of the file's full table; false if it is stripped. */
bool symbols_add(struct symbols *symbols, const struct elf_file *file);
/* Adds those that the file exports. `bias` is as target_copy_mapped gave it, or 0. */
void symbols_add_dynamic(struct symbols *symbols, const struct elf_file *file, uint64_t bias);
/* Keeps the plainest of an address's names. Call it before searching. */
void symbols_sort(struct symbols *symbols);
/* NULL unless one holds the address. */
const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);

#endif

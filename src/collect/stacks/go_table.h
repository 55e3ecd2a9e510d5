/* The function table that Go 1.18 and later keep for their own tracebacks, also when stripped. */
#ifndef PPTOP_COLLECT_STACKS_GO_TABLE_H
#define PPTOP_COLLECT_STACKS_GO_TABLE_H

#include "collect/stacks/elf_file.h"

/* All zeroes is an empty one. It points into the bytes that it was made from. */
struct go_table {
    struct bytes names, units, files, values, functions;
    uint64_t count, text; /* `text` is the address that the functions' offsets start from */
    unsigned instruction_size, flags_at;
};

struct go_function {
    const char *name;
    const char *file; /* or NULL */
    uint32_t line;
    int32_t frame_size; /* at that address, without a return address pushed by the call; or -1 */
    bool is_outermost;  /* of a goroutine, a thread, or a stack that the runtime has switched to */
};

bool go_table_parse(struct go_table *table, struct bytes bytes);
/* `text` is the address of the symbol runtime.text, or 0. */
void go_table_load(struct go_table *table, const struct elf_file *file, uint64_t text);
bool go_table_find(const struct go_table *table, uint64_t address, struct go_function *function);

#endif

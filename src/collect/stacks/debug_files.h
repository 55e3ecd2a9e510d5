/* Finds the symbols and the DWARF that were stripped from a file. */
#ifndef PPTOP_COLLECT_STACKS_DEBUG_FILES_H
#define PPTOP_COLLECT_STACKS_DEBUG_FILES_H

#include "collect/stacks/elf_file.h"

struct debug_search {
    int pid;          /* whose root is searched before pptop's own */
    const char *path; /* of the stripped file */
    bool debuginfod;
    struct notices *notices;
};

/* By build id, by .gnu_debuglink, then from debuginfod. A file of another build is passed over. */
bool debug_file_find(struct elf_file *debug, const struct elf_file *file,
                     const struct debug_search *search);
/* The file that dwz has moved shared DWARF to. */
bool debug_file_find_shared(struct elf_file *shared, const char *name, const struct build_id *id,
                            const struct debug_search *search);
/* MiniDebugInfo: a compressed symbol table within the file. */
bool debug_file_unpack(struct elf_file *symbols, const struct elf_file *file);

#endif

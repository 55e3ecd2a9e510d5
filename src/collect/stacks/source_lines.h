/* Source lines and inlined calls, from DWARF. */
#ifndef PPTOP_COLLECT_STACKS_SOURCE_LINES_H
#define PPTOP_COLLECT_STACKS_SOURCE_LINES_H

#include "collect/stacks/debug_files.h"
#include "core/why/stack_table.h"

enum { INLINED_MAX = 32 };

struct source_lines;

/* NULL if the file has no DWARF that can be used. It must stay open. */
struct source_lines *source_lines_open(const struct elf_file *file,
                                       const struct debug_search *search);
/* Takes NULL. */
void source_lines_close(struct source_lines *lines);
/*
 * The frames at an address, innermost first; the last is the function that is not inlined. Their
 * names are as the file has them, and may be NULL. Returns their number.
 */
size_t source_lines_find(struct source_lines *lines, uint64_t address,
                         struct frame_name frames[INLINED_MAX]);
/* The unwind rules in .debug_frame, or NULL. */
Dwarf_CFI *source_lines_rules(const struct source_lines *lines);

#endif

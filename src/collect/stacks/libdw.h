/* The functions of libdw and libelf, which are loaded when the first stack is unwound. */
#ifndef PPTOP_COLLECT_STACKS_LIBDW_H
#define PPTOP_COLLECT_STACKS_LIBDW_H

#include "backends/library.h"

#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <gelf.h>

/* clang-format off */
#define LIBDW_FUNCTIONS(X)                                                                         \
    X(elf_version) X(elf_begin) X(elf_end) X(elf_getdata_rawchunk) X(elf_getscn)    \
    X(elf_nextscn) X(elf_strptr) X(gelf_getphdr) X(gelf_getshdr)              \
    X(gelf_getehdr)                                  \
    X(dwelf_elf_gnu_build_id) X(dwelf_elf_gnu_debuglink) X(dwelf_dwarf_gnu_debugaltlink)           \
    X(dwarf_begin_elf) X(dwarf_end) X(dwarf_setalt) X(dwarf_getcfi) X(dwarf_getcfi_elf)            \
    X(dwarf_cfi_end) X(dwarf_cfi_addrframe) X(dwarf_frame_info) X(dwarf_frame_cfa)                 \
    X(dwarf_frame_register) X(dwarf_get_units) X(dwarf_ranges) X(dwarf_haspc) X(dwarf_child)       \
    X(dwarf_siblingof) X(dwarf_tag) X(dwarf_attr) X(dwarf_attr_integrate) X(dwarf_formstring)      \
    X(dwarf_formudata) X(dwarf_getsrc_die) X(dwarf_lineno) X(dwarf_linesrc) X(dwarf_getsrcfiles)   \
    X(dwarf_filesrc)
/* clang-format on */

extern struct libdw {
    LIBDW_FUNCTIONS(LIBRARY_POINTER)
} libdw;

/* Quick after its first success. */
bool libdw_load(struct error *error);

#endif

#include "collect/stacks/source_lines.h"

#include "collect/stacks/ranges.h"
#include "core/memory.h"

#include <dwarf.h>
#include <stdlib.h>

enum { NESTING_MAX = 64, RANGES_MAX = 1 << 21 };

/* Not every compiler writes .debug_aranges, so units and functions are indexed here. */
struct entry_range {
    struct range range;
    Dwarf_Die entry;
    size_t unit;
};

struct entry_ranges {
    struct entry_range *items;
    size_t count, capacity;
};

struct unit {
    bool indexed;
    struct entry_ranges functions;
};

struct source_lines {
    Dwarf *dwarf, *shared;
    struct elf_file shared_file;
    struct entry_ranges unit_ranges;
    struct unit *units;
    size_t unit_count;
    size_t ranges_read;
};

static void add_ranges(struct source_lines *lines, struct entry_ranges *ranges, Dwarf_Die *entry,
                       size_t unit)
{
    Dwarf_Addr base, start, end;

    for (ptrdiff_t at = 0; lines->ranges_read < RANGES_MAX &&
                           (at = libdw.dwarf_ranges(entry, at, &base, &start, &end)) > 0;
         lines->ranges_read++)
        /* The linker moves the code that it has discarded to 0. */
        if (start > 1 && start < end)
            *LIST_PUSH(ranges) = (struct entry_range){{start, end}, *entry, unit};
}

static void sort_ranges(struct entry_ranges *ranges)
{
    if (ranges->count > 0)
        qsort(ranges->items, ranges->count, sizeof *ranges->items, range_compare);
}

static Dwarf *begin(const struct elf_file *file, const struct debug_search *search)
{
    uint64_t packed, size = elf_file_dwarf_size(file, &packed);

    if (size > ELF_READ_MAX)
        notices_add(search->notices,
                    "no source lines for %s: its DWARF is past the limit of %d MiB; build it "
                    "with -g1",
                    search->path, ELF_READ_MAX >> 20);
    return size > 0 && size <= ELF_READ_MAX ? libdw.dwarf_begin_elf(file->elf, DWARF_C_READ, NULL)
                                            : NULL;
}

/* Left to itself, libdw would open whatever path the file names, a FIFO too. */
static bool open_shared(struct source_lines *lines, const struct debug_search *search)
{
    const char *name;
    const void *bytes = NULL;
    ssize_t size = libdw.dwelf_dwarf_gnu_debugaltlink(lines->dwarf, &name, &bytes);
    struct build_id id = build_id_of(bytes, size);

    if (size == 0)
        return true;
    if (size < 0 || !debug_file_find_shared(&lines->shared_file, name, &id, search) ||
        !(lines->shared = begin(&lines->shared_file, search)) ||
        libdw.dwelf_dwarf_gnu_debugaltlink(lines->shared, &name, &bytes) != 0)
        return false;
    libdw.dwarf_setalt(lines->dwarf, lines->shared);
    return true;
}

struct source_lines *source_lines_open(const struct elf_file *file,
                                       const struct debug_search *search)
{
    struct source_lines *lines = mem_alloc(1, sizeof *lines);
    Dwarf_CU *unit = NULL;
    Dwarf_Die entry;

    lines->dwarf = begin(file, search);
    if (!lines->dwarf || !open_shared(lines, search)) {
        source_lines_close(lines);
        return NULL;
    }
    /* The last argument stays NULL, or libdw would open the files of split units. */
    while (libdw.dwarf_get_units(lines->dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0)
        if (entry.addr)
            add_ranges(lines, &lines->unit_ranges, &entry, lines->unit_count++);
    sort_ranges(&lines->unit_ranges);
    lines->units = mem_alloc(lines->unit_count, sizeof *lines->units);
    return lines;
}

void source_lines_close(struct source_lines *lines)
{
    if (!lines)
        return;
    for (size_t i = 0; i < lines->unit_count; i++)
        free(lines->units[i].functions.items);
    free(lines->units);
    free(lines->unit_ranges.items);
    libdw.dwarf_end(lines->dwarf);
    libdw.dwarf_end(lines->shared);
    elf_file_close(&lines->shared_file);
    free(lines);
}

Dwarf_CFI *source_lines_rules(const struct source_lines *lines)
{
    return libdw.dwarf_getcfi(lines->dwarf);
}

/* A lambda's code is described within a type within its function, so all entries are visited. */
static void index_functions(struct source_lines *lines, struct unit *unit, Dwarf_Die *parent,
                            int depth)
{
    Dwarf_Die entry;

    if (depth == NESTING_MAX || libdw.dwarf_child(parent, &entry) != 0)
        return;
    do {
        int tag = libdw.dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram)
            add_ranges(lines, &unit->functions, &entry, 0);
        if (tag != DW_TAG_inlined_subroutine)
            index_functions(lines, unit, &entry, depth + 1);
    } while (libdw.dwarf_siblingof(&entry, &entry) == 0);
}

/* Replaces `entry` by the inlined call within it that holds the address. */
static bool enter_inlined(Dwarf_Die *entry, uint64_t address, int depth)
{
    Dwarf_Die child;

    if (depth == NESTING_MAX || libdw.dwarf_child(entry, &child) != 0)
        return false;
    do {
        int tag = libdw.dwarf_tag(&child);
        Dwarf_Die inner = child;
        if ((tag == DW_TAG_inlined_subroutine && libdw.dwarf_haspc(&child, address) > 0) ||
            (tag == DW_TAG_lexical_block && enter_inlined(&inner, address, depth + 1))) {
            *entry = inner;
            return true;
        }
    } while (libdw.dwarf_siblingof(&child, &child) == 0);
    return false;
}

static const char *name_of(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    const char *linkage =
        libdw.dwarf_formstring(libdw.dwarf_attr_integrate(entry, DW_AT_linkage_name, &attribute));

    /* In C it is an alias, such as "__GI_read". */
    if (linkage && linkage[0] == '_' && (linkage[1] == 'Z' || linkage[1] == 'R'))
        return linkage;
    return libdw.dwarf_formstring(libdw.dwarf_attr_integrate(entry, DW_AT_name, &attribute));
}

static void locate_call(Dwarf_Die *unit, Dwarf_Die *call, struct frame_name *caller)
{
    Dwarf_Attribute attribute;
    Dwarf_Files *files;
    Dwarf_Word file, line;

    if (libdw.dwarf_formudata(libdw.dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
        libdw.dwarf_formudata(libdw.dwarf_attr(call, DW_AT_call_line, &attribute), &line) != 0 ||
        libdw.dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return;
    caller->file = libdw.dwarf_filesrc(files, file, NULL, NULL);
    caller->line = (uint32_t)line;
}

static void locate_address(Dwarf_Die *unit, uint64_t address, struct frame_name *frame)
{
    Dwarf_Line *line = libdw.dwarf_getsrc_die(unit, address);
    int number;

    if (line && libdw.dwarf_lineno(line, &number) == 0 && number > 0) {
        frame->file = libdw.dwarf_linesrc(line, NULL, NULL);
        frame->line = (uint32_t)number;
    }
}

size_t source_lines_find(struct source_lines *lines, uint64_t address,
                         struct frame_name frames[INLINED_MAX])
{
    struct entry_range *in_unit = RANGES_FIND(&lines->unit_ranges, address);
    struct frame_name outward[INLINED_MAX] = {{0}};
    size_t count = 1;

    if (!in_unit)
        return 0;
    struct unit *unit = &lines->units[in_unit->unit];
    if (!unit->indexed) {
        unit->indexed = true;
        index_functions(lines, unit, &in_unit->entry, 0);
        sort_ranges(&unit->functions);
    }
    struct entry_range *function = RANGES_FIND(&unit->functions, address);
    if (function) {
        Dwarf_Die entry = function->entry;
        outward[0].function = name_of(&entry);
        for (; count < INLINED_MAX && enter_inlined(&entry, address, 0); count++) {
            locate_call(&in_unit->entry, &entry, &outward[count - 1]);
            outward[count] = (struct frame_name){.function = name_of(&entry), .inlined = true};
        }
    }
    locate_address(&in_unit->entry, address, &outward[count - 1]);
    for (size_t i = 0; i < count; i++)
        frames[i] = outward[count - 1 - i];
    return count;
}

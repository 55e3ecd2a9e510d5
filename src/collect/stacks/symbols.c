#include "collect/stacks/symbols.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

static Elf64_Sym read_symbol(const unsigned char *bytes, bool is_wide)
{
    Elf64_Sym wide;
    Elf32_Sym narrow;

    if (is_wide)
        return *(Elf64_Sym *)memcpy(&wide, bytes, sizeof wide);
    memcpy(&narrow, bytes, sizeof narrow);
    return (Elf64_Sym){narrow.st_name,  narrow.st_info,  narrow.st_other,
                       narrow.st_shndx, narrow.st_value, narrow.st_size};
}

static void add_table(struct symbols *symbols, const struct elf_file *file, struct bytes table,
                      struct bytes names)
{
    bool is_wide = file->header.e_ident[EI_CLASS] == ELFCLASS64;
    size_t size = is_wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);

    while (names.size > 0 && names.data[names.size - 1])
        names.size--;
    for (size_t at = 0; at + size <= table.size; at += size) {
        Elf64_Sym entry = read_symbol(table.data + at, is_wide);
        int type = ELF64_ST_TYPE(entry.st_info);
        bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
        bool is_sized = (type == STT_OBJECT || type == STT_NOTYPE) && entry.st_size > 0;
        if ((is_function || is_sized) && entry.st_shndx != SHN_UNDEF &&
            entry.st_name < names.size && names.data[entry.st_name])
            *LIST_PUSH(symbols) = (struct symbol){
                {entry.st_value, entry.st_value + (entry.st_size ? entry.st_size : 1)},
                (const char *)names.data + entry.st_name,
                ELF64_ST_BIND(entry.st_info) == STB_LOCAL};
    }
}

static bool add_section(struct symbols *symbols, const struct elf_file *file, const char *name)
{
    GElf_Shdr table, names;

    if (!elf_file_section(file, name, &table) ||
        !libdw.gelf_getshdr(libdw.elf_getscn(file->elf, table.sh_link), &names))
        return false;
    add_table(symbols, file, elf_file_bytes(file, table.sh_offset, table.sh_size),
              elf_file_bytes(file, names.sh_offset, names.sh_size));
    return true;
}

bool symbols_add(struct symbols *symbols, const struct elf_file *file)
{
    return add_section(symbols, file, ".symtab");
}

static struct bytes loaded_bytes(const struct elf_file *file, uint64_t address, uint64_t size)
{
    uint64_t offset;

    return elf_file_offset(file, address, &offset) ? elf_file_bytes(file, offset, size)
                                                   : (struct bytes){0};
}

static uint64_t dynamic_value(struct bytes dynamic, int64_t tag, uint64_t bias)
{
    Elf64_Dyn entry;

    for (size_t at = 0; at + sizeof entry <= dynamic.size; at += sizeof entry) {
        memcpy(&entry, dynamic.data + at, sizeof entry);
        if (entry.d_tag == tag)
            return entry.d_un.d_val >= bias ? entry.d_un.d_val - bias : entry.d_un.d_val;
    }
    return 0;
}

void symbols_add_dynamic(struct symbols *symbols, const struct elf_file *file, uint64_t bias)
{
    static const int64_t tables[] = {DT_STRTAB, DT_VERSYM, DT_VERDEF, DT_VERNEED,
                                     DT_HASH,   DT_RELA,   DT_JMPREL, DT_GNU_HASH};
    GElf_Phdr segment;

    if (add_section(symbols, file, ".dynsym") || file->header.e_ident[EI_CLASS] != ELFCLASS64 ||
        !elf_file_segment(file, PT_DYNAMIC, &segment))
        return;
    struct bytes dynamic = elf_file_bytes(file, segment.p_offset, segment.p_filesz);
    uint64_t start = dynamic_value(dynamic, DT_SYMTAB, bias), end = UINT64_MAX;
    /* Its size is not given: it ends where the next table starts. */
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        uint64_t other = dynamic_value(dynamic, tables[i], bias);
        if (other > start && other < end)
            end = other;
    }
    add_table(symbols, file, loaded_bytes(file, start, end - start),
              loaded_bytes(file, dynamic_value(dynamic, DT_STRTAB, bias),
                           dynamic_value(dynamic, DT_STRSZ, 0)));
}

static size_t underscores(const char *name)
{
    return name[0] != '_' ? 0 : name[1] != '_' ? 1 : 2;
}

/* "malloc" rather than "__libc_malloc", and "free" rather than "cfree". */
static bool is_plainer(const struct symbol *a, const struct symbol *b)
{
    enum { COMPARED_MAX = 256 };
    size_t first = strnlen(a->name, COMPARED_MAX), second = strnlen(b->name, COMPARED_MAX);

    if (underscores(a->name) != underscores(b->name))
        return underscores(a->name) < underscores(b->name);
    if (a->is_local != b->is_local)
        return b->is_local;
    return first != second ? first < second : strncmp(a->name, b->name, COMPARED_MAX) < 0;
}

void symbols_sort(struct symbols *symbols)
{
    size_t kept = 0;

    if (symbols->count == 0)
        return;
    qsort(symbols->items, symbols->count, sizeof *symbols->items, range_compare);
    for (size_t i = 1; i < symbols->count; i++) {
        struct symbol *last = &symbols->items[kept], next = symbols->items[i];
        if (next.range.start != last->range.start)
            symbols->items[++kept] = next;
        else if (next.range.end != last->range.end ? next.range.end > last->range.end
                                                   : is_plainer(&next, last))
            *last = next;
    }
    symbols->count = kept + 1;
}

const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
    enum { NESTED_MAX = 8 }; /* assembly code has entry points within its functions */
    size_t before = RANGES_BEFORE(symbols, address);

    for (size_t back = 1; back <= before && back <= NESTED_MAX; back++)
        if (address < symbols->items[before - back].range.end)
            return &symbols->items[before - back];
    return NULL;
}

#include "collect/stacks/module.h"

#include "collect/stacks/demangle.h"
#include "collect/stacks/go_table.h"
#include "collect/stacks/symbols.h"
#include "core/memory.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SITES_MAX = 1 << 17,
    UNHELD_SWEEPS_MAX = 8,
    /*
     * Every stack passes through the C library, whose debug package takes longer to unpack than
     * all else. Such DWARF is read only once the library has had a share of the samples.
     */
    PACKED_AT_ONCE_MAX = 1 << 20,
    SAMPLES_BEFORE_UNPACKING = 10,
    PCT_BEFORE_UNPACKING = 5,
};

struct identity {
    uint64_t device, inode, size, changed_ns;
};

struct module {
    struct modules *modules;
    struct identity identity;
    size_t holders, unheld_sweeps, samples;
    char *path;
    struct debug_search search;
    struct elf_file file, debug, mini_debug;
    struct symbols symbols;
    struct go_table go;
    Dwarf_CFI *rules;
    struct bytes function_index; /* .eh_frame_hdr */
    uint64_t function_index_address;
    struct source_lines *lines;
    bool lines_deferred;
    struct key_map site_numbers;
    struct {
        struct site **items;
        size_t count, capacity;
    } sites;
};

static void load_symbols(struct module *module, uint64_t bias)
{
    struct symbols *symbols = &module->symbols;
    uint64_t go_text = 0;
    GElf_Shdr header;

    if (!symbols_add(symbols, &module->file) && !symbols_add(symbols, &module->debug)) {
        symbols_add_dynamic(symbols, &module->file, bias);
        if (debug_file_unpack(&module->mini_debug, &module->file))
            symbols_add(symbols, &module->mini_debug);
    }
    if (elf_file_section(&module->file, ".go.buildinfo", &header))
        for (size_t i = 0; i < symbols->count; i++)
            if (strcmp(symbols->items[i].name, "runtime.text") == 0)
                go_text = symbols->items[i].range.start;
    go_table_load(&module->go, &module->file, go_text);
    symbols_sort(symbols);
}

static void load_rules(struct module *module)
{
    const struct elf_file *file = &module->file;
    GElf_Shdr section, index;
    GElf_Phdr segment;

    if (file->header.e_machine != (IS_X86 ? EM_X86_64 : EM_AARCH64))
        return;
    /* Without sections, libdw reads the rest of the file. */
    bool has_section = elf_file_section(file, ".eh_frame", &section);
    if ((has_section ? section.sh_size : file->size) <= ELF_READ_MAX &&
        (!elf_file_section(file, ".eh_frame_hdr", &index) || index.sh_size <= ELF_READ_MAX))
        module->rules = libdw.dwarf_getcfi_elf(file->elf);
    if (elf_file_segment(file, PT_GNU_EH_FRAME, &segment)) {
        module->function_index = elf_file_bytes(file, segment.p_offset, segment.p_filesz);
        module->function_index_address = segment.p_vaddr;
    }
}

static void load(struct module *module, uint64_t bias)
{
    uint64_t packed;
    bool has_dwarf = elf_file_dwarf_size(&module->file, &packed) > 0;

    if (!has_dwarf && debug_file_find(&module->debug, &module->file, &module->search)) {
        elf_file_dwarf_size(&module->debug, &packed);
        module->lines_deferred = packed > PACKED_AT_ONCE_MAX && strstr(module->path, ".so");
    }
    load_symbols(module, bias);
    load_rules(module);
    if (!module->lines_deferred)
        module->lines =
            source_lines_open(has_dwarf ? &module->file : &module->debug, &module->search);
}

static struct module *find_open(const struct modules *modules, const struct identity *identity)
{
    for (size_t i = 0; i < modules->open.count; i++)
        if (memcmp(&modules->open.items[i]->identity, identity, sizeof *identity) == 0)
            return modules->open.items[i];
    return NULL;
}

static struct module *add(struct modules *modules, int pid, const char *path, int fd, uint64_t bias)
{
    struct elf_file file;

    if (!elf_file_open(&file, fd))
        return NULL;
    struct module *module = mem_alloc(1, sizeof *module);
    *module = (struct module){.modules = modules, .path = mem_string(path), .file = file};
    module->search =
        (struct debug_search){pid, module->path, modules->debuginfod, modules->notices};
    load(module, bias);
    return *LIST_PUSH(&modules->open) = module;
}

struct module *module_open(struct modules *modules, int pid, int ancestor,
                           const struct mapped_file *file)
{
    bool is_vdso = strcmp(file->path, "[vdso]") == 0;
    int fd = is_vdso ? -1 : target_open_mapped(pid, ancestor, file);
    /* A copy from memory is known by its place, which forked processes share. */
    struct identity identity = {.inode = file->inode, .size = is_vdso ? 0 : file->start};
    struct stat status;
    uint64_t bias = 0;

    if (fd >= 0 && fstat(fd, &status) == 0)
        identity = (struct identity){status.st_dev, status.st_ino, (uint64_t)status.st_size,
                                     (uint64_t)status.st_mtim.tv_sec * 1000000000 +
                                         (uint64_t)status.st_mtim.tv_nsec};
    struct module *module = find_open(modules, &identity);
    if (module && fd >= 0)
        close(fd);
    if (!module && fd < 0)
        fd = is_vdso ? target_copy_vdso() : target_copy_mapped(pid, file, &bias);
    if (!module && (module = add(modules, pid, file->path, fd, bias)))
        module->identity = identity;
    module_hold(module);
    return module;
}

void module_hold(struct module *module)
{
    if (module) {
        module->holders++;
        module->unheld_sweeps = 0;
    }
}

void module_release(struct module *module)
{
    if (module)
        module->holders--;
}

static void forget_sites(struct module *module)
{
    for (size_t i = 0; i < module->sites.count; i++) {
        free(module->sites.items[i]->rule.saved);
        free(module->sites.items[i]);
    }
    module->modules->sites -= module->sites.count;
    module->sites.count = 0;
    key_map_free(&module->site_numbers);
}

static void free_module(struct module *module)
{
    forget_sites(module);
    free(module->sites.items);
    free(module->symbols.items);
    source_lines_close(module->lines);
    libdw.dwarf_cfi_end(module->rules);
    elf_file_close(&module->mini_debug);
    elf_file_close(&module->debug);
    elf_file_close(&module->file);
    free(module->path);
    free(module);
}

void modules_sweep(struct modules *modules)
{
    bool too_many_sites = modules->sites > SITES_MAX;

    for (size_t i = modules->open.count; i-- > 0;) {
        struct module *module = modules->open.items[i];
        if (too_many_sites)
            forget_sites(module);
        if (module->holders == 0 && ++module->unheld_sweeps > UNHELD_SWEEPS_MAX) {
            free_module(module);
            modules->open.items[i] = modules->open.items[--modules->open.count];
        }
    }
}

void modules_free(struct modules *modules)
{
    for (size_t i = 0; i < modules->open.count; i++)
        free_module(modules->open.items[i]);
    free(modules->open.items);
}

bool module_bias(const struct module *module, const struct mapped_file *file, uint64_t *bias)
{
    uint64_t address;

    if (!elf_file_code_address(&module->file, file->offset, &address))
        return false;
    *bias = file->start - address;
    return true;
}

void module_count_sample(struct module *module)
{
    module->modules->samples++;
    if (!module->lines_deferred || ++module->samples < SAMPLES_BEFORE_UNPACKING ||
        100 * module->samples < PCT_BEFORE_UNPACKING * module->modules->samples)
        return;
    module->lines_deferred = false;
    module->lines = source_lines_open(&module->debug, &module->search);
    forget_sites(module);
}

/* Of an address that has an unwind rule; 0 unless the index is in the form that linkers write. */
static uint64_t indexed_function(const struct module *module, uint64_t address)
{
    static const unsigned char form[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                         DW_EH_PE_datarel | DW_EH_PE_sdata4};
    enum { TABLE_AT = 12, ENTRY_SIZE = 8 };
    struct bytes index = module->function_index;
    uint64_t found = 0;
    uint32_t count;
    int32_t offset;

    if (index.size < TABLE_AT || memcmp(index.data, form, sizeof form) != 0)
        return 0;
    memcpy(&count, index.data + TABLE_AT - sizeof count, sizeof count);
    if (count > (index.size - TABLE_AT) / ENTRY_SIZE)
        return 0;
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        memcpy(&offset, index.data + TABLE_AT + middle * ENTRY_SIZE, sizeof offset);
        uint64_t start = module->function_index_address + (uint64_t)(int64_t)offset;
        if (start <= address) {
            found = start;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

/* The code to which a signal handler returns has no unwind rule in musl, nor in arm64's vdso. */
static bool returns_from_signal(const struct module *module, uint64_t return_address)
{
    static const char x86[] = "\x48\xc7\xc0\x0f\0\0\0\x0f", arm[] = "\x68\x11\x80\xd2\1\0\0\xd4";
    char code[8];

    return elf_file_read(&module->file, return_address, code, sizeof code) &&
           memcmp(code, IS_X86 ? x86 : arm, sizeof code) == 0;
}

/* The stubs through which other files are called. Most linkers give them no unwind rule. */
static bool is_in_plt(const struct module *module, uint64_t address)
{
    GElf_Shdr header;
    const char *name;

    for (Elf_Scn *at = NULL; (at = elf_file_next(&module->file, at, &header, &name));)
        if (header.sh_flags & SHF_EXECINSTR && address - header.sh_addr < header.sh_size)
            return strncmp(name, ".plt", 4) == 0;
    return false;
}

/* Returns the address at which the function starts, if the rule tells it. */
static uint64_t find_rule(const struct module *module, uint64_t address,
                          const struct go_function *go, struct unwind_rule *rule)
{
    enum { ENTRY_CODE_MAX = 64 };

    if (IS_ARM && returns_from_signal(module, address + 1)) {
        rule->kind = RULE_SIGNAL_STACK;
        return 0;
    }
    if (go && go->is_outermost)
        rule->kind = RULE_OUTERMOST;
    else if (go && go->frame_size >= 0)
        unwind_rule_for_size(rule, go->frame_size);
    else if (unwind_rule_read(rule, module->rules, address))
        return indexed_function(module, address);
    else if (module->lines && unwind_rule_read(rule, source_lines_rules(module->lines), address))
        return 0;
    else if (!IS_ARM && returns_from_signal(module, address + 1))
        rule->kind = RULE_SIGNAL_STACK;
    else if (is_in_plt(module, address))
        unwind_rule_for_size(rule, 0);
    else
        rule->kind =
            address - module->file.header.e_entry < ENTRY_CODE_MAX ? RULE_OUTERMOST : RULE_NONE;
    return 0;
}

uint32_t module_unnamed_frame(struct stack_table *table, const char *path, uint64_t address)
{
    const char *file = basename(path);
    char name[STACK_TEXT_MAX];

    snprintf(name, sizeof name, "%.900s+0x%" PRIx64, file, address);
    return stack_table_frame(table, &(struct frame_name){.function = name, .module = file});
}

static uint32_t intern_frame(const struct module *module, struct frame_name frame, uint64_t address)
{
    char name[STACK_TEXT_MAX];

    if (!frame.function)
        return module_unnamed_frame(module->modules->table, module->path, address);
    demangle(frame.function, name);
    frame.function = name;
    frame.module = basename(module->path);
    return stack_table_frame(module->modules->table, &frame);
}

static struct site *make_site(struct module *module, uint64_t address)
{
    struct frame_name frames[INLINED_MAX];
    struct go_function go;
    struct unwind_rule rule = {0};
    bool is_go = go_table_find(&module->go, address, &go);
    uint64_t function = find_rule(module, address, is_go ? &go : NULL, &rule);
    size_t count = module->lines ? source_lines_find(module->lines, address, frames) : 0;
    const struct symbol *symbol = symbols_find(&module->symbols, address);

    if (count == 0)
        frames[count++] = (struct frame_name){0};
    struct frame_name *outermost = &frames[count - 1];
    /* A symbol without a size names the function that starts at it. */
    if (!symbol && function && (symbol = symbols_find(&module->symbols, function)) &&
        symbol->range.start != function)
        symbol = NULL;
    if (is_go && !outermost->file)
        *outermost = (struct frame_name){.file = go.file, .line = go.line};
    if (is_go || symbol)
        outermost->function = is_go ? go.name : symbol->name;
    else if (rule.kind == RULE_SIGNAL || rule.kind == RULE_SIGNAL_STACK)
        outermost->function = "[signal]";
    else if (is_in_plt(module, address))
        outermost->function = "[plt]";
    struct site *site = mem_alloc(1, sizeof *site + count * sizeof *site->frames);
    site->rule = rule;
    site->function = !function && symbol ? symbol->range.start : function;
    site->frame_count = count;
    for (size_t i = 0; i < count; i++)
        site->frames[i] = intern_frame(module, frames[i], function ? function : address);
    return site;
}

const struct site *module_site(struct module *module, uint64_t address)
{
    uint32_t number = key_map_get(&module->site_numbers, address);

    if (number)
        return module->sites.items[number - 1];
    struct site *site = make_site(module, address);
    *LIST_PUSH(&module->sites) = site;
    key_map_set(&module->site_numbers, address, (uint32_t)module->sites.count);
    module->modules->sites++;
    return site;
}

bool module_data_name(const struct module *module, uint64_t address, char *name, size_t size)
{
    const struct symbol *symbol = symbols_find(&module->symbols, address);
    char plain[STACK_TEXT_MAX];

    if (!symbol)
        return false;
    demangle(symbol->name, plain);
    snprintf(name, size, address > symbol->range.start ? "%s+0x%" PRIx64 : "%s", plain,
             address - symbol->range.start);
    return true;
}

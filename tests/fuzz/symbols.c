/*
 * Any bytes as each thing that a target gives the unwinder: a perf-PID.map, /proc/PID/maps, a
 * symbol, Go's function table, an ELF file, and a stack.
 */
#include "collect/stacks/address_space.h"
#include "collect/stacks/demangle.h"
#include "collect/stacks/go_table.h"
#include "collect/stacks/perf_map.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void as_perf_map(const char *bytes, size_t size)
{
    struct perf_map whole = {0}, pieces = {0};

    perf_map_feed(&whole, bytes, size);
    for (size_t at = 0; at < size; at += 7)
        perf_map_feed(&pieces, bytes + at, size - at < 7 ? size - at : 7);
    assert(whole.bytes == pieces.bytes);
    for (uint64_t address = 0; address < 0x2000; address += 0x111) {
        const struct perf_map_entry *entry = perf_map_find(&whole, address);
        assert(!entry || (entry->range.start <= address && address < entry->range.end));
    }
    perf_map_free(&whole);
    perf_map_free(&pieces);
}

static void as_lines(char *text)
{
    struct address_space space = {0};
    struct mapped_file file;
    char name[STACK_TEXT_MAX];

    for (char *line; (line = strsep(&text, "\n"));) {
        demangle(line, name);
        if (address_space_parse(line, &file))
            address_space_add(&space, &file);
    }
    for (size_t i = 1; i < space.count; i++)
        assert(space.items[i - 1].file.end <= space.items[i].file.start);
    address_space_clear(&space);
}

static void as_go_table(struct bytes bytes)
{
    struct go_table table;
    struct go_function function;

    for (uint64_t offset = 0; offset < 256 && go_table_parse(&table, bytes); offset += 5)
        if (go_table_find(&table, table.text + offset, &function))
            assert(strlen(function.name) < bytes.size);
}

static void unwind_at(struct module *module, uint64_t address, struct bytes stack)
{
    struct thread_memory memory = {.bytes = stack.data, .start = 0x10000, .size = stack.size};
    struct registers registers = {.pc = address};
    char name[64];

    for (unsigned i = 0; i < REGISTERS; i++)
        register_set(&registers, i, memory.start + 8 * i);
    const struct site *site = module_site(module, address);
    assert(site->frame_count > 0);
    unwind_rule_apply(&site->rule, &registers, &memory);
    module_data_name(module, address, name, sizeof name);
}

static void as_module(struct bytes bytes)
{
    struct notices notices = {0};
    struct modules modules = {.table = stack_table_new(), .notices = &notices};
    struct error error;
    char path[32];
    int fd = target_copy_bytes(bytes.data, bytes.size);

    if (!libdw_load(&error))
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    struct module *module = module_open(&modules, 0, 0, &(struct mapped_file){.path = path});
    for (uint64_t address = 0x200; module && address < 0x600; address += 7)
        unwind_at(module, address, bytes);
    modules_free(&modules);
    stack_table_free(modules.table);
    notices_free(&notices);
    close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);

    as_perf_map((const char *)data, size);
    as_lines(text);
    as_go_table((struct bytes){data, size});
    as_module((struct bytes){data, size});
    free(text);
    return 0;
}

/* libelf 0.188 leaks the section names of some malformed files. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libelf.so";
}

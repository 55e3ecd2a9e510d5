/* The layout is that of pcHeader and _func in Go's runtime. */
#include "collect/stacks/go_table.h"

#include <string.h>

#define MAGIC_1_18 0xfffffff0U
#define MAGIC_1_20 0xfffffff1U

enum { NAME_AT = 4, FRAME_SIZES_AT = 16, FILES_AT = 20, LINES_AT = 24, UNIT_AT = 32 };
enum { FLAG_TOP_FRAME = 1, FLAG_WRITES_SP = 2 };

struct header {
    uint32_t magic;
    uint8_t padding[2], instruction_size, pointer_size;
    uint64_t function_count, file_count, text, names, units, files, values, functions;
};

static struct bytes from(struct bytes bytes, uint64_t offset)
{
    return offset < bytes.size ? (struct bytes){bytes.data + offset, bytes.size - offset}
                               : (struct bytes){0};
}

/* Past the end, a number that is itself past the end of any table. */
static uint32_t number_at(struct bytes bytes, uint64_t offset)
{
    uint32_t number = UINT32_MAX;

    if (from(bytes, offset).size >= sizeof number)
        memcpy(&number, bytes.data + offset, sizeof number);
    return number;
}

static const char *text_at(struct bytes bytes, uint64_t offset)
{
    bytes = from(bytes, offset);
    return bytes.size && memchr(bytes.data, 0, bytes.size) ? (const char *)bytes.data : NULL;
}

bool go_table_parse(struct go_table *table, struct bytes bytes)
{
    struct header header;

    if (bytes.size < sizeof header)
        return false;
    memcpy(&header, bytes.data, sizeof header);
    if ((header.magic != MAGIC_1_18 && header.magic != MAGIC_1_20) || header.pointer_size != 8 ||
        header.function_count >= from(bytes, header.functions).size / 8)
        return false;
    *table = (struct go_table){.names = from(bytes, header.names),
                               .units = from(bytes, header.units),
                               .files = from(bytes, header.files),
                               .values = from(bytes, header.values),
                               .functions = from(bytes, header.functions),
                               .count = header.function_count,
                               .text = header.text,
                               .instruction_size = header.instruction_size,
                               .flags_at = header.magic == MAGIC_1_18 ? 37 : 41};
    return true;
}

/* For a table that leaves the address to the loader, or from Go 1.26 on to the runtime. */
static uint64_t find_text(const struct go_table *table, const struct elf_file *file)
{
    enum { MODULE_TEXT_AT = 176, ALIGNMENT = 32 };
    uint64_t text = 0, size = number_at(table->functions, 8 * table->count);
    GElf_Shdr header;

    if (elf_file_section(file, ".go.module", &header) &&
        elf_file_read(file, header.sh_addr + MODULE_TEXT_AT, &text, sizeof text) && text)
        return text;
    /* If the section holds C code too, there is no telling where Go's starts. */
    return elf_file_section(file, ".text", &header) && header.sh_size - size < ALIGNMENT
               ? header.sh_addr
               : 0;
}

void go_table_load(struct go_table *table, const struct elf_file *file, uint64_t text)
{
    GElf_Shdr header;

    if ((!elf_file_section(file, ".gopclntab", &header) &&
         !elf_file_section(file, ".data.rel.ro.gopclntab", &header)) ||
        !go_table_parse(table, elf_file_bytes(file, header.sh_offset, header.sh_size)))
        return;
    if (!table->text)
        table->text = text ? text : find_text(table, file);
    if (!table->text)
        *table = (struct go_table){0};
}

/* 0 at the end of the bytes. */
static uint32_t take_varint(struct bytes *bytes)
{
    uint32_t number = 0;

    for (unsigned shift = 0; shift < 32 && bytes->size > 0; shift += 7) {
        unsigned char byte = *bytes->data;
        *bytes = from(*bytes, 1);
        number |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}

/* A table is pairs: a change of the value, and the length of code for which that holds. */
static int32_t value_at(const struct go_table *table, uint32_t start, uint64_t code_offset)
{
    enum { STEPS_MAX = 1 << 16 };
    struct bytes bytes = from(table->values, start);
    uint32_t value = UINT32_MAX;
    uint64_t end = 0;

    for (int step = 0; start && bytes.size > 0 && step < STEPS_MAX; step++) {
        uint32_t change = take_varint(&bytes);
        if (change == 0 && step > 0)
            break;
        value += change & 1 ? ~(change >> 1) : change >> 1;
        end += (uint64_t)take_varint(&bytes) * table->instruction_size;
        if (code_offset < end)
            return (int32_t)value;
    }
    return -1;
}

bool go_table_find(const struct go_table *table, uint64_t address, struct go_function *function)
{
    uint64_t offset = address - table->text, low = 0, high = table->count;

    if (!table->count || offset < number_at(table->functions, 0) ||
        offset >= number_at(table->functions, 8 * high))
        return false;
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        *(number_at(table->functions, 8 * middle) <= offset ? &low : &high) = middle;
    }
    struct bytes entry = from(table->functions, number_at(table->functions, 8 * low + 4));
    if (entry.size <= table->flags_at)
        return false;
    offset -= number_at(table->functions, 8 * low);
    int32_t file = value_at(table, number_at(entry, FILES_AT), offset);
    int32_t line = value_at(table, number_at(entry, LINES_AT), offset);
    uint64_t file_at = 4 * ((uint64_t)number_at(entry, UNIT_AT) + (uint32_t)file);
    *function = (struct go_function){
        .name = text_at(table->names, number_at(entry, NAME_AT)),
        .file = text_at(table->files, number_at(table->units, file_at)),
        .line = line > 0 ? (uint32_t)line : 0,
        .frame_size = value_at(table, number_at(entry, FRAME_SIZES_AT), offset),
        .is_outermost = entry.data[table->flags_at] & (FLAG_TOP_FRAME | FLAG_WRITES_SP)};
    /* Without a line, it is padding or C code between two of Go's functions. */
    return function->name && line >= 0;
}

#include "collect/stacks/elf_file.h"

#include <endian.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SEGMENTS_MAX = 256 };

struct build_id build_id_of(const void *bytes, ssize_t size)
{
    struct build_id id = {0};

    if (size > 1 && size <= BUILD_ID_MAX)
        memcpy(id.bytes, bytes, id.size = (size_t)size);
    return id;
}

/* libelf allocates for every section, and a count that is not in the header may be billions. */
static bool has_plain_counts(int fd)
{
    union {
        Elf32_Ehdr narrow;
        Elf64_Ehdr wide;
    } header;

    if (pread(fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.wide.e_ident[EI_DATA] != (BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB))
        return false;
    if (header.wide.e_ident[EI_CLASS] == ELFCLASS32)
        return (header.narrow.e_shnum || !header.narrow.e_shoff) &&
               header.narrow.e_phnum <= SEGMENTS_MAX;
    return (header.wide.e_shnum || !header.wide.e_shoff) && header.wide.e_phnum <= SEGMENTS_MAX;
}

/* libdw reads these whole without being asked, and a sparse file can claim any size. */
static bool has_modest_tables(const struct elf_file *file)
{
    GElf_Shdr header;
    GElf_Phdr segment;
    uint64_t size = 0;
    size_t sections = 0;

    for (Elf_Scn *section = NULL; (section = libdw.elf_nextscn(file->elf, section)); sections++) {
        if (!libdw.gelf_getshdr(section, &header))
            return false;
        if (header.sh_type == SHT_NOTE || header.sh_type == SHT_GROUP ||
            sections + 1 == file->header.e_shstrndx) {
            size += header.sh_size;
            if (header.sh_size > ELF_READ_MAX || header.sh_flags & SHF_COMPRESSED)
                return false;
        }
    }
    for (int i = 0; libdw.gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_NOTE)
            size += segment.p_filesz < ELF_READ_MAX ? segment.p_filesz : ELF_READ_MAX;
    return size < ELF_READ_MAX;
}

bool elf_file_open(struct elf_file *file, int fd)
{
    struct stat status;
    const void *id = NULL;

    *file = (struct elf_file){.fd = fd};
    if (fd < 0)
        return false;
    if (fstat(fd, &status) != 0 || !has_plain_counts(fd) ||
        !(file->elf = libdw.elf_begin(fd, ELF_C_READ, NULL))) {
        close(fd);
        return false;
    }
    file->size = (uint64_t)status.st_size;
    if (!libdw.gelf_getehdr(file->elf, &file->header) || file->header.e_shstrndx == SHN_XINDEX ||
        !has_modest_tables(file)) {
        elf_file_close(file);
        return false;
    }
    ssize_t size = libdw.dwelf_elf_gnu_build_id(file->elf, &id);
    file->id = build_id_of(id, size);
    return true;
}

void elf_file_close(struct elf_file *file)
{
    if (file->elf) {
        libdw.elf_end(file->elf);
        close(file->fd);
    }
    *file = (struct elf_file){0};
}

Elf_Scn *elf_file_next(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header,
                       const char **name)
{
    while (file->elf && (section = libdw.elf_nextscn(file->elf, section)))
        if (libdw.gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            (*name = libdw.elf_strptr(file->elf, file->header.e_shstrndx, header->sh_name)))
            return section;
    return NULL;
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;
    const char *found;

    while ((section = elf_file_next(file, section, header, &found)) && strcmp(found, name) != 0)
        continue;
    return section;
}

struct bytes elf_file_bytes(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    bool fits = size > 0 && size <= ELF_READ_MAX && offset < file->size;
    Elf_Data *data =
        fits ? libdw.elf_getdata_rawchunk(file->elf, (int64_t)offset, size, ELF_T_BYTE) : NULL;

    return data ? (struct bytes){data->d_buf, data->d_size} : (struct bytes){0};
}

bool elf_file_segment(const struct elf_file *file, uint32_t type, GElf_Phdr *segment)
{
    for (int i = 0; libdw.gelf_getphdr(file->elf, i, segment); i++)
        if (segment->p_type == type)
            return true;
    return false;
}

bool elf_file_code_address(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
    uint64_t page = (uint64_t)getpagesize();
    GElf_Phdr segment;

    /* A mapping starts at a page, which may be before its segment. */
    for (int i = 0; libdw.gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
            offset >= segment.p_offset / page * page &&
            offset < segment.p_offset + segment.p_filesz) {
            *address = segment.p_vaddr + offset - segment.p_offset;
            return true;
        }
    return false;
}

bool elf_file_offset(const struct elf_file *file, uint64_t address, uint64_t *offset)
{
    GElf_Phdr segment;

    for (int i = 0; libdw.gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) {
            *offset = segment.p_offset + address - segment.p_vaddr;
            return true;
        }
    return false;
}

bool elf_file_read(const struct elf_file *file, uint64_t address, void *to, size_t size)
{
    uint64_t offset;

    return elf_file_offset(file, address, &offset) &&
           pread(file->fd, to, size, (off_t)offset) == (ssize_t)size;
}

static uint64_t unpacked_size(const struct elf_file *file, const GElf_Shdr *header, bool is_gnu)
{
    union {
        Elf32_Chdr narrow;
        Elf64_Chdr wide;
        unsigned char gnu[12]; /* "ZLIB", and the size with its highest byte first */
    } start;
    uint64_t size;

    if (pread(file->fd, &start, sizeof start, (off_t)header->sh_offset) != sizeof start)
        return 0;
    if (header->sh_flags & SHF_COMPRESSED || !is_gnu)
        return file->header.e_ident[EI_CLASS] == ELFCLASS32 ? start.narrow.ch_size
                                                            : start.wide.ch_size;
    memcpy(&size, start.gnu + 4, sizeof size);
    return be64toh(size);
}

uint64_t elf_file_dwarf_size(const struct elf_file *file, uint64_t *packed)
{
    GElf_Shdr header;
    const char *name;
    uint64_t total = 0;

    *packed = 0;
    for (Elf_Scn *section = NULL; (section = elf_file_next(file, section, &header, &name));) {
        bool is_gnu = strstr(name, ".zdebug_") != NULL;
        if (!is_gnu && !strstr(name, ".debug_") && !strstr(name, ".gnu_debugaltlink"))
            continue;
        uint64_t size = header.sh_size;
        if (is_gnu || header.sh_flags & SHF_COMPRESSED) {
            uint64_t unpacked = unpacked_size(file, &header, is_gnu);
            *packed += size;
            size = unpacked > size ? unpacked : size;
        }
        total += size > ELF_READ_MAX ? ELF_READ_MAX + 1 : size;
    }
    return total;
}

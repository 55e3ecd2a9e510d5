/*
 * An untrusted ELF file. It is read and never mapped, since a mapped file that is truncated raises
 * SIGBUS.
 */
#ifndef PPTOP_COLLECT_STACKS_ELF_FILE_H
#define PPTOP_COLLECT_STACKS_ELF_FILE_H

#include "collect/stacks/libdw.h"

enum {
    ELF_READ_MAX = 256 << 20, /* bytes of one table, or of all of a file's DWARF */
    BUILD_ID_MAX = 64,
};

struct build_id {
    size_t size;
    unsigned char bytes[BUILD_ID_MAX];
};

/* All zeroes is a closed one. */
struct elf_file {
    Elf *elf;
    int fd;
    uint64_t size;
    GElf_Ehdr header;
    struct build_id id;
};

struct bytes {
    const unsigned char *data;
    size_t size;
};

/* Takes over `fd`, which may be -1, and closes it on failure. */
bool elf_file_open(struct elf_file *file, int fd);
void elf_file_close(struct elf_file *file);
/* The section after `section`, or the first after NULL, with its header and name. */
Elf_Scn *elf_file_next(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header,
                       const char **name);
/* NULL if there is none with contents. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
/* Kept until the file is closed. Empty if it is outside the file or past the limit. */
struct bytes elf_file_bytes(const struct elf_file *file, uint64_t offset, uint64_t size);
bool elf_file_segment(const struct elf_file *file, uint32_t type, GElf_Phdr *segment);
/* Between an offset in the file and an address as its symbols have them. */
bool elf_file_code_address(const struct elf_file *file, uint64_t offset, uint64_t *address);
bool elf_file_offset(const struct elf_file *file, uint64_t address, uint64_t *offset);
bool elf_file_read(const struct elf_file *file, uint64_t address, void *to, size_t size);
/* The size of its DWARF when unpacked; `packed` is that of the compressed sections in the file. */
uint64_t elf_file_dwarf_size(const struct elf_file *file, uint64_t *packed);

struct build_id build_id_of(const void *bytes, ssize_t size);

#endif

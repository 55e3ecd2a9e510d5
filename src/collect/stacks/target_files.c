#include "collect/stacks/target_files.h"

#include "backends/proc/procfs.h"
#include "collect/stacks/elf_file.h"
#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* Without opening what the link leads to. */
static int find_link(int pid, const char *name)
{
    char path[96];

    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return procfs_problem() ? -1 : open(path, O_PATH | O_CLOEXEC);
}

/* Takes over a descriptor opened with O_PATH. An `inode` of 0 matches any. */
static int reopen_regular(int place, uint64_t inode)
{
    struct stat status;
    int fd = -1;

    if (place < 0)
        return -1;
    /* An overlay file system may put its layer's number in the high bits. */
    if (fstat(place, &status) == 0 && S_ISREG(status.st_mode) &&
        (!inode || (uint32_t)status.st_ino == (uint32_t)inode))
        fd = procfs_open("/proc/self/fd/%d", place);
    close(place);
    if (fd >= 0 && !procfs_may_keep(fd)) {
        close(fd);
        return -1;
    }
    return fd;
}

static int find_in_root(int pid, const char *path)
{
    /* openat2 and RESOLVE_IN_ROOT, which the headers of older systems lack. */
    enum { OPENAT2 = 437, IN_ROOT = 0x10 };
    const uint64_t how[] = {O_PATH | O_CLOEXEC, 0, IN_ROOT};

    if (!pid)
        return open(path, O_PATH | O_CLOEXEC);
    int root = find_link(pid, "root");
    if (root < 0)
        return -1;
    int place = (int)syscall(OPENAT2, root, path, how, sizeof how);
    if (place < 0 && (errno == ENOSYS || errno == EPERM))
        place = openat(root, path + strspn(path, "/"), O_PATH | O_CLOEXEC);
    close(root);
    return place;
}

int target_open(int pid, const char *path)
{
    return reopen_regular(find_in_root(pid, path), 0);
}

int target_open_mapped(int pid, int ancestor, const struct mapped_file *file)
{
    const int roots[] = {pid, ancestor, 0};
    char link[64];
    int fd = -1;

    for (size_t i = 0; fd < 0 && i < COUNT_OF(roots); i++)
        fd = reopen_regular(find_in_root(roots[i], file->path), file->inode);
    if (fd < 0)
        fd = reopen_regular(find_link(pid, "exe"), file->inode);
    /* Only root may follow these links. */
    snprintf(link, sizeof link, "map_files/%" PRIx64 "-%" PRIx64, file->start, file->end);
    return fd >= 0 ? fd : reopen_regular(find_link(pid, link), file->inode);
}

size_t target_read_memory(int tid, uint64_t address, void *to, size_t size)
{
    ssize_t got = process_vm_readv(tid, &(struct iovec){to, size}, 1,
                                   &(struct iovec){(void *)(uintptr_t)address, size}, 1, 0);

    return got > 0 ? (size_t)got : 0;
}

int target_copy_bytes(const void *bytes, size_t size)
{
    int fd = memfd_create("pptop", MFD_CLOEXEC);

    if (fd >= 0 && (!procfs_may_keep(fd) || write(fd, bytes, size) != (ssize_t)size)) {
        close(fd);
        return -1;
    }
    return fd;
}

int target_copy_vdso(void)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

    return header ? target_copy_bytes(header, header->e_shoff +
                                                  (size_t)header->e_shnum * header->e_shentsize)
                  : -1;
}

struct loaded_headers {
    ElfW(Ehdr) file;
    ElfW(Phdr) segments[24];
};

/* Some linkers put the code a few pages further from the header in memory than in the file. */
static bool find_headers(int pid, const struct mapped_file *file, struct loaded_headers *headers,
                         uint64_t *bias)
{
    uint64_t page = (uint64_t)getpagesize();

    for (uint64_t gap = 0; gap <= 0x10000; gap += page) {
        uint64_t base = file->start - file->offset - gap;
        if (target_read_memory(pid, base, headers, sizeof *headers) != sizeof *headers ||
            memcmp(headers->file.e_ident, ELFMAG, SELFMAG) != 0)
            continue;
        if (headers->file.e_phoff != sizeof headers->file ||
            headers->file.e_phnum > COUNT_OF(headers->segments))
            return false;
        for (size_t i = 0; i < headers->file.e_phnum; i++)
            if (headers->segments[i].p_type == PT_LOAD) {
                *bias = base - headers->segments[i].p_vaddr;
                return true;
            }
    }
    return false;
}

static bool copy_segment(int pid, uint64_t bias, const ElfW(Phdr) * segment, int fd)
{
    char block[1 << 16];

    if (segment->p_offset > ELF_READ_MAX || segment->p_filesz > ELF_READ_MAX - segment->p_offset)
        return false;
    for (uint64_t done = 0, size; done < segment->p_filesz; done += size) {
        size = segment->p_filesz - done < sizeof block ? segment->p_filesz - done : sizeof block;
        if (target_read_memory(pid, bias + segment->p_vaddr + done, block, size) != size ||
            pwrite(fd, block, size, (off_t)(segment->p_offset + done)) != (ssize_t)size)
            return false;
    }
    return true;
}

int target_copy_mapped(int pid, const struct mapped_file *file, uint64_t *bias)
{
    struct loaded_headers headers;
    int fd = find_headers(pid, file, &headers, bias) ? target_copy_bytes("", 0) : -1;
    bool copied = true;

    if (fd < 0)
        return -1;
    /* The program's variables are left out. */
    for (size_t i = 0; copied && i < headers.file.e_phnum; i++) {
        const ElfW(Phdr) *segment = &headers.segments[i];
        if (segment->p_type == PT_DYNAMIC ||
            (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W)))
            copied = copy_segment(pid, *bias, segment, fd);
    }
    headers.file.e_shoff = headers.file.e_shnum = headers.file.e_shstrndx = 0;
    if (copied && pwrite(fd, &headers.file, sizeof headers.file, 0) == sizeof headers.file)
        return fd;
    close(fd);
    return -1;
}

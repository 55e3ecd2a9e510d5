/* Opens a process's files as the process sees them, also in a container or after their deletion. */
#ifndef PPTOP_COLLECT_STACKS_TARGET_FILES_H
#define PPTOP_COLLECT_STACKS_TARGET_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Executable memory of a process. */
struct mapped_file {
    uint64_t start, end, offset, inode;
    const char *path; /* "[vdso]"; without a leading slash if the memory is anonymous */
};

/* All of these return a descriptor, or -1. */

/*
 * A regular file under the root of `pid`, or under pptop's own if `pid` is 0. A FIFO or a device
 * is never opened.
 */
int target_open(int pid, const char *path);
/* The very file that is mapped. The root of `ancestor` serves once the process has ended. */
int target_open_mapped(int pid, int ancestor, const struct mapped_file *file);
/*
 * An ELF file without sections, put together from the process's memory. Its dynamic section may
 * hold addresses that the loader has added `*bias` to.
 */
int target_copy_mapped(int pid, const struct mapped_file *file, uint64_t *bias);
/* pptop's own, which is that of every process with the same word size. */
int target_copy_vdso(void);
int target_copy_bytes(const void *bytes, size_t size);

/* The bytes read: fewer than `size` where the memory ends, and 0 if it is refused. */
size_t target_read_memory(int tid, uint64_t address, void *to, size_t size);

#endif

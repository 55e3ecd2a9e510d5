#include "collect/stacks/address_space.h"

#include "backends/proc/procfs.h"
#include "collect/clock.h"
#include "collect/stacks/ranges.h"
#include "core/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAPPINGS_MAX = 1 << 15 };

bool address_space_parse(char *line, struct mapped_file *file)
{
    char *fields[5], *end;

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!(fields[i] = strsep(&line, " \n")) || (i == 1 && !strchr(fields[i], 'x')))
            return false;
    file->start = strtoull(fields[0], &end, 16);
    file->end = *end == '-' ? strtoull(end + 1, NULL, 16) : 0;
    file->offset = strtoull(fields[2], NULL, 16);
    file->inode = strtoull(fields[4], NULL, 10);
    file->path = line ? text_trim(line) : "";
    return file->start < file->end;
}

static char *clean_path(const struct mapped_file *file)
{
    static const char deleted[] = " (deleted)";
    /* The kernel's records call anonymous memory "//anon". */
    char *path = mem_string(file->inode || *file->path == '[' ? file->path : "");
    size_t length = strlen(path);

    if (length > strlen(deleted) && strcmp(path + length - strlen(deleted), deleted) == 0)
        path[length - strlen(deleted)] = '\0';
    return path;
}

static struct mapping copy_of(const struct mapping *mapping)
{
    struct mapping copy = *mapping;

    copy.file.path = mem_string(mapping->file.path);
    module_hold(copy.module);
    return copy;
}

static void release(struct mapping *mapping)
{
    free((char *)mapping->file.path);
    module_release(mapping->module);
}

static bool is_within(const struct mapped_file *part, const struct mapped_file *whole)
{
    return part->end <= whole->end && part->inode == whole->inode &&
           strcmp(part->path, whole->path) == 0 &&
           (!part->inode || part->start - part->offset == whole->start - whole->offset);
}

/* Puts the pieces in the place of the items from `first` up to `end`. */
static void replace_items(struct address_space *space, size_t first, size_t end,
                          const struct mapping *pieces, size_t count)
{
    for (size_t i = first; i < end; i++)
        release(&space->items[i]);
    space->items =
        mem_reserve(space->items, &space->capacity, space->count + count, sizeof *space->items);
    memmove(space->items + first + count, space->items + end,
            (space->count - end) * sizeof *space->items);
    memcpy(space->items + first, pieces, count * sizeof *pieces);
    space->count += count - (end - first);
}

void address_space_add(struct address_space *space, const struct mapped_file *file)
{
    struct mapping added = {.file = *file}, pieces[3];
    const struct mapping *at_start = address_space_find(space, file->start);
    size_t count = 0;

    if (file->end <= file->start)
        return;
    const struct mapping *at_end = address_space_find(space, file->end - 1);
    size_t first = RANGES_BEFORE(space, file->start) - (at_start != NULL);
    size_t end = RANGES_BEFORE(space, file->end - 1);
    added.file.path = clean_path(file);
    if ((at_start && is_within(&added.file, &at_start->file)) || space->count >= MAPPINGS_MAX) {
        release(&added);
        return;
    }
    if (at_start && at_start->file.start < file->start) {
        pieces[count] = copy_of(at_start);
        pieces[count++].file.end = file->start;
    }
    pieces[count++] = added;
    if (at_end && at_end->file.end > file->end) {
        pieces[count] = copy_of(at_end);
        pieces[count].file.offset += file->end - at_end->file.start;
        pieces[count++].file.start = file->end;
    }
    replace_items(space, first, end, pieces, count);
}

void address_space_read(struct address_space *space, int tid)
{
    /* The process's own file is empty once its first thread has ended. */
    int fd = procfs_open("/proc/%d/maps", tid);
    FILE *maps = fd >= 0 ? fdopen(fd, "r") : NULL;
    struct mapped_file file;
    char *line = NULL;
    size_t size = 0;

    while (maps && getline(&line, &size, maps) > 0)
        if (address_space_parse(line, &file))
            address_space_add(space, &file);
    free(line);
    if (maps)
        fclose(maps);
    space->read_ns = clock_now();
}

void address_space_copy(struct address_space *space, const struct address_space *parent)
{
    for (size_t i = 0; i < parent->count; i++)
        *LIST_PUSH(space) = copy_of(&parent->items[i]);
    space->ancestor = parent->ancestor ? parent->ancestor : parent->pid;
    space->read_ns = parent->read_ns;
}

void address_space_clear(struct address_space *space)
{
    for (size_t i = 0; i < space->count; i++)
        release(&space->items[i]);
    free(space->items);
    space->items = NULL;
    space->count = space->capacity = 0;
}

struct mapping *address_space_find(const struct address_space *space, uint64_t address)
{
    return RANGES_FIND(space, address);
}

struct module *address_space_module(const struct address_space *space, struct mapping *mapping,
                                    struct modules *modules)
{
    const struct mapped_file *file = &mapping->file;

    if (mapping->tried || (*file->path != '/' && strcmp(file->path, "[vdso]") != 0))
        return mapping->module;
    mapping->tried = true;
    mapping->module = module_open(modules, space->pid, space->ancestor, file);
    if (mapping->module && !module_bias(mapping->module, file, &mapping->bias)) {
        module_release(mapping->module);
        mapping->module = NULL;
    }
    return mapping->module;
}

#include "collect/stacks/debug_files.h"

#include "collect/stacks/target_files.h"
#include "core/buffer.h"
#include "core/memory.h"

#include <errno.h>
#include <limits.h>
#include <lzma.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEBUG_FOLDER "/usr/lib/debug"
#define LZMA_FUNCTIONS(X) X(lzma_stream_decoder) X(lzma_code) X(lzma_end) X(lzma_crc32)

static struct {
    LZMA_FUNCTIONS(LIBRARY_POINTER)
} lzma;

static bool load_lzma(void)
{
    static const char *const names[] = {LZMA_FUNCTIONS(LIBRARY_NAME) NULL};
    struct error ignored;

    return lzma.lzma_crc32 || library_load("liblzma.so.5", names, &lzma, &ignored);
}

/* A file without a build id is known by its checksum. */
struct wanted {
    const struct build_id *id;
    uint32_t checksum;
};

static bool has_checksum(const struct elf_file *file, uint32_t wanted)
{
    uint8_t block[1 << 16];
    uint32_t checksum = 0;
    ssize_t size;

    if (file->size > ELF_READ_MAX || !load_lzma())
        return false;
    for (off_t at = 0; at < ELF_READ_MAX && (size = pread(file->fd, block, sizeof block, at)) > 0;
         at += size)
        checksum = lzma.lzma_crc32(block, (size_t)size, checksum);
    return checksum == wanted;
}

static bool try_descriptor(struct elf_file *debug, int fd, struct wanted wanted)
{
    if (!elf_file_open(debug, fd))
        return false;
    if (wanted.id->size ? memcmp(&debug->id, wanted.id, sizeof debug->id) == 0
                        : has_checksum(debug, wanted.checksum))
        return true;
    elf_file_close(debug);
    return false;
}

static bool try_path(struct elf_file *debug, int pid, const char *path, struct wanted wanted)
{
    return try_descriptor(debug, target_open(pid, path), wanted) ||
           try_descriptor(debug, target_open(0, path), wanted);
}

static bool try_build_id(struct elf_file *debug, int pid, const struct build_id *id)
{
    struct buffer path = {0};

    buffer_text(&path, DEBUG_FOLDER "/.build-id/");
    for (size_t i = 0; i < id->size; i++)
        buffer_format(&path, "%02x%s", id->bytes[i], i == 0 ? "/" : "");
    buffer_text(&path, ".debug");
    bool found = id->size && try_path(debug, pid, buffer_string(&path), (struct wanted){id, 0});
    buffer_free(&path);
    return found;
}

/* The places that gdb looks in. */
static bool try_beside(struct elf_file *debug, const struct debug_search *search, const char *name,
                       struct wanted wanted)
{
    static const char *const forms[] = {"%.*s/%s", "%.*s/.debug/%s", DEBUG_FOLDER "%.*s/%s"};
    const char *slash = strrchr(search->path, '/');
    char path[PATH_MAX];

    for (size_t i = 0; slash && i < COUNT_OF(forms); i++) {
        snprintf(path, sizeof path, forms[i], (int)(slash - search->path), search->path, name);
        if (strcmp(path, search->path) != 0 && try_path(debug, search->pid, path, wanted))
            return true;
    }
    return false;
}

static bool try_debuginfod(struct elf_file *debug, const struct build_id *id,
                           const struct debug_search *search)
{
    static const char *const names[] = {"debuginfod_begin", "debuginfod_find_debuginfo",
                                        "debuginfod_end", NULL};
    struct {
        void *(*begin)(void);
        int (*find)(void *client, const unsigned char *id, int size, char **path);
        void (*end)(void *client);
    } debuginfod;
    struct error error;

    if (!search->debuginfod || !id->size)
        return false;
    if (!library_load("libdebuginfod.so.1", names, &debuginfod, &error)) {
        notices_add(search->notices, "--debuginfod has no effect: %s", error.text);
        return false;
    }
    void *client = debuginfod.begin();
    int fd = client ? debuginfod.find(client, id->bytes, (int)id->size, NULL) : -ENOMEM;
    if (client)
        debuginfod.end(client);
    if (fd == -ENOSYS)
        notices_add(search->notices, "--debuginfod has no effect: DEBUGINFOD_URLS names no server");
    else if (fd < 0 && fd != -ENOENT)
        notices_add(search->notices, "debuginfod failed: %s; check DEBUGINFOD_URLS", strerror(-fd));
    return try_descriptor(debug, fd, (struct wanted){id, 0});
}

bool debug_file_find(struct elf_file *debug, const struct elf_file *file,
                     const struct debug_search *search)
{
    struct wanted wanted = {&file->id, 0};
    GElf_Shdr header;
    const char *link =
        elf_file_section(file, ".gnu_debuglink", &header) && header.sh_size < PATH_MAX
            ? libdw.dwelf_elf_gnu_debuglink(file->elf, &wanted.checksum)
            : NULL;

    return try_build_id(debug, search->pid, &file->id) ||
           (link && try_beside(debug, search, link, wanted)) ||
           try_debuginfod(debug, &file->id, search);
}

bool debug_file_find_shared(struct elf_file *shared, const char *name, const struct build_id *id,
                            const struct debug_search *search)
{
    struct wanted wanted = {id, 0};
    const char *in_dwz = strstr(name, "/.dwz/");
    char path[PATH_MAX];

    if (!id->size)
        return false;
    /* A relative name starts from the debug file's real place, and leads to this folder. */
    snprintf(path, sizeof path, DEBUG_FOLDER "%s", in_dwz ? in_dwz : "");
    return try_build_id(shared, search->pid, id) ||
           (*name == '/' ? try_path(shared, search->pid, name, wanted)
                         : try_beside(shared, search, name, wanted)) ||
           try_path(shared, search->pid, path, wanted) || try_debuginfod(shared, id, search);
}

bool debug_file_unpack(struct elf_file *symbols, const struct elf_file *file)
{
    enum { BLOCK = 1 << 16, UNPACKED_MAX = 64 << 20 };
    lzma_stream stream = LZMA_STREAM_INIT;
    struct buffer image = {0};
    GElf_Shdr header;

    if (!elf_file_section(file, ".gnu_debugdata", &header) || !load_lzma())
        return false;
    struct bytes packed = elf_file_bytes(file, header.sh_offset, header.sh_size);
    lzma_ret result = lzma.lzma_stream_decoder(&stream, ELF_READ_MAX, 0);
    stream.next_in = packed.data;
    stream.avail_in = packed.size;
    while (result == LZMA_OK && image.length < UNPACKED_MAX) {
        stream.next_out = (uint8_t *)buffer_reserve(&image, BLOCK);
        stream.avail_out = BLOCK;
        result = lzma.lzma_code(&stream, LZMA_FINISH);
        image.length += BLOCK - stream.avail_out;
    }
    lzma.lzma_end(&stream);
    bool opened = result == LZMA_STREAM_END &&
                  elf_file_open(symbols, target_copy_bytes(image.data, image.length));
    buffer_free(&image);
    return opened;
}

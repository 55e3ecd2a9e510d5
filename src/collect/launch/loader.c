#include "collect/launch/loader.h"

#include "backends/library.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* False for a script, a static program, or one of another word size. */
static bool stat_loader(const char *program, struct stat *status)
{
    int fd = open(program, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ElfW(Ehdr) header;
    ElfW(Phdr) segment = {0};
    char loader[PATH_MAX] = "";
    bool ok = pread(fd, &header, sizeof header, 0) == sizeof header &&
              memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
              header.e_ident[EI_CLASS] == (sizeof(long) == 8 ? ELFCLASS64 : ELFCLASS32);

    for (size_t i = 0; ok && segment.p_type != PT_INTERP; i++)
        ok = i < header.e_phnum &&
             pread(fd, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) > 0;
    ok = ok && pread(fd, loader, sizeof loader - 1, (off_t)segment.p_offset) > 0;
    close(fd);
    return ok && stat(loader, status) == 0;
}

bool loader_is_foreign(const char *program)
{
    char path[PATH_MAX];
    struct stat own, other;

    return find_program(program, path, sizeof path) && stat_loader(path, &other) &&
           stat_loader("/proc/self/exe", &own) &&
           (own.st_dev != other.st_dev || own.st_ino != other.st_ino);
}

#include "collect/waits/mapped_data.h"

#include "backends/proc/procfs.h"
#include "collect/clock.h"
#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_MAX = 4096, BYTES_MIN = 1 << 20 };

/* Shared memory is never read from a file, and libraries and locales seldom are. */
static bool is_data(const char *path)
{
    return path && strncmp(path, "/dev/", 5) != 0 && strncmp(path, "/memfd:", 7) != 0 &&
           strncmp(path, "/SYSV", 5) != 0 && !strstr(path, ".so") && !strstr(path, "/locale");
}

static void find_largest(FILE *maps, char largest[WAIT_TEXT_MAX])
{
    uint64_t most = 0, total = 0;
    char *line = NULL, *end;
    size_t size = 0;

    for (int count = 0; count < LINES_MAX && getline(&line, &size, maps) > 0; count++) {
        uint64_t start = strtoull(line, &end, 16), bytes = strtoull(end + 1, NULL, 16) - start;
        char *path = strchr(line, '/');
        if (!is_data(path))
            continue;
        total += bytes;
        if (bytes > most) {
            most = bytes;
            text_copy(largest, WAIT_TEXT_MAX, text_trim(path));
        }
    }
    if (most <= total / 2 || most < BYTES_MIN || !feof(maps))
        *largest = '\0';
    free(line);
}

void mapped_data_name(struct mapped_data *mapped, int pid, char *name, size_t size)
{
    struct mapped_process *known = &mapped->processes[pid % MAPPED_PROCESSES];
    uint64_t now_ns = clock_now();

    if (known->pid != pid || now_ns > known->until_ns) {
        int fd = procfs_open("/proc/%d/maps", pid);
        FILE *maps = fd < 0 ? NULL : fdopen(fd, "r");
        known->pid = pid;
        known->until_ns = now_ns + NS_PER_S;
        *known->path = '\0';
        if (maps) {
            find_largest(maps, known->path);
            fclose(maps);
        }
    }
    text_copy(name, size, known->path);
}

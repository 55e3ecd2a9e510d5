/* For a helper process that is forked and does not exec. */
#ifndef PPTOP_COLLECT_LAUNCH_DESCRIPTORS_H
#define PPTOP_COLLECT_LAUNCH_DESCRIPTORS_H

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

static inline int descriptors_highest(void)
{
    enum { USUAL_LIMIT = 1024 }; /* for want of /proc */
    DIR *folder = opendir("/proc/self/fd");
    int highest = folder ? 0 : USUAL_LIMIT;

    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        highest = atoi(entry->d_name);
    if (folder)
        closedir(folder);
    return highest;
}

/* A pipe that stayed open in the helper would keep its reader waiting. */
static inline void descriptors_close_all_but(const int *kept, size_t count)
{
    for (int fd = descriptors_highest(); fd >= 0; fd--) {
        size_t i = 0;
        while (i < count && kept[i] != fd)
            i++;
        if (i == count)
            close(fd);
    }
}

#endif

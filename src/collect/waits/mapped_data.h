/* The file that a process's page faults most likely read. /proc does not give a fault's address. */
#ifndef PPTOP_COLLECT_WAITS_MAPPED_DATA_H
#define PPTOP_COLLECT_WAITS_MAPPED_DATA_H

#include "core/why/wait_table.h"

enum { MAPPED_PROCESSES = 16 };

/* The latest answers. Start from all zeroes. */
struct mapped_data {
    struct mapped_process {
        int pid;
        uint64_t until_ns;
        char path[WAIT_TEXT_MAX];
    } processes[MAPPED_PROCESSES];
};

/* The mapped file that is larger than all the others together; "" if there is none. */
void mapped_data_name(struct mapped_data *mapped, int pid, char *name, size_t size);

#endif

/* Puts the processes' command lines, cgroups and roles in frames, and again when they change. */
#ifndef PPTOP_COLLECT_TARGETS_PROCESS_DETAILS_H
#define PPTOP_COLLECT_TARGETS_PROCESS_DETAILS_H

#include "collect/threads/thread_table.h"

/* Start from all zeroes, and set `wanted`. */
struct process_details {
    bool wanted[DETAILS];
    struct thread_table *table;
    struct thread_listener listener;
    struct id_list due; /* tids */
    bool cgroups_are_hidden;
};

/* It must outlive the table. */
void process_details_follow(struct process_details *details, struct thread_table *table);
/* While nothing shows them, a process's cgroup is read only after its start or an exec. */
void process_details_hide_cgroups(struct process_details *details, bool hidden);
void process_details_free(struct process_details *details);

/* The words, or the title that has replaced them, separated by spaces. False if it is gone. */
bool process_read_cmdline(int pid, char *text, size_t size);

#endif

/*
 * Turns a thread's registers and memory into a stack of named frames. One unwinder serves all the
 * processes of a session. It needs no perf_event, and never stops a thread.
 */
#ifndef PPTOP_COLLECT_STACKS_UNWINDER_H
#define PPTOP_COLLECT_STACKS_UNWINDER_H

#include "collect/stacks/registers.h"
#include "collect/stacks/target_files.h"
#include "core/error.h"
#include "core/why/stack_table.h"

struct unwinder;

struct unwinder_options {
    bool debuginfod; /* ask the servers in DEBUGINFOD_URLS for missing debug files */
    bool no_inline;  /* an inlined function counts as the one that it is in */
};

/* Cheap: libdw is loaded at the first stack. `notices` must outlive it. */
struct unwinder *unwinder_new(const struct unwinder_options *options, struct notices *notices);
/* Takes NULL. */
void unwinder_free(struct unwinder *unwinder);
/* The table of all its stacks, which it owns. */
struct stack_table *unwinder_table(const struct unwinder *unwinder);

/*
 * The stack of a blocked thread, from the two registers that /proc/PID/task/TID/syscall gives. It
 * reads the thread's memory with process_vm_readv, so check afterwards that the thread has not
 * moved. Where that is refused, the stack has one frame and is cut short. Never STACK_NONE.
 */
uint32_t unwinder_blocked_stack(struct unwinder *unwinder, int pid, int tid, uint64_t sp,
                                uint64_t pc);
/* The global variable at an address: "ledger_lock", or "_PyRuntime+0x1a8". False if none is. */
bool unwinder_data_name(struct unwinder *unwinder, int pid, uint64_t address, char *name,
                        size_t size);
/* Call it at each tick: drops the processes that have ended, and lets changed maps be read again.
 */
void unwinder_tick(struct unwinder *unwinder);

/*
 * For samples of running threads, which may be unwound after the process has changed or ended.
 * Tell the unwinder of those changes in the order in which they and the samples came.
 */
/* Reads the process's mappings as they are now. */
void unwinder_read_process(struct unwinder *unwinder, int pid, int tid);
void unwinder_forked(struct unwinder *unwinder, int pid, int parent);
void unwinder_executed(struct unwinder *unwinder, int pid);
void unwinder_mapped(struct unwinder *unwinder, int pid, const struct mapped_file *file);
/* `memory` has a copy of the stack. Never STACK_NONE. */
uint32_t unwinder_sampled_stack(struct unwinder *unwinder, int pid, int tid,
                                struct registers *registers, struct thread_memory *memory,
                                bool in_kernel);

#endif

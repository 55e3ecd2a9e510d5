/* Names the code that a process has compiled, from its perf-PID.map, which may come late or grow.
 */
#ifndef PPTOP_COLLECT_STACKS_JIT_NAMES_H
#define PPTOP_COLLECT_STACKS_JIT_NAMES_H

#include "core/error.h"
#include "core/why/stack_table.h"

struct jit_names;

struct jit_names *jit_names_new(int pid, struct stack_table *table, struct notices *notices);
/* Takes NULL. */
void jit_names_free(struct jit_names *names);
/* An address without a name gets a frame "[jit]", which is renamed once the file has one. */
uint32_t jit_names_frame(struct jit_names *names, uint64_t address);
/* Reads what is new in the file, and renames frames. */
void jit_names_update(struct jit_names *names);
/* Whether the file has been found, or the process says that it will write it as it ends. */
bool jit_names_expected(const struct jit_names *names);

#endif

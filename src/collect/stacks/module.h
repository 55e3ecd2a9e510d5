/* A program or library, with what has been learnt about each of its addresses. */
#ifndef PPTOP_COLLECT_STACKS_MODULE_H
#define PPTOP_COLLECT_STACKS_MODULE_H

#include "collect/stacks/source_lines.h"
#include "collect/stacks/target_files.h"
#include "collect/stacks/unwind_rule.h"

struct module;

/* The processes of a session share their modules. Start with the first three members set. */
struct modules {
    struct stack_table *table;
    struct notices *notices;
    bool debuginfod;
    struct {
        struct module **items;
        size_t count, capacity;
    } open;
    size_t sites, samples;
};

/* What is known of one address. */
struct site {
    struct unwind_rule rule;
    uint64_t function; /* the address at which it starts, or 0 */
    size_t frame_count;
    uint32_t frames[]; /* innermost first */
};

/* NULL if it is no ELF file, or cannot be read. `ancestor` is as for target_open_mapped. */
struct module *module_open(struct modules *modules, int pid, int ancestor,
                           const struct mapped_file *file);
/* Both take NULL. */
void module_hold(struct module *module);
void module_release(struct module *module);
/* Closes those that have not been held for a while, and bounds the memory for sites. */
void modules_sweep(struct modules *modules);
void modules_free(struct modules *modules);

/* Addresses are those of the file's symbols: a process's, less the mapping's bias. */
bool module_bias(const struct module *module, const struct mapped_file *file, uint64_t *bias);
/* Valid until the next sweep or module_count_sample. */
const struct site *module_site(struct module *module, uint64_t address);
/* Tells that a thread was found running in it. */
void module_count_sample(struct module *module);
bool module_data_name(const struct module *module, uint64_t address, char *name, size_t size);

/* The frame "libfoo.so+0x1234", or the like. */
uint32_t module_unnamed_frame(struct stack_table *table, const char *path, uint64_t address);

#endif

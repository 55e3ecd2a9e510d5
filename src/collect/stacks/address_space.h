/* The executable mappings of one process. */
#ifndef PPTOP_COLLECT_STACKS_ADDRESS_SPACE_H
#define PPTOP_COLLECT_STACKS_ADDRESS_SPACE_H

#include "collect/stacks/module.h"

struct mapping {
    struct mapped_file file; /* starts with its range; the path is owned */
    bool tried;              /* to open the module */
    struct module *module;   /* NULL if the code is not from an ELF file that can be read */
    uint64_t bias;
};

/* Start from all zeroes, with the pid. */
struct address_space {
    int pid;
    int ancestor; /* as for target_open_mapped */
    struct mapping *items;
    size_t count, capacity;
    uint64_t read_ns; /* when /proc was last read; 0 if never */
};

/* A line of /proc/PID/maps; false unless it is of executable memory. The path points into it. */
bool address_space_parse(char *line, struct mapped_file *file);
/* Replaces whatever was at those addresses. */
void address_space_add(struct address_space *space, const struct mapped_file *file);
/* Adds what /proc/PID/maps has. Unmapped code stays, as samples of it may be waiting. */
void address_space_read(struct address_space *space, int tid);
/* For a child that has been forked; `space` is empty. */
void address_space_copy(struct address_space *space, const struct address_space *parent);
void address_space_clear(struct address_space *space);

/* NULL if there is none. It is valid until the space changes. */
struct mapping *address_space_find(const struct address_space *space, uint64_t address);
/* Opens its module the first time. */
struct module *address_space_module(const struct address_space *space, struct mapping *mapping,
                                    struct modules *modules);

#endif

/* A program to start, and how. */
#ifndef PPTOP_COLLECT_LAUNCH_LAUNCH_REQUEST_H
#define PPTOP_COLLECT_LAUNCH_LAUNCH_REQUEST_H

#include <stdbool.h>

struct launch_request {
    char *const *argv;
    char *const *environment; /* NAME=VALUE pairs to add, ending with NULL; or NULL */
    int streams[3];           /* a descriptor for each standard stream; 0 keeps pptop's own */
    bool adopts_orphans;      /* needed for `ends_descendants` */
    bool is_timed;            /* its start should add as little as possible to its real time */
};

#endif

/* Loops whose counts are known, and a way to count one in a child process. */
#ifndef PPTOP_CLI_DOCTOR_KNOWN_LOOPS_H
#define PPTOP_CLI_DOCTOR_KNOWN_LOOPS_H

#include "core/value.h"

#include <stddef.h>

#if defined(__x86_64__) || defined(__aarch64__)
#define KNOWN_LOOPS_EXIST true
#else
#define KNOWN_LOOPS_EXIST false
#endif

enum known_loop {
    LOOP_PLAIN,         /* a turn is two instructions, one of them a predictable branch */
    LOOP_RANDOM_BRANCH, /* a turn has one branch that goes either way at random */
    LOOP_FLUSHED_LOAD,  /* a turn has one load of a line that is in no cache */
};

struct loop_request {
    enum known_loop loop;
    uint64_t turns;
    const char *event; /* it is counted in user mode */
    size_t copies;     /* of the event, at least 1; they take turns if they must */
};

struct loop_result {
    struct value least, most; /* of the copies */
    double cpu_ns;
    char cause[256]; /* why there is no exact or scaled count, or "" */
};

struct loop_result known_loop_count(const struct loop_request *request);

#endif

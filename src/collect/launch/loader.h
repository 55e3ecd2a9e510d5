/* The dynamic loader that a program names. */
#ifndef PPTOP_COLLECT_LAUNCH_LOADER_H
#define PPTOP_COLLECT_LAUNCH_LOADER_H

#include <stdbool.h>

/*
 * Whether a program, found as execvp would find it, has another loader than pptop. It then has its
 * own C library, with which libpptop may keep it from starting.
 */
bool loader_is_foreign(const char *program);

#endif

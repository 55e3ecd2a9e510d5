/* From a symbol to the name that the source has. */
#ifndef PPTOP_COLLECT_STACKS_DEMANGLE_H
#define PPTOP_COLLECT_STACKS_DEMANGLE_H

#include "core/why/stack_table.h"

/*
 * C++ and Rust are demangled, without parameters. A version and a compiler's suffix, such as
 * ".constprop.0", are dropped.
 */
void demangle(const char *symbol, char name[STACK_TEXT_MAX]);

#endif

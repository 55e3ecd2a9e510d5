/*
 * Finds libraries and programs when they are first needed. Linked in the ordinary way, libpfm4 and
 * libpapi would add their relocations to the time and memory of every start.
 */
#ifndef PPTOP_BACKENDS_LIBRARY_H
#define PPTOP_BACKENDS_LIBRARY_H

#include "core/error.h"

/*
 * For a macro that applies its argument to each function's name: the members of a struct of
 * pointers to them, and the names for library_load.
 */
#define LIBRARY_POINTER(function) __typeof__(function) *(function);
#define LIBRARY_NAME(function) #function,

/* Fills `pointers`, which has one for each of `names`. Those end with NULL. */
bool library_load(const char *file, const char *const *names, void *pointers, struct error *error);
/* The file that execvp would run for `name`; false if there is none. */
bool find_program(const char *name, char *path, size_t size);

#endif

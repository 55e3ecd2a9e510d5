/* The names of output files. */
#ifndef PPTOP_IO_OUTPUT_NAME_H
#define PPTOP_IO_OUTPUT_NAME_H

#include "core/error.h"

/* Replaces %h (host), %p (pid), %q{VAR} and %%. The caller frees the name; NULL after an error. */
char *output_name_expand(const char *pattern, struct error *error);

#endif

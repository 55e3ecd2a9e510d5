/* Errors and notices on standard error. */
#ifndef PPTOP_CLI_REPORT_H
#define PPTOP_CLI_REPORT_H

#include "core/error.h"

/* Returns the exit status. */
int report_error(const struct error *error);
/* Prints those from `*printed` on, and moves that to the end. */
void report_notices(const struct notices *notices, size_t *printed);

#endif

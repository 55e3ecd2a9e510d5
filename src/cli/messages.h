/* Errors and notices on standard error. */
#ifndef PPTOP_CLI_MESSAGES_H
#define PPTOP_CLI_MESSAGES_H

#include "core/error.h"

/* Returns the exit status. */
int print_error(const struct error *error);
void print_message(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Prints those from `*printed` on, and moves that to the end. */
void print_notices(const struct notices *notices, size_t *printed);

#endif

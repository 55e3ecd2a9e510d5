/* The whole output of a command that only informs. */
#ifndef PPTOP_CLI_PRINT_H
#define PPTOP_CLI_PRINT_H

#include "cli/messages.h"
#include "io/sink.h"

#include <errno.h>
#include <unistd.h>

/* To standard output. A reader that has seen enough, as `head` has, is no failure. */
static inline bool print_text(struct buffer *text, struct error *error)
{
    struct sink sink = {0};

    sink_open_stream(&sink, STDOUT_FILENO);
    bool ok = sink_write(&sink, text, error) || error->code == EPIPE;
    sink_close(&sink);
    return ok;
}

/* Returns the exit status. */
static inline int print_and_free(struct buffer *text)
{
    struct error error;
    int status = print_text(text, &error) ? 0 : print_error(&error);

    buffer_free(text);
    return status;
}

#endif

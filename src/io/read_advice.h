/* What to do about a file that cannot be opened or read. */
#ifndef PPTOP_IO_READ_ADVICE_H
#define PPTOP_IO_READ_ADVICE_H

#include <errno.h>

static inline const char *read_advice(int code)
{
    return code == EACCES   ? "make it readable, or run pptop as its owner"
           : code == EISDIR ? "name a file in that folder"
                            : "check the path";
}

#endif

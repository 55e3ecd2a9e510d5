/* What the rest of pptop knows of PAPI, whether or not it was built in. */
#ifndef PPTOP_BACKENDS_PAPI_PAPI_H
#define PPTOP_BACKENDS_PAPI_PAPI_H

#include "backends/backend.h"

#include <strings.h>

/* An event set takes about 120 KB. */
enum { PAPI_THREADS_MAX = 256 };

static inline bool papi_is_preset(const char *name)
{
    return strncasecmp(name, "PAPI_", 5) == 0;
}

/* False only if PAPI is there, and has no preset of that name. */
bool papi_may_know(const char *name);
/* "7.0", or NULL if it was left out. */
const char *papi_version(void);

#endif

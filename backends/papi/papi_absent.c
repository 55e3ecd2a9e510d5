/* Takes the place of the PAPI backend in a build configured --without-papi. */
#include "backends/papi/papi.h"

bool papi_may_know(const char *name)
{
    (void)name;
    return true;
}

const char *papi_version(void)
{
    return NULL;
}

static bool absent_probe(struct error *error)
{
    return error_set(error, ERROR_SYSTEM,
                     "this pptop was built without PAPI; configure it --with-papi");
}

static void absent_list(event_visitor *visit, void *context)
{
    (void)visit, (void)context;
}

const struct backend papi_backend = {.name = "PAPI",
                                     .source = SOURCE_PAPI,
                                     .owns = papi_is_preset,
                                     .own_events = "a PAPI preset",
                                     .probe = absent_probe,
                                     .list = absent_list};

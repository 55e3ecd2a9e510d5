#include "backends/backend.h"

const struct backend *backends[SOURCES] = {&papi_backend, &perf_backend, &proc_backend};

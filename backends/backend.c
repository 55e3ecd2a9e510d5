#include "backends/backend.h"

#define ADDRESS(constant, word) &word##_backend,

const struct backend *backends[SOURCES] = {EACH_SOURCE(ADDRESS)};

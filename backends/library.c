#include "backends/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *file, const char *const *names, void *pointers, struct error *error)
{
    void *library = dlopen(file, RTLD_LAZY), *function = library;

    for (size_t i = 0; function && names[i]; i++) {
        function = dlsym(library, names[i]);
        memcpy((char *)pointers + i * sizeof function, &function, sizeof function);
    }
    return function ||
           error_set(error, ERROR_SYSTEM, "%s; install the package that has %s", dlerror(), file);
}

#include "backends/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

bool find_program(const char *name, char *path, size_t size)
{
    const char *folders = strchr(name, '/') ? NULL : getenv("PATH");

    snprintf(path, size, "%s", name);
    for (const char *at = folders; at; at = strchr(at, ':') ? strchr(at, ':') + 1 : NULL) {
        int length = (int)strcspn(at, ":");
        snprintf(path, size, "%.*s%s%s", length, at, length ? "/" : "", name);
        if (access(path, X_OK) == 0)
            return true;
    }
    return strchr(name, '/') && access(path, X_OK) == 0;
}

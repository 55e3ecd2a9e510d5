#include "collect/stacks/libdw.h"

struct libdw libdw;

bool libdw_load(struct error *error)
{
    static const char *const names[] = {LIBDW_FUNCTIONS(LIBRARY_NAME) NULL};
    static bool loaded;

    if (!loaded && library_load("libdw.so.1", names, &libdw, error)) {
        libdw.elf_version(EV_CURRENT);
        loaded = true;
    }
    return loaded;
}

#include "collect/launch/inject.h"

#include "core/memory.h"
#include "paths.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void environment_add(struct environment *environment, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (vasprintf(LIST_PUSH(environment), format, arguments) < 0)
        abort();
    va_end(arguments);
    *LIST_PUSH(environment) = NULL;
    environment->count--;
}

void environment_free(struct environment *environment)
{
    while (environment->count > 0)
        free(environment->items[--environment->count]);
    free(environment->items);
}

/* Only root, the user and whoever owns pptop itself may be able to replace the file. */
static bool is_trusted(const char *path, uid_t programs_owner)
{
    char part[PATH_MAX];
    struct stat status;

    snprintf(part, sizeof part, "%s", path);
    for (char *end = part + strlen(part); end > part; end = strrchr(part, '/')) {
        *end = '\0';
        if (stat(part, &status) != 0)
            return false;
        bool known_owner =
            status.st_uid == 0 || status.st_uid == getuid() || status.st_uid == programs_owner;
        bool sticky_folder = S_ISDIR(status.st_mode) && (status.st_mode & S_ISVTX);
        if (!known_owner || ((status.st_mode & S_IWOTH) && !sticky_folder))
            return false;
    }
    return true;
}

/* Beside a pptop that is not installed, or at `installed` in the library folder. */
static bool find_library(const char *installed, char path[PATH_MAX], struct error *error)
{
    char program[PATH_MAX], candidate[2 * PATH_MAX];
    struct stat status;

    if (!realpath("/proc/self/exe", program) || stat(program, &status) != 0)
        return error_set(error, ERROR_SYSTEM, "pptop's own file is gone; install it again");
    *strrchr(program, '/') = '\0';
    snprintf(candidate, sizeof candidate, "%s/.libs/%s", program, basename(installed));
    if (!realpath(candidate, path)) {
        snprintf(candidate, sizeof candidate, "%s/%s/%s", program, LIBDIR_FROM_BINDIR, installed);
        if (!realpath(candidate, path))
            return error_set(error, ERROR_SYSTEM, "%.600s is missing; 'make install' puts it there",
                             candidate);
    }
    if (strpbrk(path, " :"))
        return error_set(
            error, ERROR_SYSTEM,
            "LD_PRELOAD cannot name %.600s; install pptop where the path has no space or colon",
            path);
    return is_trusted(path, status.st_uid) ||
           error_set(
               error, ERROR_SYSTEM,
               "another user could replace %.600s; correct the owners and modes along that path",
               path);
}

/*
 * A 32-bit program's loader would complain of a 64-bit library. Where the build has made an empty
 * one for it, the loader chooses between them by its own value of $PLATFORM.
 */
static void choose_by_platform(const char *empty_library, char path[PATH_MAX])
{
    char found[PATH_MAX];
    struct error ignored;

    if (find_library(empty_library, found, &ignored))
        snprintf(path, PATH_MAX, "%.*s$PLATFORM", (int)(strlen(found) - strlen("i686")), found);
}

static void add_joined(struct environment *environment, const char *name, const char *before,
                       const char *after)
{
    const char *set = getenv(name), *own = set ? set : "";

    environment_add(environment, "%s=%s%s%s%s%s", name, before, *before && *own ? ":" : "", own,
                    *after && (*before || *own) ? ":" : "", after);
}

bool inject_library(struct environment *environment, enum injection injection, struct error *error)
{
    static char found_before[PATH_MAX]; /* the search takes some forty system calls */
    char library[PATH_MAX], alloc[PATH_MAX] = "";

    memcpy(library, found_before, sizeof library);
    if ((!*library && !find_library("libpptop.so.0", library, error)) ||
        (injection == INJECT_WITH_ALLOC &&
         !find_library(PACKAGE "/libpptop-alloc.so", alloc, error)))
        return false;
    memcpy(found_before, library, sizeof library);
    environment_add(environment, "PPTOP_LIBRARY=%s", library);
    if (injection == INJECT_PATH_ONLY)
        return true;
    choose_by_platform(PACKAGE "/libpptop.so.i686", library);
    if (*alloc)
        choose_by_platform(PACKAGE "/libpptop-alloc.so.i686", alloc);
    /* Allocations are counted in front of any allocator that the user preloads. */
    add_joined(environment, "LD_PRELOAD", alloc, library);
    /* Otherwise a program built with AddressSanitizer refuses to start behind any library. */
    add_joined(environment, "ASAN_OPTIONS", "verify_asan_link_order=0", "");
    return true;
}

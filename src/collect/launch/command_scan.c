#include "collect/launch/command_scan.h"

#include "core/buffer.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HEAD_SIZE = 1 << 20,
    SCRIPT_SIZE = 1 << 16,
    DEPTH_MAX = 6,
    FILES_MAX = 64,
    WORDS_MAX = 2000
};

static const char SEPARATORS[] = " \t\r\n\"'`;&|<>(){}[]=,:!$";
/* Python and SBCL count as signs: any file that they load may look the markers up by name. */
static const char SIGNS[] =
    "libpptop.so\0pptop_region_\0pptop_gc_\0libgc.so\0libjli.so\0libjvm.so\0"
    "Py_BytesMain\0Py_Main\0SBCL_HOME\0";

struct scan {
    const char *collectors;
    ino_t files[FILES_MAX];
    size_t file_count, word_count;
};

static bool scan_text(struct scan *scan, char *text, const char *folder, int depth);
static bool scan_in(struct scan *scan, const char *folders, const char *name, int depth);

/* A pattern stands for the text before its first wildcard, unless that is too short to tell. */
static bool holds_any(const char *data, size_t size, const char *patterns)
{
    enum { SHORTEST = 5 };

    for (const char *pattern = patterns; pattern && *pattern; pattern += strlen(pattern) + 1) {
        size_t length = strcspn(pattern, "*?[\\");
        if (length >= SHORTEST && memmem(data, size, pattern, length))
            return true;
    }
    return false;
}

/* The names of the libraries that an ELF file needs are among the strings near its start. */
static bool scan_libraries(struct scan *scan, const char *data, size_t size, const char *folder,
                           int depth)
{
    const char *user_folders = getenv("LD_LIBRARY_PATH");
    char folders[3 * PATH_MAX];
    Dl_info libc = {0};

    if (!dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &libc))
        libc.dli_fname = "/usr/lib/";
    snprintf(folders, sizeof folders, "%s:%s/../lib:/usr/local/lib:%.*s:%s", folder, folder,
             (int)(strrchr(libc.dli_fname, '/') - libc.dli_fname), libc.dli_fname,
             user_folders ? user_folders : "");
    for (const char *at = data; (at = memmem(at, size - (size_t)(at - data), "\0lib", 4));)
        if (strstr(++at, ".so") && strncmp(at, "libc.so", 7) != 0 &&
            scan_in(scan, folders, at, depth))
            return true;
    return false;
}

static bool is_new_file(struct scan *scan, const char *path)
{
    struct stat status;

    if (!path || scan->file_count == FILES_MAX || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode) || status.st_size == 0 ||
        (status.st_size > SCRIPT_SIZE && !(status.st_mode & S_IXUSR) && !strstr(path, ".so")))
        return false;
    for (size_t i = 0; i < scan->file_count; i++)
        if (scan->files[i] == status.st_ino)
            return false;
    scan->files[scan->file_count++] = status.st_ino;
    return true;
}

static bool scan_file(struct scan *scan, const char *name, int depth)
{
    char path[PATH_MAX];

    if (depth > DEPTH_MAX || !is_new_file(scan, name) || !realpath(name, path))
        return false;
    /* Not from the heap, whose size a launched program inherits as its peak memory. */
    char *data =
        mmap(NULL, HEAD_SIZE + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t length = read(fd, data, HEAD_SIZE);
    size_t size = length > 0 ? (size_t)length : 0;
    bool found = false;

    close(fd);
    if (strncmp(data, "\177ELF", 4) == 0)
        found = holds_any(data, size, SIGNS) || holds_any(data, size, scan->collectors) ||
                scan_libraries(scan, data, size, dirname(path), depth + 1);
    else if (strlen(data) == size)
        found = scan_text(scan, data, dirname(path), depth + 1);
    munmap(data, HEAD_SIZE + 1);
    return found;
}

/* `folders` are separated by colons. */
static bool scan_in(struct scan *scan, const char *folders, const char *name, int depth)
{
    char path[PATH_MAX];

    for (const char *at = folders; at && *at; at += strspn(at, ":")) {
        int length = (int)strcspn(at, ":");
        snprintf(path, sizeof path, "%.*s/%s", length, at, name);
        if (access(path, F_OK) == 0)
            return scan_file(scan, path, depth);
        at += length;
    }
    return false;
}

/* The file that a word may stand for without naming it, or NULL. */
static const char *implied_file(const char *word)
{
    return strcmp(word, "make") == 0 ? "Makefile" : getenv(word);
}

/* Any word may name a file: as it is, beside the script ("$DIR/app"), or in PATH. */
static bool scan_word(struct scan *scan, const char *word, const char *folder, int depth)
{
    const char *slash = word ? strchr(word, '/') : NULL;

    return word && scan->word_count++ < WORDS_MAX &&
           (scan_file(scan, word, depth) || scan_in(scan, folder, slash ? slash : word, depth) ||
            (!slash && scan_in(scan, getenv("PATH"), word, depth)));
}

static bool scan_text(struct scan *scan, char *text, const char *folder, int depth)
{
    char *rest = NULL;

    if (holds_any(text, strlen(text), SIGNS) || holds_any(text, strlen(text), scan->collectors))
        return true;
    for (char *word = strtok_r(text, SEPARATORS, &rest); word;
         word = strtok_r(NULL, SEPARATORS, &rest))
        if (scan_word(scan, word, folder, depth) ||
            scan_word(scan, implied_file(word), folder, depth))
            return true;
    return false;
}

bool command_needs_library(char *const *argv, const char *collectors)
{
    /* Each answer, then its command, then a NUL. */
    static struct buffer answers;
    struct scan scan = {.collectors = collectors};
    struct buffer command = {0};
    size_t at = 0;

    for (char *const *word = argv; *word; word++)
        buffer_format(&command, "%s\n", *word);
    while (at < answers.length && strcmp(answers.data + at + 1, buffer_string(&command)) != 0)
        at += strlen(answers.data + at) + 1;
    if (at == answers.length) {
        buffer_format(&answers, "n%s%c", buffer_string(&command), '\0');
        if (scan_file(&scan, argv[0], 0) || scan_text(&scan, command.data, ".", 0))
            answers.data[at] = 'y';
    }
    buffer_free(&command);
    return answers.data[at] == 'y';
}

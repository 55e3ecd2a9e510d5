#include "collect/stacks/demangle.h"

#include "core/memory.h"
#include "core/text.h"

#include <setjmp.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

struct output {
    char *text;
    size_t length;
    jmp_buf full;
};

/* Back references let a short symbol stand for gigabytes, so the demangler is left when it is full.
 */
static void append(const char *part, size_t size, void *context)
{
    struct output *output = context;
    size_t room = STACK_TEXT_MAX - 1 - output->length, taken = size < room ? size : room;

    memcpy(output->text + output->length, part, taken);
    output->length += taken;
    output->text[output->length] = '\0';
    if (taken < size)
        longjmp(output->full, 1);
}

typedef int demangler(const char *symbol, int options, demangle_callbackref callback,
                      void *context);

static bool try_demangler(demangler *run, const char *symbol, char *name)
{
    struct output output = {.text = name};

    if (setjmp(output.full))
        return true;
    return run(symbol, DMGL_NO_OPTS, append, &output) && output.length > 0;
}

void demangle(const char *symbol, char name[STACK_TEXT_MAX])
{
    static const char *const suffixes[] = {"@",      ".constprop.", ".isra.",     ".part.",
                                           ".llvm.", ".lto_priv.",  ".localalias"};
    char bare[4 * STACK_TEXT_MAX];

    text_copy(bare, sizeof bare, symbol);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *suffix = strstr(bare, suffixes[i]);
        if (suffix && suffix > bare)
            *suffix = '\0';
    }
    char *last = strrchr(bare, '.');
    if (last && last > bare && strcmp(last, ".cold") == 0)
        *last = '\0';
    /* Rust's older symbols are valid C++ too. */
    if (!try_demangler(rust_demangle_callback, bare, name) &&
        !try_demangler(cplus_demangle_v3_callback, bare, name))
        text_copy(name, STACK_TEXT_MAX, bare);
}

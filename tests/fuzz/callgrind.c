/* Callgrind's output, in which the names are the target's. */
#include "backends/sim/callgrind_dump.h"
#include "fuzzing.h"

static void visit(void *context, const char *name, const char *module, uint64_t instructions)
{
    (void)context, (void)instructions;
    assert(!strchr(name, '\n') && !strchr(module, '\n'));
}

static void fuzz_text(const char *text)
{
    FILE *file = *text ? fmemopen((char *)text, strlen(text), "r") : NULL;
    struct dump dump;

    if (!file)
        return;
    if (dump_read(file, &dump, visit, NULL))
        assert(dump.pid > 0 && strstr(text, "totals:"));
    fclose(file);
}

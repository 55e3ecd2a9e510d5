#include "backends/names/this_processor.h"

#include "backends/names/sysfs.h"
#include "backends/proc/procfs.h"

#include <stdio.h>
#include <stdlib.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

static bool has_pmu(const char *name)
{
    char type[32];

    return procfs_read(type, sizeof type, "%s/%s/type", sysfs_pmu_folder, name);
}

/* The instruction is cheaper than /proc/cpuinfo, for which the kernel samples the clock rate. */
static bool read_id(char *id, size_t size)
{
    unsigned vendor[4] = {0}, signature, unused;

    if (!has_pmu("cpu") && !has_pmu("cpu_core"))
        return false;
    __cpuid(0, unused, vendor[0], vendor[2], vendor[1]);
    __cpuid(1, signature, unused, unused, unused);
    unsigned family = signature >> 8 & 0xf, model = signature >> 4 & 0xf;
    model |= family >= 6 ? signature >> 12 & 0xf0 : 0;
    family += family == 0xf ? signature >> 20 & 0xff : 0;
    return snprintf(id, size, "%s-%u-%X-%X", (char *)vendor, family, model, signature & 0xf) > 0;
}
#else
static bool read_id(char *id, size_t size)
{
    return procfs_read(id, size, "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");
}
#endif

bool this_processor(struct processor_model *processor, struct error *error)
{
    const char *given = getenv("PERF_CPUID");
    struct error ignored;
    char text[64];

    if (given && *given && !processor_set_id(processor, given, error))
        return error_prefix(error, "PERF_CPUID: ");
    if (!*processor->id && read_id(text, sizeof text))
        processor_set_id(processor, text, &ignored);
    if (!*processor->id)
        return true;
    processor->smt =
        procfs_read(text, sizeof text, "/sys/devices/system/cpu/smt/active") && *text == '1';
    processor->lacks_metrics =
        !procfs_read(text, sizeof text, "%s/cpu/events/topdown-retiring", sysfs_pmu_folder) &&
        !procfs_read(text, sizeof text, "%s/cpu_core/events/topdown-retiring", sysfs_pmu_folder);
    return true;
}

libprogram_a_SOURCES += \
	backends/backend.c backends/backend.h \
	backends/library.c backends/library.h \
	backends/names/encode.c backends/names/encode.h \
	backends/names/encode_cache.c \
	backends/names/encode_named.c \
	backends/names/encode_native.c \
	backends/names/encode_probe.c \
	backends/names/encode_terms.c \
	backends/names/sysfs.c backends/names/sysfs.h \
	backends/names/this_processor.c backends/names/this_processor.h \
	backends/papi/papi.h \
	backends/perf/perf.c backends/perf/perf.h \
	backends/perf/perf_plan.c \
	backends/perf/perf_ring.c backends/perf/perf_ring.h \
	backends/perf/perf_sampling.c backends/perf/perf_sampling.h \
	backends/perf/sample_ring.c backends/perf/sample_ring.h \
	backends/perf/slots.c backends/perf/slots.h \
	backends/perf/spawn_counter.c \
	backends/perf/trial.c backends/perf/trial.h \
	backends/proc/accounts.c backends/proc/accounts.h \
	backends/proc/proc.c \
	backends/proc/procfs.c backends/proc/procfs.h \
	backends/sim/callgrind_dump.c backends/sim/callgrind_dump.h \
	backends/sim/sim.c backends/sim/sim.h \
	backends/sim/simulation.c backends/sim/simulation.h

if WITH_PAPI
libprogram_a_SOURCES += backends/papi/papi_backend.c backends/papi/papi_library.c backends/papi/papi_library.h \
	backends/papi/papi_plan.c
else
libprogram_a_SOURCES += backends/papi/papi_absent.c
endif

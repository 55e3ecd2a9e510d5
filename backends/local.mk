libprogram_a_SOURCES += \
	backends/accounts.c backends/accounts.h \
	backends/backend.h \
	backends/encode.c backends/encode.h \
	backends/encode_cache.c \
	backends/encode_native.c \
	backends/encode_probe.c \
	backends/encode_terms.c \
	backends/library.c backends/library.h \
	backends/papi.h \
	backends/perf.c backends/perf.h \
	backends/perf_plan.c \
	backends/perf_ring.c backends/perf_ring.h \
	backends/proc.c \
	backends/procfs.c backends/procfs.h \
	backends/sysfs.c backends/sysfs.h \
	backends/trial.c backends/trial.h

if WITH_PAPI
libprogram_a_SOURCES += backends/papi.c backends/papi_library.c backends/papi_library.h \
	backends/papi_plan.c
else
libprogram_a_SOURCES += backends/papi_absent.c
endif

libprogram_a_SOURCES += \
	backends/encode_cache.c \
	backends/encode_native.c \
	backends/encode_probe.c \
	backends/encode_terms.c \
	backends/library.c backends/library.h \
	backends/papi.h \
	backends/sysfs.c backends/sysfs.h \
	backends/trial.c backends/trial.h \
	src/collect/checkup.c src/collect/checkup.h \
	src/cli/doctor.c \
	src/cli/list.c \
	src/cli/print.h

if WITH_PAPI
libprogram_a_SOURCES += backends/papi.c backends/papi_library.c backends/papi_library.h \
	backends/papi_plan.c
else
libprogram_a_SOURCES += backends/papi_absent.c
endif

check_PROGRAMS += tests/workloads/probed
tests_workloads_probed_CFLAGS = $(WARNINGS)
tests_workloads_probed_LDADD =

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/encoding tests/unit/language
if WITH_PAPI
check_PROGRAMS += tests/unit/papi
endif
endif
tests_unit_encoding_LDADD = $(LDADD) $(CMOCKA_LIBS)
tests_unit_encoding_LDFLAGS = -Wl,--wrap=perf_open_event
tests_unit_papi_LDADD = $(LDADD) $(CMOCKA_LIBS)
tests_unit_language_LDADD = $(LDADD) $(CMOCKA_LIBS)

EXTRA_DIST += tests/fuzz

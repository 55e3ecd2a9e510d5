# The mock PMU's preloaded library. It is beside the workloads, so that the tests copy it too.
check_PROGRAMS += tests/workloads/mock-pmu.so
tests_workloads_mock_pmu_so_SOURCES = tests/mock-pmu/shim.c tests/mock-pmu/driver.c \
	tests/mock-pmu/driver.h
tests_workloads_mock_pmu_so_CFLAGS = $(WARNINGS) -fPIC
tests_workloads_mock_pmu_so_LDFLAGS = -XCClinker -shared
tests_workloads_mock_pmu_so_LDADD =

EXTRA_DIST += tests/mock-pmu/README.md tests/mock-pmu/machines tests/mock_pmu.py

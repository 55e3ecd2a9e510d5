# Targets with known counts, so built without sanitizers.
noinst_PROGRAMS += tests/workloads/workload tests/workloads/demo
check_PROGRAMS += tests/workloads/workload-static tests/workloads/marked tests/workloads/probed
check_PROGRAMS += tests/workloads/awkward
check_PROGRAMS += tests/workloads/slow
WORKLOAD_CFLAGS = $(WARNINGS) -pthread
tests_workloads_workload_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_workload_LDADD =
tests_workloads_demo_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_demo_LDADD =
tests_workloads_awkward_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_awkward_LDADD =
tests_workloads_slow_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_slow_LDADD =
check_PROGRAMS += tests/workloads/waiting
tests_workloads_waiting_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_waiting_LDADD =
tests_workloads_probed_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_probed_LDADD =
tests_workloads_workload_static_SOURCES = tests/workloads/workload.c
tests_workloads_workload_static_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_workload_static_LDFLAGS = -all-static
tests_workloads_workload_static_LDADD =
# It finds the library beside the build, or beside its copy in a test's folder.
tests_workloads_marked_CFLAGS = $(WORKLOAD_CFLAGS) -I$(srcdir)/preload
tests_workloads_marked_LDFLAGS = -Wl,-z,now -Wl,-rpath,'$$ORIGIN/.libs:$$ORIGIN/../../.libs'
tests_workloads_marked_LDADD = .libs/libpptop.so
tests_workloads_marked_DEPENDENCIES = libpptop.la

# The programs of the manual's examples.
check_PROGRAMS += tests/workloads/bank tests/workloads/unique tests/workloads/markers
tests_workloads_bank_SOURCES = examples/bank.c
tests_workloads_bank_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_bank_LDADD =
tests_workloads_unique_SOURCES = examples/unique.c
tests_workloads_unique_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_unique_LDADD =
tests_workloads_markers_SOURCES = examples/markers.c
tests_workloads_markers_CFLAGS = $(tests_workloads_marked_CFLAGS)
tests_workloads_markers_LDFLAGS = $(tests_workloads_marked_LDFLAGS)
tests_workloads_markers_LDADD = .libs/libpptop.so
tests_workloads_markers_DEPENDENCIES = libpptop.la

# Known stacks, built as distributions build, whatever CFLAGS are.
check_SCRIPTS = tests/workloads/stacks
CLEANFILES += tests/workloads/stacks
EXTRA_DIST += tests/workloads/stacks.c tests/workloads/plugin.c tests/profile_harness.py
tests/workloads/stacks: tests/workloads/stacks.c
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CC) -D_GNU_SOURCE $(CPPFLAGS) $(WORKLOAD_CFLAGS) -O2 -g -fomit-frame-pointer \
	    $(LDFLAGS) $< -ldl -o $@

# The dashboard on scripted frames, for the golden screens.
check_PROGRAMS += tests/workloads/scripted-dashboard
tests_workloads_scripted_dashboard_SOURCES = tests/ui/scripted_dashboard.c tests/ui/scripted.c

# The reports of live runs, from recordings.
check_PROGRAMS += tests/workloads/print-report
tests_workloads_print_report_SOURCES = tests/workloads/print_report.c

# The fuzz targets, without libFuzzer: tests/e2e/test_fuzz_seeds.py replays their seeds.
check_LIBRARIES = libreplay.a
libreplay_a_SOURCES = tests/fuzz/replay/main.c
check_PROGRAMS += tests/fuzz/callgrind
check_PROGRAMS += tests/fuzz/config
check_PROGRAMS += tests/fuzz/formula
check_PROGRAMS += tests/fuzz/grammar
check_PROGRAMS += tests/fuzz/recording
check_PROGRAMS += tests/fuzz/waits
check_PROGRAMS += tests/fuzz/symbols

include tests/mock-pmu/local.mk
include tests/unit/local.mk

# A folder that is also in the build tree is given by patterns: make dist would copy both.
EXTRA_DIST += tests/data tests/e2e tests/lab tests/pmu-lab tests/ui/golden tests/fuzz/run \
	$(wildcard $(addprefix $(srcdir)/tests/,*.py ui/*.py */*.[ch] */*.java fuzz/*.dict fuzz/*.seeds))

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +

# Programs with known counts. They are targets, so they are built without sanitizers.
noinst_PROGRAMS += tests/workloads/workload tests/workloads/demo
tests_workloads_workload_CFLAGS = $(WARNINGS) -pthread
tests_workloads_workload_LDADD =
tests_workloads_demo_CFLAGS = $(WARNINGS) -pthread
tests_workloads_demo_LDADD =

check_PROGRAMS += tests/workloads/workload-static
tests_workloads_workload_static_SOURCES = tests/workloads/workload.c
tests_workloads_workload_static_CFLAGS = $(WARNINGS) -pthread
tests_workloads_workload_static_LDFLAGS = -all-static
tests_workloads_workload_static_LDADD =

# It finds the library beside the build, or beside its copy in a test's folder.
check_PROGRAMS += tests/workloads/marked
tests_workloads_marked_CFLAGS = $(WARNINGS) -pthread -I$(srcdir)/preload
tests_workloads_marked_LDFLAGS = -Wl,-z,now -Wl,-rpath,'$$ORIGIN/.libs:$$ORIGIN/../../.libs'
tests_workloads_marked_LDADD = .libs/libpptop.so
tests_workloads_marked_DEPENDENCIES = libpptop.la


if HAVE_CMOCKA
check_PROGRAMS += tests/unit/core tests/unit/model
endif
tests_unit_core_SOURCES = tests/unit/core.c
tests_unit_core_LDADD = $(LDADD) $(CMOCKA_LIBS)
tests_unit_model_LDADD = $(LDADD) $(CMOCKA_LIBS)

# Whole folders would take a build's leavings along.
dist-hook:
	cd $(srcdir) && find tests -type f \( -name '*.py' -o -name '*.h' -o -name '*.java' \
	    -o -name boehm.c -o -path 'tests/pmu-lab/*' \) -exec cp -fp --parents -t $(abs_builddir)/$(distdir) {} +
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +

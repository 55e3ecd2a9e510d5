UNIT_TESTS = \
	tests/unit/comparison \
	tests/unit/core \
	tests/unit/dead_counters \
	tests/unit/encoding \
	tests/unit/findings \
	tests/unit/gc \
	tests/unit/host \
	tests/unit/language \
	tests/unit/model \
	tests/unit/monitor \
	tests/unit/player \
	tests/unit/report \
	tests/unit/run_check \
	tests/unit/runs \
	tests/unit/stacks \
	tests/unit/targets \
	tests/unit/timeline \
	tests/unit/waits

if HAVE_CMOCKA
check_PROGRAMS += $(UNIT_TESTS) tests/ui/panes
if WITH_PAPI
check_PROGRAMS += tests/unit/papi
endif
endif
tests_ui_panes_SOURCES = tests/ui/panes.c tests/ui/scripted.c
tests_unit_run_check_LDFLAGS = -Wl,--wrap=procfs_machine_threads,--wrap=procfs_thread_count
tests_unit_encoding_LDFLAGS = -Wl,--wrap=perf_open_event

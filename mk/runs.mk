# stat, compare and fit.
libprogram_a_SOURCES += \
	src/cli/baseline.c src/cli/baseline.h \
	src/cli/compare.c \
	src/cli/fit.c \
	src/cli/multipass.c src/cli/multipass.h \
	src/cli/progress.c src/cli/progress.h \
	src/cli/rounds.c src/cli/rounds.h \
	src/cli/run.c src/cli/run.h \
	src/cli/stat.c \
	src/cli/study.c src/cli/study.h \
	src/cli/words.c src/cli/words.h \
	src/core/growth.c src/core/growth.h \
	src/core/passes.c src/core/passes.h \
	src/core/provenance.c src/core/provenance.h \
	src/core/results.c src/core/results.h src/core/results_query.c \
	src/core/scaling.c src/core/scaling.h \
	src/core/verdict.c src/core/verdict.h \
	src/io/compare_report.c src/io/compare_report.h \
	src/io/figure.c src/io/figure.h \
	src/io/fit_report.c src/io/fit_report.h \
	src/io/gate_text.c \
	src/io/intake.c src/io/intake.h \
	src/io/rowset.c src/io/rowset.h \
	src/io/parts_text.c \
	src/io/stat_rowset.c src/io/stat_report.h src/io/stat_text.c

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/runs
endif
tests_unit_runs_SOURCES = tests/unit/runs.c
tests_unit_runs_LDADD = $(LDADD) $(CMOCKA_LIBS)

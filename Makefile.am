# One non-recursive build. Each fragment adds the sources of its folder or feature.
ACLOCAL_AMFLAGS = -I build-aux

WARNINGS = -std=c11 -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral
AM_CPPFLAGS = -D_GNU_SOURCE -include config.h -I$(srcdir)/src -I$(srcdir) \
	$(NCURSES_CFLAGS) $(INIH_CFLAGS) $(SMARTCOLS_CFLAGS) $(JANSSON_CFLAGS)
AM_CFLAGS = $(WARNINGS) $(SANITIZERS)
# All of the program but main(), so that the unit tests can link it.
LDADD = libprogram.a $(NCURSES_LIBS) $(INIH_LIBS) $(SMARTCOLS_LIBS) $(JANSSON_LIBS) $(CSV_LIBS) -lm

ARFLAGS = cr

bin_PROGRAMS = pptop
pptop_SOURCES = src/cli/main.c
noinst_PROGRAMS =
check_PROGRAMS =

noinst_LIBRARIES = libprogram.a
nodist_libprogram_a_SOURCES = builtin_ini.c
libprogram_a_SOURCES = \
	backends/accounts.c backends/accounts.h \
	backends/backend.h \
	backends/encode.c backends/encode.h \
	backends/perf.c backends/perf.h \
	backends/perf_plan.c \
	backends/perf_ring.c backends/perf_ring.h \
	backends/proc.c \
	backends/procfs.c backends/procfs.h \
	src/cli/commands.h \
	src/cli/follow.c src/cli/follow.h \
	src/cli/live.c \
	src/cli/loop.c src/cli/loop.h \
	src/cli/options.c src/cli/options.h \
	src/cli/outputs.c src/cli/outputs.h \
	src/cli/report.c src/cli/report.h \
	src/cli/selection.c src/cli/selection.h \
	src/collect/audit.c src/collect/audit.h \
	src/collect/clock.h \
	src/collect/discover.c src/collect/discover.h \
	src/collect/gauge.c src/collect/gauge.h \
	src/collect/launch.c src/collect/launch.h \
	src/collect/ledger.c src/collect/ledger.h \
	src/collect/roster.c src/collect/roster.h \
	src/collect/sampler.c src/collect/sampler.h src/collect/sampler_state.h \
	src/collect/sampler_serve.c src/collect/sampler_tick.c \
	src/collect/setup.c src/collect/setup.h \
	src/collect/tracker.c src/collect/tracker.h \
	src/core/buffer.c src/core/buffer.h \
	src/core/catalog.c src/core/catalog.h \
	src/core/columns.c src/core/columns.h \
	src/core/error.c src/core/error.h \
	src/core/event.c src/core/event.h \
	src/core/formula.c src/core/formula.h \
	src/core/frame.c src/core/frame.h \
	src/core/generic.c \
	src/core/grammar.c src/core/grammar.h \
	src/core/group.c src/core/group.h \
	src/core/grouping.c src/core/grouping.h \
	src/core/memory.c src/core/memory.h \
	src/core/model.c src/core/model.h \
	src/core/present.c src/core/present.h \
	src/core/row.c src/core/row.h \
	src/core/statistics.c src/core/statistics.h \
	src/core/table.c src/core/table.h \
	src/core/text.c src/core/text.h \
	src/core/value.c src/core/value.h \
	src/io/config.c src/io/config.h \
	src/io/epilogue.c src/io/epilogue.h \
	src/io/export.c src/io/export.h \
	src/io/grid.c src/io/grid.h \
	src/io/interval_csv.c src/io/interval_csv.h \
	src/io/interval_text.c src/io/interval_text.h \
	src/io/sink.c src/io/sink.h

builtin_ini.c: data/builtin.ini
	$(AM_V_GEN){ echo 'const char builtin_ini[] ='; \
	    sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $<; echo ';'; } >$@

CLEANFILES = builtin_ini.c
EXTRA_DIST = LICENSE .clang-format .clang-tidy ruff.toml bench data docs examples packaging scripts

include mk/preload.mk
include mk/events.mk
include mk/dashboard.mk
include mk/recording.mk
include mk/runs.mk
include tests/local.mk

# For scripts/lint.
print-flags:
	@echo $(AM_CPPFLAGS) $(WARNINGS)
.PHONY: print-flags

dist_man_MANS = docs/pptop.1
bashdir = $(datadir)/bash-completion/completions
dist_bash_DATA = packaging/completion/pptop
zshdir = $(datadir)/zsh/site-functions
dist_zsh_DATA = packaging/completion/_pptop
dist_doc_DATA = README.md

manualdir = $(docdir)/docs
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(manualdir)'
	$(INSTALL_DATA) $(srcdir)/docs/*.md $(srcdir)/docs/*.png '$(DESTDIR)$(manualdir)'
uninstall-local:
	rm -rf '$(DESTDIR)$(manualdir)'

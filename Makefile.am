# One non-recursive build. Each fragment adds the sources of its folder.
ACLOCAL_AMFLAGS = -I build-aux

WARNINGS = -std=c11 -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral
AM_CPPFLAGS = -D_GNU_SOURCE -include config.h -I$(srcdir)/src -I$(srcdir) \
	$(NCURSES_CFLAGS) $(INIH_CFLAGS) $(SMARTCOLS_CFLAGS) $(JANSSON_CFLAGS)
AM_CFLAGS = $(WARNINGS) $(SANITIZERS)
# All of the program but main(), so that the unit tests can link it.
PROGRAM_LIBS = libprogram.a $(NCURSES_LIBS) $(INIH_LIBS) $(SMARTCOLS_LIBS) $(JANSSON_LIBS) \
	$(CSV_LIBS) $(IBERTY_LIBS) -lm
# The default is for the unit tests, and for the fuzz targets, which get main() from libreplay.a.
# cmocka comes first, as the program also has a print_error.
LDADD = libreplay.a $(CMOCKA_LIBS) $(PROGRAM_LIBS)

ARFLAGS = cr

bin_PROGRAMS = pptop
pptop_SOURCES = src/cli/main.c
pptop_LDADD = $(PROGRAM_LIBS)
noinst_PROGRAMS =
check_PROGRAMS =

noinst_LIBRARIES = libprogram.a
nodist_libprogram_a_SOURCES = builtin_ini.c report_files.c
libprogram_a_SOURCES =

# The definitions that are built in, in the order in which they are read.
BUILTIN_INI = data/builtin.ini data/waits.ini data/topdown.ini data/processors.ini
# Turns the lines of a file into C strings.
AS_STRINGS = sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/'
builtin_ini.c: $(BUILTIN_INI) Makefile
	$(AM_V_GEN){ echo 'const char *const builtin_ini[][2] = {'; \
	    for file in $(BUILTIN_INI); do \
	        echo "{\"$$file\","; $(AS_STRINGS) $(srcdir)/$$file; echo '},'; \
	    done; echo '{0}};'; } >$@

# The style and the script of HTML reports.
report_files.c: data/report.css data/report.js Makefile
	$(AM_V_GEN)for kind in css js; do \
	    echo "const char report_$${kind}[] ="; $(AS_STRINGS) $(srcdir)/data/report.$$kind; echo ';'; \
	done >$@

CLEANFILES = builtin_ini.c report_files.c
EXTRA_DIST = LICENSE .clang-format .clang-tidy ruff.toml bench data docs examples packaging scripts

include backends/local.mk
include preload/local.mk
include src/local.mk
include ui/local.mk
include tests/local.mk

# For scripts/lint and tests/fuzz/run.
print-flags:
	@echo $(AM_CPPFLAGS) $(WARNINGS)
print-libraries:
	@echo $(PROGRAM_LIBS) $(LIBS) | sed s/libprogram.a//
.PHONY: print-flags print-libraries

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

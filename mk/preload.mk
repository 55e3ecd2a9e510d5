# What runs inside the target: libc only, and never with pptop's sanitizers.
PRELOAD_CFLAGS = $(WARNINGS) -pthread
# Bound at load, so that no new thread spends its stack and its counts in the dynamic linker.
PRELOAD_LDFLAGS = -Wl,-z,now -Wl,-z,nodelete -no-undefined

lib_LTLIBRARIES = libpptop.la
libpptop_la_SOURCES = \
	preload/interpose.h \
	preload/life.c preload/life.h \
	preload/link.c preload/link.h \
	preload/protocol.h \
	preload/tally.c preload/tally.h \
	preload/threads.c
libpptop_la_CFLAGS = $(PRELOAD_CFLAGS)
libpptop_la_LDFLAGS = $(PRELOAD_LDFLAGS) -version-info 0:0:0 \
	-Wl,--version-script=$(srcdir)/preload/libpptop.map
libpptop_la_LIBADD = -ldl
EXTRA_libpptop_la_DEPENDENCIES = preload/libpptop.map
EXTRA_DIST += preload/libpptop.map

# pptop finds the libraries from its own place, so that an installation can be moved.
BUILT_SOURCES = paths.h
paths.h: FORCE
	@echo "#define LIBDIR_FROM_BINDIR \"$$(realpath -ms --relative-to='$(bindir)' '$(libdir)')\"" >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
FORCE:
CLEANFILES += paths.h

libprogram_a_SOURCES += \
	src/collect/arrivals.c src/collect/arrivals.h \
	src/collect/channel.c src/collect/channel.h \
	src/collect/inject.c src/collect/inject.h \
	src/collect/totals.c src/collect/totals.h

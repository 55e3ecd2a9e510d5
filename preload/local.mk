# What runs inside the target: libc only, and never with pptop's sanitizers.
PRELOAD_CFLAGS = $(WARNINGS) -pthread
# Bound at load, so that no new thread spends its stack and its counts in the dynamic linker.
PRELOAD_LDFLAGS = -Wl,-z,now -Wl,-z,nodelete -no-undefined

lib_LTLIBRARIES = libpptop.la
libpptop_la_SOURCES = \
	preload/collectors.c preload/collectors.h \
	preload/interpose.h \
	preload/life.c preload/life.h \
	preload/link.c preload/link.h \
	preload/meter.c preload/meter.h \
	preload/post.c preload/post.h \
	preload/protocol.h \
	preload/region_table.c preload/region_table.h \
	preload/regions.c preload/regions.h \
	preload/tally.c preload/tally.h \
	preload/threads.c
libpptop_la_CFLAGS = $(PRELOAD_CFLAGS)
libpptop_la_LDFLAGS = $(PRELOAD_LDFLAGS) -version-info 0:0:0 \
	-Wl,--version-script=$(srcdir)/preload/libpptop.map
libpptop_la_LIBADD = -ldl
EXTRA_libpptop_la_DEPENDENCIES = preload/libpptop.map

pkglib_LTLIBRARIES = libpptop-alloc.la
libpptop_alloc_la_SOURCES = preload/alloc.c preload/alloc_cxx.c preload/link.c
libpptop_alloc_la_CFLAGS = $(PRELOAD_CFLAGS) -fno-builtin -fexceptions
libpptop_alloc_la_LDFLAGS = $(PRELOAD_LDFLAGS) -module -avoid-version \
	-Wl,--version-script=$(srcdir)/preload/libpptop-alloc.map
libpptop_alloc_la_LIBADD = -ldl
EXTRA_libpptop_alloc_la_DEPENDENCIES = preload/libpptop-alloc.map

include_HEADERS = preload/pptop.h
pkgconfigdir = $(libdir)/pkgconfig
nodist_pkgconfig_DATA = pptop.pc
pptop.pc: preload/pptop.pc.in Makefile
	$(AM_V_GEN)./config.status --quiet --file=$@:preload/pptop.pc.in
CLEANFILES += pptop.pc
EXTRA_DIST += preload/libpptop.map preload/libpptop-alloc.map preload/pptop.pc.in

# pptop finds the libraries from its own place, so that an installation can be moved.
BUILT_SOURCES = paths.h
paths.h: FORCE
	@echo "#define LIBDIR_FROM_BINDIR \"$$(realpath -ms --relative-to='$(bindir)' '$(libdir)')\"" >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
FORCE:
CLEANFILES += paths.h
src/collect/launch/inject.c: | paths.h

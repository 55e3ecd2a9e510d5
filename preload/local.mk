# What runs inside the target: libc only, and never with pptop's sanitizers.
PRELOAD_CFLAGS = $(WARNINGS) -pthread
# Bound at load, so that no new thread spends its stack and its counts in the dynamic linker.
PRELOAD_LDFLAGS = -Wl,-z,now -Wl,-z,nodelete -no-undefined

lib_LTLIBRARIES = libpptop.la
libpptop_la_SOURCES = \
	preload/boehm.c preload/boehm.h \
	preload/client.c preload/client.h \
	preload/descriptors.c preload/descriptors.h \
	preload/heap.c preload/heap.h \
	preload/interpose.h \
	preload/lifecycle.c preload/lifecycle.h \
	preload/protocol.h \
	preload/region_counters.c preload/region_counters.h \
	preload/region_table.c preload/region_table.h \
	preload/regions.c preload/regions.h \
	preload/restrictions.c \
	preload/segment.c preload/segment.h \
	preload/threads.c \
	preload/usage.c preload/usage.h
libpptop_la_CFLAGS = $(PRELOAD_CFLAGS)
libpptop_la_LDFLAGS = $(PRELOAD_LDFLAGS) -version-info 0:0:0 \
	-Wl,--version-script=$(srcdir)/preload/libpptop.map
libpptop_la_LIBADD = -ldl
EXTRA_libpptop_la_DEPENDENCIES = preload/libpptop.map

pkglib_LTLIBRARIES = libpptop-alloc.la
libpptop_alloc_la_SOURCES = preload/alloc.c preload/alloc_cxx.c preload/heap.c preload/segment.c
libpptop_alloc_la_CFLAGS = $(PRELOAD_CFLAGS) -fno-builtin -fexceptions
libpptop_alloc_la_LDFLAGS = $(PRELOAD_LDFLAGS) -module -avoid-version \
	-Wl,--version-script=$(srcdir)/preload/libpptop-alloc.map
libpptop_alloc_la_LIBADD = -ldl
EXTRA_libpptop_alloc_la_DEPENDENCIES = preload/libpptop-alloc.map

# LD_PRELOAD names the libraries by $PLATFORM, so that a 32-bit program loads an empty one without
# complaint. The arguments are the folder to put them in, and the way from there to libpptop.
platform_libraries = \
	test '$(host_cpu)-$(host_os)' = x86_64-linux-gnu || exit 0; \
	for name in libpptop.so libpptop-alloc.so; do \
	    case $$name in *alloc*) real=$$name;; *) real=$(2)$$name.0;; esac; \
	    for platform in x86_64 haswell xeon_phi; do ln -sf $$real '$(1)'/$$name.$$platform; done; \
	    $(CC) -m32 -shared -nostdlib -Wl,-z,noexecstack -x c /dev/null -o '$(1)'/$$name.i686 || :; \
	done
all-local: .libs/platforms.stamp
.libs/platforms.stamp: libpptop.la libpptop-alloc.la
	$(AM_V_GEN)$(call platform_libraries,.libs,)
	@touch $@
install-exec-hook:
	$(call platform_libraries,$(DESTDIR)$(pkglibdir),../)
uninstall-hook:
	rm -f '$(DESTDIR)$(pkglibdir)'/libpptop*.so.*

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

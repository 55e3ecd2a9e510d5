AC_INIT([pptop], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
: "${AR_FLAGS=cr}"
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([NCURSES], [ncursesw])
PKG_CHECK_MODULES([INIH], [inih])
PKG_CHECK_MODULES([SMARTCOLS], [smartcols])
PKG_CHECK_MODULES([JANSSON], [jansson])
AC_CHECK_LIB([csv], [csv_write], [AC_SUBST([CSV_LIBS], [-lcsv])],
    [AC_MSG_ERROR([libcsv is missing; scripts/install-packages names what the build needs])])

dnl Before glibc 2.34 it is a library of its own.
AC_SEARCH_LIBS([pthread_create], [pthread])

dnl libpfm4 and libpapi are loaded when a name needs them, so the build takes only their headers.
AC_SEARCH_LIBS([dlopen], [dl])
AC_CHECK_HEADER([perfmon/pfmlib.h], [],
    [AC_MSG_ERROR([libpfm4 is missing; scripts/install-packages names what the build needs])])
AC_ARG_WITH([papi], [AS_HELP_STRING([--without-papi], [leave out the PAPI backend])])
AS_IF([test "$with_papi" != no], [AC_CHECK_HEADER([papi.h], [],
    [AC_MSG_ERROR([PAPI is missing; install libpapi-dev, or configure --without-papi])])])
AM_CONDITIONAL([WITH_PAPI], [test "$with_papi" != no])

dnl libdw and liblzma are loaded with the first stack. libiberty has the demanglers.
AC_CHECK_HEADERS([elfutils/libdw.h lzma.h], [],
    [AC_MSG_ERROR([libdw or liblzma is missing; scripts/install-packages names what the build needs])])
AC_CHECK_HEADERS([libiberty/demangle.h])
AC_CHECK_LIB([iberty], [rust_demangle_callback], [AC_SUBST([IBERTY_LIBS], [-liberty])],
    [AC_MSG_ERROR([libiberty is missing; scripts/install-packages names what the build needs])])

dnl Only the unit tests need it.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

dnl For pptop and its unit tests. What runs inside a target is left as it is.
AC_ARG_ENABLE([sanitizers],
    [AS_HELP_STRING([--enable-sanitizers], [build with AddressSanitizer and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
    [AC_SUBST([SANITIZERS], ["-fsanitize=address,undefined -fno-sanitize-recover=all"])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

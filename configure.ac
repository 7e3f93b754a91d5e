AC_INIT([Tapwright], [0.1.0], [], [tapwright])
AC_CONFIG_SRCDIR([runtime/shared/abi.h])
AC_CONFIG_AUX_DIR([build-aux])
m4_syscmd([scripts/list-sources])dnl
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S

PKG_CHECK_MODULES([COMMON], [libelf libxxhash])
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.25])
PKG_CHECK_MODULES([ARCHIVE], [libarchive])
PKG_CHECK_MODULES([DW], [libdw])
PKG_CHECK_MODULES([NSS], [nss])
PKG_CHECK_MODULES([HTTPD], [libmicrohttpd])
PKG_CHECK_MODULES([JSON], [json-c >= 0.14])
PKG_CHECK_MODULES([PPROF], [libprotobuf-c zlib])
AC_CHECK_PROG([PROTOC_C], [protoc-c], [protoc-c])
AS_IF([test -z "$PROTOC_C"], [AC_MSG_ERROR([protoc-c is needed])])
AC_CHECK_LIB([iberty], [rust_demangle], [:], [AC_MSG_ERROR([libiberty is needed])])
AC_CHECK_HEADER([capstone/capstone.h], [], [AC_MSG_ERROR([Capstone is needed])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([make check needs cmocka])])
AC_CHECK_LIB([pfm], [pfm_initialize], [AC_SUBST([PFM_LIBS], [-lpfm])], [AC_MSG_ERROR([libpfm4 is needed])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

# Programs in the build tree find the runtime and the tapsets through this link.
AC_CONFIG_COMMANDS([.sources], [rm -f .sources && ln -s "$ac_abs_top_srcdir" .sources])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

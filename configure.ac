AC_PREREQ([2.69])
AC_INIT([Unifabric], [0.1.0], [], [unifabric])
AC_CONFIG_SRCDIR([common/model/resources.h])
AC_CONFIG_AUX_DIR([.aux])
AC_CONFIG_MACRO_DIRS([.aux/m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([disable-static pic-only])
PKG_PROG_PKG_CONFIG

# UF_OPTION(NAME, DEFAULT, HELP)
AC_DEFUN([UF_OPTION],
  [AC_ARG_ENABLE([$1], [AS_HELP_STRING([--]m4_if([$2], [yes], [disable], [enable])[-$1], [$3])],
                 [], [AS_TR_SH([enable_$1])=$2])])
UF_OPTION([opensm-plugin], [yes], [do not build the OpenSM plugin])
UF_OPTION([lldpd-hook], [yes], [do not build the lldpd hook])
UF_OPTION([werror], [no], [treat compiler warnings as errors])
UF_OPTION([sanitizers], [no],
  [build with AddressSanitizer and UndefinedBehaviorSanitizer, or with a list such as =thread])

PKG_CHECK_MODULES([COMMON], [libcjson yaml-0.1 libutf8proc libmd libbsd])
PKG_CHECK_MODULES([SYNC], [libcurl >= 7.77 libcrypto >= 3])
PKG_CHECK_MODULES([NETDISC], [libibnetdisc libibmad libibumad])
PKG_CHECK_MODULES([MNL], [libmnl])
AC_CHECK_HEADER([uthash.h], [], [AC_MSG_ERROR([uthash.h is missing: install uthash-dev])])
AC_CHECK_HEADER([infiniband/mlx5dv.h], [], [AC_MSG_ERROR([mlx5dv.h is missing: install libibverbs-dev])])
AC_CHECK_FUNC([posix_spawn_file_actions_addclosefrom_np], [], [AC_MSG_ERROR([glibc 2.34 or later is needed])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])

AS_IF([test "$enable_lldpd_hook" = yes],
  [PKG_CHECK_MODULES([LLDPCTL], [lldpctl], [AC_SUBST([LLDPCTL_VERSION], [$($PKG_CONFIG --modversion lldpctl)])],
    [AC_MSG_ERROR([liblldpctl is missing: install liblldpctl-dev, or pass --disable-lldpd-hook])])
   PKG_CHECK_MODULES([PROTOBUF], [libprotobuf-c >= 1.3], [],
    [AC_MSG_ERROR([libprotobuf-c is missing: install libprotobuf-c-dev, or pass --disable-lldpd-hook])])
   PKG_CHECK_MODULES([HTTP], [libmicrohttpd >= 0.9.71], [],
    [AC_MSG_ERROR([libmicrohttpd is missing: install libmicrohttpd-dev, or pass --disable-lldpd-hook])])
   AC_PATH_PROG([PROTOC_C], [protoc-c])
   AS_IF([test -z "$PROTOC_C"],
    [AC_MSG_ERROR([protoc-c is missing: install protobuf-c-compiler, or pass --disable-lldpd-hook])])])

AC_ARG_WITH([opensm-headers],
  [AS_HELP_STRING([--with-opensm-headers=DIR],
                  [the folder that holds opensm/osm_config.h @<:@/usr/include/infiniband@:>@])],
  [], [with_opensm_headers=/usr/include/infiniband])
AS_IF([test "$enable_opensm_plugin" = yes && test ! -f "$with_opensm_headers/opensm/osm_config.h"],
  [AC_MSG_ERROR([OpenSM's headers are not in $with_opensm_headers: install libopensm-dev, or pass --with-opensm-headers or --disable-opensm-plugin])])
AC_SUBST([OPENSM_CFLAGS], ["-isystem $with_opensm_headers"])

UF_CFLAGS="-std=gnu11 -pthread -fvisibility=hidden -fstack-protector-strong"
UF_CFLAGS="$UF_CFLAGS -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla"
# Messages are cut to the size of their buffers on purpose.
UF_CFLAGS="$UF_CFLAGS -Wno-format-truncation"
AS_IF([test "$enable_werror" = yes], [UF_CFLAGS="$UF_CFLAGS -Werror"])
AS_IF([test "$enable_sanitizers" = yes], [enable_sanitizers=address,undefined])
AS_IF([test "$enable_sanitizers" != no],
  [UF_CFLAGS="$UF_CFLAGS -fsanitize=$enable_sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([UF_CFLAGS])

AM_CONDITIONAL([OPENSM_PLUGIN], [test "$enable_opensm_plugin" = yes])
AM_CONDITIONAL([LLDPD_HOOK], [test "$enable_lldpd_hook" = yes])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

# Not config.h: common/config/ has a header of that name, and OpenSM's headers look for their own.
AC_CONFIG_HEADERS([build-config.h])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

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
PKG_CHECK_MODULES([HTTP], [libmicrohttpd >= 0.9.71])
PKG_CHECK_MODULES([SNMP], [netsnmp])
PKG_CHECK_MODULES([MNL], [libmnl])
AC_CHECK_HEADER([uthash.h], [], [AC_MSG_ERROR([uthash.h is missing: install uthash-dev])])
AC_CHECK_HEADER([csv.h], [], [AC_MSG_ERROR([csv.h is missing: install libcsv-dev])])
AC_CHECK_HEADER([infiniband/mlx5dv.h], [], [AC_MSG_ERROR([mlx5dv.h is missing: install libibverbs-dev])])
AC_CHECK_FUNC([posix_spawn_file_actions_addclosefrom_np], [], [AC_MSG_ERROR([glibc 2.34 or later is needed])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])

AS_IF([test "$enable_lldpd_hook" = yes],
  [PKG_CHECK_MODULES([LLDPCTL], [lldpctl], [AC_SUBST([LLDPCTL_VERSION], [$($PKG_CONFIG --modversion lldpctl)])],
    [AC_MSG_ERROR([liblldpctl is missing: install liblldpctl-dev, or pass --disable-lldpd-hook])])
   PKG_CHECK_MODULES([PROTOBUF], [libprotobuf-c >= 1.3], [],
    [AC_MSG_ERROR([libprotobuf-c is missing: install libprotobuf-c-dev, or pass --disable-lldpd-hook])])
   PKG_CHECK_MODULES([RDMACM], [librdmacm libibverbs], [],
    [AC_MSG_ERROR([librdmacm is missing: install librdmacm-dev, or pass --disable-lldpd-hook])])
   PKG_CHECK_MODULES([SYSTEMD], [libsystemd], [],
    [AC_MSG_ERROR([libsystemd is missing: install libsystemd-dev, or pass --disable-lldpd-hook])])
   AC_PATH_PROG([PROTOC_C], [protoc-c])
   AS_IF([test -z "$PROTOC_C"],
    [AC_MSG_ERROR([protoc-c is missing: install protobuf-c-compiler, or pass --disable-lldpd-hook])])])

AC_ARG_WITH([opensm-headers],
  [AS_HELP_STRING([--with-opensm-headers=DIR],
                  [the folder that holds opensm/osm_config.h @<:@/usr/include/infiniband@:>@])],
  [], [with_opensm_headers=/usr/include/infiniband])
AC_SUBST([OPENSM_HEADERS], [$(realpath -ms "$with_opensm_headers")])
AC_SUBST([OPENSM_CFLAGS], ["-isystem $OPENSM_HEADERS"])
AS_IF([test "$enable_opensm_plugin" = yes],
  [AS_IF([test ! -f "$OPENSM_HEADERS/opensm/osm_config.h" || test ! -f "$OPENSM_HEADERS/opensm/osm_version.h"],
    [AC_MSG_ERROR([$OPENSM_HEADERS lacks opensm/osm_config.h or opensm/osm_version.h: install libopensm-dev, or pass --with-opensm-headers or --disable-opensm-plugin])])
   AC_MSG_CHECKING([which OpenSM will load the plugin])
   AC_SUBST([OPENSM_VERSION],
    [$(sed -n 's/.*OSM_VERSION *"OpenSM \(@<:@^" _@:>@*\).*/\1/p' "$OPENSM_HEADERS/opensm/osm_version.h")])
   AC_MSG_RESULT([$OPENSM_VERSION])])

AC_ARG_WITH([systemdsystemunitdir],
  [AS_HELP_STRING([--with-systemdsystemunitdir=DIR],
                  [the folder for systemd's units @<:@PREFIX/lib/systemd/system@:>@])],
  [], [with_systemdsystemunitdir='${prefix}/lib/systemd/system'])
AS_CASE([$with_systemdsystemunitdir], [yes | no], [AC_MSG_ERROR([--with-systemdsystemunitdir needs a folder])])
AC_SUBST([systemdsystemunitdir], [$with_systemdsystemunitdir])

AC_ARG_WITH([lldpd-group],
  [AS_HELP_STRING([--with-lldpd-group=NAME],
                  [the group of lldpd's socket, for the hook's unit @<:@_lldpd@:>@])],
  [], [with_lldpd_group=_lldpd])
AC_SUBST([LLDPD_GROUP], [$with_lldpd_group])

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

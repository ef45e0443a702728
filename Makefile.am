# One non-recursive build. Each folder has a fragment that adds to the lists below.

ACLOCAL_AMFLAGS = -I .aux/m4
AM_CPPFLAGS = -D_GNU_SOURCE -UHAVE_CONFIG_H -include build-config.h -I$(top_srcdir) \
	-DUF_DATADIR='"$(pkgdatadir)"' \
	$(COMMON_CFLAGS) $(SYNC_CFLAGS) $(MNL_CFLAGS) $(NETDISC_CFLAGS) $(LLDPCTL_CFLAGS) \
	$(PROTOBUF_CFLAGS) $(HTTP_CFLAGS) $(SYSTEMD_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = $(UF_CFLAGS)
AM_LDFLAGS = -Wl,-z,relro -Wl,-z,now -Wl,--as-needed
AM_DISTCHECK_CONFIGURE_FLAGS = --enable-werror CFLAGS=-O0

CLEANFILES =
bin_PROGRAMS =
sbin_PROGRAMS =
pkglibexec_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
dist_man_MANS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
TESTS =
EXTRA_DIST = LICENSE README.md autogen.sh docs contrib/check-includes contrib/install-deps \
	contrib/quickstart

include common/Makefile.am
include k8s-sync/Makefile.am
include opensm-plugin/Makefile.am
include lldpd-hook/Makefile.am
include conf/Makefile.am
include conf/prometheus/Makefile.am
include conf/systemd/Makefile.am
include contrib/chart/Makefile.am
include contrib/cli/Makefile.am
include contrib/completion/Makefile.am
include contrib/debian/Makefile.am
include contrib/grafana/Makefile.am
include contrib/man/Makefile.am
include contrib/lab/Makefile.am
include contrib/web/Makefile.am
include tests/Makefile.am

# For clang-tidy and clangd: one set of flags with which any of our files can be read.
CLEANFILES += compile_flags.txt
compile_flags.txt: Makefile
	$(AM_V_GEN)printf '%s\n' -I. $(AM_CPPFLAGS) $(OPENSM_CFLAGS) $(SNMP_CFLAGS) $(RDMACM_CFLAGS) \
		$(AM_CFLAGS) -DUF_LIBDIR='""' -DUF_LLDPCTL_VERSION='""' >$@

dist-hook: dist-web
	chmod -R u+w $(distdir)
	find $(distdir) \( -name __pycache__ -o -name .pytest_cache \) -prune -exec rm -rf {} +

.PHONY: bench deb fuzz soak remove-plugin remove-plugin-la

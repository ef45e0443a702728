if LLDPD_HOOK
include lldpd-hook/gnmi/Makefile.am
include lldpd-hook/latency/Makefile.am

# The client of lldpd, which the CLI uses too.
noinst_LTLIBRARIES += lldpd-hook/liblldpd.la
lldpd_hook_liblldpd_la_CPPFLAGS = $(AM_CPPFLAGS) -DUF_LLDPCTL_VERSION='"$(LLDPCTL_VERSION)"'
lldpd_hook_liblldpd_la_SOURCES = \
	lldpd-hook/listing.c lldpd-hook/listing.h \
	lldpd-hook/lldpd.c lldpd-hook/lldpd.h \
	lldpd-hook/settings.c lldpd-hook/settings.h \
	lldpd-hook/versions.c lldpd-hook/versions.h

dist_man_MANS += lldpd-hook/unifabric-lldpd-hook.8
sbin_PROGRAMS += lldpd-hook/unifabric-lldpd-hook
lldpd_hook_unifabric_lldpd_hook_LDADD = lldpd-hook/gnmi/libgnmi.la lldpd-hook/liblldpd.la \
	lldpd-hook/latency/libprober.la \
	k8s-sync/libhttp.la common/libhost.la k8s-sync/libsync.la $(LLDPCTL_LIBS) $(SYSTEMD_LIBS)
lldpd_hook_unifabric_lldpd_hook_SOURCES = \
	lldpd-hook/examiner.c lldpd-hook/examiner.h \
	lldpd-hook/hook.c lldpd-hook/hook.h \
	lldpd-hook/layout.c lldpd-hook/layout.h \
	lldpd-hook/main.c \
	lldpd-hook/metrics.c lldpd-hook/metrics.h \
	lldpd-hook/reporter.c lldpd-hook/reporter.h \
	lldpd-hook/sampler.c lldpd-hook/sampler.h \
	lldpd-hook/series.c lldpd-hook/series.h
endif

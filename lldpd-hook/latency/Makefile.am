noinst_LTLIBRARIES += lldpd-hook/latency/libprober.la
lldpd_hook_latency_libprober_la_CPPFLAGS = $(AM_CPPFLAGS) \
	-DUF_SBINDIR_TO_LIBEXECDIR="\"`realpath -ms --relative-to='$(sbindir)' '$(pkglibexecdir)'`\""
lldpd_hook_latency_libprober_la_SOURCES = \
	lldpd-hook/latency/messages.h \
	lldpd-hook/latency/prober.c lldpd-hook/latency/prober.h \
	lldpd-hook/latency/tally.c lldpd-hook/latency/tally.h

# The only program that links librdmacm.
pkglibexec_PROGRAMS += lldpd-hook/latency/latency
lldpd_hook_latency_latency_CPPFLAGS = $(AM_CPPFLAGS) $(RDMACM_CFLAGS)
lldpd_hook_latency_latency_LDADD = $(RDMACM_LIBS)
lldpd_hook_latency_latency_SOURCES = \
	lldpd-hook/latency/answer.c lldpd-hook/latency/answer.h \
	lldpd-hook/latency/ask.c lldpd-hook/latency/ask.h \
	lldpd-hook/latency/connection.c lldpd-hook/latency/connection.h \
	lldpd-hook/latency/main.c

# A library, so that tests can link it. Only the hook does among the programs.
noinst_LTLIBRARIES += lldpd-hook/gnmi/libgnmi.la
lldpd_hook_gnmi_libgnmi_la_LIBADD = $(PROTOBUF_LIBS) -lm
lldpd_hook_gnmi_libgnmi_la_SOURCES = \
	lldpd-hook/gnmi/atlas.c lldpd-hook/gnmi/atlas.h \
	lldpd-hook/gnmi/census.c lldpd-hook/gnmi/census.h \
	lldpd-hook/gnmi/dialect.c lldpd-hook/gnmi/dialect.h \
	lldpd-hook/gnmi/drawing.c \
	lldpd-hook/gnmi/facts.c lldpd-hook/gnmi/facts.h \
	lldpd-hook/gnmi/faults.c \
	lldpd-hook/gnmi/flatten.c lldpd-hook/gnmi/flatten.h \
	lldpd-hook/gnmi/frames.c lldpd-hook/gnmi/frames.h \
	lldpd-hook/gnmi/grpc.c lldpd-hook/gnmi/grpc.h \
	lldpd-hook/gnmi/inquiry.c lldpd-hook/gnmi/inquiry.h \
	lldpd-hook/gnmi/keyring.c lldpd-hook/gnmi/keyring.h \
	lldpd-hook/gnmi/openconfig.c \
	lldpd-hook/gnmi/pool.c lldpd-hook/gnmi/pool.h \
	lldpd-hook/gnmi/publisher.c lldpd-hook/gnmi/publisher.h \
	lldpd-hook/gnmi/readings.c lldpd-hook/gnmi/readings.h \
	lldpd-hook/gnmi/request.c lldpd-hook/gnmi/request.h \
	lldpd-hook/gnmi/role.c lldpd-hook/gnmi/role.h \
	lldpd-hook/gnmi/sample.c lldpd-hook/gnmi/sample.h \
	lldpd-hook/gnmi/sampler.c lldpd-hook/gnmi/sampler.h \
	lldpd-hook/gnmi/session.c lldpd-hook/gnmi/session.h \
	lldpd-hook/gnmi/sighting.h \
	lldpd-hook/gnmi/sonic.c \
	lldpd-hook/gnmi/spelling.c lldpd-hook/gnmi/spelling.h \
	lldpd-hook/gnmi/srlinux.c \
	lldpd-hook/gnmi/status.c lldpd-hook/gnmi/status.h \
	lldpd-hook/gnmi/subject.c lldpd-hook/gnmi/subject.h \
	lldpd-hook/gnmi/table.c lldpd-hook/gnmi/table.h \
	lldpd-hook/gnmi/target.c lldpd-hook/gnmi/target.h \
	lldpd-hook/gnmi/topic.h
nodist_lldpd_hook_gnmi_libgnmi_la_SOURCES = lldpd-hook/gnmi/gnmi.pb-c.c

lldpd-hook/gnmi/gnmi.pb-c.c: lldpd-hook/gnmi/gnmi.proto
	$(AM_V_GEN)$(PROTOC_C) -I$(top_srcdir) --c_out=. $(top_srcdir)/lldpd-hook/gnmi/gnmi.proto

# The header is made with it. BUILT_SOURCES would not serve "make tests/fuzz/fuzzer".
lldpd-hook/gnmi/flatten.lo lldpd-hook/gnmi/request.lo: lldpd-hook/gnmi/gnmi.pb-c.c

CLEANFILES += lldpd-hook/gnmi/gnmi.pb-c.c lldpd-hook/gnmi/gnmi.pb-c.h
EXTRA_DIST += lldpd-hook/gnmi/gnmi.proto

noinst_LTLIBRARIES += k8s-sync/libsync.la
k8s_sync_libsync_la_LIBADD = common/libcommon.la $(SYNC_LIBS)
k8s_sync_libsync_la_SOURCES = \
	k8s-sync/agent.c k8s-sync/agent.h \
	k8s-sync/cache.c k8s-sync/cache.h \
	k8s-sync/clock.c k8s-sync/clock.h \
	k8s-sync/cluster.h \
	k8s-sync/codec.c k8s-sync/codec.h \
	k8s-sync/courier.c k8s-sync/courier.h \
	k8s-sync/delays.h \
	k8s-sync/kinds.c k8s-sync/kinds.h \
	k8s-sync/lease.c k8s-sync/lease.h \
	k8s-sync/list.c k8s-sync/list.h \
	k8s-sync/noticeboard.c k8s-sync/noticeboard.h \
	k8s-sync/options.h \
	k8s-sync/overview.c k8s-sync/overview.h k8s-sync/overview-metrics.c \
	k8s-sync/pack.c k8s-sync/pack.h \
	k8s-sync/progress.h \
	k8s-sync/publish/fabric.c k8s-sync/publish/fabric.h \
	k8s-sync/publish/fabric-parts.h k8s-sync/publish/fabric-plans.c \
	k8s-sync/publish/fabric-plot.c k8s-sync/publish/fabric-view.c \
	k8s-sync/publish/facts.c k8s-sync/publish/facts.h \
	k8s-sync/publish/host.c k8s-sync/publish/host.h \
	k8s-sync/publish/renames.c k8s-sync/publish/renames.h \
	k8s-sync/publish/telemetry.c k8s-sync/publish/telemetry.h \
	k8s-sync/role.h \
	k8s-sync/setup.c k8s-sync/setup.h \
	k8s-sync/standings.c k8s-sync/standings.h \
	k8s-sync/sync.c k8s-sync/sync.h \
	k8s-sync/thread.c k8s-sync/thread.h \
	k8s-sync/worker.c k8s-sync/worker.h \
	k8s-sync/write.c \
	k8s-sync/writer.c k8s-sync/writer.h

include k8s-sync/client/Makefile.am
include k8s-sync/events/Makefile.am
include k8s-sync/monitor/Makefile.am
include k8s-sync/subnet/Makefile.am
include k8s-sync/lead/Makefile.am
include k8s-sync/orders/Makefile.am
include k8s-sync/latency/Makefile.am
include k8s-sync/http/Makefile.am

noinst_LTLIBRARIES += k8s-sync/libsync.la
k8s_sync_libsync_la_LIBADD = common/libcommon.la $(SYNC_LIBS)
k8s_sync_libsync_la_SOURCES = \
	k8s-sync/clock.c k8s-sync/clock.h \
	k8s-sync/codec.c k8s-sync/codec.h \
	k8s-sync/kinds.c k8s-sync/kinds.h \
	k8s-sync/list.c k8s-sync/list.h

include k8s-sync/client/Makefile.am

k8s_sync_libsync_la_SOURCES += \
	k8s-sync/latency/herald.c k8s-sync/latency/herald.h \
	k8s-sync/latency/matchmaker.c k8s-sync/latency/matchmaker.h

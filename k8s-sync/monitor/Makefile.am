k8s_sync_libsync_la_SOURCES += k8s-sync/monitor/liaison.h k8s-sync/monitor/monitor.c \
	k8s-sync/monitor/monitor.h k8s-sync/monitor/serve.h

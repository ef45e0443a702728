k8s_sync_libsync_la_SOURCES += \
	k8s-sync/events/journal.c k8s-sync/events/journal.h

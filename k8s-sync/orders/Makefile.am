k8s_sync_libsync_la_SOURCES += \
	k8s-sync/orders/desk.c k8s-sync/orders/desk.h \
	k8s-sync/orders/steward.c k8s-sync/orders/steward.h

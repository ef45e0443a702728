k8s_sync_libsync_la_SOURCES += \
	k8s-sync/monitor/clerk.c \
	k8s-sync/monitor/inbox.c k8s-sync/monitor/inbox.h \
	k8s-sync/monitor/liaison.c k8s-sync/monitor/liaison.h \
	k8s-sync/monitor/mail.c \
	k8s-sync/monitor/monitor.c k8s-sync/monitor/monitor.h \
	k8s-sync/monitor/serve.c k8s-sync/monitor/serve.h \
	k8s-sync/monitor/shared.h

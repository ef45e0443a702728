k8s_sync_libsync_la_SOURCES += \
	k8s-sync/client/access.c k8s-sync/client/access.h \
	k8s-sync/client/buffer.c k8s-sync/client/buffer.h \
	k8s-sync/client/child.c k8s-sync/client/child.h \
	k8s-sync/client/child-input.c k8s-sync/client/child-input.h \
	k8s-sync/client/client.c k8s-sync/client/client.h \
	k8s-sync/client/credentials.c k8s-sync/client/credentials.h \
	k8s-sync/client/exec.c k8s-sync/client/exec.h \
	k8s-sync/client/kubeconfig.c k8s-sync/client/kubeconfig.h \
	k8s-sync/client/secrets.c k8s-sync/client/secrets.h \
	k8s-sync/client/transfer.c k8s-sync/client/transfer.h \
	k8s-sync/client/url.c k8s-sync/client/url.h

k8s_sync_libsync_la_SOURCES += \
	k8s-sync/lead/candidate.c k8s-sync/lead/candidate.h \
	k8s-sync/lead/census.c k8s-sync/lead/census.h \
	k8s-sync/lead/foreman.c k8s-sync/lead/foreman.h \
	k8s-sync/lead/holds.c \
	k8s-sync/lead/leader.c k8s-sync/lead/leader.h \
	k8s-sync/lead/liveness.c k8s-sync/lead/liveness.h \
	k8s-sync/lead/plans.c \
	k8s-sync/lead/records.c \
	k8s-sync/lead/regroup.c \
	k8s-sync/lead/term.h \
	k8s-sync/lead/warden.c k8s-sync/lead/warden.h

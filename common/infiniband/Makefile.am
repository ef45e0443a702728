common_libcommon_la_SOURCES += \
	common/infiniband/claims.c \
	common/infiniband/counters.c common/infiniband/counters.h \
	common/infiniband/cuts.c common/infiniband/cuts.h \
	common/infiniband/description.c common/infiniband/description.h \
	common/infiniband/duplicates.c \
	common/infiniband/forget.c \
	common/infiniband/guid-index.c common/infiniband/guid-index.h \
	common/infiniband/guid-map.c common/infiniband/guid-map.h \
	common/infiniband/hold.c \
	common/infiniband/hosts.c \
	common/infiniband/manager.c common/infiniband/manager.h \
	common/infiniband/map-draft.c common/infiniband/map-draft.h \
	common/infiniband/nic-roles.c common/infiniband/nic-roles.h \
	common/infiniband/nics.c \
	common/infiniband/plot.c common/infiniband/plot.h \
	common/infiniband/survey.c common/infiniband/survey.h \
	common/infiniband/switches.c \
	common/infiniband/view.c common/infiniband/view.h

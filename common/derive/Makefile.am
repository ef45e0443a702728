common_libcommon_la_SOURCES += \
	common/derive/ceph-names.c common/derive/ceph-names.h \
	common/derive/districts.c common/derive/districts.h \
	common/derive/domains.c \
	common/derive/fresh.c common/derive/fresh.h \
	common/derive/graph.c common/derive/graph.h \
	common/derive/grouping.c common/derive/grouping.h \
	common/derive/health.c common/derive/health.h \
	common/derive/latency-offer.c common/derive/latency-offer.h \
	common/derive/latency-peers.c common/derive/latency-peers.h \
	common/derive/leaf-set.c common/derive/leaf-set.h \
	common/derive/leaves.c common/derive/leaves.h \
	common/derive/link.c common/derive/link.h \
	common/derive/outliers.c \
	common/derive/peers.c common/derive/peers.h \
	common/derive/sorting.h \
	common/derive/succession.c \
	common/derive/tiers.c common/derive/tiers.h

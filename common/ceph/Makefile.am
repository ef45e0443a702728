common_libcommon_la_SOURCES += \
	common/ceph/ceph.h \
	common/ceph/check-devices.c \
	common/ceph/check-transport.c \
	common/ceph/check-units.c \
	common/ceph/checks.c common/ceph/checks.h \
	common/ceph/conf.c common/ceph/conf.h \
	common/ceph/dump.c \
	common/ceph/options.c \
	common/ceph/rack.c common/ceph/rack.h \
	common/ceph/settings.c common/ceph/settings.h \
	common/ceph/unit.c common/ceph/unit.h \
	common/ceph/visit.h

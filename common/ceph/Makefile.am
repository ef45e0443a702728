common_libcommon_la_SOURCES += \
	common/ceph/ceph.h \
	common/ceph/checks.h

common_libcommon_la_SOURCES += \
	common/scan/subnet.c common/scan/subnet.h

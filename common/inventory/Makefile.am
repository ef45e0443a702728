common_libcommon_la_SOURCES += \
	common/inventory/details.c common/inventory/details.h

common_libcommon_la_SOURCES += \
	common/schedule/tree.c common/schedule/tree.h

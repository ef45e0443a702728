common_libcommon_la_SOURCES += \
	common/logs/excerpt.c common/logs/excerpt.h \
	common/logs/opensm.c common/logs/opensm.h

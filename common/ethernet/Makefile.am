common_libcommon_la_SOURCES += \
	common/ethernet/memory.c common/ethernet/memory.h \
	common/ethernet/report.c common/ethernet/report.h

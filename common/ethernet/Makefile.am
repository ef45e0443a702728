common_libcommon_la_SOURCES += \
	common/ethernet/memory.c common/ethernet/memory.h \
	common/ethernet/neighbor.c common/ethernet/neighbor.h \
	common/ethernet/report.c common/ethernet/report.h

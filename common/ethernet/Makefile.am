common_libcommon_la_SOURCES += \
	common/ethernet/dcb.c common/ethernet/dcb.h \
	common/ethernet/findings.c common/ethernet/findings.h \
	common/ethernet/memory.c common/ethernet/memory.h \
	common/ethernet/namesake.c common/ethernet/namesake.h \
	common/ethernet/neighbor.c common/ethernet/neighbor.h \
	common/ethernet/report.c common/ethernet/report.h \
	common/ethernet/roster.c common/ethernet/roster.h

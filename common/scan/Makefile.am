common_libcommon_la_SOURCES += \
	common/scan/draft.c common/scan/draft.h \
	common/scan/port-report.c \
	common/scan/scan.c common/scan/scan.h \
	common/scan/subnet.c common/scan/subnet.h \
	common/scan/tokens.h \
	common/scan/topology.c \
	common/scan/twins.c

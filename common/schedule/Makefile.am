common_libcommon_la_SOURCES += \
	common/schedule/drain.c common/schedule/drain.h \
	common/schedule/hostlist.c common/schedule/hostlist.h \
	common/schedule/place.c common/schedule/place.h \
	common/schedule/tree.c common/schedule/tree.h

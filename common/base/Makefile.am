common_libcommon_la_SOURCES += \
	common/base/abridge.c common/base/abridge.h \
	common/base/arena.c common/base/arena.h \
	common/base/error.c common/base/error.h \
	common/base/file.c common/base/file.h \
	common/base/list.c common/base/list.h \
	common/base/log.c common/base/log.h \
	common/base/map.c common/base/map.h \
	common/base/network.c common/base/network.h \
	common/base/replace.c common/base/replace.h \
	common/base/text.c common/base/text.h \
	common/base/timing.c common/base/timing.h \
	common/base/util.h

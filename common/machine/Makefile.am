common_libcommon_la_SOURCES += \
	common/machine/hearing.c common/machine/hearing.h \
	common/machine/queries.c common/machine/queries.h \
	common/machine/machine.h

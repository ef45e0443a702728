common_libcommon_la_SOURCES += \
	common/machine/addresses.c common/machine/addresses.h \
	common/machine/environment.c common/machine/environment.h \
	common/machine/hearing.c common/machine/hearing.h \
	common/machine/module.c common/machine/module.h \
	common/machine/queries.c common/machine/queries.h \
	common/machine/statistics.c common/machine/statistics.h \
	common/machine/workload.c common/machine/workload.h \
	common/machine/machine.h

common_libcommon_la_SOURCES += \
	common/machine/machine.h

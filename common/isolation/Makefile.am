common_libcommon_la_SOURCES += \
	common/isolation/detour.h

common_libcommon_la_SOURCES += \
	common/doctor/diagnosis.h

common_libcommon_la_SOURCES += common/telemetry/layout.h common/telemetry/reading.h \
	common/telemetry/symptoms.h

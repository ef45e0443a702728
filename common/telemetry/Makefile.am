common_libcommon_la_SOURCES += \
	common/telemetry/account.c common/telemetry/account.h \
	common/telemetry/answer.h \
	common/telemetry/api.c common/telemetry/api.h \
	common/telemetry/api-history.c \
	common/telemetry/api-loads.c \
	common/telemetry/api-ports.c \
	common/telemetry/api-traffic.c \
	common/telemetry/books.h \
	common/telemetry/counters.c common/telemetry/counters.h \
	common/telemetry/directory.c common/telemetry/directory.h \
	common/telemetry/families.c common/telemetry/families.h \
	common/telemetry/groups.c \
	common/telemetry/history.c common/telemetry/history.h \
	common/telemetry/layout.h \
	common/telemetry/ledger.c common/telemetry/ledger.h \
	common/telemetry/reading.h \
	common/telemetry/sensors.c \
	common/telemetry/series.c common/telemetry/series.h \
	common/telemetry/symptoms.c common/telemetry/symptoms.h \
	common/telemetry/usage.c \
	common/telemetry/watch.c

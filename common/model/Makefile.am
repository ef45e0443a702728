common_libcommon_la_SOURCES += \
	common/model/action.c common/model/action.h \
	common/model/alarm.c common/model/alarm.h \
	common/model/chips.c common/model/chips.h \
	common/model/device-group.c common/model/device-group.h \
	common/model/ends.c common/model/ends.h \
	common/model/event.c common/model/event.h \
	common/model/flaw.h \
	common/model/labels.h \
	common/model/maintenance.c common/model/maintenance.h \
	common/model/names.c common/model/names.h \
	common/model/rates.c common/model/rates.h \
	common/model/resources.c common/model/resources.h \
	common/model/rows.h \
	common/model/rules.c common/model/rules.h \
	common/model/schema.c common/model/schema.h \
	common/model/schemas.c common/model/schemas.h

common_libcommon_la_SOURCES += \
	common/model/labels.h \
	common/model/names.c common/model/names.h \
	common/model/resources.c common/model/resources.h \
	common/model/schema.c common/model/schema.h \
	common/model/schemas.c common/model/schemas.h

common_libcommon_la_SOURCES += \
	common/cabling/cables.c common/cabling/cables.h \
	common/cabling/naming.c common/cabling/naming.h \
	common/cabling/outline.c common/cabling/outline.h \
	common/cabling/rails.c common/cabling/rails.h

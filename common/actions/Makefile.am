common_libcommon_la_SOURCES += \
	common/actions/flint.c common/actions/flint.h \
	common/actions/order.h \
	common/actions/permit.c common/actions/permit.h \
	common/actions/procedure.c common/actions/procedure.h \
	common/actions/renames.c common/actions/renames.h \
	common/actions/status.c common/actions/status.h

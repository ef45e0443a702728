common_libcommon_la_SOURCES += \
	common/check/check.c common/check/check.h \
	common/check/coverage.c \
	common/check/down.c \
	common/check/duplicates.c \
	common/check/engine.c \
	common/check/errors.c \
	common/check/firmware.c \
	common/check/inspection.c common/check/inspection.h \
	common/check/layouts.c common/check/layouts.h \
	common/check/manager.c \
	common/check/misplaced.c \
	common/check/names.c \
	common/check/oversubscription.c \
	common/check/peerage.c common/check/peerage.h \
	common/check/rails.c \
	common/check/rates.c \
	common/check/strays.c \
	common/check/uplinks.c

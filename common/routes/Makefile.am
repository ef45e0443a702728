common_libcommon_la_SOURCES += \
	common/routes/audit.c common/routes/audit.h \
	common/routes/census.c common/routes/census.h \
	common/routes/dump.c common/routes/dump.h \
	common/routes/flaws.c \
	common/routes/naming.c \
	common/routes/path.c common/routes/path.h \
	common/routes/recall.c common/routes/recall.h \
	common/routes/routes.c common/routes/routes.h \
	common/routes/terminals.c common/routes/terminals.h \
	common/routes/ways.c common/routes/ways.h

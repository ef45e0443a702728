common_libcommon_la_SOURCES += \
	common/alarms/aliases.c \
	common/alarms/board.c common/alarms/board.h \
	common/alarms/bounds.c \
	common/alarms/claims.c common/alarms/claims.h \
	common/alarms/docket.c common/alarms/docket.h \
	common/alarms/hearsay.c \
	common/alarms/merge.c \
	common/alarms/news.c common/alarms/news.h \
	common/alarms/plight.c \
	common/alarms/quiet.c common/alarms/quiet.h \
	common/alarms/roster.c common/alarms/roster.h \
	common/alarms/tips.c common/alarms/tips.h \
	common/alarms/wires.c common/alarms/wires.h \
	common/alarms/wording.c common/alarms/wording.h

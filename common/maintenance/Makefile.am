common_libcommon_la_SOURCES += \
	common/maintenance/automatic.c common/maintenance/automatic.h \
	common/maintenance/course.c common/maintenance/course.h \
	common/maintenance/cut.c common/maintenance/cut.h \
	common/maintenance/grounds.c common/maintenance/grounds.h \
	common/maintenance/jobs.c \
	common/maintenance/members.c \
	common/maintenance/sitting.c common/maintenance/sitting.h \
	common/maintenance/target.c common/maintenance/target.h

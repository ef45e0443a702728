common_libcommon_la_SOURCES += \
	common/doctor/check-cables.c \
	common/doctor/check-dcb.c \
	common/doctor/check-gpu.c \
	common/doctor/check-interfaces.c \
	common/doctor/check-ordering.c \
	common/doctor/checks.c common/doctor/checks.h \
	common/doctor/makers.c common/doctor/makers.h \
	common/doctor/nic-visit.h \
	common/doctor/opensm.c common/doctor/opensm.h \
	common/doctor/setup.c common/doctor/setup.h \
	common/doctor/diagnosis.h \
	common/doctor/summary.c common/doctor/summary.h

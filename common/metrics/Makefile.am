common_libcommon_la_SOURCES += common/metrics/exposition.c common/metrics/exposition.h

common_libcommon_la_SOURCES += \
	common/report/scrub.c common/report/scrub.h \
	common/report/secrets.c common/report/secrets.h

# Apart from the rest, since no daemon needs it.
noinst_LTLIBRARIES += common/libreport.la
common_libreport_la_SOURCES = \
	common/report/chart.c common/report/chart.h \
	common/report/html.c common/report/html.h

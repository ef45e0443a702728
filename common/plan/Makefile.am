# Apart from the rest, so that no daemon loads libcsv.
noinst_LTLIBRARIES += common/libplan.la
common_libplan_la_LIBADD = -lcsv
common_libplan_la_SOURCES = \
	common/plan/columns.c common/plan/columns.h \
	common/plan/compare.c \
	common/plan/earlier.c \
	common/plan/jacks.c common/plan/jacks.h \
	common/plan/plan.h \
	common/plan/read.c \
	common/plan/verdicts.c common/plan/verdicts.h

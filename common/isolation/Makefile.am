common_libcommon_la_SOURCES += \
	common/isolation/closures.c common/isolation/closures.h \
	common/isolation/column.c \
	common/isolation/detour.c common/isolation/detour.h \
	common/isolation/distances.c common/isolation/distances.h \
	common/isolation/forecast.c common/isolation/forecast.h \
	common/isolation/mesh.c common/isolation/mesh.h \
	common/isolation/parts.c common/isolation/parts.h \
	common/isolation/proof.c common/isolation/proof.h \
	common/isolation/record.c common/isolation/record.h \
	common/isolation/turns.c common/isolation/turns.h

common_libcommon_la_SOURCES += \
	common/snapshot/changes.h \
	common/snapshot/diff.c common/snapshot/diff.h \
	common/snapshot/diff-settings.c \
	common/snapshot/diff-wiring.c \
	common/snapshot/pairing.c common/snapshot/pairing.h \
	common/snapshot/settings.c common/snapshot/settings.h \
	common/snapshot/snapshot.c common/snapshot/snapshot.h \
	common/snapshot/wishes.c common/snapshot/wishes.h

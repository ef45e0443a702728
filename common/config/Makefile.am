common_libcommon_la_SOURCES += \
	common/config/config.c common/config/config.h \
	common/config/filter.c common/config/filter.h \
	common/config/key-search.c \
	common/config/keys.c common/config/keys.h \
	common/config/regex.c \
	common/config/telemetry-keys.c \
	common/config/values.c common/config/values.h \
	common/config/yaml.c common/config/yaml.h

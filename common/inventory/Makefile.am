common_libcommon_la_SOURCES += \
	common/inventory/details.c common/inventory/details.h \
	common/inventory/entries.c common/inventory/entries.h \
	common/inventory/join.c common/inventory/join.h \
	common/inventory/nodes.c common/inventory/nodes.h \
	common/inventory/registers.c common/inventory/registers.h \
	common/inventory/schemas.c \
	common/inventory/stock.c common/inventory/stock.h

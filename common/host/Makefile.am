# Apart from libcommon, so that the plugin does not load libmnl into OpenSM.
noinst_LTLIBRARIES += common/libhost.la
common_libhost_la_LIBADD = $(MNL_LIBS)
common_libhost_la_SOURCES = \
	common/host/ceph.c common/host/ceph.h \
	common/host/ceph-files.h \
	common/host/ceph-limits.c \
	common/host/dcb.c common/host/dcb.h \
	common/host/ethtool.c common/host/ethtool.h \
	common/host/holders.c \
	common/host/inventory.c common/host/inventory.h \
	common/host/links.c common/host/links.h \
	common/host/machine.c common/host/machine.h \
	common/host/netlink.c common/host/netlink.h \
	common/host/pci.c common/host/pci.h \
	common/host/queue-pairs.c common/host/queue-pairs.h \
	common/host/rack.c common/host/rack.h \
	common/host/sample.c common/host/sample.h \
	common/host/sysfs.c common/host/sysfs.h \
	common/host/uevents.c common/host/uevents.h

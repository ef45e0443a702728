noinst_LTLIBRARIES += common/libcommon.la
common_libcommon_la_SOURCES =
common_libcommon_la_LIBADD = $(COMMON_LIBS)

include common/base/Makefile.am
include common/model/Makefile.am
include common/config/Makefile.am
include common/scan/Makefile.am
include common/schedule/Makefile.am
include common/export/Makefile.am
include common/infiniband/Makefile.am
include common/ethernet/Makefile.am
include common/derive/Makefile.am
include common/cabling/Makefile.am
include common/machine/Makefile.am
include common/doctor/Makefile.am
include common/ceph/Makefile.am
include common/metrics/Makefile.am
include common/telemetry/Makefile.am
include common/alarms/Makefile.am
include common/check/Makefile.am
include common/plan/Makefile.am
include common/snapshot/Makefile.am
include common/routes/Makefile.am
include common/inventory/Makefile.am
include common/isolation/Makefile.am
include common/maintenance/Makefile.am
include common/actions/Makefile.am
include common/report/Makefile.am
include common/logs/Makefile.am
include common/host/Makefile.am

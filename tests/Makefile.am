EXTRA_DIST += tests/run tests/soak tests/integration tests/unit/unit.h

include tests/bench/Makefile.am

# Variables SOAK_FAULTS and SOAK_SEED choose another run.
soak:
	@MAKEFLAGS= $(top_srcdir)/tests/soak

if HAVE_CMOCKA
# A test program that needs more sets its own _LDADD.
LDADD = common/libcommon.la $(CMOCKA_LIBS)
AM_TESTS_ENVIRONMENT = UNIFABRIC_SOURCE='$(abs_top_srcdir)'; export UNIFABRIC_SOURCE;

include tests/unit/base/Makefile.am
include tests/unit/model/Makefile.am
include tests/unit/config/Makefile.am
include tests/unit/scan/Makefile.am
include tests/unit/infiniband/Makefile.am
include tests/unit/ethernet/Makefile.am
include tests/unit/gnmi/Makefile.am
include tests/unit/derive/Makefile.am
include tests/unit/export/Makefile.am
include tests/unit/schedule/Makefile.am
include tests/unit/client/Makefile.am
include tests/unit/sync/Makefile.am
include tests/unit/http/Makefile.am
include tests/unit/memory/Makefile.am
include tests/unit/cabling/Makefile.am
include tests/unit/ceph/Makefile.am
include tests/unit/doctor/Makefile.am
include tests/unit/machine/Makefile.am
include tests/unit/telemetry/Makefile.am
include tests/unit/alarms/Makefile.am
include tests/unit/events/Makefile.am
include tests/unit/counters/Makefile.am
include tests/unit/cli/Makefile.am
include tests/unit/check/Makefile.am
include tests/unit/plan/Makefile.am
include tests/unit/snapshot/Makefile.am
include tests/unit/routes/Makefile.am
include tests/unit/inventory/Makefile.am
include tests/unit/isolation/Makefile.am
include tests/unit/maintenance/Makefile.am
include tests/unit/actions/Makefile.am
include tests/unit/report/Makefile.am
include tests/unit/logs/Makefile.am
include tests/fuzz/Makefile.am
endif

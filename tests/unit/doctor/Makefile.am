nic_tests = \
	tests/unit/doctor/test-nic-shortage \
	tests/unit/doctor/test-nics \
	tests/unit/doctor/test-ordering
check_PROGRAMS += $(nic_tests)
TESTS += $(nic_tests)

rig = tests/unit/doctor/rig.c tests/unit/doctor/rig.h
tests_unit_doctor_test_nic_shortage_SOURCES = tests/unit/doctor/test-nic-shortage.c $(rig) \
	$(shortage)
tests_unit_doctor_test_nics_SOURCES = tests/unit/doctor/test-nics.c $(rig)
tests_unit_doctor_test_ordering_SOURCES = tests/unit/doctor/test-ordering.c $(rig) \
	contrib/cli/host/firmware.c
EXTRA_tests_unit_doctor_test_ordering_DEPENDENCIES = tests/unit/doctor/libmlx5.la

# Without -rpath, libtool would make no shared library of it.
check_LTLIBRARIES = tests/unit/doctor/libmlx5.la
tests_unit_doctor_libmlx5_la_SOURCES = tests/unit/doctor/mlx5.c
tests_unit_doctor_libmlx5_la_LDFLAGS = -rpath $(libdir) -version-info 1

check_PROGRAMS += tests/unit/doctor/test-setup
TESTS += tests/unit/doctor/test-setup
tests_unit_doctor_test_setup_SOURCES = tests/unit/doctor/test-setup.c contrib/cli/host/errand.c \
	k8s-sync/clock.c k8s-sync/thread.c
tests_unit_doctor_test_setup_CPPFLAGS = $(AM_CPPFLAGS)

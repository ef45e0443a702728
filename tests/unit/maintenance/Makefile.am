maintenance_tests = tests/unit/maintenance/test-course tests/unit/maintenance/test-leader
check_PROGRAMS += $(maintenance_tests)
TESTS += $(maintenance_tests)

tests_unit_maintenance_test_course_SOURCES = tests/unit/maintenance/test-course.c \
	tests/unit/maintenance/floor.c tests/unit/maintenance/floor.h \
	tests/unit/memory/shortage.c
tests_unit_maintenance_test_leader_SOURCES = tests/unit/maintenance/test-leader.c $(stand_in)
tests_unit_maintenance_test_leader_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)

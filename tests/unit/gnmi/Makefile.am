if LLDPD_HOOK
gnmi_tests = \
	tests/unit/gnmi/test-atlas \
	tests/unit/gnmi/test-inquiry \
	tests/unit/gnmi/test-readings \
	tests/unit/gnmi/test-session \
	tests/unit/gnmi/test-shortage \
	tests/unit/gnmi/test-status \
	tests/unit/gnmi/test-target
check_PROGRAMS += $(gnmi_tests)
TESTS += $(gnmi_tests)

gnmi_libraries = lldpd-hook/gnmi/libgnmi.la k8s-sync/libsync.la $(CMOCKA_LIBS)
tests_unit_gnmi_test_atlas_SOURCES = tests/unit/gnmi/test-atlas.c $(shortage)
tests_unit_gnmi_test_atlas_LDADD = $(gnmi_libraries)
tests_unit_gnmi_test_inquiry_SOURCES = tests/unit/gnmi/test-inquiry.c tests/unit/gnmi/reply.h
tests_unit_gnmi_test_inquiry_LDADD = $(gnmi_libraries)
tests_unit_gnmi_test_readings_LDADD = $(gnmi_libraries)
tests_unit_gnmi_test_session_LDADD = $(gnmi_libraries)
tests_unit_gnmi_test_shortage_SOURCES = tests/unit/gnmi/test-shortage.c $(shortage)
tests_unit_gnmi_test_shortage_LDADD = $(gnmi_libraries)
tests_unit_gnmi_test_status_LDADD = $(gnmi_libraries)
tests_unit_gnmi_test_target_LDADD = $(gnmi_libraries)
endif

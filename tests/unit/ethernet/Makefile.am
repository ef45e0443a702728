ethernet_tests = \
	tests/unit/ethernet/test-findings \
	tests/unit/ethernet/test-inventory \
	tests/unit/ethernet/test-memory \
	tests/unit/ethernet/test-neighbor
check_PROGRAMS += $(ethernet_tests)
TESTS += $(ethernet_tests)

tests_unit_ethernet_test_inventory_LDADD = common/libhost.la $(LDADD)

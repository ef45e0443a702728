ethernet_tests = \
	tests/unit/ethernet/test-findings \
	tests/unit/ethernet/test-inventory \
	tests/unit/ethernet/test-machine \
	tests/unit/ethernet/test-memory \
	tests/unit/ethernet/test-neighbor
check_PROGRAMS += $(ethernet_tests)
TESTS += $(ethernet_tests)

tests_unit_ethernet_test_inventory_LDADD = common/libhost.la $(LDADD)
tests_unit_ethernet_test_inventory_SOURCES = tests/unit/ethernet/test-inventory.c $(sysfs_tree)
tests_unit_ethernet_test_machine_LDADD = common/libhost.la $(LDADD)
tests_unit_ethernet_test_machine_SOURCES = tests/unit/ethernet/test-machine.c $(sysfs_tree)
sysfs_tree = tests/unit/ethernet/tree.c tests/unit/ethernet/tree.h

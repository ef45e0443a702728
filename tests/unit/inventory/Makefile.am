check_PROGRAMS += tests/unit/inventory/test-inventory
TESTS += tests/unit/inventory/test-inventory

tests_unit_inventory_test_inventory_SOURCES = tests/unit/inventory/test-inventory.c \
	$(shortage) contrib/cli/output/criteria.c
tests_unit_inventory_test_inventory_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)

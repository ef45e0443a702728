check_PROGRAMS += tests/unit/routes/test-routes
TESTS += tests/unit/routes/test-routes

routed_site = tests/unit/routes/routed.c tests/unit/routes/routed.h
tests_unit_routes_test_routes_SOURCES = tests/unit/routes/test-routes.c $(routed_site) \
	$(shortage) tests/unit/scratch.c

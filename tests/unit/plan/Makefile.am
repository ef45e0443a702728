check_PROGRAMS += tests/unit/plan/test-plan
TESTS += tests/unit/plan/test-plan

tests_unit_plan_test_plan_SOURCES = tests/unit/plan/test-plan.c $(moment)
tests_unit_plan_test_plan_LDADD = common/libplan.la $(LDADD)

check_PROGRAMS += tests/unit/report/test-report
TESTS += tests/unit/report/test-report
tests_unit_report_test_report_LDADD = common/libreport.la $(LDADD)

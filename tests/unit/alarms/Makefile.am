alarm_tests = \
	tests/unit/alarms/test-board \
	tests/unit/alarms/test-chance \
	tests/unit/alarms/test-hearsay \
	tests/unit/alarms/test-news \
	tests/unit/alarms/test-rules
check_PROGRAMS += $(alarm_tests)
TESTS += $(alarm_tests)

alarm_rig = tests/unit/alarms/rig.c tests/unit/alarms/rig.h tests/unit/alarms/hall.c \
	tests/unit/memory/shortage.c tests/unit/memory/shortage.h
tests_unit_alarms_test_board_SOURCES = tests/unit/alarms/test-board.c $(alarm_rig)
tests_unit_alarms_test_chance_SOURCES = tests/unit/alarms/test-chance.c $(alarm_rig)
tests_unit_alarms_test_news_SOURCES = tests/unit/alarms/test-news.c $(alarm_rig)
tests_unit_alarms_test_rules_SOURCES = tests/unit/alarms/test-rules.c $(alarm_rig)

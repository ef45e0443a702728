/* Reading ceph.conf and the monitors' dump, and which of them a daemon heeds. */
#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/ceph/conf.h"

#define KEY "ms_async_ucx_tls"
#define ROW(section, mask, value)                                              \
	"{\"section\":\"" section "\",\"name\":\"" KEY "\",\"value\":\"" value \
	"\",\"mask\":\"" mask "\"}"

static struct uf_ceph ceph;
static struct uf_error err;

/* The value for osd.1 on the host ceph-1, or "unknown". 'dump' may be NULL. */
static const char *value(const char *conf, const char *dump)
{
	struct uf_ceph_daemon osd = {
		.name = "osd.1", .type = "osd", .id = "1", .cluster = "ceph", .options_read = true
	};

	uf_arena_free(&ceph.arena);
	ceph = (struct uf_ceph){ .host = "ceph-1", .has_dump = dump };
	if (uf_ceph_conf_parse(&ceph.arena, "conf", conf, &osd.options, &err) < 0 ||
	    (dump && uf_ceph_dump_parse(&ceph.arena, "dump", dump, &ceph.dump, &err) < 0))
		return err.text;
	return uf_ceph_get(&ceph.arena, &ceph, &osd, KEY).text ?: "unknown";
}

TEST(refusals_name_the_line_and_the_cause)
{
	static const char *const cases[][2] = {
		{ "[global]\nk = 1", "conf:2: the last line does not end in a newline" },
		{ "\xef\xbb\xbf[global]\n", "conf:1: the file starts with a byte order mark" },
		{ "a = 1\nb = 2\n", "conf:1: the key is in no section" },
		{ "[global]\r\n\r\n [osd]\r\n", "conf:3: a section's heading may not be indented" },
		{ " \n[global]\n", "conf:1: a line before the first section holds only white" },
		{ "[global]\nk = \"a#b\"\n", "conf:2: # and ; start a comment even between" },
		{ "[global]\nk = 'a\n", "conf:2: the quote is not closed" },
		{ "[global]\nk = 'a' b\n", "conf:2: text follows the closing quote" },
		{ "[global]\nk = \\\n1\nk: 1\n", "conf:4: the line is not KEY = VALUE" },
		{ "[global\n", "conf:1: the section's heading has no name, or no ]" },
		{ "[global]\n# \xff\n", "conf:2: the line is not valid UTF-8" },
		{ "[global]\nk\xc2\xa0= 1\n", "conf:2: a character that is not ASCII" },
	};

	for (size_t i = 0; i < UF_COUNT(cases); i++)
		assert_contains(value(cases[i][0], NULL), cases[i][1]);
}

TEST(secrets_are_neither_kept_nor_quoted)
{
	assert_string_equal(
		value("[global]\nkey = AQBsecret\n" KEY " = $key\n",
		      "[{\"section\":\"mgr\",\"name\":\"token\",\"value\":\"secret\"}]"),
		"$key");
	assert_int_equal(ceph.dump.n, 0);
	assert_null(strstr(value("[global]\nkey = \"AQBsecret\n", NULL), "secret"));
}

TEST(a_key_that_the_file_lacks_needs_the_dump)
{
	assert_string_equal(value("[global]\n", NULL), "unknown");
	assert_string_equal(value("[global]\n", "[]"), "");
	assert_string_equal(value("[global]\n" KEY " = file\n", "[" ROW("osd.1", "", "mon") "]"),
			    "file");
}

TEST(the_closest_section_and_mask_of_the_dump_win)
{
	assert_string_equal(value("", "[" ROW("osd", "", "a") "," ROW("global", "", "b") "]"), "a");
	assert_string_equal(value("", "[" ROW("osd", "", "a") "," ROW("osd.1", "", "b") "]"), "b");
	assert_string_equal(value("", "[" ROW("osd.10", "", "a") "," ROW("mon", "", "b") "]"), "");
	assert_string_equal(
		value("", "[" ROW("osd", "host:ceph-1", "a") "," ROW("osd", "", "b") "]"), "a");
	assert_string_equal(
		value("", "[" ROW("osd", "host:ceph-10", "a") "," ROW("osd", "", "b") "]"), "b");
}

TEST(a_mask_that_only_the_monitors_can_judge_is_unknown)
{
	assert_string_equal(value("", "[" ROW("osd", "class:ssd", "a") "]"), "unknown");
	assert_string_equal(value("", "[" ROW("osd", "host:ceph-1/class:ssd", "a") "]"), "unknown");
	assert_string_equal(value("", "[" ROW("osd", "rack:r", "a") "," ROW("osd", "", "a") "]"),
			    "a");
	assert_string_equal(
		value("", "[" ROW("osd", "rack:r", "a") "," ROW("osd", "host:ceph-1", "b") "]"),
		"b");
}

TEST(what_is_not_a_dump_is_refused)
{
	assert_contains(value("", "WHO MASK LEVEL\n"), "dump:1: this is not JSON");
	assert_contains(value("", "{}"), "dump: the JSON is not a list");
	assert_contains(value("", "[" ROW("osd", "", "a") ",{}]"), "dump: item 2 lacks");
}

TEST(loops_and_long_values_end)
{
	static char conf[UF_CEPH_VALUE_LIMIT + 64] = "[global]\n" KEY " = ";

	assert_string_equal(value("[global]\n" KEY " = x$" KEY "\n", NULL), "unknown");
	memset(conf + strlen(conf), 'x', UF_CEPH_VALUE_LIMIT + 1);
	conf[strlen(conf)] = '\n';
	assert_contains(value(conf, NULL), "conf:2: the value is longer than the limit");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(refusals_name_the_line_and_the_cause),
		cmocka_unit_test(secrets_are_neither_kept_nor_quoted),
		cmocka_unit_test(a_key_that_the_file_lacks_needs_the_dump),
		cmocka_unit_test(the_closest_section_and_mask_of_the_dump_win),
		cmocka_unit_test(a_mask_that_only_the_monitors_can_judge_is_unknown),
		cmocka_unit_test(what_is_not_a_dump_is_refused),
		cmocka_unit_test(loops_and_long_values_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

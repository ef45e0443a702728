#include "tests/unit/unit.h"

#include "common/config/values.h"

TEST(durations_are_those_of_go)
{
	static const struct {
		const char *text;
		int64_t ms;
	} good[] = {
		{ "0", 0 },	 { "0s", 0 },	   { "500ms", 500 },	  { "1m30s", 90000 },
		{ "0.3s", 300 }, { ".5m", 30000 }, { "168h", 604800000 }, { "2000us", 2 },
	};
	static const char *const bad[] = {
		"",
		"10",
		"1.5",
		"-1s",
		"7d",
		"1m30",
		"s",
		"1 s",
		"1e3s",
		"1,5s",
		"1M",
		"87601h",
		"99999999999999999999999999h",
	};
	struct uf_error err;
	int64_t ms;

	for (size_t i = 0; i < UF_COUNT(good); i++) {
		assert_int_equal(uf_parse_duration(good[i].text, &ms, &err), 0);
		assert_int_equal(ms, good[i].ms);
	}
	for (size_t i = 0; i < UF_COUNT(bad); i++)
		if (!uf_parse_duration(bad[i], &ms, &err))
			fail_msg("accepted: %s", bad[i]);
}

static void captures(const char *pattern, const char *text, const char *group)
{
	struct uf_error err;
	regmatch_t match[2];
	regex_t regex;

	if (uf_parse_regex(pattern, &regex, &err) < 0)
		fail_msg("%s: %s", pattern, err.text);
	assert_int_equal(regexec(&regex, text, 2, match, 0), 0);
	assert_int_equal(match[1].rm_eo - match[1].rm_so, strlen(group));
	assert_memory_equal(text + match[1].rm_so, group, strlen(group));
	regfree(&regex);
}

TEST(perl_classes_mean_what_they_do_in_perl)
{
	captures("^(gpu\\d+)", "gpu12d mlx5_0", "gpu12");
	captures("^\\w+\\s([\\w\\-.]+)", "hca r1-gpu.a_b/1", "r1-gpu.a_b");
	captures("^(\\S+) ", "a-b c", "a-b");
	captures("^([[:alpha:]+?]{2,3})\\.", "a+?.x", "a+?");
	captures("^(([a-z]+-){2}[0-9]+)", "a-b-12 x", "a-b-12");
	captures("^((\\w*-|x+\\.?)*(\\d*)?(y?){2}) ", "a--x.12 z", "a--x.12");
	captures("^(([a-z]*-?)+) ", "gpu-a x", "gpu-a");
}

TEST(what_would_be_misread_or_slow_is_refused)
{
	static const char *const bad[][2] = {
		{ "(.+?)-ib", "lazy" },
		{ "(?P<host>.*)", "plain parentheses" },
		{ "(a)\\1", "\\1 is not" },
		{ "(\\D+)", "\\D is not" },
		{ "([\\S]+)", "inside brackets" },
		{ "(a{1000})", "limit" },
		{ "((a{9}){9}){9}", "limit" },
		{ "(((((a+)+)+)+)+)+", "limit" },
		{ "(.{0,64}.{0,64}){0,16}", "counts written out" },
		{ "(\\b\\b\\b\\b\\b\\b\\b\\b\\b)", "limit of 8" },
		{ "(^|$|a)*", "cannot be repeated" },
		{ "((((|)*|.(aa{20}))*)*)*", "can be empty" },
		{ "(((a*)|.?(.*b|)*b*)*)+", "can be empty" },
		{ "(()|a*|b*)*", "can be empty" },
		{ "(a{0,2}(b)?){2,}", "can be empty" },
		{ "(a", "not a valid" },
		{ "([a", "not a valid" },
		{ "(a)\\", "not a valid" },
		{ "(a){", "not a valid" },
	};
	struct uf_error err;
	regex_t regex;

	for (size_t i = 0; i < UF_COUNT(bad); i++) {
		assert_true(uf_parse_regex(bad[i][0], &regex, &err) < 0);
		assert_contains(err.text, bad[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(durations_are_those_of_go),
		cmocka_unit_test(perl_classes_mean_what_they_do_in_perl),
		cmocka_unit_test(what_would_be_misread_or_slow_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/unit/unit.h"

#include "contrib/cli/hostlist.h"

/* 'wanted' is the names joined by spaces, or the error. */
static void assert_expands(const char *list, const char *wanted)
{
	struct uf_arena arena = { 0 };
	struct uf_strings names = { 0 };
	struct uf_error err;

	if (uf_hostlist_expand(&arena, list, &names, &err) < 0)
		assert_string_equal(err.text, wanted);
	else
		assert_string_equal(uf_strings_join(&arena, names, " ") ?: "", wanted);
	uf_arena_free(&arena);
}

TEST(ranges_keep_their_padding)
{
	assert_expands("gpu[08-11,3],login", "gpu08 gpu09 gpu10 gpu11 gpu3 login");
	assert_expands("n[9-10].lab", "n9.lab n10.lab");
	assert_expands("r[1-2]n[1,3]", "r1n1 r1n3 r2n1 r2n3");
	assert_expands(" a, b\nc,,", "a b c");
	assert_expands("", "");
}

TEST(mistakes_are_explained)
{
	const char *const malformed[] = { "n[]",    "n[1,]",   "n[1-]",
					  "n[a-c]", "n[1[2]]", "n[1234567890]" };
	char long_name[300] = "";

	for (size_t i = 0; i < UF_COUNT(malformed); i++)
		assert_expands(malformed[i],
			       "expected numbers and ranges in brackets, as in [01-04,07]");
	assert_expands("n[1-4", "a bracket has no partner");
	assert_expands("n1]", "a bracket has no partner");
	assert_expands("n[4-1]", "the range 4-1 runs backwards");
	assert_expands("n[1-999999999][1-999999999]",
		       "the list has more than the limit of 65536 hosts");
	memset(long_name, 'n', sizeof(long_name) - 1);
	assert_expands(long_name, "a name is too long");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ranges_keep_their_padding),
		cmocka_unit_test(mistakes_are_explained),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

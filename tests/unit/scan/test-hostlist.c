#include "tests/unit/unit.h"

#include "common/schedule/hostlist.h"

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

static void assert_compresses(const char *names, const char *wanted)
{
	struct uf_arena arena = { 0 };

	assert_string_equal(uf_hostlist_compress(&arena, uf_strings_split(&arena, names, " ")),
			    wanted);
	uf_arena_free(&arena);
}

TEST(numbers_that_end_names_become_ranges)
{
	assert_compresses("gpu03 login gpu01 gpu07 gpu02 gpu02", "gpu[01-03,07],login");
	assert_compresses("n8 n9 n10 n11", "n[8-11]");
	assert_compresses("n099 n100 n1 n01 n02 n n003", "n,n[1,01-02,003,099-100]");
	assert_compresses("n9 n010", "n[9,010]");
	assert_compresses("r10n1 r2n1 r2n2", "r2n[1-2],r10n1");
	assert_compresses("n1-ib n2-ib", "n1-ib,n2-ib");
	assert_compresses("n1234567890 n1234567891", "n1234567890,n1234567891");
	assert_compresses("", "");
}

TEST(expanding_undoes_compressing)
{
	static const char *const prefixes[] = { "", "n", "n0-", "r1n", "r01n", "r10n" };
	static const char *const suffixes[] = { "", "", "", "", "-ib", ".lab", "000000000" };
	unsigned seed = 1;

	for (int round = 0; round < 500; round++) {
		struct uf_arena arena = { 0 };
		struct uf_strings names = { 0 }, again = { 0 };
		struct uf_error err;
		int lowest = round % 2 ? 0 : 92;

		for (int i = 0; i <= round % 200; i++) {
			const char *prefix = prefixes[rand_r(&seed) % UF_COUNT(prefixes)];
			const char *suffix = suffixes[rand_r(&seed) % UF_COUNT(suffixes)];
			int width = rand_r(&seed) % 5, number = lowest + rand_r(&seed) % 14;

			uf_strings_add(
				&arena, &names,
				uf_sprintf(&arena, "%s%0*d%s", prefix, width, number, suffix));
		}

		const char *list = uf_hostlist_compress(&arena, names);

		assert_int_equal(uf_hostlist_expand(&arena, list, &again, &err), 0);
		assert_string_equal(uf_hostlist_compress(&arena, again), list);
		uf_strings_make_set(&names);
		assert_int_equal(again.n, names.n);
		uf_strings_make_set(&again);
		assert_true(uf_strings_equal(again, names));
		uf_arena_free(&arena);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ranges_keep_their_padding),
		cmocka_unit_test(mistakes_are_explained),
		cmocka_unit_test(numbers_that_end_names_become_ranges),
		cmocka_unit_test(expanding_undoes_compressing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

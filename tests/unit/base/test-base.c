#include "tests/unit/unit.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/list.h"
#include "common/base/log.h"
#include "common/base/map.h"
#include "common/base/network.h"
#include "common/base/text.h"
#include "common/base/timing.h"

static void assert_cleaned(const char *raw, size_t size, const char *expected)
{
	char clean[64];

	uf_text_clean_into(clean, size, raw, strlen(raw));
	assert_string_equal(clean, expected);
}

TEST(text_from_the_wire_is_made_harmless)
{
	assert_cleaned(" leaf\t1\r\n", 64, "leaf 1");
	assert_cleaned("a\033[2Jb\177c", 64, "a [2Jb c");
	assert_cleaned("a\xc2\x9b"
		       "b\xc2\x85"
		       "c",
		       64, "a b c");
	assert_cleaned("a\xff\xc0\xaf\xed\xa0\x80z", 64, "a??????z");
	assert_cleaned("a\xef\xbf\xbe\xe2\x80\x8b\xef\xbb\xbf", 64, "a???");
	assert_cleaned("stąd 交换机 😀", 64, "stąd 交换机 😀");
	assert_cleaned("ab交", 5, "ab");
}

TEST(a_shell_word_is_quoted_only_if_it_must_be)
{
	struct uf_arena arena = { 0 };

	assert_string_equal(uf_shell_word(&arena, "mlx5_0:1,bond0.7"), "mlx5_0:1,bond0.7");
	assert_string_equal(uf_shell_word(&arena, NULL), "''");
	assert_string_equal(uf_shell_word(&arena, "=a"), "'=a'");
	assert_string_equal(uf_shell_word(&arena, "$(id)'s"), "'$(id)'\\''s'");
	assert_string_equal(uf_shell_word(&arena, "'"), "''\\'''");
	uf_arena_free(&arena);
}

TEST(guids_are_read_in_each_spelling)
{
	static const char *const bad[] = { NULL, "", "0x", "0xg", "-1", "1 ", "0x00000000000000001",
					   "1:2" };
	uint64_t guid;

	assert_true(uf_guid_parse("0XB83FD20300AB12cd", &guid));
	assert_string_equal(uf_guid_text(guid).text, "0xb83fd20300ab12cd");
	assert_true(uf_guid_parse("0002:c903:0000:0001", &guid));
	assert_string_equal(uf_guid_text(guid).text, "0x0002c90300000001");
	for (size_t i = 0; i < UF_COUNT(bad); i++)
		assert_false(uf_guid_parse(bad[i], &guid));
}

TEST(errors_gain_context_and_quote_input_safely)
{
	struct uf_error err;
	int rc = uf_fail(&err, -EINVAL, "'%s' is no port", "\033]0;x\n");

	assert_int_equal(uf_wrap(&err, rc, "plan.csv:%d", 17), -EINVAL);
	assert_string_equal(err.text, "plan.csv:17: ' ]0;x ' is no port");
}

static int read_bytes(const char *bytes, size_t size, size_t limit, char **text,
		      struct uf_error *err)
{
	char path[] = "/tmp/unifabric-XXXXXX";
	int fd = mkstemp(path);

	require(fd >= 0 && write(fd, bytes, size) == (ssize_t)size);
	close(fd);

	int rc = uf_file_read(path, limit, text, err);

	unlink(path);
	return rc;
}

TEST(lines_are_the_same_however_the_file_was_saved)
{
	static const char saved[] = "\xef\xbb\xbfone\r\n\r\n \t\n\ttwo \rthree";
	struct uf_error err;
	char *text;

	require(read_bytes(saved, strlen(saved), strlen(saved), &text, &err) == 0);

	struct uf_lines lines = { .rest = text };

	assert_string_equal(uf_lines_next(&lines), "one");
	assert_string_equal(uf_lines_next(&lines), "two");
	assert_int_equal(lines.number, 4);
	assert_string_equal(uf_lines_next(&lines), "three");
	assert_null(uf_lines_next(&lines));
	free(text);
}

TEST(files_that_cannot_be_text_are_refused_with_the_cause)
{
	struct uf_error err;
	char *text;

	assert_int_equal(read_bytes("\xff\xfex\0", 4, 100, &text, &err), -EILSEQ);
	assert_contains(err.text, "UTF-16");
	assert_int_equal(read_bytes("12345", 5, 4, &text, &err), -EFBIG);
	assert_int_equal(uf_file_read("/dev/zero", 1 << 20, &text, &err), -EILSEQ);
	assert_int_equal(uf_file_read("/nowhere", 100, &text, &err), -ENOENT);
	assert_string_equal(err.text, "/nowhere: No such file or directory");
	assert_int_equal(uf_file_read("/", 100, &text, &err), -EIO);
	assert_string_equal(err.text, "/: Is a directory");
	assert_null(text);
}

enum { N_LINES = 30000, LONG_LINE = 15000 };

/* Each line is its own number. */
static int check_piece(void *context, char *piece, struct uf_error *err UF_UNUSED)
{
	struct uf_lines *lines = context;

	lines->rest = piece;
	for (char *line; (line = uf_lines_next(lines));) {
		assert_int_equal(atol(line), lines->number);
		assert_int_equal(strlen(line), lines->length);
	}
	return 0;
}

static int refuse_piece(void *count, char *piece UF_UNUSED, struct uf_error *err)
{
	++*(int *)count;
	return uf_fail(err, -EINVAL, "enough");
}

TEST(pieces_of_a_file_split_no_line)
{
	static const char *const endings[] = { "\n", "\r\n", "\r" };

	for (size_t i = 0; i < UF_COUNT(endings); i++) {
		char path[] = "/tmp/unifabric-XXXXXX";
		FILE *file = fdopen(mkstemp(path), "w");
		struct uf_lines lines = { 0 };
		struct uf_error err;
		int refusals = 0;

		require(file);
		for (int n = 1; n <= N_LINES; n++)
			fprintf(file, "%0*d%s", n == LONG_LINE ? 200000 : 1, n,
				n < N_LINES ? endings[i] : "");
		fclose(file);
		assert_int_equal(uf_file_read_pieces(path, 1 << 20, check_piece, &lines, &err), 0);
		assert_int_equal(lines.number, N_LINES);
		assert_int_equal(uf_file_read_pieces(path, 1 << 20, refuse_piece, &refusals, &err),
				 -EINVAL);
		assert_string_equal(err.text, "enough");
		assert_int_equal(uf_file_read_pieces(path, 1000, refuse_piece, &refusals, &err),
				 -EFBIG);
		assert_int_equal(refusals, 1);
		unlink(path);
	}
}

TEST(an_arena_remembers_that_it_failed)
{
	struct uf_arena arena = { 0 };

	assert_null(uf_strdup(&arena, NULL));
	assert_false(arena.failed);
	assert_null(uf_alloc(&arena, SIZE_MAX / 2, 4));
	assert_string_equal(uf_sprintf(&arena, "%d", 7), "7");
	assert_true(arena.failed);
	uf_arena_free(&arena);
	assert_false(arena.failed);
}

#ifndef __SANITIZE_ADDRESS__ /* Under it, arenas map nothing. */
TEST(a_large_arena_goes_back_to_the_system)
{
	enum { SIZE = 1 << 20 };
	struct uf_arena arena = { 0 };

	/* From now on malloc() keeps blocks of this size, as it does inside OpenSM. */
	void *volatile larger = malloc(4 * SIZE);

	free(larger);

	char *middle = (char *)uf_alloc(&arena, 1, SIZE) + SIZE / 2;
	char *page = middle - (uintptr_t)middle % getpagesize();
	unsigned char resident;

	assert_int_equal(mincore(page, 1, &resident), 0);
	uf_arena_free(&arena);
	assert_int_equal(mincore(page, 1, &resident), -1);
}
#endif

TEST(strings_are_split_sorted_and_joined)
{
	struct uf_arena arena = { 0 };
	struct uf_strings parts = uf_strings_split(&arena, "f, e;;d,c ,b,a,e, ", ",;");

	uf_strings_make_set(&parts);
	assert_string_equal(uf_strings_join(&arena, parts, "+"), "a+b+c+d+e+f");
	uf_arena_free(&arena);
}

TEST(a_map_can_lose_entries_while_it_is_walked)
{
	struct uf_map map = { 0 };
	char key[16];

	for (int i = 0; i < 1000; i++) {
		snprintf(key, sizeof(key), "%d", i);
		assert_int_equal(uf_map_put(&map, key, strdup(key)), 0);
	}
	UF_MAP_EACH (each, &map)
		if (each->key[0] != '7')
			free(uf_map_remove(&map, each->key));
	assert_int_equal(uf_map_count(&map), 111);
	assert_string_equal(uf_map_get(&map, "712"), "712");
	assert_null(uf_map_get(&map, NULL));
	uf_map_clear(&map, free);
}

static void count_line(void *count, enum uf_log_level level UF_UNUSED, const char *message)
{
	assert_null(strchr(message, '\n'));
	++*(int *)count;
}

TEST(a_lasting_fault_is_logged_once)
{
	struct uf_log_memory memory = { 0 };
	int lines = 0;

	uf_log_setup(count_line, &lines, UF_LOG_INFO);
	for (int i = 0; i < 10; i++)
		uf_log_news(&memory, UF_LOG_ERROR, "fault\n%d", i / 5);
	uf_log(UF_LOG_DEBUG, "unseen");
	uf_log_setup(NULL, NULL, UF_LOG_WARNING);
	assert_int_equal(lines, 2);
	assert_true(uf_log_forget(&memory));
	assert_false(uf_log_forget(&memory));
}

TEST(changes_are_held_until_they_pause_but_not_for_ever)
{
	struct uf_settle settle = { 0 };

	assert_true(uf_settle_due(&settle, 500, 2000) == UF_NEVER);
	uf_settle_touch(&settle, 1000);
	assert_int_equal(uf_settle_due(&settle, 500, 2000), 1500);
	uf_settle_touch(&settle, 2900);
	assert_int_equal(uf_settle_due(&settle, 500, 2000), 3000);
}

TEST(retries_double_up_to_a_limit)
{
	static const int64_t delays[] = { 100, 200, 400, 500, 500 };
	struct uf_backoff backoff = { 0 };

	for (size_t i = 0; i < UF_COUNT(delays); i++) {
		uf_backoff_fail(&backoff, 500, 1000);
		assert_int_equal(backoff.due_ms, 1000 + delays[i]);
	}
}

TEST(a_network_holds_the_addresses_that_share_its_bits)
{
	static const char *const bad[] = {
		NULL,	       "",	   "/8",    "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/+8",
		"10.0.0.0/8x", "10.0.0/8", "::/129"
	};
	struct uf_ip_prefix prefix;

	for (size_t i = 0; i < UF_COUNT(bad); i++)
		assert_false(uf_ip_prefix_parse(bad[i], &prefix));
	assert_true(uf_network_holds("10.0.16.0/20", "10.0.31.255/8"));
	assert_false(uf_network_holds("10.0.16.0/20", "10.0.32.0"));
	assert_true(uf_network_holds("2001:db8::1", "2001:DB8:0::1/64"));
	assert_false(uf_network_holds("2001:db8::1", "2001:db8::2"));
	assert_false(uf_network_holds("0.0.0.0/0", "::1"));
}

TEST(only_a_family_that_is_lacking_is_remembered)
{
	struct uf_arena arena = { 0 };
	struct uf_strings all =
		uf_addresses_fill(&arena, uf_strings_split(&arena, "10.0.0.2/8 fe80::1/64", " "),
				  uf_strings_split(&arena, "10.0.0.1/8 2001:db8::1/64", " "));

	assert_string_equal(uf_strings_join(&arena, all, " "),
			    "10.0.0.2/8 fe80::1/64 2001:db8::1/64");
	assert_string_equal(uf_first_address(all, true), "2001:db8::1/64");
	uf_arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_from_the_wire_is_made_harmless),
		cmocka_unit_test(a_shell_word_is_quoted_only_if_it_must_be),
		cmocka_unit_test(guids_are_read_in_each_spelling),
		cmocka_unit_test(errors_gain_context_and_quote_input_safely),
		cmocka_unit_test(lines_are_the_same_however_the_file_was_saved),
		cmocka_unit_test(files_that_cannot_be_text_are_refused_with_the_cause),
		cmocka_unit_test(pieces_of_a_file_split_no_line),
		cmocka_unit_test(an_arena_remembers_that_it_failed),
#ifndef __SANITIZE_ADDRESS__
		cmocka_unit_test(a_large_arena_goes_back_to_the_system),
#endif
		cmocka_unit_test(strings_are_split_sorted_and_joined),
		cmocka_unit_test(a_map_can_lose_entries_while_it_is_walked),
		cmocka_unit_test(a_lasting_fault_is_logged_once),
		cmocka_unit_test(changes_are_held_until_they_pause_but_not_for_ever),
		cmocka_unit_test(retries_double_up_to_a_limit),
		cmocka_unit_test(a_network_holds_the_addresses_that_share_its_bits),
		cmocka_unit_test(only_a_family_that_is_lacking_is_remembered),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/unit/unit.h"

#include "common/config/yaml.h"

static struct uf_arena arena;

static const struct uf_yaml *parse(const char *text)
{
	const struct uf_yaml *root;
	struct uf_error err;

	if (uf_yaml_parse(&arena, "f", text, &root, &err) < 0)
		fail_msg("%s", err.text);
	return root;
}

static void refused(const char *text, const char *message)
{
	const struct uf_yaml *root;
	struct uf_error err;

	assert_true(uf_yaml_parse(&arena, "f", text, &root, &err) < 0);
	assert_contains(err.text, message);
}

static const char *text_at(const struct uf_yaml *map, const char *key)
{
	const struct uf_yaml *value = uf_yaml_get(map, key);

	require(value);
	return value->text;
}

TEST(nodes_know_their_lines)
{
	const struct uf_yaml *root =
		parse("---\r\na: 1\r\n\r\nb:\r\n- x\r\n- y\r\nc:\r\nd: 'null'\r\n---\r\n");

	assert_int_equal(uf_yaml_get(root, "a")->line, 2);
	assert_int_equal(uf_yaml_get(root, "b")->entries.items[1].line, 6);
	assert_null(uf_yaml_get(root, "c"));
	assert_string_equal(text_at(root, "d"), "null");
}

TEST(json_is_yaml_even_with_tabs)
{
	assert_string_equal(text_at(parse("{\n\t\"a\":\"x\\/y\",\n\t\"b\": null\n}"), "a"), "x/y");
}

TEST(own_keys_win_over_merged_ones_and_earlier_over_later)
{
	const struct uf_yaml *map = uf_yaml_get(parse("x: &x {a: 1, b: 1}\ny: &y {b: 2, c: 2}\n"
						      "z: {<<: [*x, *y], a: 3}\n"),
						"z");

	assert_int_equal(map->entries.n, 3);
	assert_string_equal(text_at(map, "a"), "3");
	assert_string_equal(text_at(map, "b"), "1");
	assert_string_equal(text_at(map, "c"), "2");
	refused("<<: 1", "<< takes a map");
}

TEST(common_slips_are_named)
{
	refused("a: 1\nb: 2\na: 3\n", "f:3: the key \"a\" is already on line 1");
	refused("a: 1\n---\nb: 2\n", "f:2: a second YAML document");
	refused("a:\n\tb: 1\n", "f:2: the line is indented with a tab");
	refused("a:\r\n  b: 1\r\n\tc: 1\r\n", "f:3: the line is indented with a tab");
	refused("a: *\n", "put quotes round");
	refused("a: *-gpu\n", "put quotes round");
	refused("a: !eth0\n", "put quotes round");
	refused("a: &a [*a]\n", "alias with no anchor");
	refused("a: 1\nb: caf\xe9 x\n", "f:2: invalid");
	refused("a: \"x\\0y\"\n", "NUL");
	refused("a: 'x\nb: 1\n", "that starts on line 1");
	refused("a:\u00a0x\nb: 1\n", "line 1 has a no-break space");
	refused("```yaml\na: 1\n", "f:1: not valid YAML: no key or value can start with");
	refused("[a]: 1\n", "a key must be text");
}

TEST(limits_count_what_aliases_expand_to)
{
	char *large = uf_alloc(&arena, UF_YAML_SIZE_LIMIT + 2, 1);
	const char *wide = "- &a0 [x, x]\n", *deep = wide;

	for (int i = 1; i < 40; i++) {
		wide = uf_sprintf(&arena, "%s- &a%d [*a%d, *a%d]\n", wide, i, i - 1, i - 1);
		deep = uf_sprintf(&arena, "%s- &a%d [*a%d]\n", deep, i, i - 1);
	}
	refused(wide, "with aliases expanded");
	refused(uf_sprintf(&arena, "[&a %01500000d, *a, *a]", 1), "KiB, with aliases expanded");
	refused(deep, "nested deeper");
	refused(memset(large, '[', UF_YAML_SIZE_LIMIT), "nested deeper");
	refused(memset(large, ' ', UF_YAML_SIZE_LIMIT + 1), "larger than the limit");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nodes_know_their_lines),
		cmocka_unit_test(json_is_yaml_even_with_tabs),
		cmocka_unit_test(own_keys_win_over_merged_ones_and_earlier_over_later),
		cmocka_unit_test(common_slips_are_named),
		cmocka_unit_test(limits_count_what_aliases_expand_to),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	uf_arena_free(&arena);
	return failed;
}

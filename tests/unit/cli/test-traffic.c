/* What 'top' draws, in any window and from any answer. */
#include "tests/unit/unit.h"

#include <utf8proc.h>

#include "common/base/text.h"
#include "contrib/cli/output/traffic.h"

#define SPREADS                                                                                \
	"'load': {'min': 0, 'avg': 0.3, 'max': 0.97}, 'congestion': {'min': 0, 'avg': 0.004, " \
	"'max': 0.31}"
#define DEVICE(name)                                                                             \
	"{'device': '" name                                                                      \
	"', 'alarms': 2, 'transmitBytesPerSecond': 5e10, 'receiveBytesPerSecond': 1e9, " SPREADS \
	"}"
#define LONG DEVICE("gpu-of-a-hall-with-a-very-long-name-0017")
#define WIDE \
	DEVICE("\\u4ea4\\u6362\\u673a\\u4ea4\\u6362\\u673a\\u4ea4\\u6362\\u673a\\u001b[2J\\u009b")

/* It serves as a group too. */
static const char sample[] =
	"{'fabric': 'ib0', 'source': 'subnet', 'ageSeconds': 12.5, 'stale': false,"
	" 'name': 'storage', 'notFound': ['nfs-9'], 'totals': {'errors': '7'},"
	" 'ports': {'total': 96, 'up': 95, 'read': 94, 'stale': 1, 'saturated': 0},"
	" 'tiers': [{'tier': 'server_to_leaf', 'ports': 32, 'bytesPerSecond': 2.1e11, " SPREADS ","
	"            'busiest': {'device': 'gpu-01', 'port': 'mlx5_0'}},"
	"           {'tier': 'leaf_to_server', 'ports': 32}],"
	" 'servers': {'bandwidth': [" LONG
	", " DEVICE("gpu-02") "], 'congestion': [" LONG "], 'alarms': [" LONG "]},"
			      " 'switches': {'bandwidth': [" WIDE "], 'congestion': [" WIDE
			      "], 'alarms': []}}";

static cJSON *parse_sample(void)
{
	char text[sizeof(sample)];

	for (size_t i = 0; i < sizeof(sample); i++)
		text[i] = (char)(sample[i] == '\'' ? '"' : sample[i]);

	cJSON *json = cJSON_Parse(text);

	require(json);
	return json;
}

static void check_line(const char *line, size_t room)
{
	size_t width = 0;

	while (*line) {
		int32_t code_point;
		utf8proc_ssize_t used = utf8proc_iterate((const uint8_t *)line, -1, &code_point);

		require(used > 0);
		assert_int_not_equal(utf8proc_category(code_point), UTF8PROC_CATEGORY_CC);
		width += utf8proc_charwidth(code_point);
		line += used;
	}
	assert_in_range(width, 0, room);
}

/* Returns the lines, with one blank wherever they have several. */
static const char *draw(struct uf_arena *arena, cJSON *item, size_t width, size_t length)
{
	struct uf_canvas canvas = { arena, .width = width };
	cJSON *groups = cJSON_CreateArray();

	cJSON_AddItemReferenceToArray(groups, item);
	uf_draw_traffic(&canvas, item, length);
	uf_draw_groups(&canvas, groups, length, true);
	cJSON_Delete(groups);
	UF_EACH (line, canvas.lines) {
		check_line(*line, width);
		*line = uf_strings_join(arena, uf_strings_split(arena, *line, " "), " ") ?: "";
	}
	assert_false(arena->failed);
	return uf_strings_join(arena, canvas.lines, "\n");
}

TEST(figures_have_units_and_hot_ones_a_mark)
{
	struct uf_arena arena = { 0 };
	cJSON *item = parse_sample();
	const char *text = draw(&arena, item, 200, UF_TOP_LENGTH);

	assert_contains(text, "ib0 (subnet): 96 ports, 95 up, 1 stale; read 12s ago\n");
	assert_contains(text, "\nserver_to_leaf 32 1.7 Tb/s 0% 30% !97% [###-------] 0% <1% !31% "
			      "gpu-01:mlx5_0 -\n");
	assert_contains(text, "\nleaf_to_server 32 - - - - - - - - -\n");
	assert_contains(text, "\ngpu-02 408 Gb/s\n");
	assert_contains(text, "(none)");
	assert_null(strstr(draw(&arena, item, 200, 1), "gpu-02"));
	cJSON_ReplaceItemInObject(item, "stale", cJSON_CreateTrue());
	assert_contains(draw(&arena, item, 200, 1), "STALE");
	cJSON_Delete(item);
	uf_arena_free(&arena);
}

TEST(any_window_is_fitted_and_keeps_what_matters)
{
	cJSON *item = parse_sample();

	for (size_t width = 1; width <= 160; width++) {
		struct uf_arena arena = { 0 };
		const char *text = draw(&arena, item, width, UF_TOP_LENGTH);

		if (width >= 50) {
			assert_contains(text, "LOAD");
			assert_contains(text, " 30% !97% ");
			assert_contains(text, " <1% !31%");
			assert_contains(text, "0017 408 Gb/s");
			assert_contains(text, "0017 2\n");
		}
		uf_arena_free(&arena);
	}
	cJSON_Delete(item);
}

static void spoil(cJSON *parent, unsigned *seed)
{
	static const char *const junk[] = { "null", "-1",     "1e999",
					    "9e17", "1e-300", "[[]]",
					    "{}",   "\"\"",   "\"\\n\\u001b%s\\u0301\"",
					    "true" };

	for (cJSON *item = parent->child, *next; item; item = next) {
		next = item->next;
		if (rand_r(seed) % 12) {
			spoil(item, seed);
			continue;
		}

		cJSON *other = cJSON_Parse(junk[rand_r(seed) % UF_COUNT(junk)]);

		if (item->string)
			cJSON_ReplaceItemInObject(parent, item->string, other);
		else
			cJSON_ReplaceItemViaPointer(parent, item, other);
	}
}

TEST(spoilt_answers_still_give_lines_that_fit)
{
	for (unsigned seed = 1, round = 0; round < 500; round++) {
		struct uf_arena arena = { 0 };
		cJSON *item = parse_sample();

		spoil(item, &seed);
		assert_non_null(draw(&arena, item, 1 + rand_r(&seed) % 160, UF_TOP_LENGTH));
		cJSON_Delete(item);
		uf_arena_free(&arena);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(figures_have_units_and_hot_ones_a_mark),
		cmocka_unit_test(any_window_is_fitted_and_keeps_what_matters),
		cmocka_unit_test(spoilt_answers_still_give_lines_that_fit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

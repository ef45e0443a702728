/* What the CLI makes of a daemon's answers. */
#include "contrib/cli/feed.h"
#include "contrib/cli/traffic.h"
#include "tests/fuzz/fuzz.h"

/* The first line chooses the window's width by its length. Each item is taken as every kind. */
bool fuzz_answer(struct input *input)
{
	struct uf_canvas canvas = { &input->arena, .width = 1 + strlen(input_line(input)) };
	cJSON *json = cJSON_Parse(input->text);
	const cJSON *items = cJSON_GetObjectItemCaseSensitive(json, "items"), *item;
	bool accepted = cJSON_IsArray(items);
	struct uf_feed feed = { 0 };

	cJSON_ArrayForEach (item, items) {
		uf_draw_traffic(&canvas, item, UF_TOP_LENGTH);
		uf_feed_add(&feed, item);
	}
	uf_draw_groups(&canvas, items, UF_TOP_LENGTH, true);
	UF_EACH (line, canvas.lines)
		check_text(*line);
	UF_EACH (event, feed.waiting) {
		check_text(event->id);
		check_text(event->message);
	}
	uf_feed_clear(&feed);
	cJSON_Delete(json);
	return accepted;
}

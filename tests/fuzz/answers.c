/* What the CLI makes of a daemon's answers. */
#include "common/inventory/entries.h"
#include "common/inventory/join.h"
#include "contrib/cli/daemons/feed.h"
#include "contrib/cli/output/traffic.h"
#include "k8s-sync/codec.h"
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
	check_page_traffic(&input->arena, cJSON_GetObjectItemCaseSensitive(json, "items"));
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

/* A daemon's devices, or a snapshot's. */
bool fuzz_inventory(struct input *input)
{
	static uf_entries_maker *const lists[] = { uf_list_devices, uf_list_members,
						   uf_list_vports };
	cJSON *json = cJSON_Parse(input->text);
	struct uf_details details = { 0 };
	const struct uf_cabling cabling = { 0 };
	const struct uf_cabling_input none = { 0 };
	const struct uf_entries_input all = { &details, &cabling, &none };

	uf_decode(&input->arena, &uf_details_schema, json, &details);
	cJSON_Delete(json);
	uf_details_join(&input->arena, &details, none.hosts, none.switches);
	for (size_t i = 0; i < UF_COUNT(lists); i++) {
		struct uf_entries entries = lists[i](&input->arena, &all);

		uf_summarize_pkeys(&input->arena, entries);
		UF_EACH (entry, entries) {
			check_text((*entry)->at.device);
			check_text((*entry)->at.port);
		}
	}
	return details.devices.n;
}

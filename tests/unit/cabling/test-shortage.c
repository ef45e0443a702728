/* Naming and placing, which use all else here, with each allocation failing in turn. */
#include "tests/unit/memory/shortage.h"

#include "common/base/log.h"
#include "common/cabling/naming.h"
#include "common/derive/fresh.h"
#include "common/infiniband/map-draft.h"
#include "common/schedule/place.h"
#include "tests/unit/infiniband/site.h"
#include "tests/unit/scratch.h"

struct subnet {
	struct uf_cabling_input input;
	struct uf_groups groups;
	struct uf_host_refs hosts;
	const char *map;
};

static void name_and_place(void *context)
{
	const struct subnet *subnet = context;
	struct uf_map_lines lines = { 0 }, draft = { 0 };
	struct uf_arena arena = { 0 };
	struct uf_error err;

	shortage_begin();

	int rc = uf_name_map_read_lines(&arena, subnet->map, &lines, &err);

	for (int i = 0; !rc && i < 2; i++)
		uf_map_draft_merge(&arena, &draft, "map", lines);

	struct uf_cabling cabling = uf_cabling_build(&arena, &subnet->input);
	struct uf_naming naming =
		uf_name_switches(&arena, subnet->input.hosts, subnet->groups, &cabling, draft);
	struct uf_choice choice = uf_place(&arena, subnet->hosts, 30);
	const char *text = uf_map_draft_text(&arena, draft);
	bool struck = shortage_end();

	if (rc < 0 || arena.failed) {
		assert_true(struck);
	} else {
		assert_string_equal(text, "0x200 \"leaf-p7-g02-r1\"\n# Bad line: 0xg\n");
		assert_int_equal(naming.names.n, 7);
		assert_string_equal(naming.names.items[6].name, "leaf-p7-g02-r8");
		assert_int_equal(choice.hosts.n, 30);
	}
	uf_cabling_clear(&cabling);
	uf_arena_free(&arena);
}

TEST(the_result_is_whole_or_the_failure_shows)
{
	struct site *site = site_new(32, 8);

	for (unsigned rail = 0; rail < 8; rail++)
		site_describe(site, LEAF_GUID(rail), "Quantum Mellanox Technologies");

	const struct uf_view *view = site_look(site);
	struct subnet subnet = { .input = { .hosts = view->hosts, .switches = view->switches },
				 .map = scratch_write("map", "0x200 \"leaf-p7-g02-r1\"\n0xg\n") };

	require(!uf_derive_fresh(&site->arena, &site->config->derive, view->hosts, &view->switches,
				 site->now_ms, &subnet.groups));
	UF_EACH (host, view->hosts)
		UF_APPEND(&site->arena, &subnet.hosts, host);
	uf_log_setup(NULL, NULL, UF_LOG_ERROR);
	shortage_try_each(name_and_place, &subnet);
	site_free(site);
}

int main(void)
{
	const struct CMUnitTest tests[] = { shortage_test(
		the_result_is_whole_or_the_failure_shows) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}

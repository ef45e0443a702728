/* The parts of the plugin that need no OpenSM. */
#include "tests/unit/infiniband/site.h"

#include "common/base/text.h"
#include "opensm-plugin/options.h"
#include "opensm-plugin/rereads.h"

TEST(our_option_is_found_among_those_of_other_plugins)
{
	static const char *const rows[][2] = {
		{ NULL, NULL },
		{ "--other=1", NULL },
		{ "--unifabric-config=/a.yaml", "/a.yaml" },
		{ "-x 1\t--unifabric-config /a.yaml --y ", "/a.yaml" },
		{ "--unifabric-config=\"/a b.yaml\" --y", "/a b.yaml" },
	};
	static const char *const bad[] = { "--unifabric-conf=/a", "--unifabric-configs=/a",
					   "--unifabric-config=", "--unifabric-config --y" };
	struct uf_arena arena = { 0 };
	struct uf_error err;
	const char *path;

	for (size_t i = 0; i < UF_COUNT(rows); i++) {
		assert_int_equal(uf_options_config_path(&arena, rows[i][0], &path, &err), 0);
		assert_true(uf_same(path, rows[i][1]));
	}
	for (size_t i = 0; i < UF_COUNT(bad); i++) {
		assert_int_equal(uf_options_config_path(&arena, bad[i], &path, &err), -EINVAL);
		assert_contains(err.text, "--unifabric-config");
	}
	uf_arena_free(&arena);
}

static void update(struct uf_rereads *rereads, struct site *site)
{
	struct uf_subnet *subnet = site_subnet(site, false);

	assert_int_equal(uf_rereads_update(rereads, subnet, NULL, site->now_ms), 0);
	uf_subnet_free(subnet);
}

static bool answer(void *unresolved, uint64_t guid UF_UNUSED)
{
	return *(bool *)unresolved;
}

/* Returns how often 'guid' is read in the next hour, or with 0 how often any is. */
static size_t hour(struct uf_rereads *rereads, struct site *site, bool unresolved, uint64_t guid)
{
	size_t count = 0;
	uint64_t due;

	for (int second = 0; second < 3600; second++) {
		site->now_ms += UF_SECOND;
		if (uf_rereads_take(rereads, answer, &unresolved, site->now_ms, &due, 1))
			count += !guid || due == guid;
	}
	return count;
}

TEST(only_nameless_adapters_are_read_for_ever)
{
	struct site *site = site_new(3, 1);
	struct uf_rereads rereads = { 0 };

	site_describe(site, ADAPTER_GUID(2, 0), "Mellanox Technologies Aggregation Node");
	update(&rereads, site);
	assert_int_equal(hour(&rereads, site, true, 0), 0);
	site_describe(site, ADAPTER_GUID(1, 0), FACTORY_ADAPTER);
	update(&rereads, site);
	assert_int_equal(hour(&rereads, site, false, 0), 0);
	assert_in_range(hour(&rereads, site, true, ADAPTER_GUID(1, 0)), 60, 66);
	update(&rereads, site);
	assert_int_equal(hour(&rereads, site, true, 0), 60);
	uf_rereads_clear(&rereads);
	site_free(site);
}

TEST(an_adapter_that_came_back_is_read_a_few_times)
{
	struct site *site = site_new(2, 1);
	struct uf_rereads rereads = { 0 };

	site_pull(site, ADAPTER_GUID(1, 0), 1);
	update(&rereads, site);
	site_plug(site, ADAPTER_GUID(1, 0), 1, LEAF_GUID(0), 1);
	update(&rereads, site);
	assert_int_equal(hour(&rereads, site, false, ADAPTER_GUID(1, 0)), 5);
	assert_int_equal(hour(&rereads, site, true, 0), 0);
	uf_rereads_clear(&rereads);
	site_free(site);
}

TEST(the_rate_limit_starves_no_adapter)
{
	struct site *site = site_new(30, 4);
	struct uf_rereads rereads = { 0 };

	UF_EACH (node, site->nodes)
		site_describe(site, node->node.guid, "localhost HCA-1");
	update(&rereads, site);
	assert_in_range(hour(&rereads, site, true, ADAPTER_GUID(30, 3)), 29, 30);
	uf_rereads_clear(&rereads);
	site_free(site);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(our_option_is_found_among_those_of_other_plugins),
		cmocka_unit_test(only_nameless_adapters_are_read_for_ever),
		cmocka_unit_test(an_adapter_that_came_back_is_read_a_few_times),
		cmocka_unit_test(the_rate_limit_starves_no_adapter),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The parts of the plugin that need no OpenSM. */
#include "tests/unit/infiniband/site.h"

#include "common/base/text.h"
#include "common/infiniband/counters.h"
#include "opensm-plugin/options.h"
#include "opensm-plugin/rereads.h"
#include "opensm-plugin/tally.h"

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

TEST(data_is_in_words_and_a_full_counter_is_saturated)
{
	struct uf_reading reading = { 0 };

	uf_ib_counter_set(&reading, UF_TX_BYTES, UINT32_MAX, 64);
	uf_ib_counter_set(&reading, UF_RX_BYTES, UINT32_MAX, 32);
	uf_ib_counter_set(&reading, UF_RX_PACKETS, 9, 32);
	uf_ib_counter_set(&reading, UF_BUFFER_OVERRUNS, 15, uf_ib_counter_bits(UF_BUFFER_OVERRUNS));
	uf_ib_counter_set(&reading, UF_RX_ERRORS, 255, uf_ib_counter_bits(UF_RX_ERRORS));
	assert_int_equal(reading.values[UF_TX_BYTES], UINT64_C(4) * UINT32_MAX);
	assert_int_equal(reading.values[UF_RX_PACKETS], 9);
	assert_int_equal(reading.saturated,
			 UF_COUNTER_BIT(UF_RX_BYTES) | UF_COUNTER_BIT(UF_BUFFER_OVERRUNS));
}

TEST(a_storm_of_traps_is_counted_and_makes_few_events)
{
	struct uf_tally tally = { .mutex = PTHREAD_MUTEX_INITIALIZER };

	uf_tally_trap(&tally, &(struct uf_trap){ 144, .lid = 1 }, 1);
	uf_tally_sweep(&tally, 2, 1);
	uf_tally_trap(&tally, &(struct uf_trap){ 128, .lid = 1 }, 1);
	uf_tally_trap(&tally, &(struct uf_trap){ 65, .lid = 1 }, 1);
	assert_int_equal(uf_tally_take(&tally).n_news, 0);

	for (int64_t now_ms = 1; now_ms < 3 * UF_MINUTE; now_ms += UF_SECOND) {
		for (uint16_t i = 0; i < 100; i++)
			uf_tally_trap(&tally, &(struct uf_trap){ 257, .lid = i / 2 }, now_ms);

		struct uf_figures figures = uf_tally_take(&tally);

		assert_int_equal(figures.n_news, now_ms % UF_MINUTE == 1 ? UF_TRAP_EVENTS : 0);
		assert_true(!figures.n_news || figures.news[1].lid == 1);
	}
	assert_int_equal(tally.figures.traps[3].count, 18000);
	assert_int_equal(tally.figures.untold_traps, 18000 - 3 * UF_TRAP_EVENTS);

	for (uint16_t number = 1000; number < 1100; number++)
		uf_tally_trap(&tally, &(struct uf_trap){ .number = number }, 1);
	assert_int_equal(tally.figures.n_traps, 32);
	assert_int_equal(tally.figures.traps[31].number, UF_OTHER_TRAP);
	assert_int_equal(tally.figures.traps[31].count, 100 - 27);
}

TEST(a_trap_names_its_devices_or_else_their_lids)
{
	const struct uf_trap trap = { 259, .lid = 7, .other_lid = 9, .port = 3 };
	const struct uf_end leaf = { "leaf", "0x1", NULL }, nobody = { 0 };
	struct uf_arena arena = { 0 };
	struct uf_event event = uf_trap_event(&arena, &trap, leaf, nobody);

	assert_string_equal(event.message,
			    "Trap 259: leaf port 3 reports a packet with a bad P_Key from LID 9.");
	assert_string_equal(event.at.port, "3");
	assert_int_equal(event.severity, UF_WARNING);
	uf_arena_free(&arena);
}

TEST(passes_are_counted_on_when_a_port_goes)
{
	struct uf_tally tally = { .mutex = PTHREAD_MUTEX_INITIALIZER };

	for (int64_t pass = 0; pass < 10; pass++)
		for (uint64_t port = pass < 3 ? 1 : 2; port < 5; port++)
			uf_tally_reading(&tally,
					 &(struct uf_reading){ { 1, port }, .at_ms = pass * 1000 },
					 1000);
	assert_int_equal(tally.figures.passes, 8); /* Two went by before the marker was given up. */
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(data_is_in_words_and_a_full_counter_is_saturated),
		cmocka_unit_test(a_storm_of_traps_is_counted_and_makes_few_events),
		cmocka_unit_test(a_trap_names_its_devices_or_else_their_lids),
		cmocka_unit_test(passes_are_counted_on_when_a_port_goes),
		cmocka_unit_test(our_option_is_found_among_those_of_other_plugins),
		cmocka_unit_test(only_nameless_adapters_are_read_for_ever),
		cmocka_unit_test(an_adapter_that_came_back_is_read_a_few_times),
		cmocka_unit_test(the_rate_limit_starves_no_adapter),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

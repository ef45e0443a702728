#include "tests/unit/unit.h"

#include "common/model/chips.h"
#include "common/model/names.h"
#include "common/model/rates.h"
#include "common/model/schemas.h"

TEST(host_names_become_object_names_or_nothing)
{
	static const char *const bad[] = { NULL, "",	 "a b",	 "a/b", "-a",
					   "a.", "a..b", "a.-b", "é",	"../x" };
	struct uf_arena arena = { 0 };
	char long_name[255] = "";

	assert_string_equal(uf_object_name(&arena, "GPU_07.Example.com"), "gpu-07.example.com");
	for (size_t i = 0; i < UF_COUNT(bad); i++)
		assert_null(uf_object_name(&arena, bad[i]));
	assert_true(uf_is_object_name(memset(long_name, 'a', 253)));
	assert_false(uf_is_object_name(memset(long_name, 'a', 254)));
	uf_arena_free(&arena);
}

TEST(a_source_finds_its_own_share_in_order)
{
	struct uf_nic nics[] = { { "mlx5_10", .fabric = "ib0" },
				 { "ens1", .fabric = UF_ETHERNET },
				 { "mlx5_2", .fabric = "ib0" } };
	struct uf_adapter adapter = { .device = "mlx5_2" };
	struct uf_host_facts facts = { .compute = { nics, .n = 3 },
				       .adapters = { &adapter, .n = 1 } };
	struct uf_arena arena = { 0 };
	struct uf_host_facts share = uf_host_facts_of(&arena, &facts, "ib0");

	require(share.compute.n == 2);
	assert_string_equal(share.compute.items[0].name, "mlx5_2");
	assert_int_equal(share.adapters.n, 0);
	assert_int_equal(uf_host_facts_of(&arena, &facts, UF_ETHERNET).adapters.n, 1);
	uf_arena_free(&arena);
}

TEST(an_adopted_object_is_equal_and_independent)
{
	char port[] = "7";
	struct uf_nic nic = { .name = "mlx5_0", .ipv4 = "", .neighbor.port = port };
	struct uf_host host = { .facts.compute = { &nic, .n = 1 } }, copy = host;
	struct uf_arena arena = { 0 };

	uf_adopt(&arena, &uf_host_schema, &copy);
	nic.ipv4 = NULL;
	assert_true(uf_equal(&uf_host_schema, &host, &copy));
	port[0] = '8';
	assert_false(uf_equal(&uf_host_schema, &host, &copy));
	uf_arena_free(&arena);
}

TEST(a_condition_keeps_its_time_while_its_status_stays)
{
	struct uf_condition old = { "Ready", UF_FALSE, "LinkDown", NULL, 5000 };
	struct uf_conditions before = { &old, .n = 1 }, after = { 0 };
	struct uf_arena arena = { 0 };

	uf_condition_add(&arena, &after, (struct uf_condition){ "Ready", .status = UF_FALSE },
			 before, 9999);
	uf_condition_add(&arena, &after, (struct uf_condition){ "Ready", .status = UF_TRUE },
			 before, 9999);
	require(after.n == 2);
	assert_int_equal(after.items[0].since_ms, 5000);
	assert_int_equal(after.items[1].since_ms, 9000);
	uf_arena_free(&arena);
}

TEST(a_rate_is_of_each_lane_only_on_infiniband)
{
	static const struct {
		const char *width, *speed;
		long megabits;
	} rates[] = {
		{ "4x", "HDR", 200000 }, { "1x", "fdr10", 10000 }, { "4x", "400G", 400000 },
		{ NULL, "2.5G", 2500 },	 { NULL, "100M", 100 },	   { NULL, "HDR", 0 },
		{ "-4x", "HDR", 0 },	 { "4x", "HD", 0 },	   { "4x", NULL, 0 },
	};

	for (size_t i = 0; i < UF_COUNT(rates); i++)
		assert_int_equal((long)uf_rate_megabits(rates[i].width, rates[i].speed),
				 rates[i].megabits);
}

TEST(a_chip_is_known_by_its_id_or_its_type)
{
	const struct uf_chip *chip = uf_chip_of_hca_type("MT4133");

	require(chip);
	assert_string_equal(chip->name, "ConnectX-9");
	assert_ptr_equal(chip, uf_chip_find(0x1025));
	assert_null(uf_chip_of_hca_type("MT69669"));
	assert_null(uf_chip_of_hca_type(NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(host_names_become_object_names_or_nothing),
		cmocka_unit_test(a_source_finds_its_own_share_in_order),
		cmocka_unit_test(an_adopted_object_is_equal_and_independent),
		cmocka_unit_test(a_condition_keeps_its_time_while_its_status_stays),
		cmocka_unit_test(a_rate_is_of_each_lane_only_on_infiniband),
		cmocka_unit_test(a_chip_is_known_by_its_id_or_its_type),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/unit/unit.h"

#include "common/config/config.h"

static struct uf_arena arena;

static struct uf_nic_traits nic(const char *fabric, const char *devices, const char *interfaces,
				const char *addresses)
{
	return (struct uf_nic_traits){
		.fabric = fabric,
		.devices = uf_strings_split(&arena, devices, " "),
		.interfaces = uf_strings_split(&arena, interfaces, " "),
		.addresses = uf_strings_split(&arena, addresses, " "),
	};
}

static struct uf_filter filter(const char *text)
{
	struct uf_filter result;
	struct uf_error err;

	if (uf_filter_parse(&arena, text, &result, &err) < 0)
		fail_msg("%s", err.text);
	return result;
}

static bool matches(const char *text, struct uf_nic_traits traits)
{
	struct uf_filter parsed = filter(text);

	return uf_filter_matches(&parsed, &traits);
}

TEST(any_term_may_match_any_spelling)
{
	struct uf_nic_traits n = nic("ethernet", "mlx5_1 HCA-2", "ens2 bond0", "");

	assert_true(matches("interface=ens*", n));
	assert_true(matches("interface=bond0", n));
	assert_true(matches(" Device = mlx5_4, hca-2 ;", n));
	assert_true(matches("device=mlx5_10;fabric=ethernet", n));
	assert_false(matches("device=mlx5_10;fabric=storage", n));
	assert_false(matches("interface=ENS2", n));
	assert_false(matches("", n));
}

TEST(an_exclusion_wins_within_its_term)
{
	struct uf_nic_traits n = nic("ethernet", "mlx5_1", "ens2 bond0", "");

	assert_false(matches("interface=ens*,!ens2", n));
	assert_false(matches("interface=!bond0,ens*", n));
	assert_false(matches("interface=!ens2", n));
	assert_true(matches("interface=!ens3,!ens4", n));
	assert_true(matches("interface=!ens2;device=mlx5_1", n));
}

TEST(what_a_nic_lacks_is_neither_included_nor_excluded)
{
	struct uf_nic_traits n = nic("ib0", "mlx5_1", "", "");

	assert_false(matches("interface=*;cidr=0.0.0.0/0", n));
	assert_true(matches("interface=!ens2", n));
	assert_true(matches("cidr=!10.0.0.0/8", n));
}

TEST(networks_match_by_prefix_within_a_family)
{
	struct uf_nic_traits n = nic("ethernet", "", "", "172.17.3.143/24 fd00:1::5/64");

	assert_true(matches("cidr=172.17.0.0/16", n));
	assert_true(matches("cidr=172.17.3.129/28", n));
	assert_false(matches("cidr=172.17.3.144/28", n));
	assert_true(matches("cidr=172.17.3.143", n));
	assert_true(matches("cidr=10.0.0.0/8,FC00::/7", n));
	assert_true(matches("cidr=fd00:1::5/128", n));
	assert_false(matches("cidr=fd00:2::/32,253.0.0.0/8", n));
	assert_false(matches("cidr=0.0.0.0/0,!172.17.3.0/24", n));
}

TEST(a_bad_filter_names_its_cause)
{
	static const char *const bad[][2] = {
		{ "iface=ens1", "does not start with" },
		{ "interface", "does not start with" },
		{ "interface=", "nothing follows interface=" },
		{ "interface=ens1,cidr=10.0.0.0/8", "terms are joined by ';'" },
		{ "interface=ens*,! ens2", "'!' must be followed" },
		{ "device=mlx5_{0,1}", "commas between them" },
		{ "device=mlx5_[0,1]", "not a glob" },
		{ "cidr=10.0.0.0/33", "not a network" },
		{ "cidr=10.0.0/8", "not a network" },
		{ "cidr=10.0.0.0/", "not a network" },
	};
	struct uf_filter parsed;
	struct uf_error err;

	for (size_t i = 0; i < UF_COUNT(bad); i++) {
		assert_int_equal(uf_filter_parse(&arena, bad[i][0], &parsed, &err), -EINVAL);
		assert_contains(err.text, bad[i][1]);
	}
}

TEST(host_globs_ignore_case)
{
	struct uf_globs globs;
	struct uf_error err;

	require(!uf_globs_parse(&arena, "GPU-* cpu0[1-4],!*-test", &globs, &err));
	assert_true(uf_globs_match(&globs, "gpu-01"));
	assert_true(uf_globs_match(&globs, "cpu04"));
	assert_false(uf_globs_match(&globs, "cpu05"));
	assert_false(uf_globs_match(&globs, "gpu-test"));
}

TEST(each_combination_of_filters_classifies)
{
	/* A letter for each of: only the GPU filter's, only the storage filter's, both, neither. */
	static const char *const interfaces[] = { "g", "s", "g s", "x" };
	static const struct {
		const char *gpu, *storage, *on_compute_host, *on_storage_host;
	} cases[] = {
		{ "", "", "CCCC", "SSSS" },
		{ "interface=g", "", "C-C-", "SSSS" },
		{ "", "interface=s", "CSSC", "-SS-" },
		{ "interface=g", "interface=s", "CSS-", "-SS-" },
	};
	static const char letters[] = {
		[UF_NIC_IGNORED] = '-', [UF_NIC_COMPUTE] = 'C', [UF_NIC_STORAGE] = 'S'
	};

	for (size_t i = 0; i < UF_COUNT(cases); i++) {
		struct uf_config config = { .gpu_filter = filter(cases[i].gpu),
					    .storage_filter = filter(cases[i].storage) };
		char compute[5] = "", storage[5] = "";

		for (size_t j = 0; j < UF_COUNT(interfaces); j++) {
			struct uf_nic_traits n = nic("ethernet", "", interfaces[j], "");

			compute[j] = letters[uf_classify(&config, &n, false)];
			storage[j] = letters[uf_classify(&config, &n, true)];
		}
		assert_string_equal(compute, cases[i].on_compute_host);
		assert_string_equal(storage, cases[i].on_storage_host);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_term_may_match_any_spelling),
		cmocka_unit_test(an_exclusion_wins_within_its_term),
		cmocka_unit_test(what_a_nic_lacks_is_neither_included_nor_excluded),
		cmocka_unit_test(networks_match_by_prefix_within_a_family),
		cmocka_unit_test(a_bad_filter_names_its_cause),
		cmocka_unit_test(host_globs_ignore_case),
		cmocka_unit_test(each_combination_of_filters_classifies),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	uf_arena_free(&arena);
	return failed;
}

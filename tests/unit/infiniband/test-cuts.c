/* Cuts give at once what the next look at the subnet gives. */
#include "tests/unit/infiniband/site.h"

#include "common/infiniband/cuts.h"

static struct uf_cut pull(struct site *site, uint64_t guid, uint8_t port, bool switch_gone)
{
	struct uf_cut cut = { guid, site_node(site, guid)->peers[port].node, port, switch_gone };

	site_pull(site, guid, port);
	return cut;
}

static void kill_switch(struct site *site, uint64_t guid, struct uf_cuts *cuts)
{
	for (unsigned port = 1; port <= SITE_PORTS; port++)
		if (site_node(site, guid)->peers[port].node)
			UF_APPEND(&site->arena, cuts, pull(site, guid, port, true));
}

/* The site has lost 'cuts' since 'before', which this frees. */
static void assert_cuts_foretell(struct site *site, struct uf_subnet *before, struct uf_cuts cuts)
{
	struct uf_subnet *rest = uf_cuts_subtract(before, cuts);
	struct uf_view *subtracted, *cut;

	site->now_ms += 1500;
	require(!site_build(site, before, &cut));
	UF_EACH (each, cuts)
		uf_cut_apply(cut, each, site->now_ms);
	require(!site_build(site, rest, &subtracted));
	cut->fabric = subtracted->fabric;
	assert_same_view(cut, subtracted);

	uf_view_free(site->view);
	site->view = cut;
	assert_same_view(site_look(site), subtracted);
	uf_view_free(subtracted);
	uf_subnet_free(rest);
	uf_subnet_free(before);
}

TEST(a_cut_names_what_it_touches)
{
	struct site *site = site_new(2, 2);

	site_look(site);

	struct uf_cut cable = pull(site, LEAF_GUID(1), 2, false),
		      trunk = pull(site, SPINE, 1, false);
	struct uf_cut_effect effect = uf_cut_apply(site->view, &cable, site->now_ms);

	assert_string_equal(effect.host, "gpu-2");
	assert_string_equal(effect.switches[0], "ib-0000000000000210");
	assert_null(effect.switches[1]);
	assert_string_equal(site_nics(site, "gpu-2"), "mlx5_0@leaf-0 !mlx5_1@leaf-1");
	assert_string_equal(site_nics(site, "gpu-1"), "mlx5_0@leaf-0 mlx5_1@leaf-1");
	assert_null(uf_cut_apply(site->view, &cable, site->now_ms + UF_HOUR).host);

	effect = uf_cut_apply(site->view, &trunk, site->now_ms);
	assert_null(effect.host);
	assert_string_equal(effect.switches[1], "ib-0000000000000200");
	assert_int_equal(site_port(site, LEAF_GUID(0), "40")->state, UF_DOWN);
	site_free(site);
}

TEST(a_cut_of_another_cable_changes_nothing)
{
	struct uf_cut stale[] = { { LEAF_GUID(0), ADAPTER_GUID(2, 0), 1, true },
				  { LEAF_GUID(0), ADAPTER_GUID(1, 0), 30, false },
				  { 0x999, ADAPTER_GUID(1, 0), 1, true } };
	struct site *site = site_new(2, 2);

	site_look(site);
	assert_cuts_foretell(site, site_subnet(site, false),
			     (struct uf_cuts){ .items = stale, .n = UF_COUNT(stale) });
	assert_string_equal(site_nics(site, "gpu-1"), "mlx5_0@leaf-0 mlx5_1@leaf-1");
	site_free(site);
}

TEST(the_next_build_agrees_with_cuts)
{
	struct site *site = site_new(3, 4);
	struct uf_cuts cuts = { 0 };

	site_configure(site, "rdmaNeighbor: {storageRdmaNicFilter: device=mlx5_3}");
	site_describe(site, ADAPTER_GUID(3, 0), FACTORY_ADAPTER);
	site_plug(site, SPINE, 20, LEAF_GUID(0), 39);
	site_plug(site, ADAPTER_GUID(1, 0), 2, LEAF_GUID(2), 10);
	site_look(site);

	struct uf_subnet *before = site_subnet(site, false);

	UF_APPEND(&site->arena, &cuts, pull(site, LEAF_GUID(0), 1, false)); /* One of two ports */
	UF_APPEND(&site->arena, &cuts, pull(site, LEAF_GUID(0), 3, false)); /* No host */
	UF_APPEND(&site->arena, &cuts, pull(site, LEAF_GUID(3), 2, false)); /* Storage */
	UF_APPEND(&site->arena, &cuts, pull(site, SPINE, 20, false));
	kill_switch(site, LEAF_GUID(1), &cuts);
	assert_cuts_foretell(site, before, cuts);
	assert_string_equal(site_nics(site, "gpu-2"),
			    "mlx5_0@leaf-0 !mlx5_1@leaf-1 mlx5_2@leaf-2 | !mlx5_3@leaf-3");
	assert_false(uf_condition_holds(site_switch(site, LEAF_GUID(1))->conditions, "Connected"));
	site_free(site);
}

TEST(switches_that_cuts_took_count_towards_a_hold)
{
	struct site *site = site_new(1, 4);
	struct uf_cuts cuts = { 0 };

	site_look(site);
	kill_switch(site, LEAF_GUID(0), &cuts);
	kill_switch(site, LEAF_GUID(1), &cuts);
	UF_EACH (cut, cuts)
		uf_cut_apply(site->view, cut, site->now_ms);
	site_pull_all(site, LEAF_GUID(2));

	struct uf_subnet *subnet = site_subnet(site, false);

	for (int i = 0; i < 2; i++) {
		struct uf_view *view;

		require(!site_build(site, subnet, &view));
		uf_view_free(site->view);
		site->view = view;
		assert_string_equal(site_held(site), "SwitchesVanished");
	}
	assert_contains(site_nics(site, "gpu-1"), " mlx5_2@leaf-2");
	uf_subnet_free(subnet);
	site_free(site);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cut_names_what_it_touches),
		cmocka_unit_test(a_cut_of_another_cable_changes_nothing),
		cmocka_unit_test(the_next_build_agrees_with_cuts),
		cmocka_unit_test(switches_that_cuts_took_count_towards_a_hold),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

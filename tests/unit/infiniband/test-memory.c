/* Views over time: what is down, replaced, forgotten and held. */
#include "tests/unit/infiniband/site.h"

#include "common/base/text.h"

#define FIRST ADAPTER_GUID(1, 0)
#define SPARE 0x90000

static const char *look_at(struct site *site, const char *host)
{
	site_look(site);
	return site_nics(site, host);
}

static struct site *seen_site(unsigned hosts, unsigned rails)
{
	struct site *site = site_new(hosts, rails);

	site_look(site);
	return site;
}

static void forget(struct site *site, const char *request, const char *devices, const char *hosts)
{
	site->spec.forget =
		(struct uf_forget){ request, uf_strings_split(&site->arena, devices, ","),
				    uf_strings_split(&site->arena, hosts, ",") };
	assert_string_equal(site_look(site)->fabric.status.forgotten, request);
}

TEST(switches_have_names_and_ports)
{
	struct site *site = site_new(1, 4);

	site_describe(site, LEAF_GUID(0), "Quantum-2 Mellanox Technologies");
	site_describe(site, LEAF_GUID(2), "MF0;leaf-1:MQM9700/U1");
	site_map(site, UF_NODE_NAME_MAP, "0x230 \"row 3\"");
	site_plug(site, SPINE, 21, SPINE, 20);

	const struct uf_view *view = site_look(site);
	const struct uf_port *down = site_port(site, LEAF_GUID(3), "1"),
			     *up = site_port(site, SPINE, "4");

	assert_string_equal(view->switches.items[0].meta.name, "ib-0000000000000100");
	assert_string_equal(site_nics(site, "gpu-1"),
			    "mlx5_0@0x0000000000000200 mlx5_1@leaf-1-0x0000000000000210 "
			    "mlx5_2@leaf-1-0x0000000000000220 mlx5_3@row 3");
	assert_true(uf_condition_holds(site_switch(site, SPINE)->conditions, "Connected"));
	assert_string_equal(down->width, "4x");
	assert_string_equal(down->speed, "NDR");
	assert_string_equal(down->peer.sys_name, "gpu-1");
	assert_string_equal(down->peer.port_name, "mlx5_3");
	assert_string_equal(down->peer.port_id, "0x0000000000010131");
	assert_string_equal(up->peer.sys_name, "row 3");
	assert_string_equal(up->peer.port_id, "40");
	assert_int_equal(view->fabric.status.findings.n, 1);
	assert_string_equal(view->fabric.status.findings.items[0].check, "loopback-cable");
	assert_string_equal(view->fabric.status.findings.items[0].subject, "spine/20");

	site_describe(site, SPINE, "");
	site_look(site);
	assert_string_equal(site_switch(site, SPINE)->name, "spine");
	site_free(site);
}

TEST(a_pulled_cable_is_remembered_at_both_ends)
{
	struct site *site = seen_site(2, 2);

	site_pull(site, FIRST, 1);
	assert_string_equal(look_at(site, "gpu-1"), "!mlx5_0@leaf-0 mlx5_1@leaf-1");

	int64_t pulled_ms = site->now_ms - site->now_ms % UF_SECOND;

	site->now_ms += 1000 * UF_HOUR;
	assert_true(site_look(site)->expires_ms == UF_NEVER);
	assert_int_equal(site_host(site, "gpu-1")->facts.compute.items[0].down_since_ms, pulled_ms);
	assert_int_equal(site_port(site, LEAF_GUID(0), "1")->state, UF_DOWN);
	assert_string_equal(site_port(site, LEAF_GUID(0), "1")->peer.sys_name, "gpu-1");

	site_plug(site, FIRST, 1, LEAF_GUID(1), 9);
	assert_string_equal(look_at(site, "gpu-1"), "mlx5_0@leaf-1 mlx5_1@leaf-1");
	assert_null(site_port(site, LEAF_GUID(0), "1"));
	site_free(site);
}

TEST(a_port_below_active_is_down_only_among_active_ones)
{
	struct site *site = site_new(3, 1);

	site_node(site, FIRST)->inactive = true;
	assert_string_equal(look_at(site, "gpu-1"), "!mlx5_0@leaf-0");
	site->now_ms += 1000 * UF_HOUR;
	assert_string_equal(look_at(site, "gpu-1"), "!mlx5_0@leaf-0");
	site_node(site, ADAPTER_GUID(2, 0))->inactive = true;
	assert_string_equal(look_at(site, "gpu-1"), "mlx5_0@leaf-0");
	site_free(site);
}

TEST(a_new_card_replaces_the_one_with_its_name_or_its_port)
{
	struct site *site = seen_site(1, 2);

	site_pull(site, FIRST, 1);
	site_add(site, UF_IB_ADAPTER, SPARE, "gpu-1 mlx5_0");
	site_plug(site, SPARE, 1, LEAF_GUID(0), 9);
	assert_string_equal(look_at(site, "gpu-1"), "mlx5_0@leaf-0 mlx5_1@leaf-1");
	assert_null(site_port(site, LEAF_GUID(0), "1"));

	site_add(site, UF_IB_ADAPTER, SPARE + 0x10, FACTORY_ADAPTER);
	site_plug(site, SPARE + 0x10, 1, LEAF_GUID(1), 1);
	assert_string_equal(look_at(site, "gpu-1"), "mlx5_0@leaf-0 !mlx5_1@leaf-1");
	assert_int_equal(site->view->fabric.status.counts.unresolved_adapters, 1);
	site_describe(site, SPARE + 0x10, "gpu-1 mlx5_7");
	assert_string_equal(look_at(site, "gpu-1"), "mlx5_0@leaf-0 mlx5_7@leaf-1");
	site_free(site);
}

TEST(a_dead_card_is_not_hidden_when_the_others_are_renumbered)
{
	struct site *site = seen_site(1, 2);

	site_pull(site, FIRST, 1);
	site_describe(site, ADAPTER_GUID(1, 1), "gpu-1 mlx5_0");
	assert_string_equal(look_at(site, "gpu-1"), "!0x0000000000010101@leaf-0 mlx5_0@leaf-1");
	site_free(site);
}

TEST(a_guid_that_was_stored_twice_is_listed_once)
{
	struct site *site = seen_site(2, 1);
	struct uf_hosts hosts = site->view->hosts;

	hosts.items[1].facts.compute.items[0].guid = hosts.items[0].facts.compute.items[0].guid;
	site_claim(site, "gpu-1", "mlx5_0", FIRST);
	site_pull(site, FIRST, 1);
	assert_string_equal(look_at(site, "gpu-1"), "!0x0000000000010101@leaf-0");
	site_free(site);
}

TEST(what_stays_away_is_forgotten_in_time)
{
	struct site *site = seen_site(3, 2);

	UF_APPEND(&site->arena, &site_hook(site, "gpu-3")->facts.storage,
		  { .fabric = UF_ETHERNET, .state = UF_UP });
	site_pull_all(site, LEAF_GUID(1));
	site_pull_all(site, FIRST);
	site_pull_all(site, ADAPTER_GUID(3, 0));

	int64_t due_ms = site_look(site)->expires_ms;
	const struct uf_switch_status *leaf = site_switch(site, LEAF_GUID(1));

	assert_int_equal(due_ms, leaf->down_since_ms + 168 * UF_HOUR);
	assert_false(uf_condition_holds(leaf->conditions, "Connected"));
	assert_int_equal(leaf->ports.n, 4);

	site->now_ms = due_ms - UF_MINUTE - UF_SECOND;
	assert_string_equal(look_at(site, "gpu-1"), "!mlx5_0@leaf-0 !mlx5_1@leaf-1");
	assert_string_equal(site_port(site, SPINE, "2")->peer.sys_name, "leaf-1");
	assert_string_equal(look_at(site, "gpu-2"), "mlx5_0@leaf-0 !mlx5_1@leaf-1");
	assert_string_equal(site_host_names(site), "gpu-2 gpu-3");
	assert_null(site_switch(site, LEAF_GUID(1)));
	assert_null(site_port(site, SPINE, "2"));
	assert_null(site_port(site, LEAF_GUID(0), "1"));
	site_free(site);
}

TEST(forgetting_drops_only_what_is_down_and_only_once)
{
	struct site *site = seen_site(5, 3);

	for (unsigned host = 1; host <= 5; host++)
		site_pull(site, ADAPTER_GUID(host, 0), 1);
	site_look(site);
	forget(site, "1", "GPU-1/mlx5_0,gpu-1/mlx5_1,0x10201,0000000000010300,leaf-1", "gpu-4");
	for (unsigned host = 1; host <= 4; host++)
		assert_string_equal(site_nics(site, uf_sprintf(&site->arena, "gpu-%u", host)),
				    "mlx5_1@leaf-1 mlx5_2@leaf-2");
	assert_int_equal(site_switch(site, LEAF_GUID(0))->ports.n, 2);

	site_pull_all(site, LEAF_GUID(1));
	assert_string_equal(look_at(site, "gpu-1"), "!mlx5_1@leaf-1 mlx5_2@leaf-2");
	forget(site, "2", "leaf-1", "");
	assert_null(site_switch(site, LEAF_GUID(1)));
	assert_string_equal(site_nics(site, "gpu-5"), "!mlx5_0@leaf-0 mlx5_2@leaf-2");
	site_free(site);
}

TEST(half_of_the_switches_may_vanish)
{
	struct site *site = seen_site(2, 3);

	site_pull_all(site, SPINE);
	site_pull_all(site, LEAF_GUID(2));
	site_look(site);
	assert_null(site_held(site));
	site_free(site);
}

TEST(an_island_is_held_until_it_is_accepted)
{
	struct site *site = seen_site(2, 2);

	site->spec.accept = "too early";
	assert_string_equal(site_look(site)->fabric.status.accepted, "too early");
	site_pull_all(site, SPINE);
	site_pull_all(site, LEAF_GUID(1));
	assert_string_equal(look_at(site, "gpu-1"), "mlx5_0@leaf-0 mlx5_1@leaf-1");
	assert_string_equal(site_held(site), "SwitchesVanished");
	assert_contains(site->view->fabric.status.conditions.items[0].message, "2 of 3 switches");
	assert_contains(site->view->fabric.status.conditions.items[0].message,
			"unifabric accept ib0");

	site->spec.accept = "now";
	assert_string_equal(look_at(site, "gpu-1"), "mlx5_0@leaf-0 !mlx5_1@leaf-1");
	assert_null(site_held(site));
	site_pull_all(site, LEAF_GUID(0));
	site_look(site);
	assert_string_equal(site_held(site), "NoLinks");
	site->spec.accept = "again";
	assert_string_equal(look_at(site, "gpu-1"), "!mlx5_0@leaf-0 !mlx5_1@leaf-1");
	site_free(site);
}

TEST(the_adapters_without_a_host_are_known_even_while_held)
{
	struct site *site = site_new(3, 1);

	site_describe(site, ADAPTER_GUID(1, 0), FACTORY_ADAPTER);
	site_describe(site, ADAPTER_GUID(2, 0), FACTORY_ADAPTER);
	site_map(site, UF_HOST_MAP, "0x10100 gpu-1\n");
	site_look(site);
	site->partial = "3 queries timed out";
	site_pull(site, ADAPTER_GUID(3, 0), 1);
	require(site_look(site)->unresolved.n == 1 && site_held(site));
	assert_int_equal(site->view->unresolved.items->guid, ADAPTER_GUID(2, 0));
	site_free(site);
}

TEST(a_lone_adapter_is_counted_and_not_published)
{
	struct site *site = site_new(1, 1);

	site_pull_all(site, LEAF_GUID(0));
	assert_int_equal(site_look(site)->fabric.status.counts.adapters, 1);
	assert_string_equal(site_held(site), "NoLinks");
	assert_string_equal(site_host_names(site), "");
	site_free(site);
}

TEST(a_partial_scan_may_add_but_not_remove)
{
	struct site *site = site_new(2, 1);

	site_pull(site, FIRST, 1);
	site_look(site);
	site->partial = "3 queries timed out";
	site_plug(site, FIRST, 1, LEAF_GUID(0), 1);
	assert_string_equal(look_at(site, "gpu-1"), "mlx5_0@leaf-0");
	assert_null(site_held(site));
	assert_contains(site->view->fabric.status.findings.items[0].message, site->partial);

	site_pull(site, FIRST, 1);
	assert_string_equal(look_at(site, "gpu-1"), "mlx5_0@leaf-0");
	assert_string_equal(site_held(site), "PartialScan");
	site->partial = NULL;
	assert_string_equal(look_at(site, "gpu-1"), "!mlx5_0@leaf-0");
	assert_null(site_held(site));
	site_free(site);
}

TEST(another_fabric_is_refused)
{
	struct site *site = seen_site(1, 1);
	struct uf_view *view;

	site_pull_all(site, SPINE);
	site_add(site, UF_IB_SWITCH, SPARE, "other");
	site_plug(site, FIRST, 1, SPARE, 1);

	struct uf_subnet *subnet = site_subnet(site, false);

	assert_int_equal(site_build(site, subnet, &view), -EEXIST);
	assert_contains(site->err.text, "infiniband.fabric");
	assert_contains(site->err.text, "unifabric accept ib0");
	site->spec.accept = "rebuilt";
	assert_string_equal(look_at(site, "gpu-1"), "mlx5_0@other");
	uf_subnet_free(subnet);
	site_free(site);
}

enum { HOSTS = 4, RAILS = 3 };

static void break_something(struct site *site, unsigned *seed)
{
	unsigned host = 1 + rand_r(seed) % HOSTS, rail = rand_r(seed) % RAILS;
	unsigned other_host = 1 + rand_r(seed) % HOSTS, other_rail = rand_r(seed) % RAILS;
	uint64_t adapter = ADAPTER_GUID(host, rail);

	switch (rand_r(seed) % 7) {
	case 0:
		site_pull(site, adapter, 1);
		break;
	case 1:
		site_plug(site, adapter, 1, LEAF_GUID(other_rail), other_host);
		break;
	case 2:
		site_describe(site, adapter, FACTORY_ADAPTER);
		break;
	case 3:
		site_describe(site, adapter,
			      uf_sprintf(&site->arena, "gpu-%u mlx5_%u", other_host, other_rail));
		break;
	case 4:
		site_pull_all(site, LEAF_GUID(rail));
		break;
	case 5:
		site->partial = site->partial ? NULL : "a query timed out";
		break;
	default:
		site->now_ms += 100 * UF_HOUR;
	}
}

/* site_look() holds each view on the way to its promises. */
TEST(after_any_faults_a_repair_gives_the_view_of_a_fresh_start)
{
	for (unsigned round = 0, seed = 1; round < 60; round++) {
		struct site *site = seen_site(HOSTS, RAILS), *fresh = seen_site(HOSTS, RAILS);

		if (round % 2) {
			site_configure(site, "rdmaNeighbor: {storageRdmaNicFilter: device=mlx5_1}");
			site_configure(fresh,
				       "rdmaNeighbor: {storageRdmaNicFilter: device=mlx5_1}");
		}
		for (int step = 0; step < 12; step++) {
			break_something(site, &seed);
			site_plug(site, SPINE, 1, LEAF_GUID(0), SITE_PORTS);
			site_look(site);
		}
		site->nodes = fresh->nodes;
		site->partial = NULL;
		site_look(site);
		site_look(fresh);
		assert_string_equal(site_host_names(site), site_host_names(fresh));
		UF_EACH (host, fresh->view->hosts)
			assert_string_equal(site_nics(site, host->meta.name),
					    site_nics(fresh, host->meta.name));
		site_free(site);
		site_free(fresh);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(switches_have_names_and_ports),
		cmocka_unit_test(a_pulled_cable_is_remembered_at_both_ends),
		cmocka_unit_test(a_port_below_active_is_down_only_among_active_ones),
		cmocka_unit_test(a_new_card_replaces_the_one_with_its_name_or_its_port),
		cmocka_unit_test(a_dead_card_is_not_hidden_when_the_others_are_renumbered),
		cmocka_unit_test(a_guid_that_was_stored_twice_is_listed_once),
		cmocka_unit_test(what_stays_away_is_forgotten_in_time),
		cmocka_unit_test(forgetting_drops_only_what_is_down_and_only_once),
		cmocka_unit_test(half_of_the_switches_may_vanish),
		cmocka_unit_test(an_island_is_held_until_it_is_accepted),
		cmocka_unit_test(the_adapters_without_a_host_are_known_even_while_held),
		cmocka_unit_test(a_lone_adapter_is_counted_and_not_published),
		cmocka_unit_test(a_partial_scan_may_add_but_not_remove),
		cmocka_unit_test(another_fabric_is_refused),
		cmocka_unit_test(after_any_faults_a_repair_gives_the_view_of_a_fresh_start),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

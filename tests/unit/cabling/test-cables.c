/* Ethernet, where each end tells of a cable in its own words. InfiniBand is tried on whole scans.
 */
#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/cabling/cables.h"

static struct uf_arena arena;
static struct uf_cabling_input input;

static int forget(void **state UF_UNUSED)
{
	uf_arena_free(&arena);
	input = (struct uf_cabling_input){ 0 };
	return 0;
}

static const char *id_of(const char *name)
{
	return uf_sprintf(&arena, "id-%s", name);
}

static void add_switch(const char *name, bool connected)
{
	struct uf_switch device = {
		.status = { name, id_of(name), .fabric = UF_ETHERNET },
		.verdict.tier = uf_after(name, "leaf") ? 1 : 2,
	};

	UF_APPEND(&arena, &device.status.conditions,
		  { .type = "Connected", .status = uf_truth(connected) });
	UF_APPEND(&arena, &input.switches, device);
}

/* Adds to the last switch. A 'peer' is a host if it sounds like one, and NULL is silence. */
static struct uf_port *add_port(const char *name, enum uf_link_state state, const char *peer,
				const char *peer_port)
{
	struct uf_port *port =
		UF_PUSH(&arena, &input.switches.items[input.switches.n - 1].status.ports);
	bool host = peer && (!strncasecmp(peer, "gpu", 3) || uf_same(peer, "localhost"));

	require(port);
	*port = (struct uf_port){ name, .speed = "400G", .state = state };
	if (peer)
		port->peer =
			(struct uf_peer){ host ? "02:00:00:00:00:0a" : peer_port, peer_port, peer,
					  id_of(peer), host ? UF_PEER_HOST : UF_PEER_SWITCH };
	return port;
}

static struct uf_nic *add_host(const char *name, enum uf_link_state state, const char *leaf,
			       const char *port)
{
	struct uf_host host = { .meta.name = name };

	UF_APPEND(&arena, &host.facts.compute,
		  { "ens1", UF_ETHERNET, .state = state,
		    .neighbor = { leaf, .port = port, .switch_id = leaf ? id_of(leaf) : NULL } });
	UF_APPEND(&arena, &input.hosts, host);
	return host.facts.compute.items;
}

static void assert_cables(const char *wanted, size_t silent)
{
	struct uf_cabling cabling = uf_cabling_build(&arena, &input);
	const char *text = "";

	UF_EACH (each, cabling.cables) {
		const struct uf_cable *cable = *each;

		text = uf_sprintf(&arena, "%s%s:%s %s:%s %s%s%s\n", text, cable->a.device,
				  cable->a.port, cable->b.device, cable->b.port,
				  uf_or(cable->speed, "-"), cable->state == UF_UP ? "" : " down",
				  cable->stale ? " stale" : "");
	}
	uf_cabling_clear(&cabling);
	assert_string_equal(text, wanted);
	assert_int_equal(cabling.silent_nics, silent);
}

TEST(a_hosts_cable_is_one_whichever_end_tells_of_it)
{
	add_switch("leaf", true);
	add_port("E1", UF_UP, "GPU1.example.com", "ens1");
	add_port("E2", UF_UP, "gpu2", "ens1");
	add_port("E3", UF_UP, NULL, NULL);
	add_port("E4", UF_UP, "gpu4", "ens1");
	add_port("E5", UF_UP, "gpu5", "ens1");
	add_port("E6", UF_DOWN, NULL, NULL);
	add_host("gpu1", UF_UP, "leaf", "E1");
	add_host("gpu3", UF_UP, "leaf", "E3");
	add_host("gpu4", UF_UP, "leaf", "alias4");
	add_host("gpu5", UF_UP, NULL, NULL);
	add_host("gpu6", UF_UP, "other", "E1");
	add_host("gpu7", UF_UP, NULL, NULL);
	add_host("gpu8", UF_DOWN, NULL, NULL);
	assert_cables("leaf:E1 gpu1:ens1 400G\nleaf:E2 gpu2:ens1 400G\nleaf:E3 gpu3:ens1 400G\n"
		      "leaf:E4 gpu4:ens1 400G\nleaf:E5 gpu5:ens1 400G\nother:E1 gpu6:ens1 -\n",
		      1);
}

TEST(nor_does_it_matter_if_neither_end_knows_the_others_name)
{
	add_switch("leaf1", true);
	add_port("E1", UF_UP, "localhost", "ens1");
	add_port("E2", UF_UP, "gpu-by-another-name", "ens1");
	add_switch("leaf2", true);
	add_port("E1", UF_UP, "gpu-with-no-hook", "ens1");
	add_port("E2", UF_UP, NULL, NULL);
	add_host("gpu1", UF_UP, "leaf1", "alias1");
	add_host("gpu2", UF_UP, "leaf1", "alias2");
	add_host("gpu3", UF_UP, "leaf2", "alias2");
	assert_cables("leaf1:alias1 gpu1:ens1 400G\nleaf1:alias2 gpu2:ens1 400G\n"
		      "leaf2:E1 gpu-with-no-hook:ens1 400G\nleaf2:alias2 gpu3:ens1 -\n",
		      0);
}

TEST(a_switch_with_an_id_for_each_port_is_known_by_its_name)
{
	add_switch("leaf", true);
	add_port("E1", UF_UP, "gpu1", "ens1");
	add_host("gpu1", UF_UP, "leaf", "E1")->neighbor.switch_id = "id-of-E1";
	assert_cables("leaf:E1 gpu1:ens1 400G\n", 0);
}

TEST(a_dead_cable_is_not_the_one_that_took_its_port)
{
	add_switch("leaf", true);
	add_port("E1", UF_UP, "gpu2", "ens1");
	add_port("E2", UF_DOWN, "spine", "E1");
	add_port("E3", UF_UP, "spine", "E1");
	add_switch("spine", true);
	add_port("E1", UF_UP, "leaf", "E3");
	add_host("gpu1", UF_DOWN, "leaf", "E1");
	assert_cables("leaf:E1 gpu1:ens1 - down\nleaf:E1 gpu2:ens1 400G\n"
		      "leaf:E2 spine:E1 400G down\nleaf:E3 spine:E1 400G\n",
		      0);
}

TEST(cables_between_switches_are_counted_once)
{
	add_switch("spine", true);
	add_port("E1", UF_UP, "leaf", "E1");
	add_port("E2", UF_UP, "leaf", "alias2");
	add_port("E3", UF_UP, "leaf", "alias3");
	add_port("E4", UF_UP, "leaf", "alias4");
	add_port("E5", UF_UP, "spine", "E6");
	add_port("E6", UF_UP, "spine", "E5");
	add_port("E7", UF_UP, NULL, NULL);
	add_switch("leaf", true);
	add_port("E1", UF_DOWN, "spine", "E1");
	add_port("E2", UF_UP, "spine", "E2");
	add_port("E3", UF_UP, "spine", "alias3");
	add_port("E4", UF_UP, "spine", "alias4");
	add_port("E7", UF_UP, "spine", "E7");
	add_port("E8", UF_UP, "unfollowed", "E1");
	add_switch("leaf", false);
	add_port("E9", UF_UP, "spine", "E9");
	assert_cables("leaf:E1 spine:E1 400G down\nleaf:E2 spine:E2 400G\nleaf:E7 spine:E7 400G\n"
		      "leaf:E8 unfollowed:E1 400G\nleaf:alias3 spine:E3 400G\n"
		      "leaf:alias4 spine:E4 400G\nspine:E5 spine:E6 400G\n",
		      0);
}

TEST(an_end_that_is_current_overrules_one_that_is_stale)
{
	add_switch("leaf", false);
	add_port("E1", UF_DOWN, "gpu1", "ens1");
	add_port("E2", UF_UP, "gpu2", "ens1");
	add_port("E3", UF_UP, "gpu3", "ens1");
	add_host("gpu1", UF_UP, "leaf", "E1");
	add_host("gpu2", UF_DOWN, "leaf", "E2");
	add_host("gpu3", UF_UP, "leaf", "E3")->lldp = UF_LLDP_SILENT;
	assert_cables("leaf:E1 gpu1:ens1 400G\nleaf:E2 gpu2:ens1 400G down\n"
		      "leaf:E3 gpu3:ens1 400G stale\n",
		      0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(a_hosts_cable_is_one_whichever_end_tells_of_it, forget),
		cmocka_unit_test_teardown(nor_does_it_matter_if_neither_end_knows_the_others_name,
					  forget),
		cmocka_unit_test_teardown(a_switch_with_an_id_for_each_port_is_known_by_its_name,
					  forget),
		cmocka_unit_test_teardown(a_dead_cable_is_not_the_one_that_took_its_port, forget),
		cmocka_unit_test_teardown(cables_between_switches_are_counted_once, forget),
		cmocka_unit_test_teardown(an_end_that_is_current_overrules_one_that_is_stale,
					  forget),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

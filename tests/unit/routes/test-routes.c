#include "tests/unit/memory/shortage.h"

#include <stdio.h>

#include "common/base/text.h"
#include "common/infiniband/manager.h"
#include "common/routes/audit.h"
#include "common/routes/census.h"
#include "common/routes/dump.h"
#include "common/routes/recall.h"
#include "common/routes/ways.h"
#include "common/scan/scan.h"
#include "tests/unit/routes/routed.h"
#include "tests/unit/scratch.h"

/* Four hosts on three rails, with two LIDs for each port. */
static struct site *site;
static struct uf_arena *arena;
static struct uf_routes *routes;
static struct uf_cabling cabling;

static int set_up(void **state UF_UNUSED)
{
	site = site_with_two_spines(4, 3);
	arena = &site->arena;
	routes = site_route(site, 1);
	cabling = site_cabling(site);
	return 0;
}

static int tear_down(void **state)
{
	uf_cabling_clear(&cabling);
	uf_routes_free(routes);
	site_free(site);
	return shortage_report(state);
}

/* The census */

static struct uf_endport endport(const struct uf_subnet *subnet, size_t port)
{
	return (struct uf_endport){ &subnet->nodes[subnet->ports[port].node],
				    &subnet->ports[port] };
}

static void trace_to(const struct uf_routes *damaged, const bool *hosts, size_t to,
		     struct uf_route_census *census)
{
	const struct uf_subnet *subnet = damaged->subnet;
	struct uf_endport end = endport(subnet, to);
	struct uf_arena scratch = { 0 };
	bool *missed = UF_NEW(&scratch, bool, subnet->n_ports);

	for (unsigned lid = uf_first_lid(end); lid < uf_first_lid(end) + uf_lid_count(end); lid++) {
		bool *used = UF_NEW(&scratch, bool, subnet->n_ports);

		require(missed && used);
		for (size_t from = 0; from < subnet->n_ports; from++) {
			if (!hosts[from] || from == to)
				continue;

			struct uf_trail trail =
				uf_routes_trace(&scratch, damaged, endport(subnet, from), end, lid);

			if (trail.fate == UF_DELIVERED) {
				census->longest = MAX(census->longest, trail.exits.n);
				for (size_t i = 1; i < trail.exits.n; i++)
					used[trail.exits.items[i] - subnet->ports] = true;
			} else if (!missed[from]) {
				missed[from] = true;
				census->cut_off[to]++;
				census->looping += trail.fate == UF_LOOP;
				census->untraced += trail.fate == UF_NO_TABLE;
				census->lost += trail.fate != UF_LOOP && trail.fate != UF_NO_TABLE;
			}
		}
		for (size_t i = 0; i < subnet->n_ports; i++)
			census->lids[i] += used[i];
	}
	uf_arena_free(&scratch);
}

static void damage(struct uf_routes *damaged, unsigned *seed)
{
	static const uint8_t ports[] = {
		0, 1, 2, 3, 9, SITE_PORTS - 1, SITE_PORTS, 200, UF_NO_ROUTE
	};
	struct uf_subnet *subnet = damaged->subnet;

	for (int n = rand_r(seed) % 200; n > 0; n--) {
		struct uf_lft *table = &damaged->tables[rand_r(seed) % subnet->n_nodes];

		if (table->size)
			((uint8_t *)table->ports)[rand_r(seed) % table->size] =
				ports[rand_r(seed) % UF_COUNT(ports)];
	}
	subnet->ports[rand_r(seed) % subnet->n_ports].inactive = rand_r(seed) % 2;
	if (rand_r(seed) % 2)
		damaged->tables[rand_r(seed) % subnet->n_nodes] = (struct uf_lft){ 0 };
}

TEST(the_census_equals_tracing_every_pair)
{
	uint64_t lost = 0, looping = 0, untraced = 0;

	for (unsigned round = 0, seed = 1; round < 200; round++) {
		struct uf_routes *damaged = site_route(site, round % 3);
		const struct uf_subnet *subnet = damaged->subnet;
		size_t n = subnet->n_ports, n_hosts = 0;
		struct uf_route_census slow = { .lids = UF_NEW(arena, uint32_t, n),
						.cut_off = UF_NEW(arena, uint32_t, n) };
		bool *left_out = UF_NEW(arena, bool, n), *hosts = UF_NEW(arena, bool, n);
		uint64_t blamed = 0;

		require(slow.lids && slow.cut_off && left_out && hosts);
		damage(damaged, &seed);
		for (size_t i = 0; i < n; i++) {
			left_out[i] = rand_r(&seed) % 4 == 0;
			hosts[i] = !left_out[i] && uf_is_host_port(subnet, &subnet->ports[i]);
			n_hosts += hosts[i];
		}
		for (size_t to = 0; to < n; to++)
			if (hosts[to])
				trace_to(damaged, hosts, to, &slow);

		struct uf_route_census fast = uf_routes_census(arena, damaged, left_out);

		assert_int_equal(fast.pairs, n_hosts * (n_hosts - 1));
		assert_int_equal(fast.lost, slow.lost);
		assert_int_equal(fast.looping, slow.looping);
		assert_int_equal(fast.untraced, slow.untraced);
		assert_int_equal(fast.longest, slow.longest);
		assert_memory_equal(fast.lids, slow.lids, n * sizeof(*fast.lids));
		assert_memory_equal(fast.cut_off, slow.cut_off, n * sizeof(*fast.cut_off));
		UF_EACH (each, fast.breaks) {
			struct uf_trail trail = uf_routes_trace(
				arena, damaged, endport(subnet, each->from - subnet->ports),
				endport(subnet, each->to - subnet->ports), each->lid);

			assert_int_equal(trail.fate, each->fate);
			assert_true(trail.fate == UF_LOOP ||
				    (trail.stop == each->node && trail.stop_port == each->port));
			blamed += each->pairs;
		}
		assert_int_equal(blamed, fast.lost + fast.looping);
		lost += fast.lost;
		looping += fast.looping;
		untraced += fast.untraced;
		uf_routes_free(damaged);
	}
	assert_true(lost && looping && untraced);
}

/* The audit */

static struct uf_flaws flaws_of(struct uf_arena *into, const struct uf_routes *audited)
{
	struct uf_route_audit audit = uf_routes_audit(into, audited, "ib0");
	struct uf_flaws flaws = { 0 };

	uf_audit_flaws(into, &audit, &cabling, &flaws);
	return flaws;
}

static void assert_flaw(const struct uf_flaw *flaw, const char *check, const char *device,
			const char *port, const char *words)
{
	assert_string_equal(flaw->check, check);
	assert_string_equal(uf_or(flaw->at.device, ""), device);
	assert_string_equal(uf_or(flaw->at.port, ""), port);
	assert_contains(flaw->message, words);
}

TEST(flaws_name_switch_port_and_hosts)
{
	assert_int_equal(flaws_of(arena, routes).n, 0);
	*route_entry(routes, SPINE, ADAPTER_GUID(1, 2)) = 1;
	*route_entry(routes, LEAF_GUID(0), ADAPTER_GUID(1, 2)) = SITE_PORTS;
	*route_entry(routes, LEAF_GUID(1), ADAPTER_GUID(1, 2)) = SITE_PORTS;
	*route_entry(routes, LEAF_GUID(1), ADAPTER_GUID(2, 0)) = UF_NO_ROUTE;

	struct uf_flaws flaws = flaws_of(arena, routes);

	require(flaws.n == 2);
	assert_flaw(&flaws.items[0], "routing-loop", "spine", "1",
		    "8 pairs of host ports, such as gpu-1 mlx5_0 to gpu-1 mlx5_2");
	assert_flaw(&flaws.items[1], "unreachable", "leaf-1", "", "has no route");
}

TEST(an_idle_uplink_is_uneven_and_a_missing_table_unknown)
{
	size_t leaf = uf_routes_find(routes, LEAF_GUID(1)).node - routes->subnet->nodes;
	uint8_t *ports = (uint8_t *)routes->tables[leaf].ports;

	for (size_t lid = 0; lid < routes->tables[leaf].size; lid++)
		ports[lid] += ports[lid] == SITE_PORTS - 1;

	struct uf_flaws flaws = flaws_of(arena, routes);

	require(flaws.n == 1);
	assert_flaw(flaws.items, "uneven-routes", "leaf-1", "40", "16 LIDs and port 39 those to 0");
	routes->tables[leaf] = (struct uf_lft){ 0 };
	flaws = flaws_of(arena, routes);
	require(flaws.n == 1);
	assert_true(flaws.items->unknown);
	assert_contains(flaws.items->message, "1 of its 5 switches");
}

/* Dumps */

/* As dump_fts prints them or, with no 'names', dump_fts -n. */
static const char *dump(bool names)
{
	const struct uf_subnet *subnet = routes->subnet;
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	require(out);
	for (size_t i = 0; i < subnet->n_nodes; i++) {
		if (!routes->tables[i].ports)
			continue;
		fprintf(out,
			"Unicast lids [0x0-0xff] of switch DR path slid 0; dlid 0; 0,1 guid %s "
			"(guid 0x1):\n  Lid  Out   Destination\n       Port     Info \n",
			uf_guid_text(subnet->nodes[i].guid).text);
		for (unsigned lid = 1; lid < routes->tables[i].size; lid++) {
			struct uf_endport owner = uf_routes_find_lid(routes, lid);

			if (owner.node)
				fprintf(out, "0x%04x %03u %s\n", lid, routes->tables[i].ports[lid],
					!names ? ""
					       : uf_sprintf(arena,
							    ": (Channel Adapter portguid %s: 'x')",
							    uf_guid_text(uf_endport_guid(owner))
								    .text));
		}
		fputs("29 valid lids dumped \n", out);
	}
	fclose(out);

	const char *copy = uf_strdup(arena, text);

	free(text);
	return copy;
}

static int load(struct uf_routes *into, const char *text)
{
	const char *path = scratch_write("dump", text);
	size_t strangers;

	return uf_dumps_load((struct uf_strings){ .items = &path, .n = 1 },
			     (struct uf_routes_refs){ .items = &into, .n = 1 }, &strangers,
			     &site->err);
}

static struct uf_routes *recall(void)
{
	return uf_routes_new(uf_subnet_recall("ib0", site->view->switches));
}

static void assert_same_audit(const struct uf_routes *other)
{
	struct uf_route_audit a = uf_routes_audit(arena, routes, "ib0");
	struct uf_route_audit b = uf_routes_audit(arena, other, "ib0");

	assert_int_equal(b.lost_pairs, 11);
	assert_true(uf_equal(&uf_route_audit_schema, &a, &b));
}

TEST(a_dump_gives_lids_to_what_was_published_and_to_an_old_scan)
{
	struct uf_routes *recalled = recall(), *old = site_route(site, 0);
	struct uf_routes *scanned = uf_routes_new(uf_subnet_clone(routes->subnet));

	require(recalled && scanned);
	route_entry(routes, LEAF_GUID(2), ADAPTER_GUID(3, 2))[1] = 4;
	assert_int_equal(load(recalled, dump(false)), -EINVAL);
	assert_contains(site->err.text, "without -n");
	assert_int_equal(load(recalled, dump(true)), 0);
	assert_same_audit(recalled);
	assert_int_equal(uf_first_lid(uf_routes_find(recalled, SECOND_SPINE)),
			 uf_first_lid(uf_routes_find(routes, SECOND_SPINE)));
	assert_int_equal(load(old, dump(true)), 0);
	assert_same_audit(old);
	assert_int_equal(load(scanned, dump(false)), 0);
	assert_same_audit(scanned);
	uf_routes_free(recalled);
	uf_routes_free(old);
	uf_routes_free(scanned);
}

#define HEAD "Unicast lids [0-9] of switch Lid 2 guid 0x0000000000000100 ('spine'):\n"

TEST(a_bad_dump_is_refused_with_its_line)
{
	static const char *const cases[][2] = {
		{ "", "dump: there is no unicast table" },
		{ "0x0001 001\n", "dump:1: a route comes before" },
		{ HEAD "0x0001 001\n", "line 1 does not end" },
		{ HEAD HEAD, "dump:2: the table of line 1" },
		{ HEAD "0xc000 001\n", "dump:2: expected a LID" },
		{ HEAD "\n0x0001 256\n", "dump:3: expected a port" },
		{ HEAD "0x0001 1x\n", "dump:2: expected a port" },
		{ HEAD "words\n", "dump:2: expected a route" },
		{ "Unicast lids [0x10-0x20] of switch Lid 2 guid 0x100 (a):\n", "no range" },
		{ "Unicast lids [0-9] of switch Lid 2\n", "dump:1: expected 'Unicast" },
		{ "Unicast lids [0-9] guid 0x7\n0 lids dumped\n", "another subnet" },
		{ "Unicast\xc2\xa0lids [0-9]\n", "non-breaking spaces" },
		{ "SubnGet(LFT) failed on switch 'a'\n", "did not give its table" },
	};

	for (size_t i = 0; i < UF_COUNT(cases); i++) {
		assert_true(load(routes, cases[i][0]) < 0);
		assert_contains(site->err.text, cases[i][1]);
	}
	assert_int_equal(load(routes, "$ dump_fts -M\nMulticast mlids [0xc000-0xc3ff] of switch\n"
				      "0xc000  x x\n1 valid mlids dumped\n" HEAD
				      "0x0002 000 # Switch\r\nibwarn: [1] x\n9 lids dumped\n"),
			 0);
}

TEST(a_scan_gives_the_lmc)
{
	char text[] = "Switch 2 \"S-10\" # \"leaf\" base port 0 lid 1 lmc 0\n"
		      "[1] \"H-20\"[1](21) # \"gpu\" lid 8 4xHDR\n"
		      "Ca 1 \"H-20\" # \"gpu\"\n"
		      "[1](21) \"S-10\"[1] # lid 8 lmc 3 \"leaf\" lid 1 4xHDR\n";
	struct uf_subnet *subnet;

	require(!uf_scan_parse("scan", text, &subnet, &site->err));
	assert_int_equal(uf_lid_count(endport(subnet, 1)), 8);
	uf_subnet_free(subnet);
}

/* Paths */

static struct uf_terminals host(const char *name)
{
	return uf_host_terminals(arena, &cabling, site_host(site, name));
}

static const char *steps(const struct uf_path *path)
{
	struct uf_strings words = { 0 };

	UF_EACH (hop, path->hops)
		uf_strings_add(arena, &words,
			       uf_sprintf(arena, "%d:%s/%s", (int)hop->step, hop->to.device,
					  hop->to.port));
	return uf_strings_join(arena, words, " ");
}

TEST(nics_are_paired_by_rail)
{
	struct uf_terminals a = host("gpu-1"), b = host("gpu-2");
	struct uf_terminal_pairs pairs = uf_pair_terminals(arena, a, b);

	assert_int_equal(pairs.n, 3);
	UF_EACH (pair, pairs)
		assert_string_equal(pair->from->end.port, pair->to->end.port);
	pairs = uf_pair_terminals(arena, a, uf_device_terminals(arena, &cabling, "LEAF-2"));
	require(pairs.n == 1);
	assert_string_equal(pairs.items->from->end.port, "mlx5_2");
	pairs = uf_pair_terminals(arena, uf_device_terminals(arena, &cabling, "0x10101"), a);
	require(pairs.n == 1);
	assert_string_equal(pairs.items->from->end.port, "mlx5_0");
	assert_string_equal(pairs.items->to->end.port, "mlx5_1");
}

static struct uf_path ways_across(void)
{
	uf_cabling_clear(&cabling);
	cabling = site_cabling(site);
	return uf_shortest_ways(
		arena, &cabling,
		(struct uf_terminal_pair){ &host("gpu-1").items[0], &host("gpu-2").items[2] });
}

TEST(the_shortest_ways_use_cables_that_are_up)
{
	struct uf_path path = ways_across();

	assert_int_equal(path.ways, 2);
	assert_string_equal(steps(&path), "1:leaf-0/1 2:spine-2/1 2:spine/1 3:leaf-2/40 "
					  "3:leaf-2/39 4:gpu-2/mlx5_2");
	site_pull(site, LEAF_GUID(0), SITE_PORTS);
	site_pull(site, LEAF_GUID(2), SITE_PORTS - 1);
	path = ways_across();
	assert_string_equal(steps(&path), "1:leaf-0/1 2:spine-2/1 3:leaf-1/39 4:spine/2 "
					  "5:leaf-2/40 6:gpu-2/mlx5_2");
	site_pull(site, LEAF_GUID(1), SITE_PORTS);
	assert_contains(ways_across().message, "join leaf-0 to leaf-2");
	site_pull(site, ADAPTER_GUID(2, 2), 1);
	path = ways_across();
	assert_int_equal(path.fate, UF_NO_WAY);
	assert_string_equal(path.message, "gpu-2 mlx5_2 is down.");
}

TEST(a_path_is_traced_for_each_lid_and_named)
{
	struct uf_terminal_pair pair = { &host("gpu-1").items[0], &host("gpu-2").items[2] };
	struct uf_paths paths = { 0 };

	route_entry(routes, SPINE, ADAPTER_GUID(2, 2))[1] = 9;
	uf_paths_trace(arena, routes, "ib0", uf_routes_find(routes, ADAPTER_GUID(1, 0) + 1),
		       uf_routes_find(routes, ADAPTER_GUID(2, 2) + 1), &paths);
	require(paths.items && paths.n == 2);
	UF_EACH (path, paths)
		uf_path_name(arena, &cabling, pair, path);
	assert_string_equal(steps(paths.items),
			    "1:leaf-0/1 2:spine-2/1 3:leaf-2/39 4:gpu-2/mlx5_2");
	assert_null(paths.items->message);
	assert_string_equal(steps(paths.items + 1), "1:leaf-0/1 2:spine/1");
	assert_contains(paths.items[1].message, "spine port 9 is on the route, but has no");
}

/* The manager */

TEST(options_lose_their_secrets)
{
	char text[] =
		"# m_key 1\nm_key 0x1234\n  SM_KEY\t0x1\nkey_mgr_seed 5\nm_key_lookup TRUE\r\n"
		"event_plugin_options --password=x\nqos_sl2vl (null)\nempty\n"
		"timer 0 1 # sa_key 3\ntimer 1 2\nlog_file /a\x1b[2J";

	uf_options_strip(text);
	assert_string_equal(text, "m_key_lookup TRUE\ntimer 0 1\ntimer 1 2\nlog_file /a\x1b[2J");

	struct uf_pairs options = uf_options_list(arena, text);

	require(options.n == 3);
	assert_string_equal(options.items->value, "/a [2J");
	assert_string_equal(uf_pairs_get(options, "timer"), "0 1; 1 2");
}

/* Memory */

static void read_and_audit(void *path)
{
	struct uf_arena own = { 0 };
	struct uf_flaws flaws = { 0 };
	size_t strangers;

	shortage_begin();

	struct uf_routes *read = recall();
	int rc = !read ? -ENOMEM
		       : uf_dumps_load((struct uf_strings){ .items = path, .n = 1 },
				       (struct uf_routes_refs){ .items = &read, .n = 1 },
				       &strangers, &site->err);

	rc = rc ?: uf_routes_adopt(read);
	if (!rc)
		flaws = flaws_of(&own, read);

	bool struck = shortage_end();

	if (rc < 0 || own.failed)
		assert_true(struck);
	else
		assert_int_equal(flaws.n, 1);
	uf_routes_free(read);
	uf_arena_free(&own);
}

TEST(a_failed_allocation_shows)
{
	*route_entry(routes, LEAF_GUID(1), ADAPTER_GUID(2, 0)) = UF_NO_ROUTE;

	const char *path = scratch_write("dump", dump(true));

	shortage_try_each(read_and_audit, &path);
}

#define site_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		site_test(the_census_equals_tracing_every_pair),
		site_test(flaws_name_switch_port_and_hosts),
		site_test(an_idle_uplink_is_uneven_and_a_missing_table_unknown),
		site_test(a_dump_gives_lids_to_what_was_published_and_to_an_old_scan),
		site_test(a_bad_dump_is_refused_with_its_line),
		site_test(a_scan_gives_the_lmc),
		site_test(nics_are_paired_by_rail),
		site_test(the_shortest_ways_use_cables_that_are_up),
		site_test(a_path_is_traced_for_each_lid_and_named),
		site_test(options_lose_their_secrets),
		site_test(a_failed_allocation_shows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

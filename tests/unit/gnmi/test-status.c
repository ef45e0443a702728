#include "tests/unit/unit.h"

#include "common/base/timing.h"
#include "common/model/schemas.h"
#include "lldpd-hook/gnmi/spelling.h"
#include "lldpd-hook/gnmi/status.h"

#define LEAF "02:00:00:00:00:01"

static const struct uf_seen_port to_spine = {
	"Ethernet0",	  .state = UF_UP,	    .id = "spine-id",	     .sys_name = "spine",
	.port_id = "523", .port_description = "up", .runs_network_os = true,
};

struct rig {
	struct uf_arena arena;
	struct uf_name_index nodes;
	struct uf_census census;
	struct uf_status_result last;
	int64_t now_ms;
};

static int set_up(void **state)
{
	struct rig *rig = calloc(1, sizeof(*rig));

	require(rig);
	rig->census.nodes = &rig->nodes;
	*state = rig;
	return 0;
}

static int tear_down(void **state)
{
	struct rig *rig = *state;

	uf_census_clear(&rig->census);
	uf_name_index_clear(&rig->nodes);
	uf_arena_free(&rig->arena);
	free(rig);
	return 0;
}

/* Returns whether the status changed. */
static bool see_switch(struct rig *rig, const struct uf_sighting *sighting)
{
	struct uf_switch_status stored = rig->last.status;

	rig->last = uf_gnmi_status(&rig->arena,
				   &(struct uf_status_input){ sighting, &stored, &rig->census,
							      rig->last.absences, UF_HOUR,
							      rig->now_ms, rig->now_ms });
	require(!rig->arena.failed);
	return !uf_equal(&uf_switch_status_schema, &stored, &rig->last.status);
}

static bool see(struct rig *rig, struct uf_seen_port port)
{
	return see_switch(rig,
			  &(struct uf_sighting){ .id = LEAF, .ports = { .items = &port, .n = 1 } });
}

static struct uf_peer peer(const struct rig *rig)
{
	require(rig->last.status.ports.n);
	return rig->last.status.ports.items[0].peer;
}

static enum uf_peer_kind kind_of(struct rig *rig, struct uf_seen_port port)
{
	rig->last = (struct uf_status_result){ 0 };
	port.name = "Ethernet0";
	port.alias = "etp1";
	port.id = uf_or(port.id, "someone");
	see(rig, port);
	return peer(rig).kind;
}
#define KIND(...) kind_of(rig, (struct uf_seen_port){ __VA_ARGS__ })

TEST(each_stage_of_a_rewritten_entry_changes_nothing)
{
	struct rig *rig = *state;

	assert_true(see(rig, to_spine));
	assert_string_equal(peer(rig).port_name, "up");
	for (unsigned has = 0; has < 32; has++) {
		struct uf_seen_port part = to_spine;

		part.id = has & 1 ? part.id : NULL;
		part.sys_name = has & 2 ? part.sys_name : NULL;
		part.port_id = has & 4 ? part.port_id : NULL;
		part.port_description = has & 8 ? part.port_description : NULL;
		part.runs_network_os = has & 16;
		assert_false(see(rig, part));
	}
}

TEST(a_neighbor_is_forgotten_only_after_one_unbroken_absence)
{
	const struct uf_seen_port down = { "Ethernet0", .state = UF_DOWN };
	struct rig *rig = *state;

	see(rig, to_spine);
	see(rig, down);
	rig->now_ms = UF_HOUR - 1;
	see(rig, to_spine);
	see(rig, down);
	assert_int_equal(rig->last.due_ms, 2 * UF_HOUR - 1);
	rig->now_ms = rig->last.due_ms - 1;
	assert_false(see(rig, down));
	rig->now_ms += UF_HOUR;
	see_switch(rig, &(struct uf_sighting){ .fault.reason = UF_TIMED_OUT });
	assert_int_equal(peer(rig).kind, UF_PEER_SWITCH);
	see(rig, down);
	assert_null(peer(rig).id);
}

TEST(a_port_that_is_no_longer_listed_is_down_until_it_is_forgotten)
{
	const struct uf_seen_port other = { "Ethernet10", .state = UF_UP };
	struct rig *rig = *state;

	see(rig, to_spine);
	see(rig, other);
	assert_int_equal(rig->last.status.ports.n, 2);
	assert_int_equal(rig->last.status.ports.items[0].state, UF_DOWN);
	rig->now_ms = UF_HOUR;
	see(rig, other);
	assert_int_equal(rig->last.status.ports.n, 1);
}

TEST(a_switch_that_tells_no_id_keeps_the_one_that_it_had)
{
	struct uf_seen_port down = { "Ethernet0", .state = UF_DOWN };
	struct rig *rig = *state;

	see(rig, to_spine);
	see_switch(rig, &(struct uf_sighting){ .ports = { .items = &down, .n = 1 } });
	assert_string_equal(rig->last.status.switch_id, LEAF);
	assert_string_equal(peer(rig).id, to_spine.id);
	assert_int_equal(rig->last.status.ports.items[0].state, UF_DOWN);
}

TEST(a_stranger_is_a_switch_only_on_good_evidence)
{
	struct rig *rig = *state;

	assert_int_equal(KIND(.sys_name = "gpu-1", .port_id = "ens1f0np0"), 0);
	assert_int_equal(KIND(.sys_name = "gpu-1", .port_id = "eth2"), 0);
	assert_int_equal(KIND(.port_id = "Ethernet0"), 0);
	assert_int_equal(KIND(.sys_name = "gpu-1", .port_description = "swp1"), 0);
	assert_int_equal(KIND(.sys_name = "s", .port_id = "swp1s0"), UF_PEER_SWITCH);
	assert_int_equal(KIND(.sys_name = "s", .port_id = "et-0/0/1:2"), UF_PEER_SWITCH);
	assert_int_equal(KIND(.runs_network_os = true), UF_PEER_SWITCH);
	assert_int_equal(KIND(.port_id = "eth0", .runs_network_os = true), 0);
	assert_true(uf_names_network_os("Cisco Nexus Operating System (NX-OS) Software 10.3"));
	assert_false(uf_names_network_os("Panasonic Debian GNU/Linux 12 Linux 6.1.0-18-amd64"));
	assert_false(uf_names_network_os("CentOS10 Linux 6.12.0"));
}

TEST(what_the_cluster_knows_outweighs_what_a_neighbor_says)
{
	struct uf_nic nic = { "ens1", UF_ETHERNET, .state = UF_UP,
			      .neighbor = { .switch_id = LEAF, .port = "etp1" } };
	struct uf_nic dead = nic;
	struct uf_host host = { .meta.name = "gpu-1", .facts.storage = { &nic, 1, 1 } };
	struct uf_host stale = host;
	struct uf_condition silent = { UF_STALE, .status = UF_TRUE };
	struct uf_host gone = { .meta.name = "gpu-1", .facts.storage = { &dead, 1, 1 } };
	struct rig *rig = *state;

	dead.state = UF_DOWN;
	require(!uf_name_index_add(&rig->nodes, "gpu-2"));
	uf_census_count_switch(&rig->census, "listed", NULL, 1);
	assert_int_equal(KIND(.sys_name = "GPU-2.example", .runs_network_os = true), UF_PEER_HOST);
	assert_int_equal(KIND(.id = "listed"), UF_PEER_SWITCH);

	uf_census_notice_host(&rig->census, NULL, &host);
	assert_int_equal(KIND(.runs_network_os = true), UF_PEER_HOST);
	stale.verdict.conditions = (struct uf_conditions){ &silent, 1, 1 };
	uf_census_notice_host(&rig->census, &host, &stale);
	assert_int_equal(KIND(.runs_network_os = true), UF_PEER_SWITCH);
	uf_census_notice_host(&rig->census, &stale, &gone);
	assert_int_equal(KIND(.sys_name = "localhost"), UF_PEER_HOST);
	assert_int_equal(KIND(.runs_network_os = true), UF_PEER_SWITCH);
	assert_int_equal(KIND(.id = LEAF), UF_PEER_SWITCH);
	assert_int_equal(KIND(.id = LEAF, .sys_name = "gpu-1"), UF_PEER_HOST);
	uf_census_notice_host(&rig->census, &gone, NULL);
	assert_int_equal(KIND(.id = LEAF, .sys_name = "gpu-1"), 0);
}

TEST(ids_and_speeds_have_one_spelling)
{
	static const char *const macs[] = { "70:06:92:6E:33:1A", "7006.926e.331a",
					    "70-06-92-6E-33-1A", " 70 06 92 6E 33 1A" };
	static const char *const speeds[][2] = {
		{ "400000", "400G" }, { "oc-eth:SPEED_2500MB", "2.5G" }, { "100M", "100M" },
		{ "1.6T", "1600G" },  { "SPEED_UNKNOWN", "" },		 { "nan", "" },
	};

	for (size_t i = 0; i < UF_COUNT(macs); i++)
		assert_true(uf_same(uf_spell_id(macs[i]).text, "70:06:92:6e:33:1a"));
	assert_true(uf_same(uf_spell_id("FDO1234ABCD").text, "FDO1234ABCD"));
	for (size_t i = 0; i < UF_COUNT(speeds); i++)
		assert_true(uf_same(uf_spell_speed(speeds[i][0]).text, speeds[i][1]));
}

#define WITH_RIG(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_RIG(each_stage_of_a_rewritten_entry_changes_nothing),
		WITH_RIG(a_neighbor_is_forgotten_only_after_one_unbroken_absence),
		WITH_RIG(a_port_that_is_no_longer_listed_is_down_until_it_is_forgotten),
		WITH_RIG(a_switch_that_tells_no_id_keeps_the_one_that_it_had),
		WITH_RIG(a_stranger_is_a_switch_only_on_good_evidence),
		WITH_RIG(what_the_cluster_knows_outweighs_what_a_neighbor_says),
		cmocka_unit_test(ids_and_speeds_have_one_spelling),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

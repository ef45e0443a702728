#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/ethernet/memory.h"
#include "common/model/schemas.h"

#define STORAGE_BY_ADDRESS "rdmaNeighbor: {storageRdmaNicFilter: cidr=172.16.0.0/16}"

/* A host with ens1 on LEAF01 and ens2 on LEAF02. Tests edit the report, and then call at(). */
struct rig {
	struct uf_report *report;
	struct uf_config *config;
	struct uf_host_memory *memory;
	struct uf_forget forget;
	struct uf_seen_nic *ens1, *ens2;
	int64_t wake_ms;
};

#define RIG_TEST(name)                          \
	static void name##_body(struct rig *r); \
	static void name(void **state)          \
	{                                       \
		name##_body(*state);            \
	}                                       \
	static void name##_body(struct rig *r)

static const struct uf_neighbor nobody;
static const struct uf_neighbor leaf1 = { .hostname = "LEAF01", .switch_id = "1", .port = "E0" };
static const struct uf_neighbor leaf2 = { .hostname = "LEAF02", .switch_id = "2", .port = "E0" };

static struct uf_strings words(struct rig *r, const char *text)
{
	return uf_strings_split(&r->report->arena, text, " ");
}

static void configure(struct rig *r, const char *text)
{
	struct uf_error err;

	uf_config_free(r->config);
	if (uf_config_parse("config", text, &r->config, &err))
		fail_msg("%s", err.text);
}

static int set_up(void **state)
{
	struct rig *r = calloc(1, sizeof(*r));

	require(r);
	r->report = uf_report_new();
	r->memory = uf_host_memory_new(NULL);
	configure(r, "{}");
	r->ens1 = UF_PUSH(&r->report->arena, &r->report->nics);
	r->ens2 = UF_PUSH(&r->report->arena, &r->report->nics);
	*r->ens1 = (struct uf_seen_nic){ "ens1", "mlx5_0",	   "0x00000000000000a1",    NULL,
					 true,	 words(r, "ens1"), words(r, "10.0.0.1/24"), leaf1 };
	*r->ens2 =
		(struct uf_seen_nic){ "ens2", "mlx5_1",		"0x00000000000000a2",	   NULL,
				      true,   words(r, "ens2"), words(r, "172.16.0.1/24"), leaf2 };
	*state = r;
	return 0;
}

static int tear_down(void **state)
{
	struct rig *r = *state;

	uf_host_memory_free(r->memory);
	uf_config_free(r->config);
	uf_report_free(r->report);
	free(r);
	return 0;
}

/* The memory gets a copy that is freed at once, so that a sanitizer sees what it still borrows. */
static const struct uf_host_facts *at(struct rig *r, int64_t seconds)
{
	struct uf_report *copy = uf_report_clone(r->report);

	assert_true(uf_report_equal(copy, r->report));
	assert_int_equal(uf_host_memory_update(r->memory, copy, r->config, &r->forget,
					       seconds * UF_SECOND, &r->wake_ms),
			 0);
	uf_report_free(copy);
	return uf_host_memory_facts(r->memory);
}

static void expect(struct rig *r, int64_t seconds, const char *name, enum uf_link_state link,
		   enum uf_lldp_state lldp, const char *neighbor)
{
	const struct uf_nic *nic = uf_nic_find(at(r, seconds), UF_ETHERNET, name);

	require(nic);
	assert_int_equal(nic->state, link);
	assert_int_equal(nic->lldp, lldp);
	assert_string_equal(uf_or(nic->neighbor.hostname, ""), neighbor);
}

/* Restarts the hook, whose clock starts anywhere, and checks that it has nothing to write. */
static void restart_quietly(struct rig *r, int64_t seconds)
{
	struct uf_host_memory *old = r->memory;

	r->memory = uf_host_memory_new(uf_host_memory_facts(old));
	assert_true(uf_equal(&uf_host_facts_schema, at(r, seconds), uf_host_memory_facts(old)));
	uf_host_memory_free(old);
}

static void pull(struct uf_seen_nic *nic)
{
	nic->carrier = false;
	nic->neighbor = nobody;
}

RIG_TEST(publishes_what_it_sees)
{
	r->ens1->addresses = words(r, "fd00::1/64 10.0.0.1/24 10.0.0.2/24 fd00::2/64");
	r->ens1->bond = "bond0";
	configure(r, STORAGE_BY_ADDRESS);

	const struct uf_host_facts *facts = at(r, 0);
	struct uf_nic expected = { "ens1",   "ethernet",	   "10.0.0.1/24", "fd00::1/64",
				   "mlx5_0", "0x00000000000000a1", "bond0",	  true,
				   UF_UP,    .neighbor = leaf1 };

	require(facts->compute.n == 1 && facts->storage.n == 1 && facts->sources.n == 1);
	assert_true(uf_equal(&uf_nic_schema, facts->compute.items, &expected));
	assert_string_equal(facts->storage.items->name, "ens2");
	assert_string_equal(facts->sources.items->name, "ethernet");
	assert_int_equal(r->wake_ms, UF_NEVER);
	restart_quietly(r, 0);
}

RIG_TEST(discovery_ends_in_silence)
{
	r->ens1->neighbor = nobody;
	expect(r, 5, "ens1", UF_UP, UF_LLDP_DISCOVERING, "");
	expect(r, 64, "ens1", UF_UP, UF_LLDP_DISCOVERING, "");
	assert_int_equal(r->wake_ms, 65 * UF_SECOND);
	expect(r, 65, "ens1", UF_UP, UF_LLDP_SILENT, "");
	assert_int_equal(r->wake_ms, UF_NEVER);
	restart_quietly(r, 0);
}

RIG_TEST(discovery_waits_for_lldpd)
{
	r->ens1->neighbor = nobody;
	r->report->lldpd_problem = "absent";
	expect(r, 0, "ens1", UF_UP, UF_LLDP_UNREADABLE, "");
	restart_quietly(r, 0);
	r->report->lldpd_problem = NULL;
	expect(r, 300, "ens1", UF_UP, UF_LLDP_DISCOVERING, "");
	expect(r, 360, "ens1", UF_UP, UF_LLDP_SILENT, "");
	r->report->lldpd_problem = "absent";
	expect(r, 400, "ens1", UF_UP, UF_LLDP_UNREADABLE, "");
	r->report->lldpd_problem = NULL;
	expect(r, 401, "ens1", UF_UP, UF_LLDP_SILENT, "");
}

RIG_TEST(a_silent_switch_is_remembered)
{
	at(r, 0);
	r->ens1->neighbor = nobody;
	expect(r, 1, "ens1", UF_UP, UF_LLDP_SILENT, "LEAF01");
	restart_quietly(r, 0);
	r->report->lldpd_problem = "absent";
	expect(r, 2, "ens1", UF_UP, UF_LLDP_UNREADABLE, "LEAF01");
	assert_string_equal(at(r, 2)->sources.items->problem, "absent");
	restart_quietly(r, 0);
	r->report->lldpd_problem = NULL;
	expect(r, 3, "ens1", UF_UP, UF_LLDP_SILENT, "LEAF01");
	r->ens1->neighbor = leaf1;
	expect(r, 4, "ens1", UF_UP, UF_LLDP_FINE, "LEAF01");
}

RIG_TEST(a_returning_link_has_time_to_hear)
{
	at(r, 0);
	pull(r->ens1);
	expect(r, 100, "ens1", UF_DOWN, UF_LLDP_FINE, "LEAF01");
	restart_quietly(r, 100);
	r->ens1->carrier = true;
	expect(r, 200, "ens1", UF_UP, UF_LLDP_FINE, "LEAF01");
	expect(r, 259, "ens1", UF_UP, UF_LLDP_FINE, "LEAF01");
	expect(r, 260, "ens1", UF_UP, UF_LLDP_SILENT, "LEAF01");
}

RIG_TEST(a_rebooted_host_has_time_for_neighbours_and_addresses)
{
	configure(r, STORAGE_BY_ADDRESS);
	at(r, 0);
	r->ens1->neighbor = r->ens2->neighbor = nobody;
	r->ens1->addresses = r->ens2->addresses = words(r, "");
	restart_quietly(r, 1000);
	expect(r, 1060, "ens1", UF_UP, UF_LLDP_SILENT, "LEAF01");
	assert_int_equal(at(r, 1060)->storage.n, 1);
	assert_null(uf_nic_find(at(r, 1060), UF_ETHERNET, "ens1")->ipv4);
}

RIG_TEST(a_link_that_loses_its_address_with_its_carrier_keeps_its_role)
{
	configure(r, STORAGE_BY_ADDRESS);
	at(r, 0);
	pull(r->ens2);
	r->ens2->addresses = words(r, "");
	assert_int_equal(at(r, 100)->storage.n, 1);
	restart_quietly(r, 500);
	r->ens2->carrier = true;
	assert_int_equal(at(r, 1000)->storage.n, 1);
	r->ens2->addresses = words(r, "10.0.1.1/24");
	assert_int_equal(at(r, 1001)->storage.n, 0);
	r->ens2->addresses = words(r, "");
	assert_null(uf_nic_find(at(r, 1002), UF_ETHERNET, "ens2")->ipv4);
}

RIG_TEST(a_vanished_nic_stays_while_the_filters_select_it)
{
	at(r, 0);
	r->report->nics.n = 1;
	expect(r, 1, "ens2", UF_DOWN, UF_LLDP_FINE, "LEAF02");
	restart_quietly(r, 1000000);
	configure(r, "rdmaNeighbor: {storageRdmaNicFilter: 'device=mlx5_1:1'}");
	assert_int_equal(at(r, 1000001)->storage.n, 1);
	configure(r, "rdmaNeighbor: {gpuRdmaNicFilter: interface=ens1}");
	assert_null(uf_nic_find(at(r, 1000002), UF_ETHERNET, "ens2"));
}

RIG_TEST(a_vanished_nic_that_never_had_a_neighbour_is_dropped)
{
	pull(r->ens2);
	assert_int_equal(at(r, 0)->compute.n, 2);
	r->report->nics.n = 1;
	assert_int_equal(at(r, 1)->compute.n, 1);
}

RIG_TEST(a_vanished_storage_nic_never_becomes_compute)
{
	configure(r, "rdmaNeighbor: {storageRdmaNicFilter: interface=vlan7}");
	r->ens2->interfaces = words(r, "ens2 vlan7");
	at(r, 0);
	r->report->nics.n = 1;
	assert_int_equal(at(r, 1)->storage.n, 1);

	struct uf_host_memory *old = r->memory;

	r->memory = uf_host_memory_new(uf_host_memory_facts(old));
	uf_host_memory_free(old);
	assert_int_equal(at(r, 2)->compute.n, 1);
}

RIG_TEST(a_new_card_with_the_same_name_takes_over)
{
	at(r, 0);
	r->report->nics.n = 1;
	at(r, 1);
	r->report->nics.n = 2;
	r->ens2->guid = "0x00000000000000b2";
	r->ens2->neighbor = nobody;
	expect(r, 2, "ens2", UF_UP, UF_LLDP_FINE, "LEAF02");
	assert_string_equal(uf_nic_find(at(r, 2), UF_ETHERNET, "ens2")->guid, r->ens2->guid);
}

RIG_TEST(a_renamed_nic_replaces_its_old_name)
{
	at(r, 0);
	r->ens2->name = "ens2np0";
	r->ens2->neighbor = nobody;
	assert_int_equal(at(r, 1)->compute.n, 3);
	r->ens2->neighbor = leaf2;
	assert_int_equal(at(r, 2)->compute.n, 2);
	expect(r, 2, "ens2np0", UF_UP, UF_LLDP_FINE, "LEAF02");
}

RIG_TEST(a_cable_that_moves_to_a_spare_port_frees_the_old_one)
{
	pull(r->ens2);
	at(r, 0);
	pull(r->ens1);
	r->ens2->carrier = true;
	r->ens2->neighbor = leaf1;
	expect(r, 1, "ens1", UF_DOWN, UF_LLDP_FINE, "");
}

RIG_TEST(ports_with_one_description_do_not_replace_each_other)
{
	r->ens2->neighbor = leaf1;
	at(r, 0);
	pull(r->ens1);
	expect(r, 1, "ens1", UF_DOWN, UF_LLDP_FINE, "LEAF01");
}

RIG_TEST(forgets_by_any_name_what_is_down)
{
	static const char *const names[] = { "ens2", "mlx5_1", "0000:0000:0000:00A2" };

	for (size_t i = 0; i < UF_COUNT(names); i++) {
		r->report->nics.n = 2;
		at(r, 0);
		r->report->nics.n = 1;
		assert_int_equal(at(r, 0)->compute.n, 2);
		r->forget = (struct uf_forget){ names[i], words(r, names[i]), { 0 } };
		assert_int_equal(at(r, 0)->compute.n, 1);
		assert_string_equal(at(r, 0)->sources.items->forgotten, names[i]);
	}
}

RIG_TEST(forgets_once_for_each_request)
{
	at(r, 0);
	pull(r->ens1);
	r->forget = (struct uf_forget){ .request = "1", .hosts = words(r, "gpu-01") };
	expect(r, 1, "ens1", UF_DOWN, UF_LLDP_FINE, "");
	expect(r, 1, "ens2", UF_UP, UF_LLDP_FINE, "LEAF02");
	pull(r->ens2);
	expect(r, 2, "ens2", UF_DOWN, UF_LLDP_FINE, "LEAF02");
	restart_quietly(r, 3);
}

RIG_TEST(says_nothing_of_nics_that_are_left_out)
{
	UF_APPEND(&r->report->arena, &r->report->findings,
		  { .check = "several-switches", .subject = "ens2" });
	assert_string_equal(at(r, 0)->findings.items->source, "ethernet");
	configure(r, "inStorageNode: true\nrdmaNeighbor: {gpuRdmaNicFilter: interface=ens1,"
		     " storageRdmaNicFilter: interface=ens1}");
	assert_int_equal(at(r, 1)->findings.n, 0);
	assert_true(at(r, 1)->sources.items->storage_host);
}

TEST(leaves_other_fabrics_alone)
{
	struct uf_nic nic = { .name = "mlx5_0", .fabric = "ib0", .neighbor = leaf1 };
	struct uf_host_facts stored = { .compute = { &nic, 1, 1 } };
	struct uf_host_memory *memory = uf_host_memory_new(&stored);

	assert_int_equal(uf_host_memory_facts(memory)->compute.n, 0);
	uf_host_memory_free(memory);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

RIG_TEST(stored_modules_stand_until_they_are_read)
{
	struct uf_plug plugs[] = { { "ens1", "SFP", .serial = "A" }, { "ens2", .form = "SFP" } };
	struct uf_adapter bare = { "mlx5_0", 1, .interfaces = words(r, "ens1") };
	const struct uf_host_facts *facts = uf_host_memory_facts(r->memory);

	UF_APPEND(&r->report->arena, &r->report->adapters, bare);
	uf_report_fit_plugs(r->report, (struct uf_plugs){ .items = plugs, .n = 2 });
	at(r, 0);
	r->report->adapters.items[0] = bare;
	r->report->plugs_read = false;
	at(r, 1);
	require(facts->adapters.items[0].plugs.n == 1);
	assert_string_equal(facts->adapters.items[0].plugs.items[0].serial, "A");
	uf_report_fit_plugs(r->report, (struct uf_plugs){ 0 });
	at(r, 2);
	assert_int_equal(facts->adapters.items[0].plugs.n, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(publishes_what_it_sees),
		CASE(stored_modules_stand_until_they_are_read),
		CASE(discovery_ends_in_silence),
		CASE(discovery_waits_for_lldpd),
		CASE(a_silent_switch_is_remembered),
		CASE(a_returning_link_has_time_to_hear),
		CASE(a_rebooted_host_has_time_for_neighbours_and_addresses),
		CASE(a_link_that_loses_its_address_with_its_carrier_keeps_its_role),
		CASE(a_vanished_nic_stays_while_the_filters_select_it),
		CASE(a_vanished_nic_that_never_had_a_neighbour_is_dropped),
		CASE(a_vanished_storage_nic_never_becomes_compute),
		CASE(a_new_card_with_the_same_name_takes_over),
		CASE(a_renamed_nic_replaces_its_old_name),
		CASE(a_cable_that_moves_to_a_spare_port_frees_the_old_one),
		CASE(ports_with_one_description_do_not_replace_each_other),
		CASE(forgets_by_any_name_what_is_down),
		CASE(forgets_once_for_each_request),
		CASE(says_nothing_of_nics_that_are_left_out),
		CASE(leaves_other_fabrics_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

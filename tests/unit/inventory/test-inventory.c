/* From what the probe and the hooks read to the lists that the CLI prints. */
#include "tests/unit/memory/shortage.h"

#include <stdio.h>

#include "common/base/text.h"
#include "common/inventory/entries.h"
#include "common/inventory/join.h"
#include "contrib/cli/output/criteria.h"
#include "k8s-sync/subnet/shelf.h"
#include "tests/unit/infiniband/site.h"

/* gpu-1 and gpu-2, on leaf-0 and leaf-1. */
static struct site *site;
static struct uf_subnet *subnet;
static struct uf_shelf *shelf;

static void offer(void)
{
	uf_subnet_free(subnet);
	subnet = site_subnet(site, true);
	for (size_t i = 0; i < subnet->n_nodes; i++)
		subnet->nodes[i].by_nvidia = subnet->nodes[i].guid != SPINE;
	uf_shelf_offer(shelf, subnet);
}

static int set_up(void **state UF_UNUSED)
{
	site = site_new(2, 2);
	shelf = uf_shelf_new();
	require(shelf);
	shelf->reads = true;
	offer();
	return 0;
}

static int tear_down(void **state)
{
	uf_shelf_free(shelf);
	uf_subnet_free(subnet);
	subnet = NULL;
	site_free(site);
	return shortage_report(state);
}

static void fit(struct uf_shelf *to, uint64_t guid, uint8_t port, const char *serial)
{
	struct uf_module_identity identity = { "OSFP", .vendor = "NVIDIA", .meters = 1.3F };

	snprintf(identity.serial, sizeof(identity.serial), "%s", serial);
	uf_shelf_note_module(to, (struct uf_port_key){ guid, port }, &identity);
}

static void answer(struct uf_shelf *to, uint64_t guid)
{
	uf_shelf_note_visit(to, &(struct uf_node_visit){ guid, .firmware = { 28, 39, 2, "MT_1" } },
			    1);
}

static struct uf_details served(void)
{
	struct uf_details page = { 0 };

	assert_false(uf_shelf_read(shelf, "ib0", 0, &site->arena, &page));
	return page;
}

static struct uf_device_details device_in(struct uf_details details, uint64_t guid)
{
	const struct uf_device_details *device =
		uf_details_find(&details, "ib0", uf_guid_text(guid).text);

	require(device);
	return *device;
}

static bool spares(uint64_t guid, int64_t now_ms)
{
	return uf_shelf_spares(shelf, &(struct uf_ib_node){ guid, .by_nvidia = true }, now_ms);
}

/* The probe's part */

TEST(what_stops_answering_is_unknown_again)
{
	struct uf_node_visit silence = { LEAF, .rc = -ETIMEDOUT };

	assert_int_equal(device_in(served(), LEAF).unread, UF_UNREAD_PENDING);
	assert_int_equal(device_in(served(), SPINE).unread, UF_UNREAD_UNSUPPORTED);
	fit(shelf, LEAF, 2, "old");
	fit(shelf, LEAF, 1, "first");
	fit(shelf, LEAF, 2, "new");
	answer(shelf, LEAF);

	struct uf_device_details leaf = device_in(served(), LEAF);

	assert_string_equal(leaf.firmware, "28.39.0002");
	assert_string_equal(leaf.psid, "MT_1");
	require(leaf.ports.n == 2 && !leaf.unread);
	assert_string_equal(leaf.ports.items[1].plug.serial, "new");
	assert_int_equal(leaf.ports.items[1].plug.centimeters, 130);
	assert_int_equal(shelf->stock.n_types, 1);

	/* Port 2 is down, so it was not asked, and keeps its last cable. */
	setbit(silence.blank, 1);
	uf_shelf_note_visit(shelf, &silence, 1);
	leaf = device_in(served(), LEAF);
	assert_true(!leaf.firmware && !leaf.psid && leaf.unread == UF_UNREAD_SILENT);
	require(leaf.ports.n == 1);
	assert_int_equal(leaf.ports.items[0].number, 2);
	assert_true(spares(LEAF, UF_HOUR) && !spares(LEAF, UF_HOUR + 1));
}

TEST(a_node_that_was_away_is_asked_anew)
{
	uint64_t guid = ADAPTER_GUID(1, 0);

	answer(shelf, LEAF);
	uf_shelf_note_visit(shelf,
			    &(struct uf_node_visit){ guid, -EOPNOTSUPP, { .major = 2 }, { 0 } }, 1);
	offer();
	assert_true(spares(guid, 2 * UF_HOUR));
	site_pull(site, guid, 1);
	offer();
	site_plug(site, guid, 1, LEAF, 1);
	offer();
	assert_false(spares(guid, 2));
	assert_null(device_in(served(), guid).firmware);
	assert_non_null(device_in(served(), LEAF).firmware);
	shelf->reads = false;
	assert_int_equal(device_in(served(), guid).unread, UF_UNREAD_OFF);
}

TEST(modules_of_ever_new_types_take_bounded_memory)
{
	for (int i = 0; i < UF_MODULE_TYPE_LIMIT + 5; i++)
		uf_shelf_note_module(shelf, (struct uf_port_key){ LEAF, 1 },
				     &(struct uf_module_identity){ "SFP", .meters = (float)i });
	assert_int_equal(shelf->stock.n_types, UF_MODULE_TYPE_LIMIT);
	assert_int_equal(device_in(served(), LEAF).ports.n, 0);
}

TEST(pages_give_each_device_once)
{
	enum { N = 2 * UF_SHELF_PAGE_SIZE + 7 };
	struct uf_subnet *large = uf_subnet_new(N, 0);
	uint64_t last = 0, guid;
	int pages = 0;

	require(large);
	while (large->n_nodes < N) {
		large->nodes[large->n_nodes] =
			(struct uf_ib_node){ N - large->n_nodes, .kind = UF_IB_SWITCH };
		large->n_nodes++;
	}
	uf_shelf_offer(shelf, large);
	uf_subnet_free(large);
	for (bool more = true; more; pages++) {
		struct uf_details page = { 0 };

		more = uf_shelf_read(shelf, "ib0", last, &site->arena, &page);
		UF_EACH (device, page.devices)
			assert_true(uf_guid_parse(device->id, &guid) && guid == ++last);
	}
	assert_int_equal(last, N);
	assert_int_equal(pages, 3);
	assert_int_equal(shelf->requests, 1);
}

/* The lists */

static struct uf_entries list(struct uf_arena *arena, uf_entries_maker *make,
			      struct uf_details *details, struct uf_cabling_input resources)
{
	struct uf_cabling cabling = uf_cabling_build(arena, &resources);

	uf_details_join(arena, details, resources.hosts, resources.switches);

	struct uf_entries entries =
		make(arena, &(struct uf_entries_input){ details, &cabling, &resources });

	uf_cabling_clear(&cabling);
	return entries;
}

static struct uf_cabling_input look(void)
{
	const struct uf_view *view = site_look(site);

	return (struct uf_cabling_input){ .hosts = view->hosts, .switches = view->switches };
}

/* As in "gpu-1/mlx5_0=VALUE", with '!' before what is down. */
static const char *summary(struct uf_entries entries)
{
	struct uf_strings words = { 0 };

	UF_EACH (each, entries) {
		const struct uf_entry *entry = *each;
		const char *value = entry->device ? entry->device->firmware : entry->at.plug.serial;

		uf_strings_add(&site->arena, &words,
			       uf_sprintf(&site->arena, "%s%s%s%s%s%s",
					  entry->state == UF_DOWN ? "!" : "", entry->at.device,
					  entry->at.port ? "/" : "", uf_or(entry->at.port, ""),
					  value ? "=" : "", uf_or(value, "")));
	}
	return uf_strings_join(&site->arena, words, " ");
}

TEST(the_resources_alone_list_every_device_and_joining_twice_changes_nothing)
{
	struct uf_details details = { 0 }, once;

	site_describe(site, ADAPTER_GUID(2, 1), FACTORY_ADAPTER);
	look();
	site_pull(site, ADAPTER_GUID(1, 1), 1);

	struct uf_cabling_input resources = look();

	assert_string_equal(
		summary(list(&site->arena, uf_list_devices, &details, resources)),
		"leaf-0 leaf-1 spine gpu-1/mlx5_0 !gpu-1/mlx5_1 gpu-2/mlx5_0 0x0000000000010210");
	once = details;
	uf_adopt(&site->arena, &uf_details_schema, &once);
	uf_details_join(&site->arena, &details, resources.hosts, resources.switches);
	assert_true(uf_equal(&uf_details_schema, &once, &details));
}

TEST(a_hook_is_believed_about_its_own_adapters_while_it_is_heard)
{
	struct uf_cabling_input resources = look();
	struct uf_host *host = &resources.hosts.items[0];
	struct uf_adapter adapters[] = {
		{ "mlx5_0", .node_guid = "0x0000000000010100", .firmware = "new",
		  .model = "MT4129" },
		{ "mlx5_7", .node_guid = "0x0000000000010200", .firmware = "stolen" },
		{ "mlx5_8", 1, .node_guid = "0x0000000000000008", .firmware = "spare" },
		{ "mlx5_8", 2, .node_guid = "0x0000000000000008", .firmware = "spare" },
	};
	struct uf_condition stale = { UF_STALE, .status = UF_TRUE };

	answer(shelf, ADAPTER_GUID(1, 0));
	host->facts.adapters = (struct uf_adapters){ .items = adapters, .n = UF_COUNT(adapters) };

	struct uf_details details = served();

	assert_string_equal(summary(list(&site->arena, uf_list_devices, &details, resources)),
			    "leaf-0 leaf-1 spine gpu-1/mlx5_0=new gpu-1/mlx5_1 gpu-2/mlx5_0 "
			    "gpu-2/mlx5_1 gpu-1/mlx5_8=spare");
	assert_string_equal(device_in(details, ADAPTER_GUID(1, 0)).model, "ConnectX-7");
	host->verdict.conditions = (struct uf_conditions){ .items = &stale, .n = 1 };
	details = served();
	assert_contains(summary(list(&site->arena, uf_list_devices, &details, resources)),
			"gpu-1/mlx5_0=28.39.0002");
}

TEST(ethernet_has_bonds_silent_nics_and_empty_ports)
{
	const struct uf_neighbor leaf = { "leaf", .port = "Ethernet0", .switch_id = "aa" };
	const struct uf_neighbor other = { "other", .port = "swp1", .switch_id = "bb",
					   .description = "Cumulus" };
	struct uf_nic nics[] = {
		{ "ens1", UF_ETHERNET, .state = UF_UP, .neighbor = leaf },
		{ "ens2", UF_ETHERNET, .state = UF_DOWN, .neighbor = other },
		{ "ens3", UF_ETHERNET, .state = UF_UP },
	};
	const char *bonded[] = { "ens1", "bond0", "ens2" }, *single[] = { "ens3" };
	struct uf_plug plugs[] = { { "ens2", "SFP", .serial = "B" },
				   { "ens1", "SFP", .serial = "A" } };
	struct uf_adapter adapters[] = {
		{ "mlx5_2", 1, "Ethernet", .interfaces = { .items = single, .n = 1 } },
		{ "mlx5_bond_0", 1, "Ethernet", .interfaces = { .items = bonded, .n = 3 },
		  .firmware = "22", .plugs = { .items = plugs, .n = 2 } },
	};
	struct uf_source source = { .name = UF_ETHERNET };
	struct uf_host host = { .meta.name = "a",
				.facts = { .compute = { .items = nics, .n = 3 },
					   .adapters = { .items = adapters, .n = 2 },
					   .sources = { .items = &source, .n = 1 } } };
	struct uf_port ports[] = { { "Ethernet0", .state = UF_UP },
				   { "Ethernet8", .state = UF_DOWN } };
	struct uf_switch followed = { .spec.connection.host = "leaf",
				      .status = { "leaf", "aa",
						  .ports = { .items = ports, .n = 2 } } };
	struct uf_cabling_input resources = { { .items = &host, .n = 1 },
					      .switches = { .items = &followed, .n = 1 } };
	struct uf_details details = { 0 };

	assert_string_equal(summary(list(&site->arena, uf_list_devices, &details, resources)),
			    "leaf !other a/mlx5_2 a/mlx5_bond_0=22");
	assert_string_equal(uf_details_find(&details, UF_ETHERNET, "bb")->description, "Cumulus");
	assert_string_equal(summary(list(&site->arena, uf_list_ports, &details, resources)),
			    "leaf/Ethernet0 !leaf/Ethernet8 !other/swp1 a/ens1=A !a/ens2=B a/ens3");
}

static void add_partitions(struct uf_arena *arena, struct uf_details *details)
{
	UF_EACH (device, details->devices)
		UF_EACH (port, device->ports) {
			if (!port->guid)
				continue;
			UF_APPEND(arena, &port->pkeys, { "0x7fff", "Default", false });
			if (uf_after(device->description, "gpu-2"))
				UF_APPEND(arena, &port->pkeys, { "0x0012", "blue", true });
		}
}

static void list_all(void *context)
{
	const struct uf_cabling_input *resources = context;
	struct uf_shelf *own = uf_shelf_new();
	struct uf_arena arena = { 0 };
	struct uf_details details = { 0 };

	require(own);
	uf_shelf_offer(own, subnet);
	shortage_begin();
	fit(own, LEAF, 2, "X");
	fit(own, ADAPTER_GUID(2, 0), 1, "Y");
	answer(own, LEAF);
	uf_shelf_read(own, "ib0", 0, &arena, &details);
	add_partitions(&arena, &details);

	struct uf_entries cables = list(&arena, uf_list_cables, &details, *resources);
	struct uf_entries ports = list(&arena, uf_list_ports, &details, *resources);
	struct uf_entries devices = list(&arena, uf_list_devices, &details, *resources);
	struct uf_pkey_summaries pkeys =
		uf_summarize_pkeys(&arena, list(&arena, uf_list_members, &details, *resources));

	if (!shortage_end()) {
		require(!arena.failed && cables.n == 6 && pkeys.n == 2);
		assert_int_equal(ports.n, 12);
		assert_int_equal(devices.n, 7);
		assert_string_equal(cables.items[1]->at.plug.serial, "X");
		assert_string_equal(cables.items[1]->peer.plug.serial, "Y");
		assert_string_equal(pkeys.items[0].name, "blue");
		assert_true(pkeys.items[0].full == 2 && pkeys.items[0].hosts.n == 1);
		assert_true(pkeys.items[1].limited == 4 && pkeys.items[1].hosts.n == 2);
	}
	uf_shelf_free(own);
	uf_arena_free(&arena);
}

TEST(each_end_has_its_module_and_any_allocation_may_fail)
{
	struct uf_cabling_input resources = look();

	shortage_try_each(list_all, &resources);
}

/* Returns 1 or 0, or the error. */
static int test_row(const char *text)
{
	static const struct uf_column columns[] = { { .title = "STATE" },
						    { .title = "PEER-PORT" },
						    { 0 } };
	struct uf_criteria criteria = { 0 };

	return uf_criteria_add(&site->arena, &criteria, columns, text, &site->err)
		       ?: uf_criteria_hold(criteria, (const char *[]){ "Down,Stale", "" });
}

TEST(criteria)
{
	assert_int_equal(test_row("state=stale"), 1);
	assert_int_equal(test_row("State == up, d*"), 1);
	assert_int_equal(test_row("state=dow"), 0);
	assert_int_equal(test_row("state!=up,down"), 0);
	assert_int_equal(test_row("state != up"), 1);
	assert_int_equal(test_row("peer-port=-"), 1);
	assert_int_equal(test_row("state="), -EINVAL);
	assert_int_equal(test_row("state"), -EINVAL);
	assert_int_equal(test_row("!=up"), -EINVAL);
	assert_int_equal(test_row("speed=HDR"), -EINVAL);
	assert_contains(site->err.text, "choose state, peer-port");
}

#define SITE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		SITE_TEST(what_stops_answering_is_unknown_again),
		SITE_TEST(a_node_that_was_away_is_asked_anew),
		SITE_TEST(modules_of_ever_new_types_take_bounded_memory),
		SITE_TEST(pages_give_each_device_once),
		SITE_TEST(the_resources_alone_list_every_device_and_joining_twice_changes_nothing),
		SITE_TEST(a_hook_is_believed_about_its_own_adapters_while_it_is_heard),
		SITE_TEST(ethernet_has_bonds_silent_nics_and_empty_ports),
		SITE_TEST(each_end_has_its_module_and_any_allocation_may_fail),
		SITE_TEST(criteria),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

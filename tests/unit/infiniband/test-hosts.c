/* Which host an adapter belongs to, and what its NICs are called. */
#include "tests/unit/infiniband/site.h"

#include "common/base/text.h"

#define FIRST ADAPTER_GUID(1, 0) /* 0x10100, and its port 0x10101. */

static const struct uf_fabric_status *look(struct site *site)
{
	return &site_look(site)->fabric.status;
}

static const char *look_at_hosts(struct site *site)
{
	site_look(site);
	return site_host_names(site);
}

TEST(a_nic_has_every_field)
{
	struct site *site = site_new(2, 2);

	site_describe(site, LEAF_GUID(0), "MF0;leaf-0:MQM9700/U1");
	site_describe(site, ADAPTER_GUID(2, 1), "gpu-2 HCA-2");
	assert_string_equal(look_at_hosts(site), "gpu-1 gpu-2");

	const struct uf_host_facts *facts = &site_host(site, "gpu-2")->facts;
	const struct uf_nic *nic = uf_nic_find(facts, "ib0", "mlx5_0");

	assert_string_equal(facts->sources.items[0].name, "ib0");
	assert_true(nic->rdma);
	assert_string_equal(nic->rdma_device, "mlx5_0");
	assert_string_equal(nic->guid, "0x0000000000010201");
	assert_string_equal(nic->neighbor.hostname, "leaf-0");
	assert_string_equal(nic->neighbor.port, "2");
	assert_string_equal(nic->neighbor.switch_id, "0x0000000000000200");
	assert_string_equal(nic->neighbor.description, "MF0;leaf-0:MQM9700/U1");
	assert_null(uf_nic_find(facts, "ib0", "HCA-2")->rdma_device);
	site_free(site);
}

TEST(each_source_of_a_name_beats_those_after_it)
{
	struct site *site = site_new(1, 1);

	site_describe(site, FIRST, "word pattern mlx5_0");
	assert_string_equal(look_at_hosts(site), "word");
	site_describe(site, FIRST, FACTORY_ADAPTER);
	assert_string_equal(look_at_hosts(site), "word");
	assert_string_equal(site_nics(site, "word"), "mlx5_0@leaf-0");
	site_describe(site, FIRST, "word pattern mlx5_0");
	site_configure(site, "infiniband: {hostPattern: ' (pat[a-z]+) '}");
	assert_string_equal(look_at_hosts(site), "pattern");
	site_map(site, UF_NODE_NAME_MAP, "0x10100 \"mapped HCA-1\"");
	assert_string_equal(look_at_hosts(site), "mapped");
	assert_string_equal(site_nics(site, "mapped"), "HCA-1@leaf-0");
	site_map(site, UF_HOST_MAP, "0x10100 by-node");
	assert_string_equal(look_at_hosts(site), "by-node");
	site_map(site, UF_HOST_MAP, "0x10101 by-port mlx5_7");
	assert_string_equal(look_at_hosts(site), "by-port");
	assert_string_equal(site_nics(site, "by-port"), "mlx5_7@leaf-0");
	site_claim(site, "hooked", "mlx5_8", FIRST)->guid = NULL;
	assert_string_equal(look_at_hosts(site), "hooked");
	assert_string_equal(site_nics(site, "hooked"), "mlx5_8@leaf-0");
	site_free(site);
}

TEST(every_adapter_is_counted)
{
	struct site *site = site_new(5, 1);

	site_describe(site, ADAPTER_GUID(2, 0), FACTORY_ADAPTER);
	site_describe(site, ADAPTER_GUID(3, 0), "localhost HCA-1");
	site_describe(site, ADAPTER_GUID(4, 0), "Mellanox Technologies Aggregation Node");
	site_add(site, UF_IB_ROUTER, 0x900, "MF0;leaf-0:Q3400_RA/U2/RT");
	site_plug(site, 0x900, 1, LEAF_GUID(0), 30);
	site_configure(site, "infiniband: {hosts: '*,!gpu-5'}");

	const struct uf_fabric_status *status = look(site);

	assert_memory_equal(&status->counts, (&(struct uf_counts){ 2, 5, 1, 7, 2, 1, 2 }),
			    sizeof(status->counts));
	assert_string_equal(site_host_names(site), "gpu-1");
	assert_int_equal(status->unresolved.n, 2);
	assert_string_equal(status->unresolved.items[0].guid, "0x0000000000010200");
	assert_string_equal(status->unresolved.items[0].switch_name, "leaf-0");
	assert_string_equal(status->unresolved.items[0].switch_port, "2");
	assert_contains(status->unresolved.items[0].reason, "factory");
	assert_contains(status->unresolved.items[1].reason, "localhost");
	assert_int_equal(site_port(site, LEAF_GUID(0), "4")->peer.kind, UF_PEER_AGGREGATION);
	assert_int_equal(site_port(site, LEAF_GUID(0), "30")->peer.kind, UF_PEER_ROUTER);
	site_free(site);
}

TEST(the_list_of_unresolved_adapters_is_capped)
{
	struct site *site = site_new(1, 1);
	struct uf_subnet *subnet = uf_subnet_new(2100, 2100);

	require(subnet);
	for (uint32_t i = 0; i < 2100; i++) {
		subnet->nodes[subnet->n_nodes++] = (struct uf_ib_node){
			.guid = i + 1, .kind = UF_IB_ADAPTER, .first_port = i, .n_ports = 1
		};
		subnet->ports[subnet->n_ports++] =
			(struct uf_ib_port){ .node = i, .peer = i ^ 1, .number = 1 };
	}
	require(!site_build(site, subnet, &site->view));
	assert_int_equal(site->view->fabric.status.counts.unresolved_adapters, 2100);
	assert_int_equal(site->view->fabric.status.unresolved.n, 2000);
	uf_subnet_free(subnet);
	site_free(site);
}

TEST(an_installers_name_needs_a_node_and_one_machine)
{
	struct site *site = site_new(2, 2);

	site_describe(site, ADAPTER_GUID(1, 0), "ubuntu mlx5_0");
	site_describe(site, ADAPTER_GUID(1, 1), "ubuntu mlx5_1");
	site_describe(site, ADAPTER_GUID(2, 0), "ubuntu mlx5_0");
	site_pull_all(site, ADAPTER_GUID(2, 1));
	site_join(site, "ubuntu");
	assert_contains(look(site)->unresolved.items[0].reason, "several machines");
	assert_string_equal(site_host_names(site), "");

	site_pull_all(site, ADAPTER_GUID(2, 0));
	uf_name_index_clear(&site->cluster_nodes);
	assert_contains(look(site)->unresolved.items[0].reason, "no Node");
	site_join(site, "ubuntu");
	assert_int_equal(look(site)->unresolved.n, 0);
	assert_string_equal(site_nics(site, "ubuntu"), "mlx5_0@leaf-0 mlx5_1@leaf-1");
	site_free(site);
}

TEST(two_claims_name_neither)
{
	struct site *site = site_new(2, 1);

	site_describe(site, FIRST, FACTORY_ADAPTER);
	for (unsigned host = 1; host <= 2; host++) {
		site_claim(site, "c", "mlx5_0", ADAPTER_GUID(host, 0));
		site_claim(site, "a", "mlx5_0", ADAPTER_GUID(host, 0));
		site_claim(site, "b", "mlx5_0", ADAPTER_GUID(host, 0));
	}

	const struct uf_fabric_status *status = look(site);

	assert_string_equal(site_host_names(site), "gpu-2");
	assert_contains(status->unresolved.items[0].reason, "two hooks");
	assert_int_equal(status->findings.n, 2);
	assert_string_equal(status->findings.items[0].source, "ib0");
	assert_string_equal(status->findings.items[0].check, "double-claim");
	assert_contains(status->findings.items[0].message, "a and b");
	site_free(site);
}

TEST(a_fabric_node_is_named_after_what_exists)
{
	struct site *site = site_new(5, 1);

	site_join(site, "gpu-1.example.com");
	site_join(site, "gpu-2.east");
	site_join(site, "gpu-2.west");
	site_hook(site, "gpu-2.east");
	site_join(site, "gpu-3.example.com");
	site_hook(site, "gpu-3")->facts.sources.items[0].name = "ib1";
	site_hook(site, "gpu-4")->facts.sources.items[0].name = "ib1";
	site_hook(site, "gpu-4.example.com");
	assert_string_equal(look_at_hosts(site),
			    "gpu-1.example.com gpu-2 gpu-3 gpu-4.example.com gpu-5");

	/* A Node that joins or leaves renames nothing, but a hook does. */
	uf_name_index_remove(&site->cluster_nodes, "gpu-1.example.com");
	site_join(site, "gpu-5.example.com");
	assert_string_equal(look_at_hosts(site),
			    "gpu-1.example.com gpu-2 gpu-3 gpu-4.example.com gpu-5");
	site_hook(site, "gpu-5.example.com");
	site_configure(site, "infiniband: {hosts: 'gpu-[15]'}");
	assert_string_equal(look_at_hosts(site), "gpu-1.example.com gpu-5.example.com");
	site_free(site);
}

TEST(a_renamed_host_takes_its_dead_nic_along)
{
	struct site *site = site_new(1, 3);

	site_look(site);
	site_pull_all(site, ADAPTER_GUID(1, 2));
	site_describe(site, ADAPTER_GUID(1, 0), "new mlx5_0");
	assert_string_equal(look_at_hosts(site), "gpu-1 new");
	site_describe(site, ADAPTER_GUID(1, 1), "new mlx5_1");
	assert_string_equal(look_at_hosts(site), "new");
	assert_string_equal(site_nics(site, "new"), "mlx5_0@leaf-0 mlx5_1@leaf-1 !mlx5_2@leaf-2");
	site_free(site);
}

TEST(a_card_from_a_dead_host_comes_alone)
{
	struct site *site = site_new(2, 2);

	site_look(site);
	site_pull_all(site, ADAPTER_GUID(1, 1));
	site_plug(site, FIRST, 1, LEAF_GUID(0), 2);
	site_describe(site, FIRST, "gpu-2 mlx5_0");
	site_look(site);
	assert_string_equal(site_nics(site, "gpu-1"), "!mlx5_1@leaf-1");
	assert_string_equal(site_nics(site, "gpu-2"), "mlx5_0@leaf-0 mlx5_1@leaf-1");
	site_free(site);
}

TEST(names_of_nics_are_unique)
{
	struct site *site = site_new(1, 4);

	site_plug(site, FIRST, 2, LEAF_GUID(0), 9);
	site_describe(site, ADAPTER_GUID(1, 2), "gpu-1 mlx5_1");
	site_describe(site, ADAPTER_GUID(1, 3), "gpu-1");
	site_look(site);
	assert_string_equal(site_nics(site, "gpu-1"),
			    "0x0000000000010111@leaf-1 0x0000000000010121@leaf-2 "
			    "0x0000000000010131@leaf-3 mlx5_0@leaf-0 mlx5_0:2@leaf-0");
	site_free(site);
}

TEST(adapters_back_to_back_have_no_neighbor)
{
	struct site *site = site_new(2, 1);

	site_pull_all(site, SPINE);
	site_plug(site, FIRST, 1, ADAPTER_GUID(2, 0), 1);
	site_look(site);
	assert_null(site_held(site));
	assert_string_equal(site_nics(site, "gpu-1"), "mlx5_0@");
	site_free(site);
}

TEST(filters_select_by_device_and_fabric)
{
	struct site *site = site_new(1, 4);

	site_describe(site, ADAPTER_GUID(1, 3), "gpu-1 HCA-4");
	site_configure(site, "rdmaNeighbor: {gpuRdmaNicFilter: 'device=mlx5_0,mlx5_1:1', "
			     "storageRdmaNicFilter: device=HCA-4}");
	site_look(site);
	assert_string_equal(site_nics(site, "gpu-1"), "mlx5_0@leaf-0 mlx5_1@leaf-1 | HCA-4@leaf-3");

	/* What is down follows a new filter too. */
	site_pull_all(site, FIRST);
	site_configure(
		site, "{inStorageNode: true, rdmaNeighbor: {storageRdmaNicFilter: device=mlx5_*}}");
	site_look(site);
	assert_string_equal(site_nics(site, "gpu-1"),
			    "HCA-4@leaf-3 | !mlx5_0@leaf-0 mlx5_1@leaf-1 mlx5_2@leaf-2");
	site_configure(site, "rdmaNeighbor: {gpuRdmaNicFilter: fabric=ib1}");
	assert_string_equal(look_at_hosts(site), "");
	site_free(site);
}

TEST(a_claim_brings_interfaces_and_addresses)
{
	struct site *site = site_new(2, 3);
	struct uf_arena *arena = &site->arena;

	site_describe(site, FIRST, FACTORY_ADAPTER);
	site_claim(site, "gpu-1", "mlx5_0", FIRST)->addresses =
		uf_strings_split(arena, "fe80::1/64,10.1.0.7/16,fd00::7/64", ",");
	site_claim(site, "gpu-1", "mlx5_1", ADAPTER_GUID(1, 1))->interfaces =
		uf_strings_split(arena, "ibs1", ",");
	site_hook(site, "gpu-2")->facts.sources.items[0].storage_host = true;
	site_configure(site,
		       "rdmaNeighbor: {storageRdmaNicFilter: 'cidr=10.1.0.0/16;interface=ibs*'}");
	site_look(site);
	assert_string_equal(site_nics(site, "gpu-1"),
			    "mlx5_2@leaf-2 | mlx5_0@leaf-0 mlx5_1@leaf-1");
	assert_null(site_host(site, "gpu-2"));

	/* A card that dies takes its claim with it, and is still storage. */
	site_hook(site, "gpu-1")->facts.adapters.n = 0;
	site_pull_all(site, FIRST);
	site_pull_all(site, ADAPTER_GUID(1, 1));
	site_look(site);
	assert_string_equal(site_nics(site, "gpu-1"),
			    "mlx5_2@leaf-2 | !mlx5_0@leaf-0 !mlx5_1@leaf-1");

	const struct uf_nic *nic = site_host(site, "gpu-1")->facts.storage.items;

	assert_string_equal(nic->ipv4, "10.1.0.7/16");
	assert_string_equal(nic->ipv6, "fd00::7/64");
	site_free(site);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_nic_has_every_field),
		cmocka_unit_test(each_source_of_a_name_beats_those_after_it),
		cmocka_unit_test(every_adapter_is_counted),
		cmocka_unit_test(the_list_of_unresolved_adapters_is_capped),
		cmocka_unit_test(an_installers_name_needs_a_node_and_one_machine),
		cmocka_unit_test(two_claims_name_neither),
		cmocka_unit_test(a_fabric_node_is_named_after_what_exists),
		cmocka_unit_test(a_renamed_host_takes_its_dead_nic_along),
		cmocka_unit_test(a_card_from_a_dead_host_comes_alone),
		cmocka_unit_test(names_of_nics_are_unique),
		cmocka_unit_test(adapters_back_to_back_have_no_neighbor),
		cmocka_unit_test(filters_select_by_device_and_fabric),
		cmocka_unit_test(a_claim_brings_interfaces_and_addresses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What follows from a host's NICs: Ceph's settings, and the CRUSH rack. */
#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/ceph/rack.h"
#include "common/ceph/settings.h"

static struct uf_arena arena;
static struct uf_error err;

static const char *name_of(const char *id_a, const char *name_a, const char *id_b,
			   const char *name_b)
{
	struct uf_rack_link links[] = { { "ens1", id_a, name_a }, { "ens2", id_b, name_b } };
	const char *name = uf_rack_name(&arena, (struct uf_rack_links){ links, 2, 2 });

	assert_true(uf_is_crush_name(name));
	return name;
}

/* Clusters have these names in their CRUSH maps, so they may never change. */
TEST(a_rack_is_named_after_its_set_of_leaves)
{
	assert_string_equal(name_of("a", "leaf-1", "b", "leaf-2"), "leaf-1_leaf-2-7e18f737");
	assert_string_equal(name_of("B", "LEAF-2.example.net", "a", "leaf-1"),
			    "leaf-1_leaf-2-7e18f737");
	assert_string_equal(name_of("a", "row 1/a", "b", "--"), "row-1-a-7e18f737");
	assert_string_equal(name_of("a", NULL, "b", "sonic"), "rack-7e18f737");
	assert_string_not_equal(name_of("a", "leaf", "a", "leaf"),
				name_of("b", "leaf", "b", "leaf"));
	assert_string_not_equal(name_of("a", NULL, "b", NULL), name_of("a", NULL, "c", NULL));
	assert_int_equal(strlen(name_of("a", uf_sprintf(&arena, "x%0200d", 1), "b", "y")), 63);
}

TEST(only_a_whole_rack_is_observed)
{
	struct uf_machine_nic items[] = {
		{ .seen = { .name = "ens1",
			    .bond = "bond0",
			    .carrier = true,
			    .neighbor.switch_id = "a" },
		  .role = UF_NIC_STORAGE },
		{ .seen = { .name = "ens2",
			    .bond = "bond0",
			    .carrier = true,
			    .neighbor.switch_id = "b" },
		  .role = UF_NIC_STORAGE },
		{ .seen.name = "spare", .role = UF_NIC_STORAGE },
		{ .seen = { .name = "gpu0", .carrier = true }, .role = UF_NIC_COMPUTE },
	};
	struct uf_machine_nics nics = { items, UF_COUNT(items), UF_COUNT(items) };
	struct uf_rack_links none = { 0 }, whole, links;

	require(!uf_rack_observe(&arena, nics, none, &whole, &err));
	assert_int_equal(whole.n, 2);
	items[1].seen.neighbor.switch_id = NULL;
	assert_int_equal(uf_rack_observe(&arena, nics, none, &links, &err), -EAGAIN);
	assert_string_equal(err.text, "ens2 hears no switch");
	items[1].seen.carrier = false;
	assert_int_equal(uf_rack_observe(&arena, nics, none, &links, &err), -EAGAIN);
	assert_string_equal(err.text, "ens2 is down");
	items[1].seen.bond = NULL;
	assert_int_equal(uf_rack_observe(&arena, nics, whole, &links, &err), -EAGAIN);
	assert_contains(err.text, "only 1 of the 2");
	nics.n = 0;
	assert_int_equal(uf_rack_observe(&arena, nics, none, &links, &err), -EAGAIN);
}

TEST(the_state_file_keeps_its_format)
{
	static const char first[] = "{\"formatVersion\": 1, \"links\": [{\"nic\": \"ens1\", "
				    "\"switchId\": \"a\", \"switchName\": \"leaf-1\"}, "
				    "{\"nic\": \"ens2\", \"switchId\": \"b\"}]}";
	struct uf_rack_links links;

	require(!uf_rack_parse(&arena, "f", first, &links, &err));
	require(!uf_rack_parse(&arena, "f", uf_rack_format(&arena, links), &links, &err));
	assert_string_equal(uf_rack_name(&arena, links), "leaf-1-7e18f737");
	for (size_t length = 0; length < strlen(first); length++)
		assert_int_equal(
			uf_rack_parse(&arena, "f", uf_strndup(&arena, first, length), &links, &err),
			-EINVAL);
	assert_int_equal(
		uf_rack_parse(&arena, "f", "{\"formatVersion\": 1, \"links\": [{}]}", &links, &err),
		-EINVAL);
	assert_int_equal(uf_rack_parse(&arena, "f", "{\"formatVersion\": 2}", &links, &err),
			 -ENOTSUP);
}

static const char *settings_for(const struct uf_machine *machine, enum uf_ceph_stack stack)
{
	struct uf_ceph_settings settings;
	struct uf_strings lines = { 0 };

	if (uf_ceph_settings(&arena, machine, stack, &settings, &err) < 0)
		return err.text;
	UF_EACH (setting, settings)
		uf_strings_add(&arena, &lines,
			       uf_sprintf(&arena, "%s=%s", setting->key, setting->value));
	return uf_strings_join(&arena, lines, " ");
}

TEST(settings_name_the_storage_ports_that_have_an_address)
{
	struct uf_gid gids[] = {
		{ .index = 1, .type = UF_ROCE_V2, .address = "fe80::1" },
		{ .index = 2, .type = "RoCE v1", .address = "10.1.0.5" },
		{ .index = 3, .type = UF_ROCE_V2, .address = "fd00::5" },
		{ .index = 5, .type = UF_ROCE_V2, .address = "10.1.0.5" },
		{ .index = 7, .type = UF_ROCE_V2, .address = "10.2.0.5" },
	};
	struct uf_rdma_port ports[] = {
		{ .device = "mlx5_0", .number = 1, .ethernet = true, .gids = { gids, 4, 4 } },
		{ .device = "mlx5_1", .number = 1, .ethernet = true, .gids = { gids, 1, 1 } },
	};
	struct uf_machine machine = { .ports = { ports, 2, 2 } };

	assert_contains(settings_for(&machine, UF_STACK_UCX), "has no storage NIC");
	ports[1].role = UF_NIC_STORAGE;
	assert_contains(settings_for(&machine, UF_STACK_UCX), "no storage NIC has an IP address");
	ports[0].role = UF_NIC_STORAGE;
	assert_contains(settings_for(&machine, UF_STACK_RDMA),
			"device_name=mlx5_0 ms_async_rdma_port_num=1 ms_async_rdma_gid_idx=5");
	ports[0].gids.n = 5;
	assert_contains(settings_for(&machine, UF_STACK_RDMA), "port_num=1 ms_async_rdma_cm=true");
	ports[1].gids.n = 3;
	assert_contains(settings_for(&machine, UF_STACK_UCX), "device=mlx5_0:1,mlx5_1:1");
	assert_contains(settings_for(&machine, UF_STACK_RDMA), "takes one port");
	ports[1].device = "$(reboot)";
	assert_contains(settings_for(&machine, UF_STACK_UCX), "rename it");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_rack_is_named_after_its_set_of_leaves),
		cmocka_unit_test(only_a_whole_rack_is_observed),
		cmocka_unit_test(the_state_file_keeps_its_format),
		cmocka_unit_test(settings_name_the_storage_ports_that_have_an_address),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The layout that a view gives. */
#include "tests/unit/infiniband/site.h"

#include "common/base/text.h"
#include "common/infiniband/cuts.h"
#include "common/infiniband/plot.h"
#include "tests/unit/memory/shortage.h"

static struct uf_layout layout;
static struct uf_lid_owners owners;

static void forget(void)
{
	uf_arena_free(&layout.arena);
	uf_arena_free(&owners.arena);
	layout = (struct uf_layout){ 0 };
	owners = (struct uf_lid_owners){ 0 };
}

static void plot(struct site *site, const struct uf_view *view, const struct uf_view *names)
{
	struct uf_subnet *subnet = site_subnet(site, false);

	for (size_t i = 0; i < subnet->n_nodes; i++)
		subnet->nodes[i].lid = subnet->nodes[i].guid >> 4;
	for (size_t i = 0; i < subnet->n_ports; i++)
		subnet->ports[i].lid = subnet->ports[i].guid >> 4;
	uf_subnet_port(subnet, &subnet->nodes[subnet->n_nodes - 1], 1)->lid = 0;
	forget();
	assert_int_equal(uf_plot(&(struct uf_plot_input){ view, subnet, names }, &layout, &owners),
			 0);
	uf_subnet_free(subnet);
}

static const struct uf_layout_port *find(uint64_t guid, uint64_t number)
{
	const struct uf_layout_port *found = NULL;

	UF_EACH (port, layout.ports)
		if (port->key.device == guid && port->key.port == number) {
			assert_null(found);
			found = port;
		}
	return found;
}

/* As in "gpu-1/mlx5_0 > leaf-0/1", with '!' for a cable that is down. */
static const char *cable(uint64_t guid, uint64_t number)
{
	const struct uf_layout_port *port = find(guid, number);

	if (!port)
		return "none";
	return uf_sprintf(&layout.arena, "%s/%s %c %s/%s", layout.devices.items[port->device].name,
			  port->name, port->up ? '>' : '!',
			  layout.devices.items[port->peer_device].name, port->peer_port);
}

static const struct uf_layout_device *device_at(uint64_t guid, uint64_t number)
{
	const struct uf_layout_port *port = find(guid, number);

	require(port);
	return &layout.devices.items[port->device];
}

TEST(ports_have_the_names_of_the_resources)
{
	struct site *site = site_new(3, 2);

	site_configure(site, "infiniband: {hosts: '!gpu-3'}");
	site_join(site, "gpu-1.example.com");
	site_describe(site, ADAPTER_GUID(2, 1), FACTORY_ADAPTER);
	site_plug(site, ADAPTER_GUID(1, 0), 2, LEAF_GUID(1), 9);
	plot(site, site_look(site), NULL);

	assert_string_equal(cable(ADAPTER_GUID(1, 0), 1), "gpu-1.example.com/mlx5_0 > leaf-0/1");
	assert_string_equal(cable(ADAPTER_GUID(1, 0), 2), "gpu-1.example.com/mlx5_0:2 > leaf-1/9");
	assert_string_equal(cable(LEAF_GUID(1), 2), "leaf-1/2 > 0x0000000000010210/1");
	assert_string_equal(cable(LEAF_GUID(0), 3), "leaf-0/3 > gpu-3/0x0000000000010301");
	assert_string_equal(cable(LEAF_GUID(0), SITE_PORTS), "leaf-0/40 > spine/1");
	assert_int_equal(layout.ports.n, 2 * 9);
	assert_int_equal(layout.devices.n, 3 + 4);

	assert_string_equal(device_at(ADAPTER_GUID(1, 1), 1)->object, "gpu-1.example.com");
	assert_null(device_at(ADAPTER_GUID(3, 1), 1)->object);
	assert_string_equal(device_at(SPINE, 1)->object, "ib-0000000000000100");
	assert_int_equal(device_at(LEAF_GUID(0), 1)->tier, 1);
	assert_int_equal(device_at(SPINE, 1)->tier, 2);

	assert_string_equal(uf_lid_owners_find(&owners, SPINE >> 4)->device, "spine");
	assert_string_equal(uf_lid_owners_find(&owners, ADAPTER_GUID(2, 0) >> 4)->port, "mlx5_0");
	assert_null(uf_lid_owners_find(&owners, 9999));
	assert_null(uf_lid_owners_find(&owners, 0));

	/* What is down keeps its key, its name and its peer. */
	site_pull_all(site, ADAPTER_GUID(1, 0));
	site_pull_all(site, ADAPTER_GUID(2, 1));
	site_pull_all(site, ADAPTER_GUID(3, 0));
	plot(site, site_look(site), NULL);
	assert_string_equal(cable(ADAPTER_GUID(1, 0), 2), "gpu-1.example.com/mlx5_0:2 ! leaf-1/9");
	assert_string_equal(cable(LEAF_GUID(1), 2), "leaf-1/2 ! 0x0000000000010210/1");
	assert_string_equal(cable(ADAPTER_GUID(3, 0), 1), "gpu-3/0x0000000000010301 ! leaf-0/3");
	forget();
	site_free(site);
}

TEST(a_replaced_card_leaves_one_port_of_its_name)
{
	struct site *site = site_new(2, 2);

	site_configure(site, "rdmaNeighbor: {gpuRdmaNicFilter: device=mlx5_0}");
	site_look(site);
	site_pull_all(site, ADAPTER_GUID(1, 1));
	site_add(site, UF_IB_ADAPTER, 0x777700, "gpu-1 mlx5_1");
	site_plug(site, 0x777700, 1, LEAF_GUID(1), 9);
	plot(site, site_look(site), NULL);
	assert_string_equal(cable(0x777700, 1), "gpu-1/mlx5_1 > leaf-1/9");
	assert_string_equal(cable(ADAPTER_GUID(1, 1), 1), "none");
	forget();
	site_free(site);
}

TEST(a_snapshot_outlives_its_view_and_lends_its_names)
{
	struct site *known = site_new(2, 1), *alone = site_new(2, 1);
	const struct uf_cut cut = { LEAF_GUID(0), ADAPTER_GUID(1, 0), .port = 1 };

	site_join(known, "gpu-1.example.com");
	site_look(known);

	struct uf_view *snapshot = uf_view_snapshot(known->view);

	require(snapshot);
	assert_string_equal(uf_cut_apply(known->view, &cut, known->now_ms).host,
			    "gpu-1.example.com");

	/* Nor does a later snapshot share what that cut copied. */
	struct uf_view *second = uf_view_snapshot(known->view);
	const struct uf_cut last = { LEAF_GUID(0), ADAPTER_GUID(2, 0), 2, .switch_gone = true };

	require(second);
	assert_string_equal(uf_cut_apply(known->view, &last, known->now_ms).host, "gpu-2");
	plot(alone, second, NULL);
	assert_string_equal(cable(LEAF_GUID(0), 1), "leaf-0/1 ! gpu-1.example.com/mlx5_0");
	assert_string_equal(cable(LEAF_GUID(0), 2), "leaf-0/2 > gpu-2/mlx5_0");
	UF_EACH (each, second->switches)
		assert_int_equal(each->status.conditions.items[0].status, UF_TRUE);
	uf_view_free(second);
	site_free(known);
	snapshot->switches.items[0].verdict.tier = 3;
	plot(alone, snapshot, NULL);
	assert_string_equal(cable(LEAF_GUID(0), 1), "leaf-0/1 > gpu-1.example.com/mlx5_0");
	assert_int_equal(snapshot->hosts.items[0].facts.compute.items[0].state, UF_UP);
	assert_int_equal(device_at(SPINE, 1)->tier, 3);

	site_describe(alone, LEAF_GUID(0), "renamed");
	plot(alone, site_look(alone), snapshot);
	assert_string_equal(cable(LEAF_GUID(0), 1), "renamed/1 > gpu-1.example.com/mlx5_0");
	uf_view_free(snapshot);
	forget();
	site_free(alone);
}

static void plot_short_of_memory(void *context)
{
	struct site *site = context;
	struct uf_subnet *subnet = site_subnet(site, false);

	shortage_begin();

	struct uf_view *snapshot = uf_view_snapshot(site->view);
	bool drawn = snapshot && !uf_plot(&(struct uf_plot_input){ snapshot, subnet, site->view },
					  &layout, &owners);

	assert_true(shortage_end() || drawn);
	if (drawn)
		assert_int_equal(layout.ports.n, 2 * 6);
	uf_view_free(snapshot);
	uf_subnet_free(subnet);
	forget();
}

TEST(a_layout_is_whole_or_is_not_made)
{
	struct site *site = site_new(2, 2);

	site_look(site);
	shortage_try_each(plot_short_of_memory, site);
	site_free(site);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ports_have_the_names_of_the_resources),
		cmocka_unit_test(a_replaced_card_leaves_one_port_of_its_name),
		cmocka_unit_test(a_snapshot_outlives_its_view_and_lends_its_names),
		shortage_test(a_layout_is_whole_or_is_not_made),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

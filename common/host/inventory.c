#include "common/host/inventory.h"

#include <bsd/stdlib.h>
#include <fnmatch.h>
#include <string.h>

#include "common/base/text.h"
#include "common/host/sysfs.h"

struct scan {
	struct uf_sysfs sysfs;
	struct uf_arena *arena;
	struct uf_report *report;
};

/* An interface on the same PCI function as an RDMA device. */
struct netdev {
	const char *name;
	int port;
};
struct netdevs UF_LIST(struct netdev);

static void add_new(struct uf_arena *arena, struct uf_strings *names, struct uf_strings more)
{
	UF_EACH (name, more)
		if (names->n < UF_STACK_LIMIT && !uf_strings_have(*names, *name))
			uf_strings_add(arena, names, *name);
}

/* Returns 0 for anything but a number from 1 to 65535. */
static int small_number(const char *text)
{
	return (int)strtonum(uf_or(text, "0"), 0, UINT16_MAX, NULL);
}

static const char *normal_guid(struct scan *scan, const char *text)
{
	uint64_t guid;

	if (!uf_guid_parse(text, &guid) || !guid)
		return NULL;
	return uf_strdup(scan->arena, uf_guid_text(guid).text);
}

/* A port's first GID is the subnet prefix and then its GUID. */
static const char *port_guid(struct scan *scan, const char *device, int port)
{
	const char *gid = uf_sysfs_text(&scan->sysfs, UF_SYSFS_PORT "/gids/0", device, port);
	size_t prefix = strlen("fe80:0000:0000:0000:");

	return gid && strlen(gid) > prefix ? normal_guid(scan, gid + prefix) : NULL;
}

/* The uplink is p0. Representors are pf0, pf0vf3 or pf0sf1, after c1 on another controller. */
static bool is_representor(struct scan *scan, const char *interface)
{
	const char *port = uf_sysfs_text(&scan->sysfs, UF_SYSFS_NET "/phys_port_name", interface);

	return port && (!fnmatch("pf[0-9]*", port, 0) || !fnmatch("c[0-9]*pf[0-9]*", port, 0));
}

static bool is_virtual_function(struct scan *scan, const char *class, const char *name)
{
	return uf_sysfs_has(&scan->sysfs, "class/%s/%s/device/physfn", class, name) ||
	       uf_sysfs_has(&scan->sysfs, "class/%s/%s/device/sfnum", class, name);
}

static struct uf_strings bond_members(struct scan *scan, const char *interface)
{
	return uf_strings_split(
		scan->arena, uf_sysfs_text(&scan->sysfs, UF_SYSFS_NET "/bonding/slaves", interface),
		" ");
}

static const char *bond_of(struct scan *scan, const char *interface)
{
	const char *master = uf_sysfs_link(&scan->sysfs, UF_SYSFS_NET "/master", interface);

	return master && uf_sysfs_has(&scan->sysfs, UF_SYSFS_NET "/bonding", master) ? master
										     : NULL;
}

/* Returns 'interface' and all that is stacked on it, the nearest first. */
static struct uf_strings stack_above(struct scan *scan, const char *interface)
{
	struct uf_strings stack = { 0 };

	uf_strings_add(scan->arena, &stack, interface);
	for (size_t i = 0; i < stack.n; i++) {
		const char *name = stack.items[i];
		const char *master = uf_sysfs_link(&scan->sysfs, UF_SYSFS_NET "/master", name);

		add_new(scan->arena, &stack,
			(struct uf_strings){ .items = &master, .n = master != NULL });
		add_new(scan->arena, &stack,
			uf_sysfs_list(&scan->sysfs, "upper_", UF_SYSFS_NET, name));
	}
	return stack;
}

/* Returns the interfaces at the bottom of a stack of VLANs and bonds. */
static struct uf_strings physical_below(struct scan *scan, const char *interface)
{
	struct uf_strings stack = { 0 }, physical = { 0 };

	uf_strings_add(scan->arena, &stack, interface);
	for (size_t i = 0; i < stack.n; i++) {
		const char *name = stack.items[i];
		struct uf_strings lower = uf_sysfs_list(&scan->sysfs, "lower_", UF_SYSFS_NET, name);

		add_new(scan->arena, &lower, bond_members(scan, name));
		add_new(scan->arena, &stack, lower);
		if (!lower.n && !uf_sysfs_has(&scan->sysfs, UF_SYSFS_NET "/bonding", name) &&
		    !is_representor(scan, name) && !is_virtual_function(scan, "net", name))
			uf_strings_add(scan->arena, &physical, name);
	}
	return physical;
}

static struct netdevs netdevs_of(struct scan *scan, const char *device, size_t n_ports)
{
	struct uf_strings names =
		uf_sysfs_list(&scan->sysfs, "", UF_SYSFS_DEVICE "/device/net", device);
	struct netdevs netdevs = { 0 };

	UF_EACH (name, names) {
		if (is_representor(scan, *name))
			continue;

		/* Some drivers count dev_port across the functions of a card. */
		const char *index =
			n_ports > 1 ? uf_sysfs_text(&scan->sysfs, UF_SYSFS_NET "/dev_port", *name)
				    : NULL;

		UF_APPEND(scan->arena, &netdevs, { *name, small_number(index) + 1 });
	}
	return netdevs;
}

static struct uf_strings port_interfaces(struct scan *scan, const struct uf_adapter *adapter,
					 struct netdevs netdevs)
{
	/* Soft-RoCE names its interface, whose hardware may have others. */
	const char *named = uf_sysfs_text(&scan->sysfs, UF_SYSFS_DEVICE "/parent", adapter->device);
	struct uf_strings names = { 0 };

	if (named)
		return physical_below(scan, named);
	UF_EACH (netdev, netdevs)
		if (netdev->port == adapter->port)
			uf_strings_add(scan->arena, &names, netdev->name);
	if (names.n)
		return names;
	/* In dual-port RoCE the second port's interface is on another PCI function. */
	return physical_below(scan, uf_sysfs_text(&scan->sysfs, UF_SYSFS_PORT "/gid_attrs/ndevs/0",
						  adapter->device, (int)adapter->port));
}

static void add_nic(struct scan *scan, struct uf_adapter *adapter, const char *name)
{
	struct uf_strings stack = stack_above(scan, name);

	add_new(scan->arena, &adapter->interfaces, stack);
	if (uf_same(adapter->link_layer, "Ethernet") && !uf_report_nic(scan->report, name))
		UF_APPEND(scan->arena, &scan->report->nics,
			  { .name = name,
			    .rdma_device = adapter->device,
			    .guid = adapter->node_guid,
			    .bond = bond_of(scan, name),
			    .interfaces = stack });
}

static void read_port(struct scan *scan, struct uf_adapter adapter, struct netdevs netdevs)
{
	int port = (int)adapter.port;

	adapter.link_layer =
		uf_sysfs_text(&scan->sysfs, UF_SYSFS_PORT "/link_layer", adapter.device, port);
	if (uf_same(adapter.link_layer, "InfiniBand"))
		adapter.guid = port_guid(scan, adapter.device, port);
	else if (!uf_same(adapter.link_layer, "Ethernet"))
		return;

	struct uf_strings names = port_interfaces(scan, &adapter, netdevs);

	UF_EACH (name, names)
		add_nic(scan, &adapter, *name);
	/* In switchdev mode a device has a further port for each representor. */
	if (names.n || port == 1 || uf_same(adapter.link_layer, "InfiniBand"))
		UF_APPEND(scan->arena, &scan->report->adapters, adapter);
}

static void read_device(struct scan *scan, const char *device)
{
	struct uf_strings ports = uf_sysfs_list(&scan->sysfs, "", UF_SYSFS_DEVICE "/ports", device);
	struct netdevs netdevs = netdevs_of(scan, device, ports.n);
	const char *guid = uf_sysfs_text(&scan->sysfs, UF_SYSFS_DEVICE "/node_guid", device);
	struct uf_adapter adapter = { .device = device, .node_guid = normal_guid(scan, guid) };
	struct uf_sysfs optional = scan->sysfs; /* A failure here must not hide the ports. */

	adapter.model = uf_sysfs_text(&optional, UF_SYSFS_DEVICE "/hca_type", device);
	adapter.firmware = uf_sysfs_text(&optional, UF_SYSFS_DEVICE "/fw_ver", device);
	adapter.psid = uf_sysfs_text(&optional, UF_SYSFS_DEVICE "/board_id", device);
	UF_EACH (port, ports) {
		adapter.port = small_number(*port);
		read_port(scan, adapter, netdevs);
	}
}

/* Whether two interfaces are functions of one PCI device, as 0000:17:00.0 and 0000:17:00.1 are. */
static bool on_same_card(struct scan *scan, const char *a, const char *b)
{
	const char *x = uf_sysfs_link(&scan->sysfs, UF_SYSFS_NET "/device", a);
	const char *y = uf_sysfs_link(&scan->sysfs, UF_SYSFS_NET "/device", b);

	return x && y && strchr(x, '.') && !strncmp(x, y, strcspn(x, ".") + 1);
}

/* With RoCE LAG the first member's device, such as mlx5_bond_0, serves the whole bond, and the
 * other members have none. But a bond may also hold a NIC that cannot do RDMA. */
static void add_lag_members(struct scan *scan, struct uf_adapter *adapter)
{
	const char *first = adapter->interfaces.n ? adapter->interfaces.items[0] : NULL;
	const char *bond =
		first && uf_report_nic(scan->report, first) ? bond_of(scan, first) : NULL;
	struct uf_strings members = bond ? physical_below(scan, bond) : (struct uf_strings){ 0 };

	UF_EACH (member, members)
		if (!uf_report_nic(scan->report, *member) &&
		    (strstr(adapter->device, "bond") || on_same_card(scan, first, *member)))
			add_nic(scan, adapter, *member);
}

static int compare_nics(const void *a, const void *b)
{
	const struct uf_seen_nic *x = a, *y = b;

	return uf_text_compare_natural(x->name, y->name);
}

static int read_all(struct scan *scan, struct uf_error *err)
{
	struct uf_strings devices = uf_sysfs_list(&scan->sysfs, "", "class/infiniband");
	bool is_sysfs = devices.n || uf_sysfs_has(&scan->sysfs, "class/infiniband") ||
			uf_sysfs_has(&scan->sysfs, "class/net");

	UF_EACH (device, devices)
		if (!is_virtual_function(scan, "infiniband", *device))
			read_device(scan, *device);
	UF_EACH (adapter, scan->report->adapters)
		add_lag_members(scan, adapter);
	UF_SORT(scan->report->nics, compare_nics);

	if (scan->sysfs.rc)
		return uf_fail(err, scan->sysfs.rc, "%s", scan->sysfs.err.text);
	if (scan->arena->failed)
		return uf_no_memory(err);
	if (!is_sysfs)
		return uf_fail(err, -ENOENT, "%s has no class/net: sysfsRoot must name a sysfs",
			       scan->sysfs.root);
	return 0;
}

int uf_inventory_read(const char *root, struct uf_report **inventory, struct uf_error *err)
{
	struct uf_report *report = uf_report_new();

	if (!report)
		return uf_no_memory(err);

	struct scan scan = { { .root = root, .arena = &report->arena }, &report->arena, report };
	int rc = read_all(&scan, err);

	if (rc < 0)
		uf_report_free(report);
	else
		*inventory = report;
	return rc;
}

struct uf_strings uf_inventory_interfaces(struct uf_arena *arena, const struct uf_report *inventory)
{
	struct uf_strings names = { 0 };

	UF_EACH (nic, inventory->nics)
		UF_EACH (name, nic->interfaces)
			uf_strings_add(arena, &names, *name);
	UF_EACH (adapter, inventory->adapters)
		UF_EACH (name, adapter->interfaces)
			uf_strings_add(arena, &names, *name);
	uf_strings_make_set(&names);
	return names;
}

bool uf_inventory_may_gain(const char *root, const struct uf_report *inventory,
			   const char *interface)
{
	struct uf_arena arena = { 0 };
	struct uf_sysfs sysfs = { .root = root, .arena = &arena };
	struct uf_strings lower = uf_sysfs_list(&sysfs, "lower_", UF_SYSFS_NET, interface);
	bool may = uf_sysfs_has(&sysfs, UF_SYSFS_NET "/device", interface);

	UF_EACH (name, lower)
		UF_EACH (adapter, inventory->adapters)
			may = may || uf_strings_have(adapter->interfaces, *name);
	uf_arena_free(&arena);
	return may;
}

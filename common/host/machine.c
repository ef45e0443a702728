#include "common/host/machine.h"

#include <arpa/inet.h>
#include <bsd/stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/host/dcb.h"
#include "common/host/inventory.h"
#include "common/host/links.h"
#include "common/host/pci.h"
#include "common/machine/queries.h"

struct reading {
	const struct uf_config *config;
	struct uf_sysfs sysfs;
	struct uf_report *inventory;
	struct uf_machine *machine;
	struct uf_arena *arena;
};

/* Returns 0 for anything but a positive number. */
static int number_of(const char *text)
{
	return (int)strtonum(uf_or(text, "0"), 0, INT32_MAX, NULL);
}

/* As in "4: ACTIVE". */
static const char *state_of(const char *text)
{
	return uf_after(strchr(uf_or(text, ""), ':'), ": ");
}

/* As in "2.5 Gb/sec (1X SDR)". No program of ours sets a locale. */
static int64_t rate_of(const char *text)
{
	double gigabits = strtod(uf_or(text, "0"), NULL);

	return gigabits > 0 && gigabits < 1e6 ? (int64_t)(gigabits * 1000) : 0;
}

/* An unused slot is all zero, but on InfiniBand it may have the subnet's prefix. */
static bool is_in_use(const struct uf_rdma_port *port, const struct in6_addr *gid)
{
	return port->ethernet ? !IN6_IS_ADDR_UNSPECIFIED(gid)
			      : gid->s6_addr32[2] || gid->s6_addr32[3];
}

static const char *address_of(struct uf_arena *arena, const struct in6_addr *gid)
{
	char text[INET6_ADDRSTRLEN];

	return uf_strdup(arena, IN6_IS_ADDR_V4MAPPED(gid)
					? inet_ntop(AF_INET, &gid->s6_addr32[3], text, sizeof(text))
					: inet_ntop(AF_INET6, gid, text, sizeof(text)));
}

static void read_gid(struct reading *r, struct uf_rdma_port *port, int index)
{
	const char *text = uf_sysfs_text(&r->sysfs, UF_SYSFS_PORT "/gids/%d", port->device,
					 port->number, index);
	struct uf_gid gid = { .index = index, .gid = text, .type = "InfiniBand" };
	struct in6_addr bytes;

	if (!text || inet_pton(AF_INET6, text, &bytes) != 1)
		return;
	port->gids_read = true;
	if (!is_in_use(port, &bytes))
		return;
	if (port->ethernet) {
		const char *type = uf_sysfs_text(&r->sysfs, UF_SYSFS_PORT "/gid_attrs/types/%d",
						 port->device, port->number, index);

		gid.type = uf_after(type, "IB/") ?: type;
		gid.address = address_of(r->arena, &bytes);
		gid.interface = uf_sysfs_text(&r->sysfs, UF_SYSFS_PORT "/gid_attrs/ndevs/%d",
					      port->device, port->number, index);
	}
	UF_APPEND(r->arena, &port->gids, gid);
}

static void read_gids(struct reading *r, struct uf_rdma_port *port)
{
	struct uf_strings slots =
		uf_sysfs_list(&r->sysfs, "", UF_SYSFS_PORT "/gids", port->device, port->number);

	for (size_t i = 0; i < MIN(slots.n, UF_GID_LIMIT); i++)
		read_gid(r, port, number_of(slots.items[i]));
}

static struct uf_strings addresses_of(struct reading *r, struct uf_strings interfaces)
{
	struct uf_strings addresses = { 0 };

	UF_EACH (name, interfaces) {
		const struct uf_netdev *netdev = uf_machine_netdev(r->machine, *name);

		for (size_t i = 0; netdev && i < netdev->addresses.n; i++)
			uf_strings_add(r->arena, &addresses, netdev->addresses.items[i]);
	}
	return addresses;
}

/* A RoCE port has the role of its NICs. Should they differ, storage wins, as among the filters. */
static enum uf_nic_role role_of(struct reading *r, const struct uf_rdma_port *port)
{
	struct uf_nic_traits traits = {
		.fabric = port->ethernet ? UF_ETHERNET : r->config->infiniband.fabric,
		.interfaces = port->interfaces,
		.addresses = addresses_of(r, port->interfaces),
	};
	enum uf_nic_role role = UF_NIC_IGNORED;
	bool has_nics = false;

	UF_EACH (nic, r->machine->nics) {
		if (uf_port_uses(port, nic)) {
			has_nics = true;
			role = MAX(role, nic->role);
		}
	}
	if (has_nics)
		return role;
	uf_strings_add(r->arena, &traits.devices, port->device);
	uf_strings_add(r->arena, &traits.devices,
		       uf_sprintf(r->arena, "%s:%d", port->device, port->number));
	return uf_classify(r->config, &traits, r->config->in_storage_node);
}

static void add_port(struct reading *r, const struct uf_adapter *adapter)
{
	struct uf_sysfs *sysfs = &r->sysfs;
	const char *device = adapter->device;
	const char *hardware = uf_sprintf(r->arena, UF_SYSFS_DEVICE "/device", device);
	int number = (int)adapter->port;

	if (!hardware)
		return;

	struct uf_rdma_port port = {
		.device = device,
		.number = number,
		.ethernet = uf_same(adapter->link_layer, "Ethernet"),
		.state = state_of(uf_sysfs_text(sysfs, UF_SYSFS_PORT "/state", device, number)),
		.physical_state =
			state_of(uf_sysfs_text(sysfs, UF_SYSFS_PORT "/phys_state", device, number)),
		.rate_mbps = rate_of(uf_sysfs_text(sysfs, UF_SYSFS_PORT "/rate", device, number)),
		.driver = uf_sysfs_link(sysfs, "%s/driver", hardware),
		.hca_type = uf_sysfs_text(sysfs, UF_SYSFS_DEVICE "/hca_type", device),
		.board_id = uf_sysfs_text(sysfs, UF_SYSFS_DEVICE "/board_id", device),
		.firmware = uf_sysfs_text(sysfs, UF_SYSFS_DEVICE "/fw_ver", device),
		.pci = uf_pci_read(sysfs, hardware),
		.interfaces = adapter->interfaces,
	};

	port.role = role_of(r, &port);
	read_gids(r, &port);
	UF_APPEND(r->arena, &r->machine->ports, port);
}

static void add_nic(struct reading *r, struct uf_seen_nic seen, const struct uf_links *links)
{
	const struct uf_interface *link = uf_links_find(links, seen.name);

	seen.carrier = link && link->carrier;
	seen.addresses = addresses_of(r, seen.interfaces);
	UF_APPEND(r->arena, &r->machine->nics,
		  { .seen = seen,
		    .role = uf_report_classify(r->arena, r->inventory, r->config, &seen),
		    .speed_mbps =
			    number_of(uf_sysfs_text(&r->sysfs, UF_SYSFS_NET "/speed", seen.name)),
		    .dcb = uf_dcb_read(r->arena, seen.name) });
}

static void add_netdev(struct reading *r, const char *name, const struct uf_interface *link)
{
	struct uf_netdev netdev = { .name = name,
				    .mac = uf_strdup(r->arena, link->mac),
				    .mtu = link->mtu };

	UF_EACH (address, link->addresses)
		uf_strings_add(r->arena, &netdev.addresses, uf_strdup(r->arena, *address));
	UF_APPEND(r->arena, &r->machine->netdevs, netdev);
}

static int read_all(struct reading *r, struct uf_links *links, struct uf_error *err)
{
	struct uf_strings names = uf_inventory_interfaces(r->arena, r->inventory);
	int rc = uf_links_watch(links, names, err);

	if (rc < 0)
		return rc;
	UF_EACH (name, names)
		add_netdev(r, *name, uf_links_find(links, *name));
	UF_EACH (nic, r->inventory->nics)
		add_nic(r, *nic, links);
	UF_EACH (adapter, r->inventory->adapters)
		add_port(r, adapter);
	r->machine->gpus = uf_pci_find_gpus(&r->sysfs);
	if (r->sysfs.rc)
		return uf_fail(err, r->sysfs.rc, "%s", r->sysfs.err.text);
	return r->arena->failed ? uf_no_memory(err) : 0;
}

int uf_machine_read(const struct uf_config *config, struct uf_machine *machine,
		    struct uf_error *err)
{
	struct uf_arena *arena = &machine->arena;
	struct reading r = { .config = config,
			     .sysfs = { .root = config->sysfs_root, .arena = arena },
			     .machine = machine,
			     .arena = arena };
	struct uf_links *links = NULL;
	int rc = uf_inventory_read(config->sysfs_root, &r.inventory, err);

	if (rc < 0)
		return rc;
	/* The machine takes over the inventory's memory, and so can point into it. */
	*arena = r.inventory->arena;
	r.inventory->arena = (struct uf_arena){ 0 };
	machine->lldpd_problem = "lldpd was not asked";
	rc = uf_links_open(&links, err) ?: read_all(&r, links, err);
	uf_links_close(links);
	uf_report_free(r.inventory);
	return rc;
}

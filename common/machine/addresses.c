#include "common/machine/addresses.h"

#include <string.h>

#include "common/base/network.h"
#include "common/base/text.h"
#include "common/machine/queries.h"

static struct uf_gids roce_addresses(struct uf_arena *arena, const struct uf_rdma_port *port)
{
	struct uf_gids found = { 0 };

	UF_EACH (gid, port->gids)
		if (uf_same(gid->type, UF_ROCE_V2) && gid->address &&
		    !uf_after(gid->address, "fe80:"))
			UF_APPEND(arena, &found, *gid);
	return found;
}

static struct uf_gids ipoib_addresses(struct uf_arena *arena, const struct uf_machine *machine,
				      const struct uf_rdma_port *port)
{
	struct uf_gids found = { 0 };

	UF_EACH (netdev, machine->netdevs) {
		if (!uf_strings_have(port->interfaces, netdev->name))
			continue;
		UF_EACH (address, netdev->addresses) {
			const char *bare = uf_strndup(arena, *address, strcspn(*address, "/"));

			if (bare)
				UF_APPEND(arena, &found,
					  { .address = bare, .interface = netdev->name });
		}
	}
	return found;
}

static bool matches(const struct uf_filter *filter, struct uf_gid gid)
{
	struct uf_nic_traits traits = { .interfaces = { &gid.interface, 1, 1 },
					.addresses = { &gid.address, 1, 1 } };

	return uf_filter_matches(filter, &traits);
}

struct uf_gids uf_port_addresses(struct uf_arena *arena, const struct uf_machine *machine,
				 const struct uf_rdma_port *port, const struct uf_filter *filter)
{
	struct uf_gids all = port->ethernet ? roce_addresses(arena, port)
					    : ipoib_addresses(arena, machine, port);
	struct uf_gids matched = { 0 }, ipv4 = { 0 };

	UF_EACH (gid, all)
		if (filter && matches(filter, *gid))
			UF_APPEND(arena, &matched, *gid);
	if (!matched.n)
		matched = all;
	UF_EACH (gid, matched)
		if (!strchr(gid->address, ':'))
			UF_APPEND(arena, &ipv4, *gid);
	return ipv4.n ? ipv4 : matched;
}

static bool all_lie_in(struct uf_gids addresses, const char *network)
{
	UF_EACH (gid, addresses)
		if (!uf_same(gid->interface, addresses.items->interface) ||
		    !uf_network_holds(network, gid->address))
			return false;
	return true;
}

bool uf_addresses_agree(const struct uf_machine *machine, struct uf_gids addresses)
{
	if (addresses.n < 2)
		return true;

	const struct uf_netdev *netdev = uf_machine_netdev(machine, addresses.items->interface);

	if (netdev)
		UF_EACH (network, netdev->addresses)
			if (all_lie_in(addresses, *network))
				return true;
	return false;
}

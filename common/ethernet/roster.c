#include "common/ethernet/roster.h"

#include "common/base/text.h"
#include "common/model/rows.h"
#include "common/model/schemas.h"

#define COMPUTE "compute"
#define STORAGE "storage"

/* clang-format off */

#define T uf_roster_nic
static const struct uf_schema nic_schema = SCHEMA(
	ROW("name", name, STRING),
	ROW("role", role, STRING),
	ROW("rdma_device", rdma_device, STRING),
	ROW("neighbor", neighbor, OBJECT, .schema = &uf_neighbor_schema),
	ROW("infiniband", infiniband, BOOL),
	ROW("carrier", carrier, BOOL),
);
#undef T

#define T uf_roster_port
static const struct uf_schema port_schema = SCHEMA(
	ROW("name", name, STRING),
	ROW("device", device, STRING),
	ROW("role", role, STRING),
	ROW("number", number, INT),
	ROW("nics", nics, STRINGS),
	ROW("infiniband", infiniband, BOOL),
);
#undef T

#define T uf_roster
static const struct uf_schema roster_schema = SCHEMA(
	ROW("nics", nics, LIST, .schema = &nic_schema),
	ROW("ports", ports, LIST, .schema = &port_schema),
);
#undef T

/* clang-format on */

/* A NIC that has vanished is left out, since "unifabric forget" does not reach this memory. */
static void add_ethernet(struct uf_roster *roster, const struct uf_report *report,
			 struct uf_nics nics, const char *role)
{
	UF_EACH (nic, nics)
		if (uf_report_nic(report, nic->name))
			UF_APPEND(&roster->arena, &roster->nics,
				  { nic->name, role, nic->rdma_device, nic->neighbor,
				    .carrier = nic->state == UF_UP });
}

static const char *role_by_filters(struct uf_arena *arena, const struct uf_config *config,
				   const struct uf_adapter *adapter, bool infiniband)
{
	static const char *const roles[] = {
		[UF_NIC_COMPUTE] = COMPUTE, [UF_NIC_STORAGE] = STORAGE
	};
	struct uf_nic_traits traits = { .fabric = infiniband ? config->infiniband.fabric
							     : UF_ETHERNET,
					.interfaces = adapter->interfaces,
					.addresses = adapter->addresses };

	uf_strings_add(arena, &traits.devices, adapter->device);
	uf_strings_add(arena, &traits.devices,
		       uf_sprintf(arena, "%s:%d", adapter->device, (int)adapter->port));
	return roles[uf_classify(config, &traits, config->in_storage_node)];
}

static const struct uf_nic *find_stored(struct uf_nics nics, const char *guid)
{
	UF_EACH (nic, nics)
		if (guid && uf_same(nic->guid, guid) && !uf_same(nic->fabric, UF_ETHERNET))
			return nic;
	return NULL;
}

/* The publisher knows the fabric's name, so its word on the role counts before our filters. */
static void add_infiniband(struct uf_roster *roster, struct uf_roster_port *port,
			   const struct uf_adapter *adapter, const struct uf_host_facts *stored)
{
	const struct uf_nic *storage = find_stored(stored->storage, adapter->guid);
	const struct uf_nic *known = storage ?: find_stored(stored->compute, adapter->guid);
	struct uf_roster_nic nic = { .name = port->name,
				     .rdma_device = port->device,
				     .infiniband = true };

	if (known) {
		port->role = storage ? STORAGE : COMPUTE;
		nic.neighbor = known->neighbor;
	}
	nic.role = port->role;
	if (!nic.role)
		return;
	uf_strings_add(&roster->arena, &port->nics, nic.name);
	UF_APPEND(&roster->arena, &roster->nics, nic);
}

/* A RoCE port has the role of its NICs. Should they differ, storage wins, as among the filters. */
static void add_members(struct uf_roster *roster, struct uf_roster_port *port,
			const struct uf_adapter *adapter, const struct uf_report *report)
{
	const char *role = NULL;

	UF_EACH (seen, report->nics) {
		const struct uf_roster_nic *nic = uf_roster_nic(roster, seen->name);

		if (!uf_same(seen->rdma_device, port->device) ||
		    !uf_strings_have(adapter->interfaces, seen->name))
			continue;
		uf_strings_add(&roster->arena, &port->nics, seen->name);
		if (nic && !uf_same(role, STORAGE))
			role = nic->role;
	}
	if (port->nics.n)
		port->role = role;
}

struct uf_roster uf_roster_draw(const struct uf_report *report, const struct uf_config *config,
				const struct uf_host_facts *own, const struct uf_host_facts *stored)
{
	struct uf_roster draft = { 0 };
	struct uf_arena *arena = &draft.arena;

	add_ethernet(&draft, report, own->compute, COMPUTE);
	add_ethernet(&draft, report, own->storage, STORAGE);
	UF_EACH (adapter, report->adapters) {
		bool infiniband = uf_same(adapter->link_layer, "InfiniBand");
		struct uf_roster_port port = {
			.name = adapter->port == 1 ? adapter->device
						   : uf_sprintf(arena, "%s:%d", adapter->device,
								(int)adapter->port),
			.device = adapter->device,
			.role = role_by_filters(arena, config, adapter, infiniband),
			.number = adapter->port,
			.infiniband = infiniband,
		};

		if (infiniband)
			add_infiniband(&draft, &port, adapter, stored);
		else
			add_members(&draft, &port, adapter, report);
		if (port.role)
			UF_APPEND(arena, &draft.ports, port);
	}

	struct uf_roster roster = uf_roster_clone(&draft);

	uf_arena_free(arena);
	return roster;
}

struct uf_roster uf_roster_clone(const struct uf_roster *roster)
{
	struct uf_roster clone = *roster;

	clone.arena = (struct uf_arena){ .failed = roster->arena.failed };
	uf_adopt(&clone.arena, &roster_schema, &clone);
	return clone;
}

bool uf_roster_equal(const struct uf_roster *a, const struct uf_roster *b)
{
	return uf_equal(&roster_schema, a, b);
}

const struct uf_roster_nic *uf_roster_nic(const struct uf_roster *roster, const char *name)
{
	UF_EACH (nic, roster->nics)
		if (uf_same(nic->name, name))
			return nic;
	return NULL;
}

#include "common/machine/environment.h"

#include <string.h>

#include "common/base/text.h"
#include "common/machine/addresses.h"

static const struct spelling {
	const char *devices, *gid_index, *interfaces;
	const char *exactly; /* NCCL takes mlx5_1 for a prefix of mlx5_10, unless told not to. */
} spellings[] = {
	[UF_NCCL] = { "NCCL_IB_HCA", "NCCL_IB_GID_INDEX", "NCCL_SOCKET_IFNAME", "=" },
	/* With an interface among its devices, UCX could fall back on TCP unnoticed. */
	[UF_UCX] = { "UCX_NET_DEVICES", "UCX_IB_GID_INDEX", NULL, "" },
};

struct candidate {
	const struct uf_rdma_port *port;
	const char *name; /* DEVICE:PORT. */
	struct uf_gids addresses;
};
struct candidates UF_LIST(struct candidate);

struct choice {
	struct uf_arena *arena;
	const struct uf_machine *machine;
	const struct spelling *spelling;
	const char *filter_key; /* The config's key that selects these NICs. */
	struct candidates ports;
	struct uf_environment *result;
};

#define WARN(c, ...) \
	uf_strings_add((c)->arena, &(c)->result->warnings, uf_sprintf((c)->arena, __VA_ARGS__))

/* Neither library can escape what is special in its lists. */
static bool fits_a_list(const char *name)
{
	return name && *name != '^' && !strpbrk(name, ",:");
}

static void consider(struct choice *c, const struct uf_rdma_port *port,
		     const struct uf_filter *filter)
{
	const char *name = uf_sprintf(c->arena, "%s:%d", port->device, port->number);

	if (!name)
		return;
	if (port->state && !uf_same(port->state, "ACTIVE"))
		WARN(c, "%s is left out: its state is %s", name, port->state);
	else if (!fits_a_list(port->device))
		WARN(c, "%s is left out: %s cannot hold that name; rename it with 'rdma dev set'",
		     name, c->spelling->devices);
	else
		UF_APPEND(c->arena, &c->ports,
			  { port, name, uf_port_addresses(c->arena, c->machine, port, filter) });
}

typedef bool port_test(const struct candidate *candidate);

static bool is_roce(const struct candidate *candidate)
{
	return candidate->port->ethernet;
}

static bool is_infiniband(const struct candidate *candidate)
{
	return !candidate->port->ethernet;
}

static bool lacks_gid(const struct candidate *candidate)
{
	return is_roce(candidate) && candidate->port->gids_read && !candidate->addresses.n;
}

static size_t count(const struct choice *c, port_test *test)
{
	size_t n = 0;

	UF_EACH (candidate, c->ports)
		n += test(candidate);
	return n;
}

static void leave_out(struct choice *c, port_test *test, const char *why)
{
	struct candidates kept = { 0 };
	struct uf_strings names = { 0 };

	UF_EACH (candidate, c->ports) {
		if (test(candidate))
			uf_strings_add(c->arena, &names, candidate->name);
		else
			UF_APPEND(c->arena, &kept, *candidate);
	}
	c->ports = kept;
	if (names.n)
		WARN(c, "%s %s left out: %s", uf_or(uf_strings_join(c->arena, names, ", "), ""),
		     names.n > 1 ? "are" : "is", uf_or(why, ""));
}

/* NCCL refuses to connect the two link layers, and UCX would apply a RoCE index to both. */
static void narrow(struct choice *c)
{
	/* With no address anywhere, link-local GIDs may still serve within one segment. */
	if (count(c, lacks_gid) < c->ports.n)
		leave_out(c, lacks_gid, "no IP address has a RoCE v2 GID there");
	leave_out(c, count(c, is_roce) > count(c, is_infiniband) ? is_infiniband : is_roce,
		  uf_sprintf(c->arena, "InfiniBand and RoCE do not mix; choose with %s",
			     c->filter_key));
}

static void set(struct choice *c, const char *variable, const char *value)
{
	UF_APPEND(c->arena, &c->result->variables, { variable, value });
}

static void set_list(struct choice *c, const char *variable, struct uf_strings names)
{
	if (variable && names.n)
		set(c, variable,
		    uf_sprintf(c->arena, "%s%s", c->spelling->exactly,
			       uf_or(uf_strings_join(c->arena, names, ","), "")));
}

static void set_devices(struct choice *c)
{
	struct uf_strings names = { 0 };

	UF_EACH (candidate, c->ports)
		uf_strings_add(c->arena, &names, candidate->name);
	set_list(c, c->spelling->devices, names);
}

/* Returns what keeps the port from having one right GID, or NULL. */
static const char *doubt_about(struct choice *c, const struct candidate *candidate)
{
	const struct uf_gids gids = candidate->addresses;
	struct uf_strings each = { 0 };

	if (!candidate->port->gids_read)
		return "has a GID table that cannot be read";
	if (!gids.n)
		return "has no IP address with a RoCE v2 GID";
	if (uf_addresses_agree(c->machine, gids))
		return NULL;
	UF_EACH (gid, gids)
		uf_strings_add(c->arena, &each,
			       uf_sprintf(c->arena, "%s at %d", gid->address, gid->index));
	return uf_sprintf(c->arena, "is on several networks (%s); choose with cidr= in %s",
			  uf_or(uf_strings_join(c->arena, each, ", "), ""), c->filter_key);
}

/* One index serves all of a process's ports. */
static void set_gid_index(struct choice *c)
{
	const char *variable = c->spelling->gid_index;
	const struct candidate *first = c->ports.items;

	UF_EACH (candidate, c->ports) {
		const char *doubt = doubt_about(c, candidate);

		if (doubt) {
			WARN(c, "%s is not set: %s %s", variable, candidate->name, doubt);
			return;
		}

		int ours = candidate->addresses.items->index, index = first->addresses.items->index;

		if (ours != index) {
			WARN(c, "%s is not set: %s needs %d, but %s needs %d", variable,
			     first->name, index, candidate->name, ours);
			return;
		}
	}
	set(c, variable, uf_sprintf(c->arena, "%d", first->addresses.items->index));
}

static void set_interfaces(struct choice *c)
{
	struct uf_strings names = { 0 };

	UF_EACH (candidate, c->ports) {
		const struct uf_gids gids = candidate->addresses;

		if (gids.n && uf_addresses_agree(c->machine, gids) &&
		    fits_a_list(gids.items->interface) &&
		    !uf_strings_have(names, gids.items->interface))
			uf_strings_add(c->arena, &names, gids.items->interface);
	}
	set_list(c, c->spelling->interfaces, names);
}

static bool has_role(const struct uf_machine *machine, enum uf_nic_role role)
{
	UF_EACH (port, machine->ports)
		if (port->role == role)
			return true;
	return false;
}

int uf_environment_choose(struct uf_arena *arena, const struct uf_config *config,
			  const struct uf_machine *machine, enum uf_library library,
			  struct uf_environment *environment, struct uf_error *err)
{
	bool compute = library == UF_NCCL || has_role(machine, UF_NIC_COMPUTE);
	enum uf_nic_role role = compute ? UF_NIC_COMPUTE : UF_NIC_STORAGE;
	struct choice c = {
		.arena = arena,
		.machine = machine,
		.spelling = &spellings[library],
		.filter_key = compute ? "rdmaNeighbor.gpuRdmaNicFilter"
				      : "rdmaNeighbor.storageRdmaNicFilter",
		.result = environment,
	};

	*environment = (struct uf_environment){ 0 };
	if (!machine->ports.n)
		return uf_fail(err, -ENODEV, "this host has no RDMA device");
	if (!has_role(machine, role))
		return uf_fail(err, -ENODEV,
			       "this host has no %s NIC: see inStorageNode, and the filters under "
			       "rdmaNeighbor",
			       compute ? "compute" : "compute or storage");
	UF_EACH (port, machine->ports)
		if (port->role == role)
			consider(&c, port, compute ? &config->gpu_filter : &config->storage_filter);
	narrow(&c);
	set_devices(&c);
	if (c.ports.n && is_roce(c.ports.items))
		set_gid_index(&c);
	set_interfaces(&c);
	if (arena->failed)
		return uf_no_memory(err);
	if (!c.ports.n)
		return uf_fail(err, -ENODEV, "no %s NIC can be used",
			       compute ? "compute" : "storage");
	return 0;
}

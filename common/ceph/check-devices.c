/* Whether the devices that Ceph is given are there, are active, and hold its addresses. */
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "common/ceph/visit.h"

static const char *spell(struct uf_ceph_visit *v, const struct uf_rdma_port *port)
{
	return UF_TEXT(v, "%s:%d", port->device, port->number);
}

static const char *spell_all(struct uf_ceph_visit *v)
{
	struct uf_strings names = { 0 };

	UF_EACH (port, v->machine->ports)
		uf_strings_add(&v->arena, &names, spell(v, port));
	return uf_or(uf_strings_join(&v->arena, names, " "), "no RDMA device");
}

static const char *advise_port(struct uf_ceph_visit *v, enum uf_ceph_stack stack,
			       const struct uf_rdma_port *port)
{
	if (stack == UF_STACK_UCX)
		return UF_TEXT(v, "Write %s in ms_async_ucx_device", spell(v, port));
	return UF_TEXT(v, "Set ms_async_rdma_device_name = %s and ms_async_rdma_port_num = %d",
		       port->device, port->number);
}

/* 'item' is one of the value's devices, and 'wanted' the same with its port. */
static void report_missing(struct uf_ceph_visit *v, enum uf_ceph_stack stack,
			   struct uf_ceph_value value, const char *item, const char *wanted)
{
	const char *name = uf_strndup(&v->arena, item, strcspn(item, ":, "));
	const char *what = "which is not an RDMA device of this host";
	const char *remedy = "Name a device that 'unifabric gids' lists; 'unifabric ceph config' "
			     "prints the keys";

	UF_EACH (port, v->machine->ports) {
		if (uf_same(port->device, name))
			what = stack == UF_STACK_UCX && uf_same(item, name)
				       ? "but UCX needs DEVICE:PORT"
			       : stack == UF_STACK_RDMA && !uf_same(item, name)
				       ? "but takes only one device, with no port"
				       : UF_TEXT(v, "but this host has no port %s", wanted);
		else if (name && uf_strings_have(port->interfaces, name))
			what = "which is a network interface, not an RDMA device";
		else
			continue;
		remedy = advise_port(v, stack, port);
		break;
	}
	UF_CEPH_WARN(v, .check = "ceph-device", .subject = item,
		     .message = UF_TEXT(v, "%s names %.64s, %s", value.key, item, what),
		     .evidence = UF_TEXT(v, "this host has %s; %s", spell_all(v),
					 uf_ceph_cite(v, value)),
		     .remedy = remedy);
}

static void check_active(struct uf_ceph_visit *v, struct uf_ceph_value value,
			 const struct uf_rdma_port *port)
{
	const char *name = spell(v, port);
	const char *evidence = UF_TEXT(v, "its state is %s; %s", uf_or(port->state, "not known"),
				       uf_ceph_cite(v, value));

	if (!port->state)
		UF_CEPH_CANNOT_TELL(v, .check = "ceph-device", .subject = name,
				    .message =
					    UF_TEXT(v, "The state of %s could not be read", name),
				    .evidence = evidence, .remedy = "rdma link show");
	else if (!uf_same(port->state, "ACTIVE"))
		UF_CEPH_WARN(v, .check = "ceph-device", .subject = name,
			     .message = UF_TEXT(v, "%s selects %s, which is not active", value.key,
						name),
			     .evidence = evidence,
			     .remedy = port->ethernet
					       ? "Bring its interface up, and check its cable"
					       : "Check its cable, and the subnet manager");
}

/* Returns whether the port is there. */
static bool add_port(struct uf_ceph_visit *v, enum uf_ceph_stack stack, struct uf_ceph_value value,
		     const char *item, const char *wanted, struct uf_ceph_ports *ports)
{
	UF_EACH (port, v->machine->ports)
		if (uf_same(spell(v, port), wanted)) {
			check_active(v, value, port);
			UF_APPEND(&v->arena, ports, port);
			return true;
		}
	report_missing(v, stack, value, item, wanted);
	return false;
}

/* These two return whether 'ports' are all that the daemon will use. */

static bool choose_ucx_ports(struct uf_ceph_visit *v, struct uf_ceph_value value,
			     struct uf_ceph_ports *ports)
{
	bool all_but = *value.text == '^', found = true;
	struct uf_strings items = uf_strings_split(&v->arena, value.text + all_but, ",");

	if (all_but || !items.n || uf_strings_have(items, "all")) {
		UF_EACH (port, v->machine->ports)
			if (!all_but || !uf_strings_have(items, uf_or(spell(v, port), "")))
				UF_APPEND(&v->arena, ports, port);
		return true;
	}
	UF_EACH (item, items)
		found &= add_port(v, UF_STACK_UCX, value, *item, *item, ports);
	return found;
}

static bool choose_rdma_port(struct uf_ceph_visit *v, struct uf_ceph_value value,
			     struct uf_ceph_ports *ports)
{
	const struct uf_rdma_ports all = v->machine->ports;
	const char *number = uf_or(uf_ceph_ask(v, "ms_async_rdma_port_num").text, "1");
	const char *device = uf_or(value.text, all.n ? all.items->device : "");

	if (!*value.text && !uf_same(device, all.items[all.n - 1].device)) {
		UF_CEPH_WARN(
			v, .check = "ceph-device", .subject = value.key,
			.message = "ms_async_rdma_device_name is not set, so Ceph takes whichever "
				   "device is listed first",
			.evidence = UF_TEXT(v, "this host has %s", spell_all(v)),
			.remedy = "unifabric ceph config rdma");
		return false;
	}
	return add_port(v, UF_STACK_RDMA, value, device, UF_TEXT(v, "%s:%s", device, number),
			ports);
}

/* The public or the cluster network, as a filter that the daemon's address on it would match. */
struct network {
	const char *name;
	struct uf_ceph_value value;
	struct uf_filter filter;
};

/* Cuts "v2:10.0.0.1:3300/0" or "[v2:[fd00::1]:3300,v1:[fd00::1]:6789]" down to the address. */
static const char *bare_address(struct uf_arena *arena, const char *text)
{
	const char *vector = uf_after(text, "[v") ? text + 1 : text;

	text = uf_after(vector, "v1:") ?: uf_after(vector, "v2:") ?: uf_after(text, "any:") ?: text;
	if (*text == '[')
		return uf_strndup(arena, text + 1, strcspn(text + 1, "]"));
	return uf_strndup(arena, text, strcspn(text, strchr(text, '.') ? ":/,]" : "/,]"));
}

/* Returns false if the network is not known, or Ceph is left to choose. */
static bool find_network(struct uf_ceph_visit *v, bool cluster, struct network *network)
{
	struct uf_ceph_value address = uf_ceph_get(&v->arena, v->ceph, v->daemon,
						   cluster ? "cluster_addr" : "public_addr");
	bool exact = uf_or(address.text, NULL);
	struct uf_error err;

	*network = (struct network){
		.name = cluster ? "cluster" : "public",
		.value = exact ? address
			       : uf_ceph_ask(v, cluster ? "cluster_network" : "public_network"),
	};
	if (!uf_or(network->value.text, NULL))
		return false;

	const char *list =
		exact ? bare_address(&v->arena, address.text)
		      : uf_strings_join(&v->arena,
					uf_strings_split(&v->arena, network->value.text, ",; \t"),
					",");
	const char *filter = UF_TEXT(v, "cidr=%s", uf_or(list, ""));

	if (filter && !uf_filter_parse(&v->arena, filter, &network->filter, &err))
		return true;
	UF_CEPH_CANNOT_TELL(
		v, .check = "ceph-address", .subject = network->value.key,
		.message = UF_TEXT(v, "%s is not made of IP addresses", network->value.key),
		.evidence = uf_ceph_cite(v, network->value),
		.remedy = "Write it as in 10.0.0.1, or a network as in 10.0.0.0/24");
	return false;
}

static bool is_in(const struct network *network, const char *address)
{
	struct uf_nic_traits traits = { .addresses = { &address, 1, 1 } };

	return address && uf_filter_matches(&network->filter, &traits);
}

/* RoCE needs a GID for the address. InfiniBand has it on an IPoIB interface. */
static bool holds(const struct uf_machine *machine, const struct uf_rdma_port *port,
		  const struct network *network)
{
	UF_EACH (gid, port->gids)
		if (port->ethernet && is_in(network, gid->address))
			return true;
	if (port->ethernet && port->gids_read)
		return false;
	UF_EACH (netdev, machine->netdevs)
		UF_EACH (address, netdev->addresses)
			if (uf_strings_have(port->interfaces, netdev->name) &&
			    is_in(network, *address))
				return true;
	return false;
}

static bool check_address(struct uf_ceph_visit *v, enum uf_ceph_stack stack,
			  struct uf_ceph_value devices, struct uf_ceph_ports ports,
			  const struct network *network)
{
	const char *remedy =
		"Give one of those devices such an address; 'unifabric gids' lists theirs";

	UF_EACH (port, ports)
		if (holds(v->machine, *port, network))
			return true;
	UF_EACH (port, v->machine->ports)
		if (holds(v->machine, port, network))
			remedy = UF_TEXT(v, "%s, since that device has the address",
					 advise_port(v, stack, port));
	UF_CEPH_WARN(v, .check = "ceph-address", .subject = network->value.key,
		     .message = UF_TEXT(v, "No device in %s holds this host's %s address",
					devices.key, network->name),
		     .evidence = UF_TEXT(v, "%s and %s", uf_ceph_cite(v, network->value),
					 uf_ceph_cite(v, devices)),
		     .remedy = remedy);
	return false;
}

static bool same_gid(const char *a, const char *b)
{
	struct in6_addr first, second;

	return a && b && inet_pton(AF_INET6, a, &first) == 1 &&
	       inet_pton(AF_INET6, b, &second) == 1 && IN6_ARE_ADDR_EQUAL(&first, &second);
}

/* With no network to go by, any address will do that is not link-local. */
static bool fits(const struct uf_gid *gid, const struct network *network)
{
	return gid && uf_same(gid->type, UF_ROCE_V2) && gid->address &&
	       (network ? is_in(network, gid->address) : !uf_after(gid->address, "fe80:"));
}

/* Only a Ceph built on the vendor's experimental verbs looks for ms_async_rdma_local_gid. Others
 * take the index, so both are checked. */
static void check_gid(struct uf_ceph_visit *v, const struct uf_rdma_port *port,
		      const struct network *network)
{
	if (!port->ethernet || uf_ceph_is_true(uf_ceph_ask(v, "ms_async_rdma_cm").text))
		return;
	if (!port->gids_read) {
		UF_CEPH_CANNOT_TELL(v, .check = "ceph-gid", .subject = spell(v, port),
				    .message =
					    "The GID that Ceph is set to use could not be checked",
				    .evidence = "the port's GID table could not be read",
				    .remedy = "unifabric gids");
		return;
	}

	struct uf_ceph_value index = uf_ceph_ask(v, "ms_async_rdma_gid_idx");
	struct uf_ceph_value local = uf_ceph_ask(v, "ms_async_rdma_local_gid");
	const struct uf_gid *chosen = NULL, *right = NULL;
	bool local_fits = !uf_or(local.text, NULL);

	UF_EACH (gid, port->gids) {
		if (index.text && gid->index == strtol(index.text, NULL, 10))
			chosen = gid;
		if (!right && fits(gid, network))
			right = gid;
		local_fits |= same_gid(gid->gid, local.text) && fits(gid, network);
	}

	const char *otherwise = "Give the device an address, and see 'unifabric gids'";

	if (index.text && !fits(chosen, network))
		UF_CEPH_WARN(
			v, .check = "ceph-gid", .subject = index.key,
			.message = "ms_async_rdma_gid_idx is not the RoCE v2 GID of Ceph's address",
			.evidence = UF_TEXT(v, "that slot of %s has %s %s; %s", spell(v, port),
					    chosen ? uf_or(chosen->type, "a GID") : "no",
					    chosen ? uf_or(chosen->address, chosen->gid) : "GID",
					    uf_ceph_cite(v, index)),
			.remedy = right ? UF_TEXT(v, "Set %s = %d", index.key, right->index)
					: otherwise);
	if (!local_fits)
		UF_CEPH_WARN(v, .check = "ceph-gid", .subject = local.key,
			     .message = UF_TEXT(v, "%s is not the GID of Ceph's address on %s",
						local.key, spell(v, port)),
			     .evidence = uf_ceph_cite(v, local),
			     .remedy = right ? UF_TEXT(v, "Set %s = %s", local.key, right->gid)
					     : otherwise);
}

/* OSDs with no cluster network replicate over the public one. */
static void check_networks(struct uf_ceph_visit *v, enum uf_ceph_stack stack,
			   struct uf_ceph_value devices, struct uf_ceph_ports ports)
{
	struct network networks[2], *held = NULL;
	bool public = uf_ceph_network_uses(&v->arena, v->ceph, v->daemon, "ms_public_type", stack);
	bool cluster =
		uf_ceph_network_uses(&v->arena, v->ceph, v->daemon, "ms_cluster_type", stack);
	bool all_held = true;
	size_t n = 0;

	if (cluster && find_network(v, true, &networks[n]))
		n++;
	else if (cluster && networks[n].value.text)
	public = true;
	/* A client may reach the public network through a router. */
	if (public && !uf_same(v->daemon->name, UF_CEPH_CLIENT) &&
	    find_network(v, false, &networks[n]))
		n++;
	for (size_t i = 0; i < n; i++) {
		held = &networks[i];
		all_held &= check_address(v, stack, devices, ports, held);
	}
	if (stack == UF_STACK_RDMA && all_held && ports.n)
		check_gid(v, *ports.items, held);
}

void uf_ceph_check_devices(struct uf_ceph_visit *v, enum uf_ceph_stack stack)
{
	struct uf_ceph_value devices = uf_ceph_ask(v, uf_ceph_device_key(stack));
	struct uf_ceph_ports ports = { 0 };

	if (!v->machine) {
		UF_CEPH_CANNOT_TELL(v, .check = "ceph-device", .subject = devices.key,
				    .message = "Ceph's RDMA devices could not be checked",
				    .evidence = "this host's devices could not be read",
				    .remedy = "unifabric gids");
		return;
	}
	if (!v->machine->ports.n && !uf_or(devices.text, NULL)) {
		UF_CEPH_WARN(v, .check = "ceph-device", .subject = devices.key,
			     .message = "Ceph is set to use RDMA, but this host has no RDMA device",
			     .evidence = "sysfs lists none under class/infiniband",
			     .remedy = "Load the NIC's RDMA driver, as with: modprobe mlx5_ib");
		return;
	}
	if (!devices.text)
		return;

	bool complete = stack == UF_STACK_UCX ? choose_ucx_ports(v, devices, &ports)
					      : choose_rdma_port(v, devices, &ports);

	if (stack == UF_STACK_UCX)
		uf_ceph_check_ucx_transport(v, ports);
	else if (ports.n)
		uf_ceph_check_rdma_transport(v, *ports.items);
	if (complete && !v->daemon->maybe_elsewhere)
		check_networks(v, stack, devices, ports);
}

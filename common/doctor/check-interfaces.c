/* The GIDs and the MTU of an Ethernet NIC and of what is stacked on it. */
#include <fnmatch.h>
#include <inttypes.h>

#include "common/doctor/makers.h"
#include "common/doctor/nic-visit.h"

enum {
	HEADER = 14,
	TAG = 4,
	CHECKSUM = 4,
	STANDARD_MTU = 1500,
	FULL_ROCE_MTU = 4192, /* The kernel sets 96 bytes aside for RoCE's headers. */
};

/* Its only GID is the MAC address, followed by zeros. */
static bool is_iwarp(const struct uf_rdma_port *port)
{
	return port->gids.n == 1 &&
	       !fnmatch("*:0000:0000:0000:0000:0000", uf_or(port->gids.items->gid, ""), 0);
}

/* Any port under the interface will do: in an active-backup bond only one has the GIDs. */
static enum uf_truth has_gid(const struct uf_machine *machine, const char *interface,
			     const char *address)
{
	enum uf_truth found = UF_FALSE;

	UF_EACH (port, machine->ports) {
		if (!uf_strings_have(port->interfaces, interface))
			continue;
		if (uf_port_gid(port, interface, address))
			return UF_TRUE;
		if (!port->gids_read)
			found = UF_UNKNOWN;
	}
	return found;
}

static void report_no_gid(struct uf_nic_visit *v, const char *interface, struct uf_strings missing)
{
	const struct uf_rdma_port *port = v->end->port;
	const char *word = uf_shell_word(v->arena, interface);
	const char *address = uf_shell_word(v->arena, *missing.items);
	const char *remedy = "Turn RoCE v2 on in the NIC's driver or firmware";
	bool speaks_v2 = false;

	UF_EACH (gid, port->gids)
		speaks_v2 |= uf_same(gid->type, UF_ROCE_V2);
	if (speaks_v2)
		remedy = uf_sprintf(v->arena,
				    "If dmesg says that the GID table is full, remove addresses. "
				    "Then add this one anew, which cuts its connections and "
				    "routes: ip address del %s dev %s && ip address add %s dev %s",
				    address, word, address, word);
	else if (port->pci.address)
		remedy = uf_sprintf(v->arena, "%s. See: devlink dev param show pci/%s", remedy,
				    uf_shell_word(v->arena, port->pci.address));
	UF_NIC_SAY(v, UF_WARNING, .subject = interface,
		   .message = uf_sprintf(v->arena,
					 "An address of %s has no RoCE v2 GID, so RDMA cannot "
					 "use it",
					 interface),
		   .evidence = uf_sprintf(v->arena, "the GID table of %s has none for %s",
					  uf_nic_port_name(v, port),
					  uf_strings_join(v->arena, missing, ", ")),
		   .remedy = remedy);
}

static void report_unread_gids(struct uf_nic_visit *v, const char *subject)
{
	UF_NIC_CANNOT_TELL(v, .subject = subject,
			   .message = "Whether each address has a RoCE v2 GID is not known",
			   .evidence = "the GID table or the addresses could not be read",
			   .remedy = "unifabric gids");
}

/* Returns false if the interface is known to have no address. */
static bool check_gids_of(struct uf_nic_visit *v, const char *interface)
{
	const struct uf_netdev *netdev = uf_machine_netdev(v->machine, interface);
	struct uf_strings missing = { 0 };
	bool unknown = false;

	if (!netdev) {
		report_unread_gids(v, interface);
		return true;
	}
	UF_EACH (address, netdev->addresses) {
		enum uf_truth found = has_gid(v->machine, interface, *address);

		if (found == UF_FALSE)
			uf_strings_add(v->arena, &missing, *address);
		unknown |= found == UF_UNKNOWN;
	}
	if (missing.n)
		report_no_gid(v, interface, missing);
	else if (unknown)
		report_unread_gids(v, interface);
	return netdev->addresses.n;
}

void uf_check_gids(struct uf_nic_visit *v)
{
	bool addressed = false;

	if (is_iwarp(v->end->port))
		return;
	if (!v->end->nic) {
		report_unread_gids(v, v->end->name);
		return;
	}
	UF_EACH (interface, v->end->nic->seen.interfaces)
		addressed |= check_gids_of(v, *interface);
	if (!addressed)
		UF_NIC_SAY(v, UF_INFO, .message = "No address, and so no GID that can be routed",
			   .evidence = "neither it nor a bond or VLAN above it has one",
			   .remedy = "Give it an address, unless only pods or virtual functions "
				     "use it");
}

/* The interface with an address that sends the largest frames, or else the bond or the NIC. */
static const struct uf_netdev *largest_sender(const struct uf_machine *machine,
					      const struct uf_machine_nic *nic)
{
	const struct uf_netdev *largest = NULL;

	UF_EACH (interface, nic->seen.interfaces) {
		const struct uf_netdev *netdev = uf_machine_netdev(machine, *interface);

		if (netdev && netdev->addresses.n && (!largest || netdev->mtu >= largest->mtu))
			largest = netdev;
	}
	return largest ?: uf_machine_netdev(machine, uf_or(nic->seen.bond, nic->seen.name));
}

/* The checksum is left out, as some switches do that count the header, and some let a tag pass on
 * top of what they announce. */
static enum uf_truth fits(const struct uf_machine_nic *nic, const struct uf_netdev *sender)
{
	enum uf_truth counts_header = uf_switch_counts_header(nic->seen.neighbor.description);
	int64_t room = nic->neighbor_frame_size - sender->mtu;

	if (room < (counts_header == UF_TRUE ? HEADER : 0))
		return UF_FALSE;
	if (counts_header == UF_FALSE || room >= HEADER + TAG * uf_nic_may_tag(nic, sender->name))
		return UF_TRUE;
	/* No switch drops standard frames. */
	return sender->mtu <= STANDARD_MTU ? UF_TRUE : UF_UNKNOWN;
}

static int64_t safe_mtu(const struct uf_machine_nic *nic)
{
	int64_t size = nic->neighbor_frame_size;

	if (uf_switch_counts_header(nic->seen.neighbor.description) == UF_FALSE)
		return size;
	return MAX(size - HEADER - TAG - CHECKSUM, MIN(size, STANDARD_MTU));
}

static void compare_mtu(struct uf_nic_visit *v, const struct uf_netdev *sender)
{
	const struct uf_machine_nic *nic = v->end->nic;
	enum uf_truth passes = fits(nic, sender);
	const char *sizes = uf_sprintf(
		v->arena, "the MTU is %" PRId64 ", and the switch announces frames of %" PRId64,
		sender->mtu, nic->neighbor_frame_size);

	if (passes == UF_FALSE)
		UF_NIC_SAY(v, UF_WARNING,
			   .message = uf_sprintf(v->arena,
						 "%s sends larger frames than its switch takes: %s",
						 nic->seen.name, sizes),
			   .evidence = uf_sprintf(v->arena, "the MTU of %s, and LLDP from %s",
						  sender->name, uf_nic_switch_port(v, nic)),
			   .remedy = uf_sprintf(v->arena,
						"Raise the MTU of the switch port, or: ip link set "
						"dev %s mtu %" PRId64,
						uf_shell_word(v->arena, sender->name),
						safe_mtu(nic)));
	else if (passes == UF_UNKNOWN)
		UF_NIC_CANNOT_TELL(v,
				   .message = "Full frames fit only if the switch leaves headers "
					      "out of the size that it announces",
				   .evidence = sizes,
				   .remedy = uf_sprintf(v->arena, "ping -M do -s %" PRId64 " PEER",
							sender->mtu - 28));
	else if (sender->mtu < FULL_ROCE_MTU && safe_mtu(nic) >= FULL_ROCE_MTU)
		UF_NIC_SAY(v, UF_INFO,
			   .message = "The MTU keeps RoCE's packets below 4096 bytes, though the "
				      "switch takes those",
			   .evidence = sizes,
			   .remedy = "For more throughput, set an MTU of 4200 or more on every "
				     "host and switch of this network");
}

void uf_check_mtu(struct uf_nic_visit *v)
{
	const char *unknown = "Whether the MTU fits the switch is not known";

	if (!uf_nic_needs_switch(v, unknown))
		return;

	const struct uf_netdev *sender = largest_sender(v->machine, v->end->nic);

	if (!sender || sender->mtu <= 0)
		UF_NIC_CANNOT_TELL(v, .message = unknown, .evidence = "the MTU could not be read",
				   .remedy = "ip link show");
	else if (v->end->nic->neighbor_frame_size <= 0)
		UF_NIC_CANNOT_TELL(v, .message = unknown,
				   .evidence = "the switch announces no frame size",
				   .remedy = "Let it send LLDP's 802.3 Maximum Frame Size TLV");
	else
		compare_mtu(v, sender);
}

/* Whether a NIC has a link, how fast, and to which switch. */
#include "common/doctor/nic-visit.h"

static const char *port_state(struct uf_nic_visit *v)
{
	const struct uf_rdma_port *port = v->end->port;

	return uf_sprintf(v->arena, "the RDMA port's state is %s, and its physical state %s",
			  uf_or(port->state, "not known"),
			  uf_or(port->physical_state, "not known"));
}

/* A host cannot tell a dead cable from none, so it goes by whether somebody set the port up. */
static void report_down(struct uf_nic_visit *v)
{
	const struct uf_machine_nic *nic = v->end->nic;
	const struct uf_rdma_port *port = v->end->port;
	const char *evidence = nic ? "it has no carrier" : port_state(v);
	const char *word = uf_shell_word(v->arena, nic ? nic->seen.name : port->device);
	const char *use = NULL;

	if (nic && nic->seen.bond)
		use = uf_sprintf(v->arena, "is a member of %s", nic->seen.bond);
	else if (uf_nic_has_address(v, nic ? nic->seen.interfaces : port->interfaces))
		use = "has an address";
	if (!use) {
		UF_NIC_SAY(v, UF_INFO,
			   .message = "No link and no address, which is no fault in a spare port",
			   .evidence = evidence,
			   .remedy = "If it should be in use, check its cable and its switch port");
		return;
	}
	UF_NIC_SAY(
		v, UF_MINOR,
		.message = uf_sprintf(v->arena, "%s %s, but has no link", v->end->name, use),
		.evidence = evidence,
		.remedy = uf_sprintf(
			v->arena, "Check its cable and its switch port, %s",
			nic ? uf_sprintf(v->arena, "after: ip link set dev %s up", word)
			    : uf_sprintf(v->arena, "and watch: ibstat %s %d", word, port->number)));
}

void uf_check_link(struct uf_nic_visit *v)
{
	const struct uf_rdma_port *port = v->end->port;
	const char *word = uf_shell_word(v->arena, port->device);

	if (v->end->down)
		report_down(v);
	else if (!port->state)
		UF_NIC_CANNOT_TELL(v, .message = "Whether the RDMA port is active is not known",
				   .evidence = "sysfs has no state for it",
				   .remedy = "rdma link show");
	else if (uf_after(port->state, "ACTIVE"))
		return;
	else if (port->ethernet)
		UF_NIC_SAY(v, UF_MINOR,
			   .message = uf_sprintf(v->arena, "%s has a link, but %s is not active",
						 v->end->name, port->device),
			   .evidence = port_state(v),
			   .remedy = uf_sprintf(v->arena,
						"Bring up its bond, if it has one, and read the "
						"driver's log: dmesg | grep -F -e %s",
						uf_shell_word(v->arena, uf_or(port->pci.address,
									      port->device))));
	else
		UF_NIC_SAY(
			v, UF_MINOR,
			.message = uf_sprintf(v->arena,
					      "%s has a link, but no subnet manager has set it up",
					      v->end->name),
			.evidence = port_state(v),
			.remedy = uf_sprintf(v->arena,
					     "Start one on this fabric (systemctl start "
					     "opensm), unless this finds one: sminfo -C %s -P %d",
					     word, port->number));
}

void uf_check_neighbor(struct uf_nic_visit *v)
{
	const struct uf_machine_nic *nic = v->end->nic;
	const char *unknown = "The switch is not known";
	const char *word = uf_shell_word(v->arena, v->end->name);

	if (!nic)
		UF_NIC_CANNOT_TELL(v, .message = unknown,
				   .evidence = "sysfs names no network interface for the port",
				   .remedy = "Run this in the host's network namespace");
	else if (nic->seen.neighbor.switch_id)
		return;
	else if (v->machine->lldpd_problem || nic->watched == UF_UNKNOWN)
		UF_NIC_CANNOT_TELL(v, .message = unknown,
				   .evidence =
					   uf_or(v->machine->lldpd_problem, "lldpd was not asked"),
				   .remedy = "lldpcli show neighbors");
	else if (nic->watched == UF_FALSE)
		UF_NIC_SAY(v, UF_WARNING,
			   .message = uf_sprintf(v->arena, "lldpd does not listen on %s",
						 v->end->name),
			   .evidence = "it is not among lldpd's interfaces",
			   .remedy = uf_sprintf(
				   v->arena,
				   "Add it to the PATTERN that 'lldpcli show configuration' "
				   "prints: lldpcli configure system interface pattern PATTERN,%s",
				   word));
	else
		UF_NIC_SAY(v, UF_WARNING,
			   .message = uf_sprintf(v->arena, "%s has a link, but hears no switch",
						 v->end->name),
			   .evidence = "lldpd listens on it, and lists no switch there",
			   .remedy = uf_sprintf(
				   v->arena,
				   "Let the switch port send LLDP. If lldpd has just started, wait "
				   "30 s. To see what arrives: tcpdump -v -i %s ether proto 0x88cc",
				   word));
}

/* How the ends of the same role and link layer compare with the one that is looked at. */
struct peers {
	size_t faster, not_faster, silent; /* Those of the same model. */
	struct uf_strings speeds;	   /* Of all that are faster. */
};

static const char *gigabits(struct uf_nic_visit *v, int64_t mbps)
{
	return uf_sprintf(v->arena, "%g Gb/s", (double)mbps / 1000);
}

static struct peers compare_with_peers(struct uf_nic_visit *v)
{
	const struct uf_nic_end *end = v->end;
	struct peers peers = { 0 };

	UF_EACH (peer, v->ends) {
		/* The rate of an Ethernet port whose NICs are not known may be a bond's. */
		if (peer == end || peer->role != end->role || !peer->nic != !end->nic ||
		    peer->port->ethernet != end->port->ethernet)
			continue;
		if (peer->speed_mbps > end->speed_mbps)
			uf_strings_add(v->arena, &peers.speeds,
				       uf_sprintf(v->arena, "%s runs at %s", peer->name,
						  gigabits(v, peer->speed_mbps)));
		if (!uf_same(peer->port->hca_type, end->port->hca_type) ||
		    !uf_same(peer->port->board_id, end->port->board_id))
			continue;
		if (peer->speed_mbps <= 0)
			peers.silent++;
		else if (peer->speed_mbps > end->speed_mbps)
			peers.faster++;
		else
			peers.not_faster++;
	}
	return peers;
}

/* Being slower is a fault when half of the like NICs are faster. A pulled cable must not tip that
 * vote, so it has to be won by one more while a peer is down, and is unknown when it is not. */
void uf_check_speed(struct uf_nic_visit *v)
{
	const struct uf_nic_end *end = v->end;
	const char *unknown = "The speed could not be compared with that of its peers";
	const char *tool = end->port->ethernet ? "ethtool" : "ibstat";
	struct peers peers = compare_with_peers(v);
	const char *speed = gigabits(v, end->speed_mbps);
	const char *faster = uf_strings_join(v->arena, peers.speeds, ", ");

	if (end->speed_mbps <= 0)
		UF_NIC_CANNOT_TELL(v, .message = unknown, .evidence = "the driver gives no speed",
				   .remedy = uf_sprintf(v->arena, "Ask %s", tool));
	else if (peers.faster > peers.not_faster + (peers.silent > 0))
		UF_NIC_SAY(
			v, UF_WARNING,
			.message = uf_sprintf(v->arena, "%s runs at %s, slower than its peers",
					      end->name, speed),
			.evidence = faster,
			.remedy = uf_sprintf(
				v->arena,
				"Reseat or replace its cable, check the speed of "
				"its switch port, and watch: %s %s",
				tool,
				uf_shell_word(v->arena, end->nic ? end->name : end->port->device)));
	else if (peers.silent && (peers.faster || !peers.not_faster))
		UF_NIC_CANNOT_TELL(v, .message = unknown,
				   .evidence = uf_sprintf(v->arena,
							  "it runs at %s, and too few NICs of its "
							  "model have a link",
							  speed),
				   .remedy = uf_sprintf(v->arena, "Ask %s", tool));
	else if (peers.speeds.n)
		UF_NIC_SAY(v, UF_INFO,
			   .message = uf_sprintf(v->arena,
						 "Runs at %s, while a few NICs, or those of "
						 "another model, are faster",
						 speed),
			   .evidence = faster,
			   .remedy = "If they serve different networks, tell them apart with the "
				     "GPU and storage filters");
}

/* Some switches send a chassis ID for each port. */
static bool is_same_switch(const struct uf_neighbor *a, const struct uf_neighbor *b)
{
	return uf_same(a->switch_id, b->switch_id) ||
	       (a->hostname && a->mgmt_ip && uf_same(a->hostname, b->hostname) &&
		uf_same(a->mgmt_ip, b->mgmt_ip));
}

void uf_check_bond(struct uf_nic_visit *v)
{
	const char *bond = v->end->nic ? v->end->nic->seen.bond : NULL;
	const struct uf_neighbor *first = NULL;
	struct uf_strings cables = { 0 }, unheard = { 0 };

	UF_EACH (member, v->machine->nics) {
		const struct uf_seen_nic *seen = &member->seen;

		if (!bond || !uf_same(seen->bond, bond))
			continue;
		if (!seen->carrier || !seen->neighbor.switch_id) {
			uf_strings_add(v->arena, &unheard, seen->name);
			continue;
		}
		first = first ?: &seen->neighbor;
		if (!is_same_switch(first, &seen->neighbor))
			return;
		uf_strings_add(v->arena, &cables,
			       uf_sprintf(v->arena, "%s is on %s", seen->name,
					  uf_nic_switch_port(v, member)));
	}
	if (cables.n + unheard.n < 2)
		return;
	if (unheard.n)
		UF_NIC_CANNOT_TELL(v, .subject = bond,
				   .message = "Whether the members share one switch is not known",
				   .evidence = uf_sprintf(v->arena, "no switch is heard on %s",
							  uf_strings_join(v->arena, unheard, ", ")),
				   .remedy = "See what the checks 'link' and 'neighbor' say");
	else
		UF_NIC_SAY(v, UF_WARNING, .subject = bond,
			   .message = uf_sprintf(v->arena,
						 "The members of %s share one switch, so the bond "
						 "fails when that does",
						 bond),
			   .evidence = uf_strings_join(v->arena, cables, ", "),
			   .remedy = "Move one cable to a second switch. With LACP, the two "
				     "switches must be an MLAG pair or multihomed by EVPN");
}

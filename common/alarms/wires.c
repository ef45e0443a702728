#include "common/alarms/wires.h"

#include <strings.h>

#include "common/base/text.h"

int uf_end_compare(const struct uf_end *a, const struct uf_end *b)
{
	return uf_text_compare(a->id, b->id)
		       ?: uf_text_compare(a->device, b->device)
				  ?: uf_text_compare_natural(a->port, b->port);
}

struct uf_end uf_witness_end(const struct uf_witness *witness, const char *port)
{
	return (struct uf_end){ uf_witness_name(witness),
				witness->kind == UF_WITNESS_SWITCH ? witness->key : NULL, port };
}

static const struct uf_port *port_named(const struct uf_witness *device, const char *name)
{
	UF_EACH (port, device->device->status.ports)
		if (name && uf_same(port->name, name))
			return port;
	return NULL;
}

static const struct uf_port *port_heard(const struct uf_witness *device, const struct uf_peer *peer)
{
	return port_named(device, peer->port_id) ?: port_named(device, peer->port_name);
}

/* A switch may hear a host under its short name or its full one, in any letter case. */
static bool hears_host(const struct uf_port *port, const char *host)
{
	const char *heard = uf_or(port->peer.sys_name, "");
	size_t length = strcspn(host, ".");

	return strcspn(heard, ".") == length && !strncasecmp(heard, host, length);
}

static const struct uf_port *port_of_nic(const struct uf_tie *tie)
{
	const struct uf_port *named = port_named(tie->far, tie->nic->neighbor.port);

	/* Another host may have taken the port of a NIC that is down. */
	if (named && (named->state == tie->nic->state || !named->peer.sys_name ||
		      tie->nic->state == UF_UP || hears_host(named, tie->near->key)))
		return named;
	UF_EACH (port, tie->far->device->status.ports)
		if (hears_host(port, tie->near->key) &&
		    (uf_same(port->peer.port_id, tie->nic->name) ||
		     uf_same(port->peer.port_name, tie->nic->name)))
			return port;
	return NULL;
}

/* Where both switches advertise aliases, as SONiC does, parallel cables are paired in their order.
 */
static const struct uf_port *port_of_port(const struct uf_tie *tie)
{
	const struct uf_port *found = port_heard(tie->far, &tie->port->peer);
	size_t earlier = 0;

	if (found)
		return found;
	for (const struct uf_tie *other = tie->near->ties.items; other < tie; other++)
		earlier += other->far == tie->far;
	UF_EACH (back, tie->far->ties) {
		const struct uf_port *ours =
			back->far == tie->near ? port_heard(tie->near, &back->port->peer) : NULL;

		if (ours == tie->port || (back->far == tie->near && !ours && !earlier--))
			return back->port;
	}
	return NULL;
}

const struct uf_port *uf_tie_far_port(const struct uf_tie *tie)
{
	if (!tie->far->object)
		return NULL;
	return tie->nic ? port_of_nic(tie) : port_of_port(tie);
}

/* A port that is down remembers its neighbour, which may have another cable by now. */
static bool was_replugged(const struct uf_roster *roster, const struct uf_tie *tie,
			  const struct uf_port *far)
{
	if (tie->nic || tie->port->state != UF_DOWN || far->state != UF_UP || !far->peer.id)
		return false;
	return !uf_same(uf_roster_switch_key(roster, far->peer.id), tie->near->key) ||
	       (port_heard(tie->near, &far->peer) ?: tie->port) != tie->port;
}

bool uf_tie_is_plainly_up(const struct uf_tie *tie)
{
	return (tie->nic ? tie->nic->state : tie->port->state) == UF_UP &&
	       !(tie->far->object && uf_same(uf_witness_fabric(tie->far), UF_ETHERNET));
}

bool uf_tie_computes(const struct uf_tie *tie)
{
	if (tie->nic)
		UF_EACH (nic, tie->near->host->facts.compute)
			if (nic == tie->nic)
				return true;
	return false;
}

/* An end that is in sight overrules one that is not. Between equals, down wins. */
static void hear_far_end(struct uf_wire *wire, enum uf_link_state state, bool blind)
{
	if (!state)
		return;
	if (wire->blind == blind ? state == UF_DOWN : wire->blind)
		wire->state = state;
	wire->blind &= blind;
}

static size_t put_in_order(struct uf_wire *wire)
{
	const struct uf_wire was = *wire;

	if (!(was.ends[1].device || was.ends[1].id) ||
	    uf_end_compare(&was.ends[0], &was.ends[1]) <= 0)
		return 0;
	for (size_t i = 0; i < 2; i++) {
		wire->ends[i] = was.ends[1 - i];
		wire->devices[i] = was.devices[1 - i];
	}
	return 1;
}

struct uf_wire uf_wire_of_tie(const struct uf_roster *roster, const struct uf_tie *tie)
{
	const struct uf_nic *nic = tie->nic;
	const char *fabric = nic ? uf_or(nic->fabric, UF_ETHERNET) : uf_witness_fabric(tie->near);
	const char *heard = nic ? nic->neighbor.port
				: uf_or(tie->port->peer.port_name, tie->port->peer.port_id);
	/* On InfiniBand one source tells of both ends, by the same names. */
	const struct uf_port *far = uf_same(fabric, UF_ETHERNET) ? uf_tie_far_port(tie) : NULL;
	struct uf_wire wire = {
		.fabric = fabric,
		.ends = { uf_witness_end(tie->near, nic ? nic->name : tie->port->name),
			  uf_witness_end(tie->far, far ? far->name : heard) },
		.devices = { tie->near, tie->far },
		.computes = uf_tie_computes(tie),
		.state = nic ? nic->state : tie->port->state,
		.blind = uf_witness_is_blind(roster, tie->near, fabric),
	};

	if (far && was_replugged(roster, tie, far))
		wire.state = 0;
	else if (far)
		hear_far_end(&wire, far->state, uf_witness_is_blind(roster, tie->far, fabric));
	put_in_order(&wire);
	return wire;
}

const struct uf_tie *uf_tie_at(const struct uf_witness *witness, const char *port)
{
	const struct uf_tie *found = NULL;

	if (!witness || !port)
		return NULL;
	UF_EACH (tie, witness->ties)
		if (uf_same(tie->nic ? tie->nic->name : tie->port->name, port))
			return tie;

	const struct uf_port *own = witness->kind == UF_WITNESS_SWITCH && witness->object
					    ? port_named(witness, port)
					    : NULL;

	for (const struct uf_tie *tie = witness->hearers; tie; tie = tie->next) {
		if (!tie->nic || !(uf_same(tie->nic->neighbor.port, port) ||
				   (own && hears_host(own, tie->near->key))))
			continue;
		if (own && port_of_nic(tie) != own)
			continue;
		/* Several NICs may remember one port. */
		if (!found || (UF_ORDER(tie->nic->state, found->nic->state)
				       ?: strcmp(tie->near->key, found->near->key)) < 0)
			found = tie;
	}
	return found;
}

struct uf_wire uf_wire_between(const struct uf_roster *roster, const char *fabric, struct uf_end at,
			       struct uf_end peer, size_t *index)
{
	struct uf_witness *near = uf_roster_find_end(roster, &at);
	struct uf_witness *far = uf_roster_find_end(roster, &peer);
	const struct uf_tie *tie = uf_tie_at(near, at.port);
	struct uf_wire wire = { fabric, { at, peer }, .devices = { near, far } };

	if (!tie) {
		*index = put_in_order(&wire);
		return wire;
	}
	wire = uf_wire_of_tie(roster, tie);
	*index = wire.devices[0] != near ||
		 (wire.devices[1] == near && uf_same(wire.ends[1].port, at.port));
	return wire;
}

struct uf_witness *uf_wire_dead_switch(const struct uf_wire *wire)
{
	for (size_t i = 0; i < 2; i++)
		if (wire->devices[i] && wire->devices[i]->kind == UF_WITNESS_SWITCH &&
		    wire->devices[i]->plight.down)
			return wire->devices[i];
	return NULL;
}

bool uf_wire_is_maintained(const struct uf_roster *roster, const struct uf_wire *wire)
{
	for (size_t i = 0; i < 2; i++)
		if ((wire->devices[i] && wire->devices[i]->plight.maintained) ||
		    uf_quiet_has(&roster->quiet, wire->ends[i]))
			return true;
	return uf_fabric_is_maintained(roster, wire->fabric);
}

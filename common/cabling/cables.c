#include "common/cabling/cables.h"

#include <string.h>

#include "common/base/text.h"
#include "common/infiniband/description.h"
#include "common/model/names.h"

/* One port of a SwitchEndpoint. */
struct socket {
	const struct uf_port *port;
	struct box *box, *far; /* 'far' is the switch that it hears, if any. */
	struct uf_cable *cable;
	bool has_nic;
};

struct box {
	struct uf_cabled_switch device; /* First, so that each converts to the other. */
	struct sockets UF_LIST(struct socket) sockets;
	bool stale;
};

struct builder {
	struct uf_arena *arena;
	const struct uf_cabling_input *input;
	struct uf_cabling cabling;
	struct uf_map by_name;	/* Ethernet SwitchEndpoints, or NULL where several have the name. */
	struct uf_map by_heard; /* Ethernet sockets, by the host and NIC that they hear. */
	struct UF_LIST(struct uf_cable) unmatched; /* Those of NICs whose socket is not known. */
};

static bool is_ethernet(const char *fabric)
{
	return uf_same(fabric, UF_ETHERNET);
}

/* Some switches send a chassis ID for each port, so that only the name tells which they are. */
static struct box *find_box(struct builder *builder, const char *fabric, const char *id,
			    const char *name)
{
	struct box *box = uf_map_get(&builder->cabling.by_id, id);

	if (!box && is_ethernet(fabric) && (box = uf_map_get(&builder->by_name, name)))
		uf_map_set(builder->arena, &builder->cabling.by_id, id, box);
	return box;
}

static struct box *add_box(struct builder *builder, const char *fabric, const char *id,
			   const char *name)
{
	struct box *box = id ? UF_NEW(builder->arena, struct box, 1) : NULL;

	if (!box)
		return NULL;
	box->device = (struct uf_cabled_switch){ id, uf_or(name, id), .fabric = fabric };
	uf_map_set(builder->arena, &builder->cabling.by_id, id, box);
	UF_APPEND(builder->arena, &builder->cabling.switches, &box->device);
	return box;
}

static struct box *heard_box(struct builder *builder, const char *fabric, const char *id,
			     const char *name)
{
	return find_box(builder, fabric, id, name)
		       ?: add_box(builder, fabric, id,
				  uf_is_factory_system_name(name) ? NULL : name);
}

static void add_endpoint(struct builder *builder, const struct uf_switch *endpoint)
{
	const struct uf_switch_status *status = &endpoint->status;
	const char *fabric = uf_or(status->fabric, UF_ETHERNET);
	bool ethernet = is_ethernet(fabric);
	bool named = !ethernet || !uf_is_factory_system_name(status->name);

	if (uf_cabling_find(&builder->cabling, status->switch_id))
		return; /* Two SwitchEndpoints may follow one switch. */

	struct box *box = add_box(builder, fabric, status->switch_id, named ? status->name : NULL);

	if (!box)
		return;
	box->device.endpoint = endpoint;
	box->device.tier = endpoint->verdict.tier;
	box->stale = uf_strings_have(builder->input->stale_fabrics, fabric) ||
		     (builder->input->switches_unfollowed && uf_is_gnmi_switch(endpoint)) ||
		     (ethernet && !uf_condition_holds(status->conditions, UF_CONNECTED));
	UF_RESERVE(builder->arena, &box->sockets, status->ports.n);
	UF_EACH (port, status->ports)
		UF_APPEND(builder->arena, &box->sockets, { .port = port, .box = box });
	if (ethernet && named)
		uf_map_set(builder->arena, &builder->by_name, status->name,
			   uf_map_find(&builder->by_name, status->name) ? NULL : box);
}

static struct socket *find_socket(const struct box *box, const char *name)
{
	UF_EACH (socket, box->sockets)
		if (name && uf_same(socket->port->name, name))
			return socket;
	return NULL;
}

/* Returns the socket that this one hears, if its switch calls it what it advertises. */
static struct socket *far_socket(const struct socket *socket)
{
	const struct uf_peer *peer = &socket->port->peer;

	if (!socket->far)
		return NULL;
	return find_socket(socket->far, peer->port_id) ?: find_socket(socket->far, peer->port_name);
}

/* A port ID that is an address or an index means nothing to whoever looks for the port. */
static const char *heard_port(const struct uf_peer *peer)
{
	const char *id = uf_or(peer->port_id, "");
	bool opaque = !id[strspn(id, "0123456789")] || uf_after(id, "0x") ||
		      (strchr(id, ':') && !id[strspn(id, "0123456789abcdefABCDEF:")]);

	return opaque ? uf_or(peer->port_name, peer->port_id) : id;
}

static struct uf_cable_end switch_end(const struct box *box, const char *port)
{
	return (struct uf_cable_end){ box->device.name, port, box->device.id,
				      .kind = UF_PEER_SWITCH, .at = &box->device };
}

static struct uf_cable_end other_end(struct builder *builder, const struct socket *socket)
{
	const struct uf_peer *peer = &socket->port->peer;
	const char *name = peer->sys_name;
	bool named = name && (is_ethernet(socket->box->device.fabric) ||
			      uf_ib_peer_has_host(builder->arena, peer));

	return (struct uf_cable_end){ named ? name : peer->id, heard_port(peer), peer->id,
				      named ? NULL : name, .kind = peer->kind };
}

static struct uf_cable *add_cable(struct builder *builder, struct uf_cable cable)
{
	struct uf_cable *added = UF_NEW(builder->arena, struct uf_cable, 1);

	if (added) {
		*added = cable;
		UF_APPEND(builder->arena, &builder->cabling.cables, added);
	}
	return added;
}

/* Adds what a second end says. One that is current overrules one that is stale. */
static void confirm(struct uf_cable *cable, enum uf_link_state state, bool stale)
{
	if (cable->stale == stale ? state == UF_DOWN : cable->stale)
		cable->state = state ?: cable->state;
	cable->stale &= stale;
}

static void plug(struct socket *socket, struct uf_cable *cable)
{
	if (!cable)
		return;
	socket->cable = cable;
	cable->width = cable->width ?: socket->port->width;
	cable->speed = cable->speed ?: socket->port->speed;
	confirm(cable, socket->port->state, socket->box->stale);
}

static void add_socket_cable(struct builder *builder, struct socket *socket, struct uf_cable_end b)
{
	plug(socket, add_cable(builder, (struct uf_cable){
						.fabric = socket->box->device.fabric,
						.a = switch_end(socket->box, socket->port->name),
						.b = b,
						.state = socket->port->state ?: UF_DOWN,
						.stale = socket->box->stale,
					}));
}

static bool hears_nothing(const struct socket *socket)
{
	return !socket->port->peer.id && !socket->port->peer.sys_name;
}

/* A switch may hear a host under its short name or its full one, in any letter case. */
static const char *heard_key(struct builder *builder, const char *host, const char *nic)
{
	if (!host || !nic)
		return NULL;
	return uf_lower(uf_sprintf(builder->arena, "%.*s %s", (int)strcspn(host, "."), host, nic));
}

static void identify_peer(struct builder *builder, struct socket *socket)
{
	const struct uf_peer *peer = &socket->port->peer;
	const char *fabric = socket->box->device.fabric;

	if (peer->kind == UF_PEER_SWITCH)
		socket->far = heard_box(builder, fabric, peer->id, peer->sys_name);
	if (socket->far || hears_nothing(socket))
		return;
	add_socket_cable(builder, socket, other_end(builder, socket));
	if (is_ethernet(fabric))
		uf_map_set(builder->arena, &builder->by_heard,
			   heard_key(builder, peer->sys_name, heard_port(peer)), socket);
}

/* The far end may have been recabled since, and then has a cable of its own. */
static void join_by_port(struct builder *builder, struct socket *socket)
{
	struct socket *far = socket->cable ? NULL : far_socket(socket);

	if (!far)
		return;
	add_socket_cable(builder, socket, switch_end(far->box, far->port->name));
	if (!far->cable && (hears_nothing(far) ||
			    (far->far == socket->box && (far_socket(far) ?: socket) == socket)))
		plug(far, socket->cable);
}

/* Both ends may advertise aliases, as SONiC does. Which of several parallel cables is which is then
 * unknown, so each is told as one switch sees it, and stands for one that the other sees. */
static void join_by_switch(struct builder *builder, struct socket *socket)
{
	if (socket->cable || !socket->far)
		return;
	add_socket_cable(builder, socket, switch_end(socket->far, heard_port(&socket->port->peer)));
	UF_EACH (far, socket->far->sockets)
		if (!far->cable && far->far == socket->box) {
			far->cable = socket->cable;
			break;
		}
}

static void visit_sockets(struct builder *builder, void (*visit)(struct builder *, struct socket *))
{
	for (size_t i = 0; i < builder->cabling.switches.n; i++)
		UF_EACH (socket, ((struct box *)builder->cabling.switches.items[i])->sockets)
			visit(builder, socket);
}

/* A port that is up is not the end of a NIC's dead cable if it hears another host, and the other
 * way round. */
static bool may_share(struct builder *builder, const struct socket *socket,
		      const struct uf_host *host, const struct uf_nic *nic)
{
	if (socket->has_nic || (socket->cable && socket->cable->b.at))
		return false;
	return socket->port->state == nic->state || !socket->port->peer.sys_name ||
	       uf_same(heard_key(builder, socket->port->peer.sys_name, ""),
		       heard_key(builder, host->meta.name, ""));
}

static struct socket *socket_of_nic(struct builder *builder, const struct box *box,
				    const struct uf_host *host, const struct uf_nic *nic)
{
	struct socket *socket = box ? find_socket(box, nic->neighbor.port) : NULL;

	if (!socket && is_ethernet(nic->fabric))
		socket = uf_map_get(&builder->by_heard,
				    heard_key(builder, host->meta.name, nic->name));
	return socket && (!box || socket->box == box) && may_share(builder, socket, host, nic)
		       ? socket
		       : NULL;
}

static bool is_stale(const struct builder *builder, const struct uf_host *host,
		     const struct uf_nic *nic)
{
	return uf_strings_have(builder->input->stale_fabrics, nic->fabric) ||
	       (is_ethernet(nic->fabric) &&
		(nic->lldp != UF_LLDP_FINE ||
		 uf_condition_holds(host->verdict.conditions, UF_STALE)));
}

static void add_nic(struct builder *builder, const struct uf_host *host, const struct uf_nic *nic)
{
	const struct uf_neighbor *neighbor = &nic->neighbor;
	const char *fabric = uf_or(nic->fabric, UF_ETHERNET);
	struct box *box = heard_box(builder, fabric, neighbor->switch_id, neighbor->hostname);
	struct socket *socket = socket_of_nic(builder, box, host, nic);
	struct uf_cable_end end = { host->meta.name, nic->name, .kind = UF_PEER_HOST };
	bool stale = is_stale(builder, host, nic);

	if (box && !box->device.endpoint)
		box->device.tier = 1;
	if (socket && !socket->cable)
		add_socket_cable(builder, socket, end);
	if (socket && socket->cable) {
		socket->has_nic = true;
		end.id = socket->cable->b.id;
		socket->cable->b = end;
		confirm(socket->cable, nic->state, stale);
	} else if (box) {
		UF_APPEND(builder->arena, &builder->unmatched,
			  { fabric, .a = switch_end(box, neighbor->port), .b = end,
			    .state = nic->state ?: UF_DOWN, .stale = stale });
	} else {
		builder->cabling.silent_nics += nic->state == UF_UP;
	}
}

static void add_nics(struct builder *builder, bool up)
{
	UF_EACH (host, builder->input->hosts) {
		UF_EACH (nic, host->facts.compute)
			if ((nic->state == UF_UP) == up)
				add_nic(builder, host, nic);
		UF_EACH (nic, host->facts.storage)
			if ((nic->state == UF_UP) == up)
				add_nic(builder, host, nic);
	}
}

/* A port that hears nothing might be the NIC's, and then one that hears a name need not be. */
static bool may_be_cable(const struct socket *socket, const struct uf_cable *cable, bool all_hear)
{
	const struct uf_peer *peer = &socket->port->peer;

	if (!socket->cable || socket->has_nic || socket->far || socket->port->state != cable->state)
		return false;
	return uf_is_factory_system_name(peer->sys_name) ||
	       (all_hear && uf_same(heard_port(peer), cable->b.port));
}

/* A host may hear an alias and itself be heard as "localhost". Then too the cable is told as one
 * end sees it, and stands for one that the other sees. */
static void add_unmatched(struct builder *builder, struct uf_cable cable)
{
	const struct box *box = (const struct box *)cable.a.at;
	bool by_alias = !find_socket(box, cable.a.port), all_hear = true;
	struct socket *taken = NULL;

	UF_EACH (socket, box->sockets)
		all_hear &= socket->cable || socket->port->state != UF_UP;
	UF_EACH (socket, box->sockets)
		if (by_alias && !taken && may_be_cable(socket, &cable, all_hear))
			taken = socket;
	if (!taken) {
		add_cable(builder, cable);
		return;
	}
	cable.speed = taken->port->speed;
	UF_EACH (socket, box->sockets)
		if (socket->cable && !socket->far && !uf_same(socket->port->speed, cable.speed))
			cable.speed = NULL;
	taken->has_nic = true;
	*taken->cable = cable;
}

static void add_neighbor(struct builder *builder, const struct uf_cabled_switch *near,
			 const struct uf_cabled_switch *far)
{
	struct uf_cabled_switch *device = (struct uf_cabled_switch *)near;

	UF_APPEND(builder->arena, &device->neighbors, (struct uf_cabled_switch *)far);
	if (!near->endpoint && !near->tier && far->tier == 1)
		device->tier = 2;
}

static int compare_ends(const struct uf_cable_end *a, const struct uf_cable_end *b)
{
	int order = a->at && b->at ? UF_ORDER(a->at->index, b->at->index)
				   : uf_text_compare_natural(a->device, b->device);

	return order ?: uf_text_compare_natural(a->port, b->port);
}

static void orient(struct uf_cable *cable)
{
	struct uf_cable_end a = cable->a, b = cable->b;

	if (b.at && (UF_ORDER(a.at->tier, b.at->tier) ?: compare_ends(&a, &b)) > 0) {
		cable->a = b;
		cable->b = a;
	}
}

static int compare_switches(const void *a, const void *b)
{
	const struct uf_cabled_switch *x = *(void *const *)a, *y = *(void *const *)b;
	int order = strcmp(x->fabric, y->fabric) ?: uf_text_compare_natural(x->name, y->name);

	return order ?: strcmp(x->id, y->id);
}

static int compare_cables(const void *a, const void *b)
{
	const struct uf_cable *x = *(void *const *)a, *y = *(void *const *)b;

	return compare_ends(&x->a, &y->a) ?: compare_ends(&x->b, &y->b);
}

static void put_in_order(struct uf_cabling *cabling)
{
	UF_SORT(cabling->switches, compare_switches);
	for (size_t i = 0; i < cabling->switches.n; i++)
		cabling->switches.items[i]->index = i;
	UF_EACH (cable, cabling->cables)
		orient(*cable);
	UF_SORT(cabling->cables, compare_cables);
}

struct uf_cabling uf_cabling_build(struct uf_arena *arena, const struct uf_cabling_input *input)
{
	struct builder builder = { .arena = arena, .input = input };

	UF_EACH (endpoint, input->switches)
		if (uf_condition_holds(endpoint->status.conditions, UF_CONNECTED))
			add_endpoint(&builder, endpoint);
	UF_EACH (endpoint, input->switches)
		add_endpoint(&builder, endpoint);
	visit_sockets(&builder, identify_peer);
	visit_sockets(&builder, join_by_port);
	visit_sockets(&builder, join_by_switch);
	add_nics(&builder, true);
	add_nics(&builder, false);
	UF_EACH (cable, builder.unmatched)
		add_unmatched(&builder, *cable);
	UF_EACH (cable, builder.cabling.cables) {
		const struct uf_cabled_switch *a = (*cable)->a.at, *b = (*cable)->b.at;

		if (b && a != b) {
			add_neighbor(&builder, a, b);
			add_neighbor(&builder, b, a);
		}
	}
	put_in_order(&builder.cabling);
	uf_map_clear(&builder.by_name, NULL);
	uf_map_clear(&builder.by_heard, NULL);
	return builder.cabling;
}

void uf_cabling_clear(struct uf_cabling *cabling)
{
	uf_map_clear(&cabling->by_id, NULL);
}

bool uf_cabled_switch_is(const struct uf_cabled_switch *device, const char *name)
{
	uint64_t guid;

	return !strcasecmp(device->name, name) || !strcasecmp(device->id, name) ||
	       (device->endpoint && !strcasecmp(device->endpoint->meta.name, name)) ||
	       (uf_guid_parse(name, &guid) && uf_same(uf_guid_text(guid).text, device->id));
}

/* Finds what is at the far end of each port, under the name that this end has for itself. */
#include <stdio.h>

#include "common/model/names.h"
#include "lldpd-hook/gnmi/atlas.h"
#include "lldpd-hook/gnmi/spelling.h"

struct node {
	uint32_t index;
	const struct uf_atlas_switch *followed;
	uint32_t first_port, n_ports; /* In the layout. */
};

struct claim {
	const struct uf_atlas_host *host;
	const struct uf_atlas_nic *nic;
};

struct drawing {
	struct uf_layout layout;
	struct uf_arena *scratch;
	struct uf_map switches, hosts; /* Nodes, by ID and by name. */
	struct uf_map claims;	       /* By switch and port. */
	struct uf_map leaves;	       /* The switches that some NIC is on. */
	struct uf_map names;	       /* Whether each is shared. */
	struct uf_name_index host_names;
};

struct key {
	char text[2 * UF_TEXT_LIMIT + 2];
};

static struct key key_of(const char *switch_id, const char *port)
{
	struct key key;

	snprintf(key.text, sizeof(key.text), "%s\n%s", uf_or(switch_id, ""), uf_or(port, ""));
	return key;
}

static void put(struct drawing *drawing, struct uf_map *map, const char *key, const void *value)
{
	drawing->scratch->failed |= !value || uf_map_put(map, key, (void *)value) < 0;
}

uint64_t uf_layout_switch_key(const struct uf_layout_device *device)
{
	return uf_text_digest(device->id ?: device->object);
}

/* Returns NULL if memory ran out. */
static struct node *add_device(struct drawing *drawing, struct uf_map *map, const char *key,
			       struct uf_layout_device device)
{
	struct uf_arena *arena = &drawing->layout.arena;
	struct node *node = UF_NEW(drawing->scratch, struct node, 1);

	device.name = uf_strdup(arena, device.name);
	device.id = uf_strdup(arena, device.id);
	device.object = uf_strdup(arena, device.object);
	UF_APPEND(arena, &drawing->layout.devices, device);
	if (!node || arena->failed)
		return NULL;
	node->index = drawing->layout.devices.n - 1;
	put(drawing, map, key, node);
	return node;
}

/* SONiC tells its neighbours a port's alias, which may be another port's name. */
static const char *port_called(const struct node *node, const char *name)
{
	return node && node->followed ? uf_pairs_get(node->followed->aliases, name) ?: name : name;
}

static void note_host(struct drawing *drawing, const struct uf_atlas_host *host)
{
	drawing->scratch->failed |= uf_name_index_add(&drawing->host_names, host->name) < 0;
	UF_EACH (nic, host->nics) {
		const struct node *leaf = uf_map_get(&drawing->switches, nic->switch_id);
		struct key key = key_of(nic->switch_id, port_called(leaf, uf_or(nic->port, "")));
		const struct claim *rival = uf_map_get(&drawing->claims, key.text);

		put(drawing, &drawing->leaves, nic->switch_id, nic);
		if (!leaf || (rival && rival->nic->live >= nic->live))
			continue;

		struct claim *claim = UF_NEW(drawing->scratch, struct claim, 1);

		if (claim)
			*claim = (struct claim){ host, nic };
		put(drawing, &drawing->claims, key.text, claim);
	}
}

static const struct node *host_node(struct drawing *drawing, const char *name, bool has_object)
{
	return uf_map_get(&drawing->hosts, name)
		       ?: add_device(drawing, &drawing->hosts, name,
				     (struct uf_layout_device){ name,
								.object = has_object ? name : NULL,
								.kind = UF_PEER_HOST });
}

/* A NIC that is up knows best where it is. One that is down may have lost its port to another. */
static const struct node *find_host(struct drawing *drawing, const char *switch_id,
				    const struct uf_port *port, const char **nic)
{
	const struct claim *claim =
		uf_map_get(&drawing->claims, key_of(switch_id, port->name).text);
	const struct uf_peer *peer = &port->peer;
	const char *heard = NULL, *known = NULL;

	if (!uf_is_factory_system_name(peer->sys_name))
		heard = uf_object_name(drawing->scratch, peer->sys_name);
	if (heard)
		uf_name_index_match(&drawing->host_names, heard, &known);
	if (claim && (claim->nic->live || !known || uf_same(known, claim->host->name))) {
		*nic = claim->nic->name;
		return host_node(drawing, claim->host->name, true);
	}
	if (known || (heard && peer->kind == UF_PEER_HOST))
		return host_node(drawing, known ?: heard, known);
	return NULL;
}

/* For a neighbour with no object. Such a switch is one tier above the lowest that sees it, unless
 * it has NICs. */
static const struct node *find_by_id(struct drawing *drawing, const struct uf_peer *peer, int tier)
{
	const struct node *node = uf_map_get(&drawing->switches, peer->id);
	const char *name = uf_is_factory_system_name(peer->sys_name) ? peer->id : peer->sys_name;

	if (!node)
		node = add_device(drawing, &drawing->switches, peer->id,
				  (struct uf_layout_device){ name, peer->id, .kind = peer->kind });
	if (!node || node->followed || peer->kind != UF_PEER_SWITCH)
		return node;

	struct uf_layout_device *device = &drawing->layout.devices.items[node->index];

	device->kind = UF_PEER_SWITCH;
	if (uf_map_get(&drawing->leaves, peer->id))
		device->tier = 1;
	else if (tier && (!device->tier || tier + 1 < device->tier))
		device->tier = tier + 1;
	return node;
}

static void add_port(struct drawing *drawing, const struct node *node, uint64_t key,
		     const struct uf_port *port)
{
	struct uf_arena *arena = &drawing->layout.arena;
	const struct uf_peer *peer = &port->peer;
	const char *far_port = peer->port_name ?: peer->port_id;
	const struct node *far = NULL;

	if (peer->kind != UF_PEER_SWITCH)
		far = find_host(drawing, node->followed->status.switch_id, port, &far_port);
	/* A cable to a switch's management port has no kind, and is no link between the two. */
	if (!far && peer->id && (peer->kind || !uf_is_management_port(far_port))) {
		far = find_by_id(drawing, peer, node->followed->tier);
		far_port = far_port ? port_called(far, far_port) : NULL;
	}
	if (far || port->state == UF_UP)
		UF_APPEND(arena, &drawing->layout.ports,
			  { { key, uf_text_digest(port->name) },
			    uf_strdup(arena, port->name),
			    uf_strdup(arena, far ? far_port : NULL),
			    node->index,
			    far ? far->index : UF_NO_DEVICE,
			    uf_speed_megabits(port->speed),
			    .up = port->state == UF_UP });
}

static void add_ports(struct drawing *drawing, struct node *node)
{
	uint64_t key = uf_layout_switch_key(&drawing->layout.devices.items[node->index]);

	node->first_port = drawing->layout.ports.n;
	UF_EACH (port, node->followed->status.ports)
		if (port->name)
			add_port(drawing, node, key, port);
	node->n_ports = drawing->layout.ports.n - node->first_port;
}

static struct uf_layout_port *port_of(const struct drawing *drawing, uint32_t device,
				      const char *name)
{
	const struct node *node =
		device == UF_NO_DEVICE
			? NULL
			: uf_map_get(&drawing->switches, drawing->layout.devices.items[device].id);

	for (uint32_t i = 0; node && i < node->n_ports; i++)
		if (uf_same(drawing->layout.ports.items[node->first_port + i].name, name))
			return &drawing->layout.ports.items[node->first_port + i];
	return NULL;
}

/* An end that has heard nobody, or a name that the other's port does not have, learns from the
 * other. */
static void join_ends(struct drawing *drawing)
{
	UF_EACH (port, drawing->layout.ports) {
		struct uf_layout_port *far = port_of(drawing, port->peer_device, port->peer_port);

		if (!far || !(far->peer_device == port->device ||
			      (far->peer_device == UF_NO_DEVICE && port->up)))
			continue;
		if (uf_same(far->peer_port, port->name) ||
		    port_of(drawing, far->peer_device, far->peer_port))
			continue;
		far->peer_device = port->device;
		far->peer_port = port->name;
	}
}

/* A status has done this among the switches that are followed, as far as they have IDs. */
static void tell_namesakes_apart(struct drawing *drawing)
{
	static const char once, twice;

	UF_EACH (device, drawing->layout.devices)
		put(drawing, &drawing->names, device->name,
		    uf_map_get(&drawing->names, device->name) ? &twice : &once);
	UF_EACH (device, drawing->layout.devices) {
		bool keeps_name =
			device->object ? device->id || device->kind == UF_PEER_HOST : !device->id;

		if (!keeps_name && uf_map_get(&drawing->names, device->name) == &twice)
			device->name = uf_sprintf(&drawing->layout.arena, "%s-%s", device->name,
						  device->id ?: device->object);
	}
}

static int compare_switches(const void *a, const void *b)
{
	const struct uf_atlas_switch *x = a, *y = b;

	return UF_ORDER(uf_condition_holds(y->status.conditions, UF_CONNECTED),
			uf_condition_holds(x->status.conditions, UF_CONNECTED))
		       ?: uf_text_compare(x->object, y->object);
}

static int compare_hosts(const void *a, const void *b)
{
	return uf_text_compare(((const struct uf_atlas_host *)a)->name,
			       ((const struct uf_atlas_host *)b)->name);
}

static void add_switch(struct drawing *drawing, const struct uf_atlas_switch *device)
{
	const char *id = device->status.switch_id;
	struct key anonymous = key_of(NULL, device->object);

	if (!device->status.ports.n || uf_map_get(&drawing->switches, id))
		return;

	struct node *node = add_device(
		drawing, &drawing->switches, id ?: anonymous.text,
		(struct uf_layout_device){ device->status.name ?: device->object, id,
					   device->object, UF_PEER_SWITCH, device->tier });

	if (node)
		node->followed = device;
}

static void draw(struct drawing *drawing, struct uf_atlas *atlas)
{
	size_t n_ports = 0;

	UF_SORT(atlas->switches, compare_switches);
	UF_SORT(atlas->hosts, compare_hosts);
	UF_EACH (device, atlas->switches) {
		add_switch(drawing, device);
		n_ports += device->status.ports.n;
	}
	UF_EACH (host, atlas->hosts)
		note_host(drawing, host);
	UF_RESERVE(&drawing->layout.arena, &drawing->layout.ports, n_ports);
	UF_MAP_EACH (each, &drawing->switches)
		if (((struct node *)each->value)->followed)
			add_ports(drawing, each->value);
	if (drawing->layout.arena.failed || atlas->arena.failed)
		return;
	join_ends(drawing);
	tell_namesakes_apart(drawing);
}

struct uf_layout uf_atlas_draw(struct uf_atlas *atlas)
{
	struct drawing drawing = { .layout.fabric = UF_ETHERNET, .scratch = &atlas->arena };

	if (!atlas->arena.failed)
		draw(&drawing, atlas);
	drawing.layout.arena.failed |= atlas->arena.failed;
	uf_map_clear(&drawing.switches, NULL);
	uf_map_clear(&drawing.hosts, NULL);
	uf_map_clear(&drawing.claims, NULL);
	uf_map_clear(&drawing.leaves, NULL);
	uf_map_clear(&drawing.names, NULL);
	uf_name_index_clear(&drawing.host_names);
	return drawing.layout;
}

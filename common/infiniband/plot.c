#include "common/infiniband/plot.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/derive/tiers.h"
#include "common/infiniband/description.h"

struct plot {
	const struct uf_plot_input *input;
	struct uf_layout *layout;
	struct uf_arena *arena; /* The layout's. */
	struct uf_arena scratch;
	struct uf_guid_index nodes; /* The subnet's. */
	struct uf_guid_index known; /* The hosts' ports in 'names', as peers, by their GUIDs. */
	struct uf_map devices;	    /* By ID, or a host by name. The values are indexes. */
	struct uf_layout_ports far; /* The ports of all but switches. */
	const char *numbers[UINT8_MAX + 1];
};

static const char *number_text(struct plot *plot, uint8_t number)
{
	if (!plot->numbers[number])
		plot->numbers[number] = uf_sprintf(plot->arena, "%u", number);
	return plot->numbers[number];
}

static uint8_t number_in(const char *text)
{
	return strtoul(uf_or(text, ""), NULL, 10);
}

static uint64_t guid_in(const char *text)
{
	uint64_t guid;

	return uf_guid_parse(text, &guid) ? guid : 0;
}

/* Devices */

static uint32_t find_device(const struct plot *plot, const char *key)
{
	const uint32_t *index = uf_map_get(&plot->devices, key);

	return index ? *index : UF_NO_DEVICE;
}

/* Returns its index, which is that of the first one with this ID or, if it has none, this name. */
static uint32_t add_device(struct plot *plot, struct uf_layout_device device)
{
	const char *key = device.id ?: device.name;

	if (!key || uf_map_find(&plot->devices, key))
		return find_device(plot, key);

	uint32_t *index = UF_NEW(&plot->scratch, uint32_t, 1);

	if (!index || uf_map_put(&plot->devices, key, index) < 0) {
		plot->scratch.failed = true;
		return UF_NO_DEVICE;
	}
	*index = plot->layout->devices.n;
	device.name = uf_strdup(plot->arena, device.name);
	device.id = uf_strdup(plot->arena, device.id);
	device.object = uf_strdup(plot->arena, device.object);
	UF_APPEND(plot->arena, &plot->layout->devices, device);
	return *index;
}

static void add_switches(struct plot *plot)
{
	struct uf_switches switches = plot->input->view->switches;
	struct uf_tiers_input cables = { 0 };
	struct uf_grouping no_groups = { 0 };

	UF_EACH (each, switches)
		UF_APPEND(&plot->scratch, &cables.switches, each);

	const struct uf_switch_verdict *derived = uf_derive_tiers(&cables, &no_groups);

	plot->scratch.failed |= !derived;
	for (size_t i = 0; !plot->scratch.failed && i < switches.n; i++) {
		const struct uf_switch *each = &switches.items[i];

		add_device(plot, (struct uf_layout_device){
					 uf_or(each->status.name, each->status.switch_id),
					 each->status.switch_id, each->meta.name, UF_PEER_SWITCH,
					 .tier = (int)(each->verdict.tier ?: derived[i].tier) });
	}
	uf_arena_free(&no_groups.arena);
}

static bool has_object(const struct uf_view *view, const struct uf_peer *peer)
{
	return peer->kind == UF_PEER_HOST && peer->sys_name &&
	       !uf_guid_index_all(view->unresolved, guid_in(peer->id)).n &&
	       UF_SEARCH(view->hosts, &(struct uf_meta){ .name = peer->sys_name }, uf_meta_compare);
}

/* Whether it has a host that is not published. A peer that has none goes by its description. */
static bool has_other_host(struct plot *plot, const struct uf_peer *peer)
{
	if (peer->kind != UF_PEER_HOST || !peer->sys_name || !uf_is_object_name(peer->sys_name))
		return false;
	if (uf_guid_index_get(plot->nodes, guid_in(peer->id)))
		return !uf_guid_index_all(plot->input->view->unresolved, guid_in(peer->id)).n;
	return uf_ib_peer_has_host(&plot->scratch, peer);
}

/* Ports */

/* A NIC's name ends in its port's number, unless that is 1. */
static uint8_t far_number(const struct plot *plot, const struct uf_peer *peer)
{
	const struct uf_ib_node *node = uf_guid_index_get(plot->nodes, guid_in(peer->id));
	const char *name = uf_or(peer->port_name, ""), *colon = strrchr(name, ':');

	for (size_t i = 0; node && i < node->n_ports; i++) {
		const struct uf_ib_port *port = &plot->input->subnet->ports[node->first_port + i];

		if (port->guid && port->guid == guid_in(peer->port_id))
			return port->number;
	}
	if (colon)
		return number_in(colon + 1);
	return name[strspn(name, "0123456789")] ? 1 : number_in(name);
}

/* Makes 'near' lead to an adapter or a router, and adds that end of the cable. */
static void add_far_port(struct plot *plot, struct uf_layout_port *near, const struct uf_peer *peer)
{
	const struct uf_peer *known = uf_guid_index_get_text(plot->known, peer->port_id);
	struct uf_layout_device device = { peer->id, peer->id, .kind = peer->kind };
	struct uf_layout_port far = *near;

	far.key = (struct uf_port_key){ guid_in(peer->id), far_number(plot, peer) };
	far.name = number_text(plot, far.key.port);
	if (known || has_object(plot->input->view, peer)) {
		peer = known ?: peer;
		device = (struct uf_layout_device){ peer->sys_name, NULL, peer->sys_name,
						    .kind = UF_PEER_HOST };
		far.name = uf_strdup(plot->arena, peer->port_name) ?: far.name;
	} else if (has_other_host(plot, peer)) {
		device = (struct uf_layout_device){ peer->sys_name, .kind = UF_PEER_HOST };
		far.name = uf_strdup(plot->arena, peer->port_id) ?: far.name;
	}
	near->peer_device = far.device = add_device(plot, device);
	near->peer_port = far.name;
	far.peer_device = near->device;
	far.peer_port = near->name;
	if (far.device != UF_NO_DEVICE)
		UF_APPEND(&plot->scratch, &plot->far, far);
}

static void add_ports(struct plot *plot, const struct uf_switch_status *status)
{
	uint32_t device = find_device(plot, status->switch_id);
	uint64_t guid = guid_in(status->switch_id);

	if (device == UF_NO_DEVICE)
		return;
	UF_EACH (port, status->ports) {
		struct uf_layout_port near = {
			.key = { guid, number_in(port->name) },
			.name = number_text(plot, number_in(port->name)),
			.device = device,
			.lanes = number_in(port->width),
			.megabits = (uint32_t)MIN(uf_rate_megabits(port->width, port->speed),
						  UINT32_MAX),
			.up = port->state == UF_UP,
		};

		if (port->peer.kind == UF_PEER_SWITCH) {
			near.peer_device = find_device(plot, port->peer.id);
			near.peer_port = number_text(plot, number_in(port->peer.port_id));
		} else {
			add_far_port(plot, &near, &port->peer);
		}
		UF_APPEND(plot->arena, &plot->layout->ports, near);
	}
}

static int compare_by_name(const void *a, const void *b)
{
	const struct uf_layout_port *x = a, *y = b;

	return UF_ORDER(x->device, y->device) ?: uf_text_compare(x->name, y->name);
}

static int compare_by_key(const void *a, const void *b)
{
	const struct uf_layout_port *x = a, *y = b;

	return uf_port_key_compare(x->key, y->key);
}

/* A switch may still remember a card that has been replaced. The one that is up wins. */
static void drop_repeats(struct uf_layout_ports *ports, uf_compare *compare)
{
	size_t kept = 0;

	UF_SORT(*ports, compare);
	UF_EACH (port, *ports) {
		if (!kept || compare(&ports->items[kept - 1], port))
			ports->items[kept++] = *port;
		else if (port->up)
			ports->items[kept - 1] = *port;
	}
	ports->n = kept;
}

static void draw(struct plot *plot)
{
	const struct uf_view *view = plot->input->view;
	size_t n_ports = 0;

	plot->layout->fabric = uf_strdup(plot->arena, view->fabric.meta.name);
	add_switches(plot);
	UF_EACH (each, view->switches)
		UF_EACH (port, each->status.ports)
			n_ports += port->peer.kind == UF_PEER_SWITCH ? 1 : 2;
	UF_RESERVE(plot->arena, &plot->layout->ports, n_ports);
	UF_EACH (each, view->switches)
		add_ports(plot, &each->status);
	drop_repeats(&plot->far, compare_by_name);
	drop_repeats(&plot->far, compare_by_key);
	UF_EACH (port, plot->far)
		UF_APPEND(plot->arena, &plot->layout->ports, *port);
}

static void index_input(struct plot *plot)
{
	const struct uf_subnet *subnet = plot->input->subnet;
	const struct uf_view *names = plot->input->names;
	struct uf_switches named = names ? names->switches : (struct uf_switches){ 0 };

	for (size_t i = 0; i < subnet->n_nodes; i++)
		uf_guid_index_add(&plot->scratch, &plot->nodes, subnet->nodes[i].guid,
				  &subnet->nodes[i]);
	uf_guid_index_sort(&plot->nodes);
	UF_EACH (each, named)
		UF_EACH (port, each->status.ports)
			if (has_object(names, &port->peer))
				uf_guid_index_add(&plot->scratch, &plot->known,
						  guid_in(port->peer.port_id), &port->peer);
	uf_guid_index_sort(&plot->known);
}

/* LIDs */

static int compare_lids(const void *a, const void *b)
{
	const struct uf_lid_owner *x = a, *y = b;

	return UF_ORDER(x->lid, y->lid);
}

static void add_owner(struct uf_lid_owners *owners, uint16_t lid,
		      const struct uf_layout_device *device, const char *port)
{
	struct uf_arena *arena = &owners->arena;

	if (!lid)
		return;
	UF_APPEND(arena, &owners->list,
		  { lid,
		    { uf_strdup(arena, device->name), uf_strdup(arena, device->id),
		      uf_strdup(arena, port) } });
}

static void list_owners(const struct plot *plot, struct uf_lid_owners *owners)
{
	struct uf_layout_devices devices = plot->layout->devices;

	UF_RESERVE(&owners->arena, &owners->list, plot->input->view->switches.n + plot->far.n);
	UF_EACH (device, devices) {
		const struct uf_ib_node *node = uf_guid_index_get_text(plot->nodes, device->id);

		if (node && device->kind == UF_PEER_SWITCH)
			add_owner(owners, node->lid, device, NULL);
	}
	UF_EACH (far, plot->far) {
		const struct uf_ib_node *node = uf_guid_index_get(plot->nodes, far->key.device);
		const struct uf_ib_port *port =
			node ? uf_subnet_port(plot->input->subnet, node, far->key.port) : NULL;

		if (port && far->device < devices.n)
			add_owner(owners, port->lid, &devices.items[far->device], far->name);
	}
	UF_SORT(owners->list, compare_lids);
}

const struct uf_end *uf_lid_owners_find(const struct uf_lid_owners *owners, uint16_t lid)
{
	const struct uf_lid_owner *owner =
		UF_SEARCH(owners->list, &(struct uf_lid_owner){ .lid = lid }, compare_lids);

	return owner ? &owner->end : NULL;
}

int uf_plot(const struct uf_plot_input *input, struct uf_layout *layout,
	    struct uf_lid_owners *owners)
{
	struct plot plot = { input, layout, .arena = &layout->arena };

	index_input(&plot);
	draw(&plot);
	list_owners(&plot, owners);

	bool failed = plot.scratch.failed || layout->arena.failed || owners->arena.failed;

	uf_map_clear(&plot.devices, NULL);
	uf_arena_free(&plot.scratch);
	if (!failed)
		return 0;
	uf_arena_free(&layout->arena);
	uf_arena_free(&owners->arena);
	return -ENOMEM;
}

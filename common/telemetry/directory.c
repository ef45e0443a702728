#include "common/telemetry/directory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/metrics/exposition.h"

const char *uf_tier_name(enum uf_tier tier)
{
	static const char *const names[UF_N_TIERS] = { "server_to_leaf", "leaf_to_spine",
						       "spine_to_core",	 "core_to_spine",
						       "spine_to_leaf",	 "leaf_to_server",
						       "other" };

	return names[tier];
}

const char *uf_device_kind_name(enum uf_peer_kind kind)
{
	return kind == UF_PEER_SWITCH ? "switch" : kind == UF_PEER_HOST ? "host" : "other";
}

static int compare_devices(const void *a, const void *b)
{
	const struct uf_device *x = a, *y = b;

	return uf_text_compare_natural(x->name, y->name);
}

static int compare_ids(const void *a, const void *b)
{
	const struct uf_device *const *x = a, *const *y = b;

	return uf_text_compare((*x)->id, (*y)->id);
}

static int compare_ports(const void *a, const void *b)
{
	const struct uf_link_end *x = a, *y = b;

	if (x->device != y->device)
		return UF_ORDER(x->device, y->device);
	return uf_text_compare_natural(x->name, y->name);
}

/* Two series must never have the same labels. Returns whether it renamed any. */
static bool tell_namesakes_apart(struct uf_directory *directory, bool by_place)
{
	struct uf_devices devices = directory->devices;
	const char *previous = NULL;
	bool renamed = false;

	for (size_t i = 0; i < devices.n; i++) {
		struct uf_device *device = &devices.items[i];
		const char *name = device->name;

		if (uf_same(name, previous) ||
		    (i + 1 < devices.n && uf_same(name, device[1].name))) {
			const char *longer =
				by_place || !device->id
					? uf_sprintf(&directory->arena, "%.200s (%zu)", name, i)
					: uf_sprintf(&directory->arena, "%.160s (%.64s)", name,
						     device->id);

			/* The cut may have split a character. */
			device->name = uf_text_clean(&directory->arena, longer);
			renamed = true;
		}
		previous = name;
	}
	return renamed;
}

static void copy_devices(const struct uf_layout *layout, struct uf_directory *directory)
{
	struct uf_arena *arena = &directory->arena;

	UF_RESERVE(arena, &directory->devices, layout->devices.n);
	UF_RESERVE(arena, &directory->by_id, layout->devices.n);
	UF_EACH (given, layout->devices) {
		struct uf_device device = {
			.given_name = uf_text_clean(arena, given->name),
			.id = uf_text_clean(arena, given->id),
			.object = uf_strdup(arena, given->object),
			.kind = given->kind,
			.tier = given->tier,
			.first_port = given - layout->devices.items, /* Until the ports are in. */
		};

		device.name = uf_or(device.given_name, uf_or(device.id, "unknown"));
		UF_APPEND(arena, &directory->devices, device);
	}
	UF_SORT(directory->devices, compare_devices);
	for (bool again = false; !arena->failed && tell_namesakes_apart(directory, again);
	     again = true)
		UF_SORT(directory->devices, compare_devices);
	if (arena->failed)
		return;
	UF_EACH (device, directory->devices) {
		char label[UF_METRIC_VALUE_ROOM];

		device->label =
			uf_strndup(arena, label, uf_metric_escape(label, device->name) - label);
		if (device->id)
			UF_APPEND(arena, &directory->by_id, device);
	}
	UF_SORT(directory->by_id, compare_ids);
}

static const char *copy_name(struct uf_arena *arena, const char *name)
{
	return name && *name ? uf_strndup(arena, name, UF_TEXT_LIMIT) : NULL;
}

static void copy_ports(const struct uf_layout *layout, struct uf_directory *directory)
{
	struct uf_arena *arena = &directory->arena;
	struct uf_link_ends *ports = &directory->ports;
	size_t n_devices = directory->devices.n, kept = 0;
	uint32_t *places = UF_NEW(arena, uint32_t, n_devices);

	/* Each may get a mirror. Pages that stay unused cost nothing. */
	ports->room = 2 * layout->ports.n;
	ports->items = uf_alloc_raw(arena, ports->room, sizeof(*ports->items));
	UF_RESERVE(arena, &directory->by_key, layout->ports.n);
	if (!places || !ports->items)
		return;
	for (size_t i = 0; i < n_devices; i++)
		places[directory->devices.items[i].first_port] = i;
	UF_EACH (given, layout->ports) {
		if (given->device >= n_devices)
			continue;
		ports->items[ports->n++] = (struct uf_link_end){
			.key = given->key,
			.name = copy_name(arena, given->name),
			.peer_port = copy_name(arena, given->peer_port),
			.device = places[given->device],
			.peer_device = given->peer_device < n_devices ? places[given->peer_device]
								      : UF_NO_DEVICE,
			.peer = UF_NO_PORT,
			.megabits = given->megabits,
			.lanes = given->lanes,
			.up = given->up,
			.unlisted = given->unlisted,
		};
	}
	UF_SORT(*ports, compare_ports);
	UF_EACH (port, *ports)
		if (!kept || compare_ports(port, &ports->items[kept - 1]))
			ports->items[kept++] = *port;
	ports->n = kept;
}

static void find_ranges(struct uf_directory *directory)
{
	UF_EACH (device, directory->devices)
		device->first_port = device->n_ports = 0;
	UF_EACH (port, directory->ports) {
		struct uf_device *device = &directory->devices.items[port->device];

		if (device->n_ports++ == 0)
			device->first_port = port - directory->ports.items;
		device->is_read |= !port->mirrored && !port->unlisted;
	}
}

static struct uf_link_end *far_end(const struct uf_directory *directory,
				   const struct uf_link_end *port)
{
	if (port->peer_device == UF_NO_DEVICE)
		return NULL;
	return uf_directory_port(directory, &directory->devices.items[port->peer_device],
				 port->peer_port);
}

static void add_mirrors(struct uf_directory *directory)
{
	struct uf_link_ends given = directory->ports;

	UF_EACH (port, given) {
		if (port->peer_device == UF_NO_DEVICE || far_end(directory, port))
			continue;
		directory->ports.items[directory->ports.n++] = (struct uf_link_end){
			.name = port->peer_port,
			.peer_port = port->name,
			.device = port->peer_device,
			.peer_device = port->device,
			.peer = UF_NO_PORT,
			.megabits = port->megabits,
			.lanes = port->lanes,
			.up = port->up,
			.unlisted = port->unlisted,
			.mirrored = true,
		};
	}
	if (directory->ports.n > given.n) {
		UF_SORT(directory->ports, compare_ports);
		find_ranges(directory);
	}
}

/* A port that is down may remember a peer that has since been cabled elsewhere. */
static void join_ends(struct uf_directory *directory)
{
	struct uf_link_end *ports = directory->ports.items;

	UF_EACH (port, directory->ports) {
		struct uf_link_end *peer =
			port->peer == UF_NO_PORT ? far_end(directory, port) : NULL;

		if (peer && peer != port && peer->peer_device == port->device &&
		    uf_same(peer->peer_port, port->name)) {
			port->peer = peer - ports;
			peer->peer = port - ports;
		}
	}
}

static int compare_places(const void *a, const void *b, void *context)
{
	const struct uf_link_end *ports = context;

	return uf_port_key_compare(ports[*(const uint32_t *)a].key,
				   ports[*(const uint32_t *)b].key);
}

static void index_keys(struct uf_directory *directory)
{
	struct uf_port_places *places = &directory->by_key;

	UF_EACH (port, directory->ports)
		if (!port->mirrored)
			places->items[places->n++] = port - directory->ports.items;
	qsort_r(places->items, places->n, sizeof(*places->items), compare_places,
		directory->ports.items);
}

static enum uf_tier tier_between(const struct uf_device *from, const struct uf_device *to)
{
	if (from->kind == UF_PEER_HOST)
		return !to || to->kind == UF_PEER_SWITCH ? UF_SERVER_TO_LEAF : UF_OTHER_TIER;
	if (from->kind != UF_PEER_SWITCH || !to)
		return UF_OTHER_TIER;
	if (to->kind != UF_PEER_SWITCH)
		return to->kind == UF_PEER_HOST ? UF_LEAF_TO_SERVER : UF_OTHER_TIER;
	if (from->tier == 2 && (to->tier == 1 || to->tier == 3))
		return to->tier == 1 ? UF_SPINE_TO_LEAF : UF_SPINE_TO_CORE;
	if (to->tier == 2 && (from->tier == 1 || from->tier == 3))
		return from->tier == 1 ? UF_LEAF_TO_SPINE : UF_CORE_TO_SPINE;
	return UF_OTHER_TIER;
}

int uf_directory_build(const struct uf_layout *layout, struct uf_directory *directory)
{
	*directory = (struct uf_directory){ 0 };
	if (!layout->ports.n)
		return 0;
	directory->fabric = uf_text_clean(&directory->arena, layout->fabric);
	copy_devices(layout, directory);
	if (!directory->arena.failed)
		copy_ports(layout, directory);
	if (directory->arena.failed) {
		uf_arena_free(&directory->arena);
		return -ENOMEM;
	}
	find_ranges(directory);
	add_mirrors(directory);
	join_ends(directory);
	index_keys(directory);

	const struct uf_device *devices = directory->devices.items;

	UF_EACH (port, directory->ports)
		port->tier = tier_between(
			&devices[port->device],
			port->peer_device == UF_NO_DEVICE ? NULL : &devices[port->peer_device]);
	return 0;
}

struct uf_device *uf_directory_device(const struct uf_directory *directory, const char *name)
{
	const struct uf_device key = { .name = name, .id = name }, *ref = &key;
	struct uf_device *device = UF_SEARCH(directory->devices, &key, compare_devices);

	if (device)
		return device;

	struct uf_device **found = UF_SEARCH(directory->by_id, &ref, compare_ids);

	return found ? *found : NULL;
}

struct uf_link_end *uf_directory_port(const struct uf_directory *directory,
				      const struct uf_device *device, const char *name)
{
	const struct uf_link_end key = { .name = name,
					 .device = device - directory->devices.items };

	return uf_list_search(directory->ports.items + device->first_port, device->n_ports,
			      sizeof(key), &key, compare_ports);
}

struct uf_link_end *uf_directory_keyed(const struct uf_directory *directory, struct uf_port_key key)
{
	for (size_t low = 0, high = directory->by_key.n; low < high;) {
		size_t middle = low + (high - low) / 2;
		struct uf_link_end *port = &directory->ports.items[directory->by_key.items[middle]];
		int order = uf_port_key_compare(port->key, key);

		if (!order)
			return port;
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}

#include "common/inventory/entries.h"

#include <stdio.h>

#include "common/base/text.h"
#include "common/model/names.h"

struct maker {
	struct uf_arena *arena;
	const struct uf_entries_input *input;
	struct uf_entries entries;
	struct uf_map owners; /* The devices of all ports but switches', by key_of(). */
	struct uf_map listed; /* By key_of(). */
};

static void add(struct maker *maker, struct uf_entry entry)
{
	struct uf_entry *added = UF_NEW(maker->arena, struct uf_entry, 1);

	if (!added)
		return;
	*added = entry;
	UF_APPEND(maker->arena, &maker->entries, added);
}

static int compare_places(const void *a, const void *b)
{
	const struct uf_entry *x = *(void *const *)a, *y = *(void *const *)b;
	int order = UF_ORDER(!x->fabric, !y->fabric) ?: uf_text_compare(x->fabric, y->fabric);

	order = order ?: uf_text_compare(x->membership.pkey, y->membership.pkey);
	order = order ?: UF_ORDER(x->at.kind, y->at.kind);
	order = order ?: UF_ORDER(uf_same(x->at.device, x->at.id), uf_same(y->at.device, y->at.id));
	order = order ?: uf_text_compare_natural(x->at.device, y->at.device);
	order = order ?: uf_text_compare_natural(x->at.port, y->at.port);
	order = order ?: uf_text_compare(x->at.id, y->at.id);
	order = order ?: uf_text_compare(x->alias, y->alias);
	return order ?: UF_ORDER(y->membership.full, x->membership.full);
}

static struct uf_entries finish(struct maker *maker, uf_compare *compare)
{
	if (compare)
		UF_SORT(maker->entries, compare);
	uf_map_clear(&maker->owners, NULL);
	uf_map_clear(&maker->listed, NULL);
	return maker->entries;
}

/* 'port' may be NULL. */
static struct uf_outlet outlet_of(const struct uf_device_details *device,
				  const struct uf_port_details *port)
{
	struct uf_outlet outlet = { uf_or(device->name, device->id), .id = device->id,
				    .kind = device->kind, .lid = device->lid };

	if (port) {
		outlet.port = port->name;
		outlet.guid = port->guid;
		outlet.lid = port->lid ?: device->lid;
		outlet.plug = port->plug;
	}
	return outlet;
}

struct uf_entries uf_list_members(struct uf_arena *arena, const struct uf_entries_input *input)
{
	struct maker maker = { arena, .input = input };

	UF_EACH (device, input->details->devices)
		UF_EACH (port, device->ports)
			UF_EACH (membership, port->pkeys)
				add(&maker,
				    (struct uf_entry){ device->fabric, outlet_of(device, port),
						       .membership = *membership });
	return finish(&maker, compare_places);
}

struct uf_pkey_summaries uf_summarize_pkeys(struct uf_arena *arena, struct uf_entries members)
{
	struct uf_pkey_summaries partitions = { 0 };
	struct uf_pkey_summary *last = NULL;

	UF_EACH (each, members) {
		const struct uf_entry *member = *each;
		const struct uf_membership *membership = &member->membership;
		const char *host = member->at.device;

		if (!last || !uf_same(last->fabric, member->fabric) ||
		    !uf_same(last->pkey, membership->pkey)) {
			last = UF_PUSH(arena, &partitions);
			if (!last)
				break;
			*last = (struct uf_pkey_summary){ member->fabric, membership->pkey,
							  .name = membership->name };
		}
		last->full += membership->full;
		last->limited += !membership->full;
		if (host && !uf_same(host, member->at.id) && uf_is_object_name(host) &&
		    !(last->hosts.n && uf_same(last->hosts.items[last->hosts.n - 1], host)))
			uf_strings_add(arena, &last->hosts, host);
	}
	return partitions;
}

struct uf_entries uf_list_vports(struct uf_arena *arena, const struct uf_entries_input *input)
{
	struct maker maker = { arena, .input = input };

	UF_EACH (device, input->details->devices)
		UF_EACH (port, device->ports)
			UF_EACH (alias, port->aliases)
				add(&maker,
				    (struct uf_entry){ device->fabric, outlet_of(device, port),
						       .alias = *alias });
	return finish(&maker, compare_places);
}

/* What follows from the cabling */

struct key {
	char text[4 * UF_TEXT_LIMIT];
};

/* Switches may share a name, and a host's end of an Ethernet cable has no ID. */
static struct key key_of(const char *fabric, const struct uf_outlet *at)
{
	struct key key;

	snprintf(key.text, sizeof(key.text), "%s\n%s\n%s", uf_or(fabric, ""),
		 uf_or(at->kind == UF_PEER_SWITCH ? at->id : at->device, ""), uf_or(at->port, ""));
	return key;
}

static void index_owners(struct maker *maker)
{
	UF_EACH (device, maker->input->details->devices)
		UF_EACH (port, device->ports) {
			struct uf_outlet at = outlet_of(device, port);

			if (device->kind != UF_PEER_SWITCH)
				uf_map_set(maker->arena, &maker->owners,
					   key_of(device->fabric, &at).text, device);
		}
}

static const struct uf_device_details *owner_of(const struct maker *maker, const char *fabric,
						struct uf_cable_end end)
{
	struct uf_outlet at = { end.device, end.port, end.id, .kind = end.kind };
	const struct uf_device_details *device =
		uf_details_find(maker->input->details, fabric, end.id);

	return device ?: uf_map_get(&maker->owners, key_of(fabric, &at).text);
}

static struct uf_outlet look_up(const struct maker *maker, const char *fabric,
				struct uf_cable_end end)
{
	struct uf_outlet outlet = { end.device, end.port, end.id, .kind = end.kind };
	const struct uf_device_details *device = owner_of(maker, fabric, end);

	if (!device)
		return outlet;
	outlet = outlet_of(device, uf_details_port(device, end.port));
	outlet.device = end.device;
	outlet.port = end.port;
	return outlet;
}

static void note_cable(struct maker *maker, const struct uf_cable *cable, struct uf_cable_end end)
{
	const struct uf_device_details *device = owner_of(maker, cable->fabric, end);

	if (!device || !maker->entries.n || maker->arena->failed)
		return;

	struct uf_entry *entry =
		maker->entries.items[device - maker->input->details->devices.items];

	entry->stale = cable->stale && (entry->stale || !entry->state);
	entry->state = entry->state == UF_UP || cable->state == UF_UP ? UF_UP : UF_DOWN;
}

struct uf_entries uf_list_devices(struct uf_arena *arena, const struct uf_entries_input *input)
{
	struct maker maker = { arena, .input = input };

	index_owners(&maker);
	UF_EACH (device, input->details->devices) {
		struct uf_entry entry = { device->fabric, outlet_of(device, NULL),
					  .device = device };

		entry.at.port = device->adapter;
		if (!device->adapter && device->name && device->kind == UF_PEER_HOST &&
		    device->ports.n)
			entry.at.port = device->ports.items[0].name;
		add(&maker, entry);
	}
	UF_EACH (cable, input->cabling->cables) {
		note_cable(&maker, *cable, (*cable)->a);
		note_cable(&maker, *cable, (*cable)->b);
	}
	return finish(&maker, compare_places);
}

static struct uf_entry entry_of(const struct maker *maker, const struct uf_cable *cable)
{
	return (struct uf_entry){ cable->fabric,
				  look_up(maker, cable->fabric, cable->a),
				  look_up(maker, cable->fabric, cable->b),
				  cable->state == UF_UP ? UF_UP : UF_DOWN,
				  cable->width,
				  cable->speed,
				  .stale = cable->stale };
}

struct uf_entries uf_list_cables(struct uf_arena *arena, const struct uf_entries_input *input)
{
	struct maker maker = { arena, .input = input };

	index_owners(&maker);
	UF_EACH (cable, input->cabling->cables)
		add(&maker, entry_of(&maker, *cable));
	return finish(&maker, NULL);
}

/* The first word on a port counts. */
static void add_port(struct maker *maker, struct uf_entry entry)
{
	struct key key = key_of(entry.fabric, &entry.at);

	if (uf_map_find(&maker->listed, key.text))
		return;
	uf_map_set(maker->arena, &maker->listed, key.text, NULL);
	add(maker, entry);
}

/* An Ethernet switch may be heard by an alias of a port that it lists by another name. */
static bool is_alias(const struct uf_cable_end *end)
{
	const struct uf_switch *endpoint = end->at ? end->at->endpoint : NULL;

	if (!endpoint || !uf_is_gnmi_switch(endpoint))
		return false;
	UF_EACH (port, endpoint->status.ports)
		if (uf_same(port->name, end->port))
			return false;
	return endpoint->status.ports.n;
}

static void add_ends(struct maker *maker, bool up)
{
	UF_EACH (cable, maker->input->cabling->cables) {
		if (((*cable)->state == UF_UP) != up)
			continue;

		struct uf_entry entry = entry_of(maker, *cable), back = entry;

		back.at = entry.peer;
		back.peer = entry.at;
		if (!is_alias(&(*cable)->a))
			add_port(maker, entry);
		if (!is_alias(&(*cable)->b))
			add_port(maker, back);
	}
}

static void add_switch_ports(struct maker *maker, const struct uf_cabled_switch *box)
{
	const struct uf_switch_status *status = &box->endpoint->status;
	bool stale = maker->input->resources->switches_unfollowed ||
		     !uf_condition_holds(status->conditions, UF_CONNECTED);

	UF_EACH (port, status->ports) {
		const struct uf_peer *peer = &port->peer;

		add_port(maker, (struct uf_entry){
					box->fabric,
					{ box->name, port->name, box->id, .kind = UF_PEER_SWITCH },
					{ uf_or(peer->sys_name, peer->id),
					  uf_or(peer->port_name, peer->port_id), peer->id,
					  .kind = peer->kind },
					port->state ?: UF_DOWN,
					port->width,
					port->speed,
					.stale = stale });
	}
}

static void add_nics(struct maker *maker, const struct uf_host *host, struct uf_nics nics)
{
	UF_EACH (nic, nics) {
		const char *fabric = uf_or(nic->fabric, UF_ETHERNET);
		struct uf_cable_end end = { host->meta.name, nic->name, .kind = UF_PEER_HOST };
		bool stale =
			uf_same(fabric, UF_ETHERNET)
				? uf_condition_holds(host->verdict.conditions, UF_STALE)
				: uf_strings_have(maker->input->resources->stale_fabrics, fabric);

		add_port(maker,
			 (struct uf_entry){ fabric, look_up(maker, fabric, end),
					    .state = nic->state ?: UF_DOWN, .stale = stale });
	}
}

struct uf_entries uf_list_ports(struct uf_arena *arena, const struct uf_entries_input *input)
{
	struct maker maker = { arena, .input = input };

	index_owners(&maker);
	add_ends(&maker, true);
	add_ends(&maker, false);
	UF_EACH (box, input->cabling->switches)
		if (uf_is_gnmi_switch((*box)->endpoint))
			add_switch_ports(&maker, *box);
	UF_EACH (host, input->resources->hosts) {
		add_nics(&maker, host, host->facts.compute);
		add_nics(&maker, host, host->facts.storage);
	}
	return finish(&maker, compare_places);
}

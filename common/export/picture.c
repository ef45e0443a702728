#include "common/export/picture.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "common/export/writer.h"

enum { MOST_TIERS = 16, MOST_IN_A_TIER = 32 };

struct device {
	const char *id, *name, *fabric, *fault;
	int64_t tier;
	struct uf_ports ports;
	bool needed; /* One of the hosts is below it. */
	const struct uf_domain *domain;
	const struct uf_box *box;
};
struct devices UF_LIST(struct device *);

struct painter {
	struct uf_export *export;
	struct uf_arena *arena;
	struct uf_picture picture;
	struct devices devices;
	struct uf_map by_id, groups, boxes, lines;
};

static void remember(struct painter *painter, struct uf_map *map, const char *key, void *value)
{
	painter->arena->failed |= !key || !value || uf_map_put(map, key, value) < 0;
}

static void add_device(struct painter *painter, struct device wanted)
{
	if (!wanted.id || uf_map_find(&painter->by_id, wanted.id))
		return;

	struct device *device = UF_NEW(painter->arena, struct device, 1);

	if (!device)
		return;
	*device = wanted;
	device->name = uf_or(wanted.name, wanted.id);
	device->fabric = uf_or(wanted.fabric, "");
	if (wanted.tier < 1 || wanted.tier > MOST_TIERS)
		device->tier = UF_BOX_UNRANKED;
	remember(painter, &painter->by_id, device->id, device);
	UF_APPEND(painter->arena, &painter->devices, device);
}

static void add_listed(struct painter *painter, const struct uf_switch *listed)
{
	const struct uf_switch_status *status = &listed->status;
	const struct uf_condition *connected = uf_condition_find(status->conditions, "Connected");
	bool lost = connected && connected->status == UF_FALSE;

	add_device(painter, (struct device){ status->switch_id, status->name, status->fabric,
					     lost ? uf_or(connected->reason, "Unknown") : NULL,
					     listed->verdict.tier, .ports = status->ports });
}

/* Marks the switches behind 'nics' as needed, and as the group's if they are nobody's yet. */
static void add_leaves(struct painter *painter, struct uf_nics nics, const char *group)
{
	UF_EACH (nic, nics) {
		add_device(painter,
			   (struct device){ nic->neighbor.switch_id, nic->neighbor.hostname,
					    nic->fabric, .tier = 1 });

		struct device *leaf = uf_map_get(&painter->by_id, nic->neighbor.switch_id);

		if (leaf)
			leaf->needed = true;
		if (leaf && leaf->tier == 1 && !leaf->domain)
			leaf->domain = uf_map_get(&painter->groups, group);
	}
}

static struct device *peer_of(const struct painter *painter, const struct uf_port *port)
{
	return port->peer.kind == UF_PEER_SWITCH ? uf_map_get(&painter->by_id, port->peer.id)
						 : NULL;
}

static int compare_devices(const void *a, const void *b)
{
	const struct device *x = *(struct device *const *)a, *y = *(struct device *const *)b;

	return UF_ORDER(x->tier, y->tier)
		       ?: uf_text_compare_natural(x->name, y->name) ?: uf_text_compare(x->id, y->id);
}

static int compare_resources(const void *a, const void *b)
{
	return uf_text_compare_natural((*(const struct uf_meta *const *)a)->name,
				       (*(const struct uf_meta *const *)b)->name);
}

static void find_devices(struct painter *painter)
{
	struct uf_export *export = painter->export;

	UF_EACH (listed, export->switches)
		add_listed(painter, *listed);
	UF_EACH (host, export->hosts) {
		add_leaves(painter, (*host)->facts.compute,
			   uf_host_is_schedulable(*host) ? (*host)->verdict.group : NULL);
		add_leaves(painter, (*host)->facts.storage, NULL);
	}
	UF_EACH (listed, export->switches) {
		int64_t tier = MIN((*listed)->verdict.tier, MOST_TIERS);

		UF_EACH (port, (*listed)->status.ports)
			if (port->peer.kind == UF_PEER_SWITCH)
				add_device(painter,
					   (struct device){ port->peer.id, port->peer.sys_name,
							    (*listed)->status.fabric,
							    .tier = tier ? tier + 1 : 0 });
	}
	UF_SORT(painter->devices, compare_devices);
}

static void inherit(struct device *upper, const struct device *lower)
{
	upper->needed |= lower->needed;
	if (upper->domain || !lower->domain)
		return;
	upper->domain = lower->domain;
	while (upper->domain->parent && upper->domain->parent->tier <= upper->tier)
		upper->domain = upper->domain->parent;
}

/* Lowest first. Either end of a cable may be the only one that lists it. */
static void pass_upwards(struct painter *painter)
{
	UF_EACH (device, painter->devices) {
		UF_EACH (port, (*device)->ports) {
			struct device *peer = peer_of(painter, port);

			if (peer && peer->tier < (*device)->tier)
				inherit(*device, peer);
		}
		UF_EACH (port, (*device)->ports) {
			struct device *peer = peer_of(painter, port);

			if (peer && peer->tier > (*device)->tier)
				inherit(peer, *device);
		}
	}
}

/* Puts 'name' in the box called 'key' or, with no key, in one of its own. */
static const struct uf_box *put(struct painter *painter, const char *key, const char *name,
				struct uf_box wanted)
{
	struct uf_picture *picture = &painter->picture;
	struct uf_box *box = uf_map_get(&painter->boxes, key);

	if (!box && (box = UF_NEW(painter->arena, struct uf_box, 1))) {
		*box = wanted;
		box->number = picture->boxes.n;
		picture->top_tier = MAX(picture->top_tier, box->tier);
		UF_APPEND(painter->arena, &picture->boxes, box);
		if (key)
			remember(painter, &painter->boxes, key, box);
	}
	if (box)
		uf_strings_add(painter->arena, &box->names, name);
	return box;
}

static void draw_switches(struct painter *painter)
{
	size_t counts[MOST_TIERS + 1] = { 0 };

	UF_EACH (device, painter->devices) {
		(*device)->needed |= !uf_map_count(&painter->export->spellings);
		counts[MAX((*device)->tier, 0)] += (*device)->needed;
	}
	UF_EACH (each, painter->devices) {
		struct device *device = *each;
		struct uf_box box = { .tier = device->tier, .fault = device->fault };
		const char *key = NULL;

		if (!device->needed)
			continue;
		if (counts[MAX(box.tier, 0)] > MOST_IN_A_TIER && !box.fault &&
		    !painter->export->wide) {
			box.domain = device->domain ? device->domain->name : NULL;
			key = uf_sprintf(painter->arena, "%" PRId64 " %s %s", box.tier,
					 box.domain ?: "", device->fabric);
		}
		device->box = put(painter, key, device->name, box);
	}
}

/* Adds a cable, which the switch 'from' has on 'port'. */
static void add_cable(struct painter *painter, const struct device *from, const char *port,
		      const struct uf_box *to, bool down)
{
	if (!from->box || !to || from->box == to)
		return;

	bool above = (UF_ORDER(from->box->tier, to->tier)
			      ?: UF_ORDER(to->number, from->box->number)) > 0;
	struct uf_line wanted = { above ? from->box : to, .lower = above ? to : from->box };
	char key[48];

	snprintf(key, sizeof(key), "%zu %zu", wanted.upper->number, wanted.lower->number);

	struct uf_line *line = uf_map_get(&painter->lines, key);

	if (!line) {
		if (!(line = UF_NEW(painter->arena, struct uf_line, 1)))
			return;
		*line = wanted;
		UF_APPEND(painter->arena, &painter->picture.lines, line);
		remember(painter, &painter->lines, key, line);
	}
	line->cables++;
	if (down && !line->down++)
		line->fault =
			uf_sprintf(painter->arena, "%s port %s", from->name, uf_or(port, "?"));
}

static size_t count_down(const struct device *from, const struct device *to)
{
	size_t count = 0;

	UF_EACH (port, from->ports)
		count += port->state != UF_UP && uf_same(port->peer.id, to->id);
	return count;
}

/* Two switches list the same cables. The word of the one that knows of more faults is taken, since
 * the other may be out of reach. */
static void draw_trunks(struct painter *painter, const struct device *device)
{
	UF_EACH (port, device->ports) {
		const struct device *peer = peer_of(painter, port);

		if (!peer)
			continue;

		int order = UF_ORDER(count_down(device, peer),
				     count_down(peer, device))
				    ?: UF_ORDER(device->ports.n > 0, peer->ports.n > 0)
				    ?: compare_devices(&peer, &device);

		if (order > 0)
			add_cable(painter, device, port->name, peer->box, port->state != UF_UP);
	}
}

static const char *fault_of(const struct uf_host_verdict *verdict)
{
	const struct uf_condition *ready = uf_condition_find(verdict->conditions, UF_READY);

	if (!ready || ready->status != UF_TRUE)
		return uf_or(ready ? ready->reason : NULL, "Unknown");
	return verdict->hold_down.withdrawn ? "Recovering" : NULL;
}

static void draw_nics(struct painter *painter, struct uf_nics nics, const struct uf_box *box)
{
	UF_EACH (nic, nics) {
		const struct device *leaf = uf_map_get(&painter->by_id, nic->neighbor.switch_id);

		if (leaf)
			add_cable(painter, leaf, nic->neighbor.port, box, nic->state != UF_UP);
	}
}

static void draw_host(struct painter *painter, const struct uf_host *host)
{
	struct uf_nics nics = host->facts.compute.n ? host->facts.compute : host->facts.storage;
	struct uf_box wanted = { .tier = UF_BOX_HOSTS,
				 .domain = host->verdict.group,
				 .fault = fault_of(&host->verdict) };
	const char *key = NULL;

	if (nics.n && !wanted.fault && host->verdict.rdma_healthy && !painter->export->wide)
		key = uf_sprintf(painter->arena, "hosts %s",
				 wanted.domain ?: uf_or(nics.items[0].neighbor.switch_id, ""));

	const struct uf_box *box = put(painter, key, host->meta.name, wanted);

	draw_nics(painter, host->facts.compute, box);
	draw_nics(painter, host->facts.storage, box);
}

struct uf_picture uf_picture_draw(struct uf_export *export)
{
	struct painter painter = { .export = export, .arena = export->arena };
	struct uf_domains domains = uf_export_domains(export);

	UF_EACH (domain, domains)
		remember(&painter, &painter.groups, (*domain)->name, *domain);
	UF_SORT(export->hosts, compare_resources);
	UF_SORT(export->switches, compare_resources);
	find_devices(&painter);
	pass_upwards(&painter);
	draw_switches(&painter);
	UF_EACH (device, painter.devices)
		draw_trunks(&painter, *device);
	UF_EACH (host, export->hosts)
		draw_host(&painter, *host);
	uf_map_clear(&painter.by_id, NULL);
	uf_map_clear(&painter.groups, NULL);
	uf_map_clear(&painter.boxes, NULL);
	uf_map_clear(&painter.lines, NULL);
	return painter.picture;
}

#include "common/export/picture.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "common/cabling/cables.h"
#include "common/derive/health.h"
#include "common/export/writer.h"

enum { MOST_IN_A_TIER = 32 };

/* What we find out about a switch. */
struct note {
	bool needed; /* One of the hosts is below it. */
	const struct uf_domain *domain;
	const struct uf_box *box;
};

struct painter {
	struct uf_export *export;
	struct uf_arena *arena;
	struct uf_cabling cabling;
	struct note *notes; /* By the switches' indexes. */
	struct uf_picture picture;
	struct uf_map groups;	    /* Domains, by name. */
	struct uf_map hosts;	    /* Their boxes, by name. */
	struct uf_map boxes, lines; /* Those that may be shared. */
};

/* Returns 0 if it is unknown. */
static int64_t tier_of(const struct uf_cabled_switch *device)
{
	return device->tier > 0 && device->tier <= UF_MOST_TIERS ? device->tier : 0;
}

/* Marks the switches behind 'nics' as needed, and leaves as the group's if they are nobody's yet.
 */
static void note_leaves(struct painter *painter, struct uf_nics nics, const char *group)
{
	UF_EACH (nic, nics) {
		const struct uf_cabled_switch *leaf =
			uf_cabling_find(&painter->cabling, nic->neighbor.switch_id);
		struct note *note = leaf ? &painter->notes[leaf->index] : NULL;

		if (note)
			note->needed = true;
		if (note && leaf->tier == 1 && !note->domain)
			note->domain = uf_map_get(&painter->groups, group);
	}
}

static void inherit(struct painter *painter, const struct uf_cabled_switch *device)
{
	struct note *note = &painter->notes[device->index];

	UF_EACH (neighbor, device->neighbors) {
		const struct note *lower = &painter->notes[(*neighbor)->index];

		if ((*neighbor)->tier >= device->tier)
			continue;
		note->needed |= lower->needed;
		note->domain = note->domain ?: lower->domain;
	}
	while (note->domain && note->domain->parent && note->domain->parent->tier <= device->tier)
		note->domain = note->domain->parent;
}

static void note_switches(struct painter *painter)
{
	struct uf_domains domains = uf_export_domains(painter->export);

	UF_EACH (domain, domains)
		uf_map_set(painter->arena, &painter->groups, (*domain)->name, *domain);
	UF_EACH (host, painter->export->hosts) {
		note_leaves(painter, (*host)->facts.compute,
			    uf_host_is_schedulable(*host) ? (*host)->verdict.group : NULL);
		note_leaves(painter, (*host)->facts.storage, NULL);
	}
	for (int64_t tier = 2; tier <= UF_MOST_TIERS; tier++)
		UF_EACH (device, painter->cabling.switches)
			if ((*device)->tier == tier)
				inherit(painter, *device);
}

/* Puts 'name' in the box called 'key' or, with no key, in one of its own. */
static struct uf_box *put(struct painter *painter, const char *key, const char *name,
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
			uf_map_set(painter->arena, &painter->boxes, key, box);
	}
	if (box)
		uf_strings_add(painter->arena, &box->names, name);
	return box;
}

static void draw_switch(struct painter *painter, const struct uf_cabled_switch *device,
			bool crowded)
{
	struct note *note = &painter->notes[device->index];
	struct uf_box box = {
		.tier = tier_of(device) ?: UF_BOX_UNRANKED,
		.fault = device->endpoint ? uf_switch_fault(&device->endpoint->status) : NULL,
	};
	const char *key = NULL;

	if (crowded && !box.fault && !painter->export->wide) {
		box.domain = note->domain ? note->domain->name : NULL;
		key = uf_sprintf(painter->arena, "%" PRId64 " %s %s", box.tier, box.domain ?: "",
				 device->fabric);
	}
	note->box = put(painter, key, device->name, box);
}

static void draw_switches(struct painter *painter)
{
	size_t counts[UF_MOST_TIERS + 1] = { 0 };

	UF_EACH (device, painter->cabling.switches) {
		struct note *note = &painter->notes[(*device)->index];

		note->needed |= !uf_map_count(&painter->export->spellings);
		counts[tier_of(*device)] += note->needed;
	}
	UF_EACH (device, painter->cabling.switches)
		if (painter->notes[(*device)->index].needed)
			draw_switch(painter, *device, counts[tier_of(*device)] > MOST_IN_A_TIER);
}

/* 'cable' has end A in one of the two boxes. Either may be NULL, for one that is not drawn. */
static void draw_cable(struct painter *painter, const struct uf_cable *cable,
		       const struct uf_box *upper, const struct uf_box *lower)
{
	char key[48];

	if (!upper || !lower || upper == lower)
		return;
	snprintf(key, sizeof(key), "%zu %zu", MIN(upper->number, lower->number),
		 MAX(upper->number, lower->number));

	struct uf_line *line = uf_map_get(&painter->lines, key);

	if (!line) {
		if (!(line = UF_NEW(painter->arena, struct uf_line, 1)))
			return;
		*line = (struct uf_line){ upper, .lower = lower };
		UF_APPEND(painter->arena, &painter->picture.lines, line);
		uf_map_set(painter->arena, &painter->lines, key, line);
	}
	line->cables++;
	if (cable->state != UF_UP && !line->down++)
		line->fault = uf_sprintf(painter->arena, "%s port %s", cable->a.device,
					 uf_or(cable->a.port, "?"));
}

static void draw_host(struct painter *painter, const struct uf_host *host)
{
	struct uf_nics nics = host->facts.compute.n ? host->facts.compute : host->facts.storage;
	struct uf_box wanted = { .tier = UF_BOX_HOSTS,
				 .domain = host->verdict.group,
				 .fault = uf_host_fault(&host->verdict) };
	const char *key = NULL;

	if (nics.n && !wanted.fault && host->verdict.rdma_healthy && !painter->export->wide)
		key = uf_sprintf(painter->arena, "hosts %s",
				 wanted.domain ?: uf_or(nics.items[0].neighbor.switch_id, ""));
	uf_map_set(painter->arena, &painter->hosts, host->meta.name,
		   put(painter, key, host->meta.name, wanted));
}

static void draw_cables(struct painter *painter)
{
	UF_EACH (each, painter->cabling.cables) {
		const struct uf_cable *cable = *each;
		const struct uf_box *a = painter->notes[cable->a.at->index].box;

		if (cable->b.at)
			draw_cable(painter, cable, painter->notes[cable->b.at->index].box, a);
		else if (cable->b.kind == UF_PEER_HOST)
			draw_cable(painter, cable, a, uf_map_get(&painter->hosts, cable->b.device));
	}
}

struct uf_picture uf_picture_draw(struct uf_export *export)
{
	struct painter painter = { .export = export, .arena = export->arena };
	struct uf_cabling_input input = { .switches = export->switches };

	UF_SORT(export->hosts, uf_host_refs_compare);
	UF_EACH (host, export->hosts)
		UF_APPEND(painter.arena, &input.hosts, **host);
	painter.cabling = uf_cabling_build(painter.arena, &input);
	painter.notes = UF_NEW(painter.arena, struct note, painter.cabling.switches.n);
	if (!painter.arena->failed) {
		note_switches(&painter);
		draw_switches(&painter);
		UF_EACH (host, export->hosts)
			draw_host(&painter, *host);
		draw_cables(&painter);
	}
	uf_cabling_clear(&painter.cabling);
	uf_map_clear(&painter.groups, NULL);
	uf_map_clear(&painter.hosts, NULL);
	uf_map_clear(&painter.boxes, NULL);
	uf_map_clear(&painter.lines, NULL);
	return painter.picture;
}

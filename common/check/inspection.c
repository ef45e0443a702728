#include "common/check/inspection.h"

static void file_cable(struct uf_arena *arena, struct uf_box *boxes, struct uf_cable *cable)
{
	struct uf_box *near = &boxes[cable->a.at->index];
	struct uf_box *far = cable->b.at ? &boxes[cable->b.at->index] : NULL;

	if (!far) {
		near->aggregates |= cable->b.kind == UF_PEER_AGGREGATION;
		if (cable->b.kind == UF_PEER_HOST)
			UF_APPEND(arena, &near->adapters, cable);
	} else if (near->device->tier && far->device->tier == near->device->tier + 1) {
		UF_APPEND(arena, &near->up, cable);
		UF_APPEND(arena, &far->down, cable);
	} else if (far != near) {
		near->across++;
		far->across++;
	}
}

/* All the cables to one switch are added in a row. */
static void add_to_bundle(struct uf_arena *arena, struct uf_bundles *bundles, struct uf_box *far)
{
	if (bundles->n && bundles->items[bundles->n - 1].far == far)
		bundles->items[bundles->n - 1].cables++;
	else
		UF_APPEND(arena, bundles, { far, 1 });
}

struct uf_box *uf_boxes_build(struct uf_arena *arena, const struct uf_cabling *cabling)
{
	struct uf_boxes boxes = { .items = UF_NEW(arena, struct uf_box, cabling->switches.n),
				  .n = cabling->switches.n };

	if (!boxes.items)
		return NULL;
	UF_EACH (device, cabling->switches) {
		const struct uf_switch *endpoint = (*device)->endpoint;
		struct uf_box *box = &boxes.items[(*device)->index];

		box->device = *device;
		box->followed =
			endpoint && uf_condition_holds(endpoint->status.conditions, UF_CONNECTED);
		box->dead = endpoint && !box->followed && !uf_same((*device)->fabric, UF_ETHERNET);
	}
	UF_EACH (cable, cabling->cables)
		file_cable(arena, boxes.items, *cable);
	UF_EACH (box, boxes) {
		UF_EACH (cable, box->up)
			add_to_bundle(arena, &boxes.items[(*cable)->b.at->index].lowers, box);
		UF_EACH (cable, box->down)
			add_to_bundle(arena, &boxes.items[(*cable)->a.at->index].uppers, box);
	}
	return arena->failed ? NULL : boxes.items;
}

const struct uf_cable *uf_box_cable(const struct uf_box *box, const char *port)
{
	UF_EACH (cable, box->adapters)
		if (uf_same((*cable)->a.port, port))
			return *cable;
	UF_EACH (cable, box->up)
		if (uf_same((*cable)->a.port, port))
			return *cable;
	return NULL;
}

const struct uf_host *uf_cable_host(const struct uf_inspection *inspection,
				    const struct uf_cable *cable)
{
	if (cable->b.kind != UF_PEER_HOST || !cable->b.device)
		return NULL;
	return UF_SEARCH(inspection->input->hosts, &(struct uf_meta){ .name = cable->b.device },
			 uf_meta_compare);
}

void uf_flaw_add(struct uf_inspection *inspection, struct uf_flaw flaw)
{
	flaw.check = flaw.check ?: inspection->check;
	flaw.severity = flaw.severity ?: UF_WARNING;
	flaw.fabric = inspection->fabric;
	UF_APPEND(inspection->arena, inspection->flaws, flaw);
}

/* Devices that share a name, a GUID or a LID. */
#include <string.h>

#include "common/check/inspection.h"

/* Returns the length of a switch's own name, without the ID that tells it from a namesake. */
static size_t own_length(const struct uf_cabled_switch *device)
{
	size_t length = strlen(device->name), id = strlen(device->id);

	if (length > id + 1 && !strcmp(device->name + length - id, device->id) &&
	    device->name[length - id - 1] == '-')
		return length - id - 1;
	return length;
}

/* A switch that sends a chassis ID for each port passes for many, each with one cable. */
static bool is_distinct(const struct uf_box *box)
{
	return !box->dead && (box->device->endpoint || box->adapters.n + box->down.n > 1);
}

static void check_switch_names(struct uf_inspection *inspection)
{
	struct uf_arena *arena = inspection->arena;
	struct uf_map by_name = { 0 };

	UF_EACH (box, inspection->boxes) {
		const char *name = uf_strndup(arena, box->device->name, own_length(box->device));
		struct uf_box_refs *bearers = uf_map_get(&by_name, name);

		if (!name || !is_distinct(box))
			continue;
		if (!bearers) {
			bearers = UF_NEW(arena, struct uf_box_refs, 1);
			uf_map_set(arena, &by_name, name, bearers);
		}
		if (bearers)
			UF_APPEND(arena, bearers, box);
	}
	UF_MAP_EACH (entry, &by_name) {
		const struct uf_box_refs *bearers = entry->value;

		for (size_t i = 0; bearers && bearers->n > 1 && i < bearers->n; i++)
			UF_FLAW(inspection, "duplicate-name",
				.at = uf_end_on(bearers->items[i]->device, NULL),
				.title = "Switches that share a name",
				.message = uf_sprintf(arena, "%s is one of %zu switches called %s.",
						      bearers->items[i]->device->id, bearers->n,
						      entry->key),
				.remedy = "Give each a name of its own.");
	}
	uf_map_clear(&by_name, NULL);
}

static const struct {
	const char *check, *title, *remedy;
	enum uf_severity severity;
} published[] = {
	{ "duplicate-guid", "Devices that share a GUID",
	  "A subnet manager cannot tell them apart. Give one a GUID of its own, with mstflint.",
	  UF_CRITICAL },
	{ "duplicate-lid", "Ports that share a LID",
	  "Traffic reaches only one. Check that one master subnet manager runs, and have it sweep.",
	  UF_CRITICAL },
	{ "duplicate-name", "Adapters that share a name",
	  "If they are in two machines, those count as one host until one is renamed.",
	  UF_WARNING },
};

/* The subject of such a finding is SWITCH/PORT, unless the device is on no switch. */
static struct uf_end place_of(struct uf_inspection *inspection, const char *subject)
{
	const char *slash = strrchr(uf_or(subject, ""), '/');
	const char *name = slash ? uf_strndup(inspection->arena, subject, slash - subject) : NULL;

	UF_EACH (box, inspection->boxes)
		if (slash && uf_same(box->device->name, name))
			return uf_end_on(box->device, slash + 1);
	return (struct uf_end){ 0 };
}

/* What only a look at the subnet shows, its publisher has found. */
static void relay(struct uf_inspection *inspection, const struct uf_finding *finding)
{
	for (size_t i = 0; i < UF_COUNT(published); i++)
		if (uf_same(finding->check, published[i].check))
			UF_FLAW(inspection, published[i].check, published[i].severity,
				.subject = finding->subject,
				.at = place_of(inspection, finding->subject),
				.title = published[i].title, .message = finding->message,
				.remedy = published[i].remedy);
	if (uf_same(finding->check, "double-claim"))
		UF_FLAW(inspection, published[0].check, .subject = finding->subject,
			.title = "Adapters that two hosts report", .message = finding->message,
			.remedy =
				"If the card was moved, the hook of its old host has yet to tell.");
}

/* RoCE adapters have GUIDs too, made from their MAC addresses. */
static void check_roce_guids(struct uf_inspection *inspection)
{
	struct uf_map owners = { 0 };
	uint64_t guid;

	UF_EACH (host, inspection->input->hosts)
		UF_EACH (adapter, host->facts.adapters) {
			const struct uf_host *owner = uf_map_get(&owners, adapter->node_guid);

			if (!uf_same(adapter->link_layer, "Ethernet") ||
			    !uf_guid_parse(adapter->node_guid, &guid) || !guid || owner == host)
				continue;
			if (owner)
				UF_FLAW(inspection, "duplicate-guid",
					.at = { host->meta.name, NULL, adapter->device },
					.peer = { .device = owner->meta.name },
					.title = "Adapters that two hosts report",
					.message =
						uf_sprintf(inspection->arena, "%s has GUID %s too.",
							   owner->meta.name, adapter->node_guid));
			else
				uf_map_set(inspection->arena, &owners, adapter->node_guid, host);
		}
	uf_map_clear(&owners, NULL);
}

void uf_check_duplicates(struct uf_inspection *inspection)
{
	check_switch_names(inspection);
	if (inspection->ethernet)
		check_roce_guids(inspection);
	if (inspection->resource)
		UF_EACH (finding, inspection->resource->status.findings)
			relay(inspection, finding);
}

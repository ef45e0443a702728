#include "common/cabling/naming.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/cabling/rails.h"
#include "common/infiniband/description.h"

#define DIGITS "0123456789"

/* A pod or a group, and what its switches' names have in common: "p1" or "p1-g03". */
struct area {
	const char *label;
	struct area *pod; /* Of a group. */
};

struct entry {
	const struct uf_cabled_switch *device; /* NULL if it is not an InfiniBand switch. */
	uint64_t guid;
	const char *name; /* That it has already. */
	struct area *pod, *group;
};
struct entries UF_LIST(struct entry *);

struct namer {
	struct uf_arena *arena;
	const struct uf_cabling *cabling;
	struct entry *entries; /* By the switches' indexes. */
	struct entries by_guid;
	struct uf_branches groups; /* In the order of the tree. */
	struct UF_LIST(struct area *) areas;
	struct uf_map taken;	/* Names in lower case, and labels. */
	struct uf_map claimed;	/* The labels that areas have. */
	struct uf_map counters; /* The last number after each prefix. */
	struct uf_naming naming;
};

/* Returns the length of 'prefix' and the number behind it, if 'text' starts so, and else 0. */
static size_t numbered(const char *text, const char *prefix)
{
	const char *digits = uf_after(text, prefix);
	size_t length = digits ? strspn(digits, DIGITS) : 0;

	return length && (!digits[length] || digits[length] == '-') ? strlen(prefix) + length : 0;
}

/* Returns the label of the pod or the group in a name of our own form, or NULL. */
static const char *label_in(struct namer *namer, const char *name, bool of_group)
{
	const char *start = uf_after(name, "leaf-") ?: uf_after(name, "spine-");
	size_t pod = numbered(start, "p"), group = pod ? numbered(start + pod, "-g") : 0;

	if (!pod || (of_group && !group))
		return NULL;
	return uf_strndup(namer->arena, start, of_group ? pod + group : pod);
}

/* A label is never used again, even if its switches are away. */
static void reserve(struct namer *namer, const char *name)
{
	const char *lower = uf_lower(uf_strdup(namer->arena, name));

	uf_map_set(namer->arena, &namer->taken, lower, NULL);
	uf_map_set(namer->arena, &namer->taken, label_in(namer, lower, false), NULL);
	uf_map_set(namer->arena, &namer->taken, label_in(namer, lower, true), NULL);
}

/* Takes 'prefix' with the first free number. */
static const char *take_next(struct namer *namer, const char *prefix, int width, size_t first)
{
	size_t *counter = uf_map_get(&namer->counters, prefix);
	const char *name;

	if (!counter && (counter = UF_NEW(namer->arena, size_t, 1))) {
		*counter = first;
		uf_map_set(namer->arena, &namer->counters, prefix, counter);
	}
	if (!counter || !prefix)
		return NULL;
	do
		name = uf_sprintf(namer->arena, "%s%0*zu", prefix, width, (*counter)++);
	while (uf_map_find(&namer->taken, name));
	uf_map_set(namer->arena, &namer->taken, name, NULL);
	return name;
}

/* Names that exist */

static const char *described_name(struct namer *namer, const struct entry *entry)
{
	return uf_description_switch_name(namer->arena,
					  entry->device->endpoint->status.description);
}

/* Returns the name that the publisher took from a map of its own, or NULL. */
static const char *published_name(struct namer *namer, const struct entry *entry)
{
	const char *name = entry->device->name, *id = entry->device->id;
	size_t length = strlen(name), suffix = strlen(id) + 1;

	if (length > suffix && uf_same(uf_after(name + length - suffix, "-"), id))
		name = uf_strndup(namer->arena, name, length - suffix);
	return uf_same(name, id) || uf_same(name, described_name(namer, entry)) ? NULL : name;
}

/* Out of the box, a managed switch is called after the end of its MAC address. */
static bool is_default_host_name(const char *name)
{
	return !fnmatch("switch-[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]?(/*)", name,
			FNM_EXTMATCH);
}

static void add_name(struct namer *namer, const struct entry *entry, const char *name,
		     bool published)
{
	UF_APPEND(namer->arena, &namer->naming.names,
		  { entry->device, entry->guid, name, published });
}

static void find_mapped_names(struct namer *namer, struct uf_map_lines kept)
{
	struct uf_guid_map *map = uf_name_map_of(kept);

	namer->arena->failed |= !map;
	UF_EACH (line, kept)
		reserve(namer, line->name);
	UF_EACH (each, namer->by_guid) {
		struct entry *entry = *each;
		const struct uf_guid_name *mapped = uf_guid_map_find(map, entry->guid);

		entry->name = mapped ? mapped->name : published_name(namer, entry);
		if (entry->name && !mapped)
			add_name(namer, entry, entry->name, true);
		reserve(namer, entry->name);
	}
	uf_guid_map_free(map);
}

/* A text that two switches share names neither. One that has vanished may have been replaced. */
static void find_described_names(struct namer *namer)
{
	struct uf_map shared = { 0 };

	UF_EACH (each, namer->by_guid) {
		const char *name = described_name(namer, *each);

		if (!(*each)->device->endpoint->status.down_since_ms)
			uf_map_set(namer->arena, &shared, name,
				   uf_map_find(&shared, name) ? namer : NULL);
		reserve(namer, name);
	}
	UF_EACH (each, namer->by_guid) {
		const char *name = (*each)->name ? NULL : described_name(namer, *each);

		if (name && !uf_map_get(&shared, name) && !is_default_host_name(name)) {
			(*each)->name = name;
			namer->naming.self_named++;
		}
	}
	uf_map_clear(&shared, NULL);
}

/* Pods and groups */

static struct area *add_area(struct namer *namer, struct area *pod)
{
	struct area *area = UF_NEW(namer->arena, struct area, 1);

	if (area) {
		area->pod = pod;
		UF_APPEND(namer->arena, &namer->areas, area);
	}
	return area;
}

static struct entry *entry_of(const struct namer *namer, const struct uf_cabled_switch *device)
{
	struct entry *entry = &namer->entries[device->index];

	return entry->device && (device->tier == 1 || device->tier == 2) ? entry : NULL;
}

/* '*pod' is that of the branch's parent, and is made when a switch first needs it. */
static void walk(struct namer *namer, struct uf_branch *branch, struct area **pod)
{
	struct area *group = NULL, *own = NULL;

	if (branch->kind == UF_BRANCH_GROUP)
		UF_APPEND(namer->arena, &namer->groups, branch);
	else
		pod = &own;
	UF_EACH (child, branch->children)
		walk(namer, *child, pod);
	for (size_t i = 0; branch->tier && i < branch->switches.n; i++) {
		struct entry *entry = entry_of(namer, branch->switches.items[i]);

		if (!entry || entry->pod || entry->device->tier != branch->tier)
			continue;
		entry->pod = *pod = *pod ?: add_area(namer, NULL);
		if (branch->kind == UF_BRANCH_GROUP)
			entry->group = group = group ?: add_area(namer, *pod);
	}
}

/* Leaves and spines that are in no domain, such as those of storage, join the pod that they are
 * cabled to. */
static void spread_pods(struct namer *namer, struct entries queue)
{
	for (size_t i = 0; i < queue.n; i++)
		UF_EACH (neighbor, queue.items[i]->device->neighbors) {
			struct entry *entry = entry_of(namer, *neighbor);

			if (entry && !entry->pod && (entry->pod = queue.items[i]->pod))
				UF_APPEND(namer->arena, &queue, entry);
		}
}

static void find_areas(struct namer *namer, struct uf_branches fabrics)
{
	struct entries placed = { 0 };
	struct area *none = NULL;

	UF_EACH (fabric, fabrics)
		walk(namer, *fabric, &none);
	UF_EACH (each, namer->by_guid)
		if ((*each)->pod)
			UF_APPEND(namer->arena, &placed, *each);
	spread_pods(namer, placed);
	UF_EACH (each, namer->by_guid)
		if (!(*each)->pod && entry_of(namer, (*each)->device)) {
			(*each)->pod = add_area(namer, NULL);
			spread_pods(namer, (struct entries){ each, 1, 1 });
		}
}

static void inherit(struct namer *namer, struct area *area, const char *label)
{
	if (area && !area->label && label && !uf_map_find(&namer->claimed, label)) {
		area->label = label;
		uf_map_set(namer->arena, &namer->claimed, label, NULL);
	}
}

/* A pod comes before its groups in the list. */
static void label_areas(struct namer *namer)
{
	UF_EACH (each, namer->by_guid) {
		inherit(namer, (*each)->pod, label_in(namer, (*each)->name, false));
		inherit(namer, (*each)->group, label_in(namer, (*each)->name, true));
	}
	UF_EACH (each, namer->areas) {
		struct area *area = *each;

		if (area->label || namer->arena->failed)
			continue;
		if (area->pod)
			area->label = take_next(
				namer, uf_sprintf(namer->arena, "%s-g", area->pod->label), 2, 1);
		else
			area->label = take_next(namer, "p", 1, 1);
	}
}

/* New names */

/* The leaf that this one replaces may still hold the name of the rail. */
static const char *name_rail(struct namer *namer, const struct area *group, size_t rail)
{
	const char *name = uf_sprintf(namer->arena, "leaf-%s-r%zu", group->label, rail);

	if (uf_map_find(&namer->taken, name))
		return take_next(namer, uf_sprintf(namer->arena, "%s-", name), 1, 2);
	uf_map_set(namer->arena, &namer->taken, name, NULL);
	return name;
}

static const char *make_name(struct namer *namer, const struct entry *entry, size_t rail)
{
	struct uf_arena *arena = namer->arena;
	int tier = (int)entry->device->tier;

	if (entry->group)
		return name_rail(namer, entry->group, rail);
	if (entry->pod)
		return take_next(namer,
				 uf_sprintf(arena, "%s-%s-", tier == 1 ? "leaf" : "spine",
					    entry->pod->label),
				 2, 1);
	return take_next(namer, tier == 3 ? "core-" : uf_sprintf(arena, "tier%d-", tier), 3, 1);
}

static int compare_guids(const void *a, const void *b)
{
	const struct entry *x = *(void *const *)a, *y = *(void *const *)b;

	return strcmp(x->device->fabric, y->device->fabric) ?: UF_ORDER(x->guid, y->guid);
}

static int compare_names(const void *a, const void *b)
{
	const struct uf_new_name *x = a, *y = b;
	int order = strcmp(x->device->fabric, y->device->fabric)
			    ?: UF_ORDER(x->device->tier, y->device->tier);

	return order ?: uf_text_compare_natural(x->name, y->name) ?: UF_ORDER(x->guid, y->guid);
}

static void list_switches(struct namer *namer)
{
	UF_EACH (device, namer->cabling->switches) {
		struct entry *entry = &namer->entries[(*device)->index];

		if ((*device)->endpoint && !uf_same((*device)->fabric, UF_ETHERNET) &&
		    uf_guid_parse((*device)->id, &entry->guid)) {
			entry->device = *device;
			UF_APPEND(namer->arena, &namer->by_guid, entry);
		}
	}
	UF_SORT(namer->by_guid, compare_guids);
}

struct uf_naming uf_name_switches(struct uf_arena *arena, struct uf_hosts hosts,
				  struct uf_groups groups, const struct uf_cabling *cabling,
				  struct uf_map_lines kept)
{
	struct namer namer = { arena, cabling,
			       .entries = UF_NEW(arena, struct entry, cabling->switches.n) };

	if (arena->failed)
		return namer.naming;
	list_switches(&namer);
	find_mapped_names(&namer, kept);
	find_described_names(&namer);
	find_areas(&namer, uf_outline_build(arena, hosts, groups, cabling));
	label_areas(&namer);

	const size_t *rails = uf_number_rails(arena, namer.groups, cabling);

	for (size_t i = 0; rails && !arena->failed && i < namer.by_guid.n; i++) {
		const struct entry *entry = namer.by_guid.items[i];

		if (!entry->name && entry->device->tier < 1)
			namer.naming.tierless++;
		else if (!entry->name)
			add_name(&namer, entry,
				 make_name(&namer, entry, rails[entry->device->index]), false);
	}
	UF_SORT(namer.naming.names, compare_names);
	uf_map_clear(&namer.taken, NULL);
	uf_map_clear(&namer.claimed, NULL);
	uf_map_clear(&namer.counters, NULL);
	return namer.naming;
}

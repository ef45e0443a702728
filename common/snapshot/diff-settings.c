#include "common/base/text.h"
#include "common/snapshot/changes.h"
#include "common/snapshot/wishes.h"

/* Keys may repeat only in a file that was edited, and then the last one counts. */
static struct uf_map index_pairs(struct uf_arena *arena, struct uf_pairs pairs)
{
	struct uf_map map = { 0 };

	UF_EACH (pair, pairs)
		if (pair->value)
			uf_map_set(arena, &map, pair->key, pair->value);
	return map;
}

static void compare_pairs(struct uf_differ *differ, const char *type, const char *owner,
			  struct uf_pairs before, struct uf_pairs after)
{
	struct uf_arena *arena = differ->arena;
	struct uf_map old = index_pairs(arena, before), new = index_pairs(arena, after);

	UF_MAP_EACH (entry, &new) {
		const char *was = uf_map_remove(&old, entry->key);

		if (!was || !uf_same(was, entry->value))
			uf_change_add(differ, UF_CHANGE_CHANGED, type,
				      uf_sprintf(arena, "%s %s", owner, entry->key), was,
				      entry->value);
	}
	UF_MAP_EACH (entry, &old)
		uf_change_add(differ, UF_CHANGE_CHANGED, type,
			      uf_sprintf(arena, "%s %s", owner, entry->key), entry->value, NULL);
	uf_map_clear(&old, NULL);
	uf_map_clear(&new, NULL);
}

static bool both_have(const struct uf_differ *differ, const char *part)
{
	return uf_strings_have(differ->before->parts, part) &&
	       uf_strings_have(differ->after->parts, part);
}

/* Subnet managers */

static void add_members(struct uf_arena *arena, struct uf_pairs *pairs, const char *pkey,
			struct uf_strings members, const char *membership)
{
	UF_EACH (member, members)
		UF_APPEND(arena, pairs,
			  { uf_sprintf(arena, "%s %s", uf_or(pkey, ""), *member), membership });
}

static struct uf_pairs list_partitions(struct uf_arena *arena, struct uf_partitions partitions)
{
	struct uf_pairs pairs = { 0 };

	UF_EACH (partition, partitions) {
		UF_APPEND(arena, &pairs, { partition->pkey, uf_or(partition->name, "unnamed") });
		add_members(arena, &pairs, partition->pkey, partition->limited, "limited");
		add_members(arena, &pairs, partition->pkey, partition->full, "full");
	}
	return pairs;
}

static const struct uf_manager_report *find_manager(const struct uf_snapshot *snapshot,
						    const char *fabric)
{
	UF_EACH (manager, snapshot->managers)
		if (uf_same(manager->fabric, fabric))
			return manager;
	return NULL;
}

static void compare_managers(struct uf_differ *differ)
{
	struct uf_arena *arena = differ->arena;

	UF_EACH (fabric, differ->after->fabrics) {
		const char *name = fabric->meta.name;
		const struct uf_manager_report *old = find_manager(differ->before, name);
		const struct uf_manager_report *new = find_manager(differ->after, name);

		if (!old != !new && differ->before->origin == differ->after->origin)
			uf_strings_add(
				arena, &differ->diff.notes,
				uf_sprintf(arena,
					   "OpenSM's settings for fabric %s are not compared, "
					   "since only the %s side has them",
					   name, old ? "older" : "newer"));
		if (!old || !new)
			continue;
		if (!uf_same(old->version, new->version))
			uf_change_add(differ, UF_CHANGE_CHANGED, "opensm", name, old->version,
				      new->version);
		compare_pairs(differ, "opensm", name, old->options, new->options);
		compare_pairs(differ, "partition", name, list_partitions(arena, old->partitions),
			      list_partitions(arena, new->partitions));
	}
}

/* What operators wrote */

static void compare_wishes(struct uf_differ *differ, const struct uf_wish_kind *kind)
{
	struct uf_arena *arena = differ->arena;
	struct uf_wishes before = uf_wishes_of(arena, kind, differ->before);
	struct uf_wishes after = uf_wishes_of(arena, kind, differ->after);

	UF_EACH (each, before) {
		const struct uf_meta *old = *each, *new = uf_wish_find(after, old->name);

		if (new)
			compare_pairs(differ, kind->type, old->name,
				      uf_wish_fields(arena, kind, old),
				      uf_wish_fields(arena, kind, new));
		else if (kind->is_made(old))
			uf_change_add(differ, UF_CHANGE_REMOVED, kind->type, old->name,
				      uf_wish_text(arena, kind, old, NULL, true), NULL);
	}
	UF_EACH (new, after)
		if (kind->is_made(*new) && !uf_wish_find(before, (*new)->name))
			uf_change_add(differ, UF_CHANGE_ADDED, kind->type, (*new)->name, NULL,
				      uf_wish_text(arena, kind, *new, NULL, true));
}

void uf_diff_settings(struct uf_differ *differ)
{
	const struct uf_snapshot *before = differ->before, *after = differ->after;

	if (both_have(differ, UF_PART_SETTINGS))
		compare_pairs(differ, "setting", "config", before->settings, after->settings);
	if (both_have(differ, UF_PART_LEADER_SETTINGS))
		compare_pairs(differ, "setting", "leader", before->leader_settings,
			      after->leader_settings);
	compare_managers(differ);
	if (before->origin != UF_FROM_CLUSTER || after->origin != UF_FROM_CLUSTER)
		return;
	for (const struct uf_wish_kind *kind = uf_wish_kinds; kind->type; kind++)
		if (!kind->part || both_have(differ, kind->part))
			compare_wishes(differ, kind);
}

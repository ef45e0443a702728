#include <inttypes.h>
#include <time.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/snapshot/changes.h"
#include "common/snapshot/wishes.h"

/* Keys may repeat only in a file that was edited, and then the last one counts. */
static struct uf_map index_pairs(struct uf_arena *arena, struct uf_pairs pairs)
{
	struct uf_map map = { 0 };

	UF_EACH (pair, pairs)
		if (pair->key && pair->value)
			arena->failed |= uf_map_put(&map, pair->key, (void *)pair->value) < 0;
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

static const char *time_text(struct uf_arena *arena, int64_t ms)
{
	time_t seconds = ms / UF_SECOND;
	struct tm parts = { 0 };
	char text[64] = "";

	if (gmtime_r(&seconds, &parts))
		strftime(text, sizeof(text), "%FT%TZ", &parts);
	return uf_strdup(arena, text);
}

static const char *value_text(struct uf_arena *arena, const struct uf_field *field,
			      const void *value)
{
	switch (field->type) {
	case UF_FIELD_STRING:
		return *(const char *const *)value;
	case UF_FIELD_BOOL:
		return "true";
	case UF_FIELD_INT:
		return uf_sprintf(arena, "%" PRId64, *(const int64_t *)value);
	case UF_FIELD_TIME:
	case UF_FIELD_PRECISE_TIME:
		return time_text(arena, *(const int64_t *)value);
	case UF_FIELD_ENUM:
		return field->words[*(const unsigned *)value];
	case UF_FIELD_STRINGS:
		return uf_strings_join(arena, *(const struct uf_strings *)value, ", ");
	default:
		return NULL;
	}
}

static void add_all(struct uf_arena *arena, struct uf_pairs *pairs, const char *path,
		    struct uf_pairs all)
{
	UF_EACH (pair, all)
		UF_APPEND(arena, pairs,
			  { uf_sprintf(arena, "%s.%s", path, uf_or(pair->key, "")), pair->value });
}

static void flatten(struct uf_arena *arena, struct uf_pairs *pairs, const char *prefix,
		    const struct uf_schema *schema, const void *object)
{
	for (const struct uf_field *field = schema->fields; field->name; field++) {
		const void *value = (const char *)object + field->offset;
		const char *path = uf_field_is_empty(field, object)
					   ? NULL
					   : uf_sprintf(arena, "%s%s%s", prefix, *prefix ? "." : "",
							field->name);

		if (path && field->type == UF_FIELD_OBJECT)
			flatten(arena, pairs, path, field->schema, value);
		else if (path && field->type == UF_FIELD_PAIRS)
			add_all(arena, pairs, path, *(const struct uf_pairs *)value);
		else if (path)
			UF_APPEND(arena, pairs, { path, value_text(arena, field, value) });
	}
}

static struct uf_pairs list_wishes(struct uf_arena *arena, const struct uf_wish_kind *kind,
				   const struct uf_meta *object)
{
	struct uf_pairs pairs = { 0 };

	flatten(arena, &pairs, "", kind->spec, uf_wish_spec(kind, object));
	add_all(arena, &pairs, "labels", object->labels);
	add_all(arena, &pairs, "annotations", object->annotations);
	return pairs;
}

static const char *summary(struct uf_arena *arena, struct uf_pairs pairs)
{
	struct uf_strings words = { 0 };

	UF_EACH (pair, pairs)
		if (pair->key && pair->value)
			uf_strings_add(arena, &words,
				       uf_sprintf(arena, "%s=%s", pair->key, pair->value));
	return uf_strings_join(arena, words, " ");
}

static void compare_wishes(struct uf_differ *differ, const struct uf_wish_kind *kind)
{
	struct uf_arena *arena = differ->arena;
	struct uf_wishes before = uf_wishes_of(arena, kind, differ->before);
	struct uf_wishes after = uf_wishes_of(arena, kind, differ->after);

	UF_EACH (each, before) {
		const struct uf_meta *old = *each, *new = uf_wish_find(after, old->name);

		if (new)
			compare_pairs(differ, kind->type, old->name, list_wishes(arena, kind, old),
				      list_wishes(arena, kind, new));
		else if (kind->is_made(old))
			uf_change_add(differ, UF_CHANGE_REMOVED, kind->type, old->name,
				      summary(arena, list_wishes(arena, kind, old)), NULL);
	}
	UF_EACH (new, after)
		if (kind->is_made(*new) && !uf_wish_find(before, (*new)->name))
			uf_change_add(differ, UF_CHANGE_ADDED, kind->type, (*new)->name, NULL,
				      summary(arena, list_wishes(arena, kind, *new)));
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

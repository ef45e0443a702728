#include "common/snapshot/wishes.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/model/rows.h"

/* clang-format off */
#define T uf_host_spec
static const struct uf_schema accepted_cabling = SCHEMA(
	ROW("acceptedLeaves", accepted_leaves, STRINGS),
);
#undef T
/* clang-format on */

static const struct uf_schema no_spec = { 0, (const struct uf_field[]){ { 0 } } };

static bool always(const struct uf_meta *object UF_UNUSED)
{
	return true;
}

static bool never(const struct uf_meta *object UF_UNUSED)
{
	return false;
}

static bool has_connection(const struct uf_meta *object)
{
	return uf_is_gnmi_switch((const struct uf_switch *)object);
}

static const char *maintenance_lapse(const struct uf_meta *object, int64_t now_ms)
{
	const struct uf_maintenance *maintenance = (const struct uf_maintenance *)object;

	if (uf_maintenance_is_automatic(maintenance))
		return "the leader made it, for an alarm";
	if (maintenance->status.phase == UF_MAINTENANCE_REFUSED)
		return "it was refused";
	if (maintenance->status.phase == UF_MAINTENANCE_ENDED ||
	    uf_maintenance_has_expired(maintenance, now_ms))
		return "its end has passed";
	return NULL;
}

static const char *action_lapse(const struct uf_meta *object, int64_t now_ms UF_UNUSED)
{
	return ((const struct uf_action *)object)->spec.type == UF_RENAME ? NULL
									  : "it is no rename";
}

#define OF(list, type)                                     \
	.list_offset = offsetof(struct uf_snapshot, list), \
	.spec_offset = offsetof(struct type, spec), .schema = &type##_schema

const struct uf_wish_kind uf_wish_kinds[] = {
	{ "fabric", OF(fabrics, uf_fabric), .spec = &no_spec, .is_made = never },
	{ "switchendpoint", OF(switches, uf_switch), .spec = &uf_switch_spec_schema,
	  .is_made = has_connection },
	{ "fabricnode", OF(hosts, uf_host), .spec = &accepted_cabling, .is_made = never },
	{ "fabricaction", UF_PART_RENAMES, OF(renames, uf_action), .spec = &uf_action_spec_schema,
	  .is_made = always, .lapse = action_lapse },
	{ "devicegroup", UF_PART_DEVICE_GROUPS, OF(device_groups, uf_device_group),
	  .spec = &uf_device_group_spec_schema, .is_made = always },
	{ "fabricmaintenance", UF_PART_MAINTENANCES, OF(maintenances, uf_maintenance),
	  .spec = &uf_maintenance_spec_schema, .is_made = always, .lapse = maintenance_lapse },
	{ 0 },
};

struct uf_wishes uf_wishes_of(struct uf_arena *arena, const struct uf_wish_kind *kind,
			      const struct uf_snapshot *snapshot)
{
	const struct uf_list *list = (const void *)((const char *)snapshot + kind->list_offset);
	struct uf_wishes wishes = { 0 };

	for (size_t i = 0; i < list->n; i++)
		UF_APPEND(arena, &wishes, (void *)((char *)list->items + i * kind->schema->size));
	return wishes;
}

static int compare_name(const void *name, const void *item)
{
	return uf_text_compare(name, (*(const struct uf_meta *const *)item)->name);
}

const struct uf_meta *uf_wish_find(struct uf_wishes wishes, const char *name)
{
	const struct uf_meta **found = UF_SEARCH(wishes, name, compare_name);

	return found ? *found : NULL;
}

bool uf_wish_has_spec(const struct uf_wish_kind *kind, const struct uf_meta *object)
{
	for (const struct uf_field *field = kind->spec->fields; field->name; field++)
		if (!uf_field_is_empty(field, uf_wish_spec(kind, object)))
			return true;
	return false;
}

bool uf_is_wish(const struct uf_wish_kind *kind, const struct uf_meta *object)
{
	return kind->is_made(object) || uf_wish_has_spec(kind, object) || object->labels.n ||
	       object->annotations.n;
}

void uf_meta_keep_our_annotations(struct uf_meta *meta)
{
	size_t kept = 0;

	UF_EACH (pair, meta->annotations)
		if (uf_after(pair->key, "unifabric.io/"))
			meta->annotations.items[kept++] = *pair;
	meta->annotations.n = kept;
}

/* In words */

static const char *time_text(struct uf_arena *arena, int64_t ms)
{
	return uf_sprintf(arena, "%sZ", uf_time_text(ms).text);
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

static struct uf_pairs spec_fields(struct uf_arena *arena, const struct uf_wish_kind *kind,
				   const struct uf_meta *object)
{
	struct uf_pairs pairs = { 0 };

	flatten(arena, &pairs, "", kind->spec, uf_wish_spec(kind, object));
	return pairs;
}

static void add_meta(struct uf_arena *arena, struct uf_pairs *pairs, const struct uf_meta *object)
{
	add_all(arena, pairs, "labels", object->labels);
	add_all(arena, pairs, "annotations", object->annotations);
}

struct uf_pairs uf_wish_fields(struct uf_arena *arena, const struct uf_wish_kind *kind,
			       const struct uf_meta *object)
{
	struct uf_pairs pairs = spec_fields(arena, kind, object);

	add_meta(arena, &pairs, object);
	return pairs;
}

const char *uf_wish_text(struct uf_arena *arena, const struct uf_wish_kind *kind,
			 const struct uf_meta *wish, const struct uf_meta *live, bool with_spec)
{
	struct uf_pairs wanted = { 0 }, had = { 0 };
	struct uf_strings words = { 0 };

	if (with_spec)
		wanted = spec_fields(arena, kind, wish);
	if (with_spec && live)
		had = spec_fields(arena, kind, live);
	UF_EACH (pair, had)
		if (!uf_pairs_get(wanted, pair->key))
			UF_APPEND(arena, &wanted, { pair->key, "" });
	add_meta(arena, &wanted, wish);
	if (live)
		add_meta(arena, &had, live);
	UF_EACH (pair, wanted) {
		const char *was = uf_pairs_get(had, pair->key);

		if (!pair->key || !pair->value || (was && uf_same(was, pair->value)))
			continue;
		uf_strings_add(arena, &words,
			       was ? uf_sprintf(arena, "%s=%s (was %s)", pair->key,
						uf_or(pair->value, "none"), was)
				   : uf_sprintf(arena, "%s=%s", pair->key, pair->value));
	}
	return uf_strings_join(arena, words, " ");
}

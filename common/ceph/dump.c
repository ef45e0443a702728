/* The monitors' database, as "ceph config dump -f json" prints it. */
#include <cjson/cJSON.h>
#include <string.h>

#include "common/base/text.h"
#include "common/ceph/conf.h"

#define ADVICE "save the output of 'ceph config dump -f json'"

static const char *member(const cJSON *row, const char *key)
{
	return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(row, key));
}

/* Some releases give only a mask's parts. */
static const char *mask_of(struct uf_arena *arena, const cJSON *row)
{
	struct uf_strings parts = { 0 };

	if (uf_or(member(row, "mask"), NULL))
		return uf_strdup(arena, member(row, "mask"));
	if (member(row, "location_type") && member(row, "location_value"))
		uf_strings_add(arena, &parts,
			       uf_sprintf(arena, "%s:%s", member(row, "location_type"),
					  member(row, "location_value")));
	if (member(row, "device_class"))
		uf_strings_add(arena, &parts,
			       uf_sprintf(arena, "class:%s", member(row, "device_class")));
	return parts.n ? uf_strings_join(arena, parts, "/") : NULL;
}

static int read_rows(struct uf_arena *arena, const char *name, const cJSON *rows,
		     struct uf_ceph_options *options, struct uf_error *err)
{
	size_t number = 0;
	int rc = 0;

	if (!cJSON_IsArray(rows))
		return uf_fail(err, -EINVAL, "%s: the JSON is not a list: " ADVICE, name);
	for (const cJSON *row = rows->child; row && !rc; row = row->next) {
		const char *section = member(row, "section"), *key = member(row, "name");

		number++;
		if (!section || !key || !member(row, "value"))
			return uf_fail(err, -EINVAL,
				       "%s: item %zu lacks a section, name or value: " ADVICE, name,
				       number);
		if (!uf_ceph_key_matters(key))
			continue;

		struct uf_ceph_option option = {
			.section = uf_strdup(arena, section),
			.mask = mask_of(arena, row),
			.key = uf_strdup(arena, key),
			.value = uf_strdup(arena, member(row, "value")),
			.place = uf_sprintf(arena, "%s, item %zu", name, number),
		};

		rc = uf_ceph_option_add(arena, options, option, err);
	}
	return rc;
}

int uf_ceph_dump_parse(struct uf_arena *arena, const char *name, const char *text,
		       struct uf_ceph_options *options, struct uf_error *err)
{
	const char *end = text;
	cJSON *rows = cJSON_ParseWithOpts(text, &end, true);
	size_t line = 1;

	if (!rows) {
		for (; text < end && *text; text++)
			line += *text == '\n';
		return uf_fail(err, -EINVAL, "%s:%zu: this is not JSON: " ADVICE, name, line);
	}

	int rc = read_rows(arena, name, rows, options, err);

	cJSON_Delete(rows);
	return arena->failed ? uf_no_memory(err) : rc;
}

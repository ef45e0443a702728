#include "common/infiniband/manager.h"

#include <fnmatch.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/model/rows.h"

/* clang-format off */

#define T uf_partition
const struct uf_schema uf_partition_schema = SCHEMA(
	ROW("name", name, STRING),
	ROW("pkey", pkey, STRING),
	ROW("full", full, STRINGS),
	ROW("limited", limited, STRINGS),
);
#undef T

#define T uf_manager_report
const struct uf_schema uf_manager_report_schema = SCHEMA(
	ROW("fabric", fabric, STRING),
	ROW("version", version, STRING),
	ROW("portGuid", port_guid, STRING),
	ROW("status", status, OBJECT, .schema = &uf_manager_status_schema),
	ROW("options", options, PAIRS),
	ROW("partitions", partitions, LIST, .schema = &uf_partition_schema),
);
#undef T

/* clang-format on */

/* NVIDIA's OpenSM makes keys from a seed, and any plugin's options may hold a password. */
bool uf_option_is_secret(const char *name)
{
	static const char *const patterns[] = { "*_key", "*_seed", "*password*", "*secret*",
						"event_plugin_options" };

	for (size_t i = 0; i < UF_COUNT(patterns); i++)
		if (fnmatch(patterns[i], name, FNM_CASEFOLD) != FNM_NOMATCH)
			return true;
	return false;
}

/* What is written never overtakes what is read. */
size_t uf_options_strip(char *text)
{
	struct uf_lines lines = { .rest = text };
	char *end = text;

	for (char *name; (name = uf_lines_next(&lines));) {
		*strchrnul(name, '#') = '\0';

		char *value = name + strcspn(name, " \t");

		if (*value)
			*value++ = '\0';
		value = uf_trim(value);
		if (!*value || uf_same(value, "(null)") || uf_option_is_secret(name))
			continue;

		size_t name_length = strlen(name), value_length = strlen(value);

		if (end != text)
			*end++ = '\n';
		end = (char *)memmove(end, name, name_length) + name_length;
		*end++ = ' ';
		end = (char *)memmove(end, value, value_length) + value_length;
	}
	*end = '\0';
	return end - text;
}

static int compare_pairs(const void *a, const void *b)
{
	return uf_text_compare(((const struct uf_pair *)a)->key, ((const struct uf_pair *)b)->key);
}

struct uf_pairs uf_options_list(struct uf_arena *arena, const char *stripped)
{
	struct uf_lines lines = { .rest = uf_strdup(arena, stripped) };
	struct uf_pairs options = { 0 };

	for (char *line; lines.rest && (line = uf_lines_next(&lines));) {
		struct uf_pair *same = NULL;

		uf_text_clean_into(line, lines.length + 1, uf_strdup(arena, line) ?: "", SIZE_MAX);

		const char *name = strsep(&line, " ");

		UF_EACH (option, options)
			if (uf_same(option->key, name))
				same = option;
		if (same)
			same->value =
				uf_sprintf(arena, "%s; %s", same->value, uf_or(line, "")) ?: "";
		else
			UF_APPEND(arena, &options, { name, uf_or(line, "") });
	}
	UF_SORT(options, compare_pairs);
	return options;
}

struct uf_manager_status uf_manager_status_of(struct uf_arena *arena,
					      const struct uf_ib_manager *manager)
{
	const char *engines = uf_text_clean(arena, manager->engines);

	if (!engines)
		return (struct uf_manager_status){ 0 };
	return (struct uf_manager_status){ uf_strings_split(arena, engines, ", "),
					   uf_text_clean(arena, manager->engine),
					   manager->has_root_file, manager->standbys };
}

#include "common/isolation/record.h"

#include <cjson/cJSON.h>

#include "common/base/text.h"

enum { FORMAT_VERSION = 1 };

static bool add_drain(struct uf_arena *arena, cJSON *list, const struct uf_closure *closure)
{
	cJSON *item = cJSON_CreateObject();

	if (!cJSON_AddItemToArray(list, item)) {
		cJSON_Delete(item);
		return false;
	}
	return cJSON_AddStringToObject(item, "name", closure->name) &&
	       cJSON_AddStringToObject(item, "request", closure->request) &&
	       cJSON_AddStringToObject(item, "parts", uf_parts_text(arena, closure->parts));
}

static bool is_recorded(const struct uf_closure *closure)
{
	return closure->held && closure->parts.n;
}

const char *uf_record_format(struct uf_arena *arena, const struct uf_closures *closures)
{
	bool any = false;

	UF_EACH (closure, closures->list)
		any |= is_recorded(closure);
	if (!any)
		return NULL;

	cJSON *json = cJSON_CreateObject();
	bool whole = cJSON_AddNumberToObject(json, "formatVersion", FORMAT_VERSION);
	cJSON *list = cJSON_AddArrayToObject(json, "drains");

	UF_EACH (closure, closures->list)
		if (is_recorded(closure))
			whole = whole && add_drain(arena, list, closure);

	char *printed = whole ? cJSON_Print(json) : NULL;
	const char *text = printed ? uf_sprintf(arena, "%s\n", printed) : NULL;

	cJSON_free(printed);
	cJSON_Delete(json);
	arena->failed |= !text;
	return text;
}

static const char *text_of(const cJSON *item, const char *key)
{
	return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(item, key));
}

static int read_drain(struct uf_closures *closures, const cJSON *item, struct uf_error *err)
{
	struct uf_arena *arena = &closures->arena;
	struct uf_closure closure = {
		.name = uf_text_clean(arena, text_of(item, "name")),
		.request = uf_text_clean(arena, text_of(item, "request")),
		.proven = true,
		.held = true,
		.told = UF_ISOLATION_DONE,
	};

	if (!closure.name || !closure.request)
		return uf_fail(err, -EINVAL, "expected a name and a request");
	if (!uf_parts_add_text(arena, &closure.parts, text_of(item, "parts")))
		return uf_fail(err, -EINVAL,
			       "parts: expected 1 to %d of GUID or GUID/PORT, joined by commas",
			       UF_SCOPE_LIMIT);
	UF_APPEND(arena, &closures->list, closure);
	return 0;
}

static int read_drains(struct uf_closures *closures, const cJSON *json, struct uf_error *err)
{
	const cJSON *list = cJSON_GetObjectItemCaseSensitive(json, "drains");
	double version =
		cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(json, "formatVersion"));
	size_t n = 0;

	if (version > FORMAT_VERSION)
		return uf_fail(err, -ENOTSUP, "formatVersion %g is a later release's", version);
	if (version != FORMAT_VERSION || !cJSON_IsArray(list))
		return uf_fail(err, -EINVAL,
			       "the file is damaged: it is not JSON with formatVersion and drains");
	for (const cJSON *item = list->child; item; item = item->next, n++) {
		if (n == UF_RECORD_DRAIN_LIMIT)
			return uf_fail(err, -E2BIG, "drains: there are more than %zu", n);
		if (read_drain(closures, item, err) < 0)
			return uf_wrap(err, -EINVAL, "drains[%zu]", n);
	}
	return 0;
}

int uf_record_parse(struct uf_closures *closures, const char *name, const char *text,
		    struct uf_error *err)
{
	cJSON *json = cJSON_ParseWithOpts(text, NULL, true);
	int rc = read_drains(closures, json, err);

	cJSON_Delete(json);
	if (closures->arena.failed)
		rc = uf_no_memory(err);
	if (!rc)
		return 0;
	uf_closures_clear(closures);
	return uf_wrap(err, rc, "%s", name);
}

#include "common/ceph/rack.h"

#include <cjson/cJSON.h>
#include <inttypes.h>
#include <string.h>

#include "common/base/text.h"
#include "common/model/names.h"

#define CRUSH_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"

enum { FORMAT_VERSION = 1, NAMES_LIMIT = 54 };

bool uf_is_crush_name(const char *name)
{
	return name && *name && !name[strspn(name, CRUSH_CHARACTERS)];
}

int uf_rack_observe(struct uf_arena *arena, struct uf_machine_nics nics,
		    struct uf_rack_links remembered, struct uf_rack_links *links,
		    struct uf_error *err)
{
	struct uf_rack_links heard = { 0 };

	UF_EACH (nic, nics) {
		const struct uf_seen_nic *seen = &nic->seen;

		if (nic->role != UF_NIC_STORAGE ||
		    !(seen->carrier || seen->bond || seen->addresses.n))
			continue;
		if (!seen->carrier || !seen->neighbor.switch_id)
			return uf_fail(err, -EAGAIN, "%s %s", seen->name,
				       seen->carrier ? "hears no switch" : "is down");
		UF_APPEND(arena, &heard,
			  { seen->name, seen->neighbor.switch_id, seen->neighbor.hostname });
	}
	if (arena->failed)
		return uf_no_memory(err);
	if (!heard.n)
		return uf_fail(err, -EAGAIN,
			       "no Ethernet storage NIC is up (see inStorageNode and "
			       "rdmaNeighbor.storageRdmaNicFilter)");
	if (heard.n < remembered.n)
		return uf_fail(err, -EAGAIN, "only %zu of the %zu storage NICs are in use", heard.n,
			       remembered.n);
	*links = heard;
	return 0;
}

/* The domain is left out, since switches announce it or not as they are configured. */
static const char *word_for(struct uf_arena *arena, const char *name)
{
	if (uf_is_factory_system_name(name))
		return NULL;

	char *word = uf_lower(uf_strndup(arena, name, strcspn(name, ".")));

	for (char *c = word; c && *c; c++)
		if (!strchr(CRUSH_CHARACTERS, *c))
			*c = '-';
	return word ? uf_or(word + strspn(word, "-"), NULL) : NULL;
}

const char *uf_rack_name(struct uf_arena *arena, struct uf_rack_links links)
{
	struct uf_strings ids = { 0 }, words = { 0 };

	UF_EACH (link, links) {
		uf_strings_add(arena, &ids, uf_lower(uf_strdup(arena, link->switch_id)));
		uf_strings_add(arena, &words, word_for(arena, link->switch_name));
	}
	uf_strings_make_set(&ids);
	uf_strings_make_set(&words);

	const char *identity = uf_strings_join(arena, ids, "\n");
	const char *names = uf_or(uf_strings_join(arena, words, "_"), "rack");

	if (arena->failed)
		return NULL;
	return uf_sprintf(arena, "%.*s-%08" PRIx32, NAMES_LIMIT, names,
			  (uint32_t)(uf_text_digest(uf_or(identity, "")) >> 32));
}

static bool add_link(cJSON *list, const struct uf_rack_link *link)
{
	cJSON *item = cJSON_CreateObject();

	return cJSON_AddItemToArray(list, item) &&
	       cJSON_AddStringToObject(item, "nic", link->nic) &&
	       cJSON_AddStringToObject(item, "switchId", link->switch_id) &&
	       (!link->switch_name ||
		cJSON_AddStringToObject(item, "switchName", link->switch_name));
}

const char *uf_rack_format(struct uf_arena *arena, struct uf_rack_links links)
{
	cJSON *json = cJSON_CreateObject();
	bool whole = cJSON_AddNumberToObject(json, "formatVersion", FORMAT_VERSION);
	cJSON *list = cJSON_AddArrayToObject(json, "links");

	UF_EACH (link, links)
		whole = whole && list && add_link(list, link);

	char *printed = whole && list ? cJSON_Print(json) : NULL;
	const char *text = printed ? uf_sprintf(arena, "%s\n", printed) : NULL;

	cJSON_free(printed);
	cJSON_Delete(json);
	return text;
}

static const char *text_of(struct uf_arena *arena, const cJSON *item, const char *key)
{
	return uf_text_clean(arena,
			     cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(item, key)));
}

int uf_rack_parse(struct uf_arena *arena, const char *name, const char *text,
		  struct uf_rack_links *links, struct uf_error *err)
{
	cJSON *json = cJSON_ParseWithOpts(text, NULL, true);
	const cJSON *list = cJSON_GetObjectItemCaseSensitive(json, "links");
	double version =
		cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(json, "formatVersion"));
	bool whole = version == FORMAT_VERSION && cJSON_IsArray(list) && list->child;
	struct uf_rack_links read = { 0 };

	for (const cJSON *item = whole ? list->child : NULL; item; item = item->next) {
		struct uf_rack_link link = { text_of(arena, item, "nic"),
					     text_of(arena, item, "switchId"),
					     text_of(arena, item, "switchName") };

		whole = whole && link.nic && link.switch_id;
		UF_APPEND(arena, &read, link);
	}
	cJSON_Delete(json);
	if (arena->failed)
		return uf_no_memory(err);
	if (version > FORMAT_VERSION)
		return uf_fail(err, -ENOTSUP, "%s: formatVersion %g is a later release's", name,
			       version);
	if (!whole)
		return uf_fail(
			err, -EINVAL,
			"%s: the file is damaged: it is not JSON with formatVersion and links",
			name);
	*links = read;
	return 0;
}

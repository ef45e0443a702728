/* What the API server demands, written without the product's own checks. */
#include <regex.h>
#include <utf8proc.h>

#include "common/derive/fresh.h"
#include "common/derive/tiers.h"
#include "common/ethernet/memory.h"
#include "common/model/labels.h"
#include "k8s-sync/codec.h"
#include "tests/fuzz/fuzz.h"

#define DNS_PART "[a-z0-9]([-a-z0-9]*[a-z0-9])?"

struct syntax {
	const char *pattern;
	size_t longest;
	bool compiled;
	regex_t regex;
};

static struct syntax object_name = { "^" DNS_PART "(\\." DNS_PART ")*$", .longest = 253 };
static struct syntax label_value = { "^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$",
				     .longest = 63 };

static void check_syntax(struct syntax *syntax, const char *text)
{
	if (!syntax->compiled)
		require(!regcomp(&syntax->regex, syntax->pattern, REG_EXTENDED | REG_NOSUB));
	syntax->compiled = true;
	if (strlen(text) > syntax->longest || regexec(&syntax->regex, text, 0, NULL, 0))
		fail_msg("\"%s\" is not %s", text, syntax->pattern);
}

static bool is_harmful(int32_t c)
{
	bool control = c < ' ' || (c >= 0x7f && c <= 0x9f);
	bool breaks_or_reorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);

	return control || breaks_or_reorders || c == 0xfeff || c == 0xfffe || c == 0xffff;
}

void check_text(const char *text)
{
	for (const uint8_t *at = (const uint8_t *)uf_or(text, ""); *at;) {
		int32_t c;
		utf8proc_ssize_t used = utf8proc_iterate(at, -1, &c);

		if (used < 0 || is_harmful(c))
			fail_msg("byte %#x at %td", *at, (const char *)at - text);
		at += used;
	}
}

/* Any escape but these two stands for a control character, or is one that the server refuses. */
static void check_escapes(const char *body)
{
	for (const char *at = body; (at = strchr(at, '\\')); at += 2)
		require(at[1] == '"' || at[1] == '\\');
}

/* The server requires the keys of a map list, and answers 500 if two items have the same. */
static void check_keys(struct uf_arena *arena, const cJSON *status, const char *list,
		       const char *keys)
{
	struct uf_strings names = uf_strings_split(arena, keys, " "), seen = { 0 };
	const cJSON *item;

	cJSON_ArrayForEach (item, cJSON_GetObjectItemCaseSensitive(status, list)) {
		struct uf_strings values = { 0 };

		UF_EACH (name, names)
			uf_strings_add(arena, &values, uf_json_string(item, *name));

		const char *key = uf_strings_join(arena, values, "\n");

		if (values.n != names.n || uf_strings_have(seen, key))
			fail_msg("%s: the key \"%s\" is incomplete or repeated", list, key);
		uf_strings_add(arena, &seen, key);
	}
}

void check_body(const struct uf_kind *kind, const void *object)
{
	struct uf_arena arena = { 0 };
	cJSON *sent = uf_kind_encode(kind, object);
	char *body = cJSON_PrintUnformatted(sent);
	cJSON *stored = cJSON_ParseWithOpts(body, NULL, true);
	const cJSON *status = cJSON_GetObjectItemCaseSensitive(stored, "status");
	struct uf_meta *read_back = uf_alloc(&arena, 1, kind->schema->size);

	require(stored && read_back);
	check_text(body);
	check_escapes(body);
	check_keys(&arena, status, "conditions", "type");
	if (kind == &uf_host_kind) {
		check_keys(&arena, status, "computeNics", "fabric name");
		check_keys(&arena, status, "storageNics", "fabric name");
		check_keys(&arena, status, "sources", "name");
		check_keys(&arena, status, "findings", "source check subject");
	}
	uf_decode(&arena, kind->schema, stored, read_back);
	check_syntax(&object_name, uf_or(read_back->name, ""));
	if (!uf_equal(kind->schema, object, read_back))
		fail_msg("this would be written again and again: %s", body);
	cJSON_Delete(sent);
	cJSON_Delete(stored);
	cJSON_free(body);
	uf_arena_free(&arena);
}

void check_verdict(const struct uf_host *host)
{
	check_body(&uf_host_kind, host);
	check_syntax(&label_value, uf_or(host->verdict.group, ""));
	for (size_t tier = 1; tier <= UF_LABELLED_TIERS; tier++)
		check_syntax(&label_value, uf_tier_label(&host->facts, &host->verdict, tier));
}

static void check_hosts(struct uf_arena *arena, struct uf_hosts hosts, struct uf_switches switches)
{
	struct uf_groups groups;

	require(!uf_derive_fresh(arena, &(struct uf_derive_config){ .enable_groups = true }, hosts,
				 &switches, INT64_C(1700000000000), &groups));
	UF_EACH (host, hosts)
		check_verdict(host);
	UF_EACH (group, groups) {
		check_body(&uf_group_kind, group);
		require(group == groups.items || uf_meta_compare(group - 1, group) < 0);
	}
}

void check_report(struct uf_arena *arena, const struct uf_report *report)
{
	struct uf_host_memory *memory = uf_host_memory_new(NULL);
	struct uf_config *config;
	struct uf_error err;
	int64_t wake_ms;

	require(memory && !uf_config_parse("defaults", "", &config, &err));
	require(!uf_host_memory_update(memory, report, config, &(struct uf_forget){ 0 }, 1,
				       &wake_ms));

	struct uf_host host = { .meta.name = "gpu-1", .facts = *uf_host_memory_facts(memory) };

	check_hosts(arena, (struct uf_hosts){ .items = &host, .n = 1 }, (struct uf_switches){ 0 });
	uf_config_free(config);
	uf_host_memory_free(memory);
}

void check_view(struct uf_arena *arena, const struct uf_view *view)
{
	struct uf_hosts hosts = { 0 };

	check_body(&uf_fabric_kind, &view->fabric);
	UF_EACH (device, view->switches)
		check_body(&uf_switch_kind, device);
	UF_EACH (host, view->hosts) {
		require(host == view->hosts.items || uf_meta_compare(host - 1, host) < 0);
		UF_APPEND(arena, &hosts, *host);
	}
	check_hosts(arena, hosts, view->switches);
}

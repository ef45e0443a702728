/* A hook may not read CRDs, but everyone may read the OpenAPI document that is made from them. */
#include <string.h>

#include "common/base/text.h"
#include "contrib/cli/host/doctor-cluster.h"
#include "contrib/cli/words.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/kinds.h"

#define APPLY_CRDS "kubectl apply -f " UF_DATADIR "/crds"
#define COMPARE_CRDS "As an administrator: kubectl diff -f " UF_DATADIR "/crds"
#define SAY(...) UF_DIAGNOSE(exam, .check = "cluster-crds", .subject = visit->subject, __VA_ARGS__)

static const struct {
	const struct uf_kind *kind;
	bool optional; /* Labels do without it. */
	bool only_spec;
} kinds[] = {
	{ .kind = &uf_host_kind },
	{ .kind = &uf_group_kind },
	{ .kind = &uf_switch_kind },
	{ .kind = &uf_fabric_kind },
	{ &uf_alarm_kind, .optional = true },
	{ &uf_device_group_kind, .optional = true, .only_spec = true },
	{ &uf_maintenance_kind, .optional = true },
	{ &uf_action_kind, .optional = true },
};

static const cJSON *member(const cJSON *json, const char *key)
{
	return cJSON_GetObjectItemCaseSensitive(json, key);
}

static const cJSON *property(const cJSON *definition, const char *name)
{
	return member(member(definition, "properties"), name);
}

static const cJSON *served(const cJSON *discovery, const char *resource)
{
	const cJSON *item;

	cJSON_ArrayForEach (item, member(discovery, "resources"))
		if (uf_same(uf_json_string(item, "name"), resource))
			return item;
	return NULL;
}

static bool admits(const cJSON *definition, const char *word)
{
	const cJSON *words = member(definition, "enum"), *item;

	cJSON_ArrayForEach (item, words)
		if (uf_same(cJSON_GetStringValue(item), word))
			return true;
	return !words || !*word;
}

/* Appends the fields of 'schema', and the values, for which 'definition' has no room. */
static void compare(struct uf_arena *arena, const struct uf_schema *schema, const cJSON *definition,
		    const char *path, struct uf_strings *lacking)
{
	for (const struct uf_field *field = schema->fields; field->name; field++) {
		const cJSON *theirs = property(definition, field->name);
		const char *name = uf_sprintf(arena, "%s.%s", path, field->name) ?: "";

		if (uf_same(field->name, "metadata"))
			continue;
		if (!theirs) {
			if (!member(definition, "x-kubernetes-preserve-unknown-fields"))
				uf_strings_add(arena, lacking, name);
			continue;
		}
		if (field->schema)
			compare(arena, field->schema, member(theirs, "items") ?: theirs, name,
				lacking);
		for (const char *const *word = field->words; word && *word; word++)
			if (!admits(theirs, *word))
				uf_strings_add(arena, lacking,
					       uf_sprintf(arena, "%s=%s", name, *word));
	}
}

static const cJSON *definition_of(struct uf_arena *arena, const cJSON *openapi,
				  const struct uf_kind *kind)
{
	return member(member(member(openapi, "components"), "schemas"),
		      uf_sprintf(arena, "io.unifabric.v1beta1.%s", kind->name));
}

static const char *list_of(struct uf_arena *arena, struct uf_strings names)
{
	uf_strings_make_set(&names);
	return uf_some_of(arena, names);
}

static void judge(struct uf_exam *exam, const struct uf_visit *visit, const cJSON *discovery,
		  const struct uf_reply *openapi)
{
	struct uf_arena *arena = exam->arena;
	struct uf_strings missing = { 0 }, missed = { 0 }, lacking = { 0 }, undescribed = { 0 };
	const cJSON *host = served(discovery, uf_host_kind.plural);

	for (size_t i = 0; i < UF_COUNT(kinds); i++) {
		const struct uf_kind *kind = kinds[i].kind;
		const cJSON *definition = definition_of(arena, openapi->json, kind);
		const char *status = uf_sprintf(arena, "%s/status", kind->plural);

		if (!served(discovery, kind->plural))
			uf_strings_add(arena, kinds[i].optional ? &missed : &missing, kind->name);
		else if (!kinds[i].only_spec && !served(discovery, status))
			uf_strings_add(arena, &lacking, status);
		else if (!definition)
			uf_strings_add(arena, &undescribed, kind->name);
		else
			compare(arena, kind->schema, definition, kind->name, &lacking);
	}
	if (host && !uf_is_in_our_category(host))
		SAY(.severity = UF_CRITICAL,
		    .message = "The cluster's FabricNode CRD is another product's.",
		    .evidence =
			    "fabricnodes.unifabric.io is not in the category unifabric. DaoCloud's "
			    "Unifabric has a CRD of that name.",
		    .remedy = "The two cannot share a cluster: docs/upgrade.md says how to move.");
	else if (missing.n)
		SAY(.severity = UF_CRITICAL, .message = "The cluster lacks CRDs.",
		    .evidence = uf_sprintf(arena, "It has none for %s.", list_of(arena, missing)),
		    .remedy = APPLY_CRDS);
	else if (lacking.n)
		SAY(.severity = UF_CRITICAL,
		    .message = "The cluster's CRDs are older than this program, so it refuses or "
			       "drops what is written.",
		    .evidence = uf_sprintf(arena, "They lack %s.", list_of(arena, lacking)),
		    .remedy = APPLY_CRDS);
	else if (missed.n)
		SAY(.severity = UF_WARNING,
		    .message = "The cluster lacks CRDs. Labels work, but alarms, device groups, "
			       "drains or actions do not.",
		    .evidence = uf_sprintf(arena, "It has none for %s.", list_of(arena, missed)),
		    .remedy = APPLY_CRDS);
	else if (undescribed.n)
		SAY(.severity = UF_INFO, .unknown = true,
		    .message = "It cannot be told whether the CRDs are current.",
		    .evidence = uf_sprintf(arena, "/openapi/v3 does not describe %s. %s",
					   list_of(arena, undescribed), openapi->problem.text),
		    .remedy = COMPARE_CRDS);
}

void uf_examine_crds(struct uf_exam *exam, const struct uf_visit *visit, struct uf_client *client,
		     const struct uf_reply *discovery)
{
	struct uf_request request = { .method = "GET", .path = "/openapi/v3" UF_API_PATH };
	struct uf_reply openapi = { 0 };

	if (discovery->status == 403) {
		SAY(.severity = UF_INFO, .unknown = true,
		    .message = "It cannot be told whether the cluster has the CRDs.",
		    .evidence = uf_strdup(exam->arena, discovery->problem.text),
		    .remedy = COMPARE_CRDS);
		return;
	}
	if (uf_reply_ok(discovery))
		uf_client_call(client, &request, &openapi);
	judge(exam, visit, discovery->json, &openapi);
	cJSON_Delete(openapi.json);
}

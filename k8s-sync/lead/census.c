#include "k8s-sync/lead/census.h"

#include <bsd/string.h>
#include <stdio.h>

#include "common/base/timing.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"

/* For more Nodes than this, one list of all pods costs the server less than one for each. */
enum { MOST_ASKED_SINGLY = 32 };
/* The scheduler may have chosen a Node just before its label went, so it takes two rounds. */
enum { ROUNDS_TO_BE_IDLE = 2 };
#define CONFIRM_MS UF_SECOND
#define PAUSE_MS (2 * UF_SECOND)
#define GRACE_MS (5 * UF_SECOND)

static const struct uf_kind pod_kind = { "v1", "Pod", "pods", &uf_node_schema, .bulky = true };

struct entry {
	bool wanted;
	bool in_round, asked;
	size_t pods; /* In this round so far. */
	char first[320];

	int idle_rounds;
	enum uf_pods_state state;
	struct uf_error message;
};

static const cJSON *member(const cJSON *json, const char *key)
{
	return cJSON_GetObjectItemCaseSensitive(json, key);
}

static bool is_among(const char *word, const char *list)
{
	for (const char *at = uf_or(list, ""); word && *at; at += *at == ',') {
		const char *rest = uf_after(at, word);

		if (rest && (!*rest || *rest == ','))
			return true;
		at = strchrnul(at, ',');
	}
	return false;
}

bool uf_pod_is_job(const cJSON *pod, const char *ignored_namespaces)
{
	const cJSON *meta = member(pod, "metadata"), *owner;
	const char *phase = uf_json_string(member(pod, "status"), "phase");

	cJSON_ArrayForEach (owner, member(meta, "ownerReferences"))
		if (uf_same(uf_json_string(owner, "kind"), "DaemonSet") &&
		    cJSON_IsTrue(member(owner, "controller")))
			return false;
	return !uf_same(phase, "Succeeded") && !uf_same(phase, "Failed") &&
	       !member(member(meta, "annotations"), "kubernetes.io/config.mirror") &&
	       !is_among(uf_json_string(meta, "namespace"), ignored_namespaces);
}

struct uf_pods uf_pod_census_look(struct uf_pod_census *census, const char *node, int64_t now_ms)
{
	struct entry *entry = uf_map_get(&census->nodes, node);

	if (!entry) {
		entry = uf_map_make(&census->nodes, node, sizeof(*entry));
		if (!entry) {
			census->failed = true;
			return (struct uf_pods){ .state = UF_PODS_UNSEEN };
		}
		census->due_ms = MIN(census->due_ms, now_ms + CONFIRM_MS);
	}
	entry->wanted = true;
	if (entry->state == UF_PODS_NONE && now_ms > census->trusted_until_ms)
		entry->state = UF_PODS_NONE_SO_FAR;
	return (struct uf_pods){ entry->state, entry->message.text };
}

void uf_pod_census_prune(struct uf_pod_census *census)
{
	UF_MAP_EACH (each, &census->nodes) {
		struct entry *entry = each->value;

		if (entry->wanted)
			entry->wanted = false;
		else
			free(uf_map_remove(&census->nodes, each->key));
	}
	if (!uf_map_count(&census->nodes)) {
		uf_listing_cancel(&census->listing);
		census->counting = false;
		census->due_ms = 0;
	}
}

static void conclude(struct uf_pod_census *census, struct entry *entry, const char *problem)
{
	struct uf_error message = { "" };
	enum uf_pods_state state = problem ? UF_PODS_UNKNOWN : UF_PODS_SOME;

	entry->idle_rounds =
		problem || entry->pods ? 0 : MIN(entry->idle_rounds + 1, ROUNDS_TO_BE_IDLE);
	if (problem)
		uf_error_set(&message, "may have pods, which the leader cannot list: %s", problem);
	else if (entry->pods > 1)
		uf_error_set(&message, "has %zu pods, such as %s", entry->pods, entry->first);
	else if (entry->pods)
		uf_error_set(&message, "has the pod %s", entry->first);
	else
		state = entry->idle_rounds < ROUNDS_TO_BE_IDLE ? UF_PODS_NONE_SO_FAR : UF_PODS_NONE;
	census->changed |= state != entry->state || !uf_same(message.text, entry->message.text);
	entry->state = state;
	entry->message = message;
}

static void end_round(struct uf_pod_census *census, const char *problem)
{
	int64_t now_ms = uf_monotonic_ms(), took_ms = now_ms - census->began_ms;
	int64_t pause_ms = MAX(PAUSE_MS, 5 * took_ms);

	UF_MAP_EACH (each, &census->nodes) {
		struct entry *entry = each->value;

		if (entry->in_round)
			conclude(census, entry, problem);
		if (entry->state < UF_PODS_NONE)
			pause_ms = CONFIRM_MS;
	}
	census->counting = false;
	census->due_ms = now_ms + pause_ms;
	census->trusted_until_ms = now_ms + GRACE_MS;
}

static int on_pod(void *context, const cJSON *pod)
{
	struct uf_pod_census *census = context;
	const cJSON *meta = member(pod, "metadata");
	const char *node = uf_json_string(member(pod, "spec"), "nodeName");
	struct entry *entry = uf_map_get(&census->nodes, node);

	if (entry && (!census->listing.only || uf_same(node, census->only)) &&
	    uf_pod_is_job(pod, census->ignored_namespaces) && !entry->pods++)
		snprintf(entry->first, sizeof(entry->first), "%s/%s",
			 uf_or(uf_json_string(meta, "namespace"), ""),
			 uf_or(uf_json_string(meta, "name"), ""));
	return 0;
}

static void on_end(void *context, const char *version, const struct uf_reply *reply);

static void list_pods(struct uf_pod_census *census, const char *node)
{
	strlcpy(census->only, uf_or(node, ""), sizeof(census->only));
	census->listing = (struct uf_listing){ census->client,
					       &pod_kind,
					       .only = node ? census->only : NULL,
					       .on_item = on_pod,
					       .on_end = on_end,
					       .context = census,
					       .only_field = "spec.nodeName" };
	if (uf_listing_start(&census->listing) < 0)
		end_round(census, "out of memory");
}

static void ask_next(struct uf_pod_census *census)
{
	UF_MAP_EACH (each, &census->nodes) {
		struct entry *entry = each->value;

		if (entry->in_round && !entry->asked) {
			entry->asked = true;
			list_pods(census, each->key);
			return;
		}
	}
	end_round(census, NULL);
}

static void on_end(void *context, const char *version, const struct uf_reply *reply)
{
	struct uf_pod_census *census = context;

	if (version)
		ask_next(census);
	else if (reply->status == 403)
		end_round(census, "bind the ClusterRole unifabric-maintenance to it");
	else
		end_round(census, uf_or(reply->problem.text, "no cause was given"));
}

int64_t uf_pod_census_run(struct uf_pod_census *census, int64_t now_ms)
{
	bool singly = uf_map_count(&census->nodes) <= MOST_ASKED_SINGLY;

	if (census->counting || !uf_map_count(&census->nodes))
		return UF_NEVER;
	if (now_ms < census->due_ms)
		return census->due_ms;
	UF_MAP_EACH (each, &census->nodes) {
		struct entry *entry = each->value;

		entry->in_round = true;
		entry->asked = !singly;
		entry->pods = 0;
	}
	census->counting = true;
	census->began_ms = now_ms;
	if (singly)
		ask_next(census);
	else
		list_pods(census, NULL);
	return census->counting ? UF_NEVER : now_ms;
}

void uf_pod_census_close(struct uf_pod_census *census)
{
	uf_listing_cancel(&census->listing);
	uf_map_clear(&census->nodes, free);
}

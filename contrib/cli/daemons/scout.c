#include "contrib/cli/daemons/scout.h"

#include <string.h>

#include "common/base/text.h"
#include "common/model/names.h"
#include "contrib/cli/cluster/cluster.h"
#include "k8s-sync/client/secrets.h"
#include "k8s-sync/codec.h"

enum { HTTP_NOT_FOUND = 404 };

static int read_key(struct uf_scout *scout, const cJSON *secret, const char *key, const char **text)
{
	const char *base64 = uf_json_string(cJSON_GetObjectItemCaseSensitive(secret, "data"), key);

	if (base64 && uf_secret_decode(&scout->arena, base64, text, &scout->keys_problem) < 0)
		return uf_wrap(&scout->keys_problem, -EINVAL, "%s", key);
	*text = uf_or(*text, NULL);
	return 0;
}

static int read_keys(struct uf_scout *scout, const cJSON *secret)
{
	struct uf_error *err = &scout->keys_problem;
	struct uf_api_keys keys = { 0 };
	int rc = read_key(scout, secret, "token", &keys.token)
			 ?: read_key(scout, secret, "ca.crt", &keys.authority)
			    ?: read_key(scout, secret, "serverName", &keys.server_name)
				       ?: uf_identity_check(&(struct uf_identity){ .token = keys.token },
							    err);

	if (!rc && keys.authority && uf_authority_check(keys.authority, err) < 0)
		rc = uf_wrap(err, -EINVAL, "ca.crt");
	if (!rc)
		scout->keys = keys;
	return rc;
}

static void on_secret(void *context, const struct uf_reply *reply)
{
	struct uf_scout *scout = context;
	struct uf_error *err = &scout->keys_problem;

	scout->secret_call = NULL;
	if (reply->status == HTTP_NOT_FOUND)
		uf_error_set(err,
			     "there is no Secret %s/" UF_CLIENT_SECRET
			     ", as docs/metrics.md has it",
			     scout->namespace);
	else if (!uf_reply_ok(reply))
		uf_kind_explain(&uf_secret_kind, scout->client, reply, err);
	else if (read_keys(scout, reply->json) < 0)
		uf_error_prefix(err, "Secret %s/" UF_CLIENT_SECRET, scout->namespace);
}

/* By name, since an operator may read no other Secret. */
static void ask_for_keys(struct uf_scout *scout)
{
	if (scout->asked_for_keys)
		return;

	struct uf_request request = {
		.method = "GET",
		.path = uf_kind_path(&scout->arena, &uf_secret_kind, scout->namespace,
				     UF_CLIENT_SECRET),
		.on_reply = on_secret,
		.context = scout,
	};

	scout->asked_for_keys = true;
	scout->secret_call = request.path ? uf_client_send(scout->client, &request) : NULL;
	if (!scout->secret_call)
		uf_error_set(&scout->keys_problem, "out of memory");
}

static int sight(struct uf_scout *scout, struct uf_sighting sighting)
{
	UF_APPEND(&scout->arena, &scout->sightings, sighting);
	if (uf_after(sighting.url, "https:"))
		ask_for_keys(scout);
	return scout->arena.failed ? -ENOMEM : 0;
}

static void on_end(void *context, const char *version, const struct uf_reply *reply)
{
	struct uf_search *search = context;
	struct uf_scout *scout = search->scout;

	if (!version && !search->found && !*scout->problem.text)
		uf_kind_explain(search->listing.kind, scout->client, reply, &scout->problem);
}

static void start(struct uf_scout *scout, struct uf_search *search, const struct uf_kind *kind,
		  const char *only, int (*on_item)(void *search, const cJSON *item))
{
	search->scout = scout;
	search->listing = (struct uf_listing){ scout->client, kind,   scout->namespace, only,
					       on_item,	      on_end, .context = search };
	if (uf_listing_start(&search->listing) < 0)
		uf_error_set(&scout->problem, "out of memory");
}

static const char *status_text(struct uf_scout *scout, const cJSON *item, const char *key)
{
	return uf_text_clean(&scout->arena,
			     uf_json_string(cJSON_GetObjectItemCaseSensitive(item, "status"), key));
}

/* An identity is PROGRAM@HOST/PROCESS. */
static const char *host_of(struct uf_scout *scout, const char *identity)
{
	const char *at = identity ? strchr(identity, '@') : NULL;

	return at ? uf_strndup(&scout->arena, at + 1, strcspn(at + 1, "/")) : NULL;
}

static int take_fabric(void *context, const cJSON *item)
{
	struct uf_scout *scout = ((struct uf_search *)context)->scout;
	const char *name = uf_text_clean(
		&scout->arena,
		uf_json_string(cJSON_GetObjectItemCaseSensitive(item, "metadata"), "name"));

	return sight(scout, (struct uf_sighting){
				    uf_sprintf(&scout->arena, "fabric %s", uf_or(name, "")), name,
				    host_of(scout, status_text(scout, item, "publisher")),
				    status_text(scout, item, "endpoint") });
}

/* One hook follows them all, so the first that names it ends the listing. */
static int take_switch(void *context, const cJSON *item)
{
	struct uf_search *search = context;
	const char *url = status_text(search->scout, item, "endpoint");

	if (!url)
		return 0;
	search->found = !sight(search->scout, (struct uf_sighting){ "the gNMI switches",
								    .host = search->host, url });
	return -ECANCELED;
}

static int take_leader(void *context, const cJSON *item)
{
	struct uf_search *search = context;
	const char *url = status_text(search->scout, item, "endpoint");

	return url ? sight(search->scout,
			   (struct uf_sighting){ "the leader", .host = search->host, url })
		   : 0;
}

static const char *holder_of(struct uf_scout *scout, const cJSON *item)
{
	struct uf_lease lease = { 0 };

	uf_decode(&scout->arena, uf_lease_kind.schema, item, &lease);
	return uf_cluster_holder_of(&lease);
}

static int take_switches_lease(void *context, const cJSON *item)
{
	struct uf_scout *scout = ((struct uf_search *)context)->scout;
	const char *holder = holder_of(scout, item);

	scout->switches.host = host_of(scout, holder);
	if (holder && !scout->switches.scout)
		start(scout, &scout->switches, &uf_switch_kind, NULL, take_switch);
	return 0;
}

/* A leader that is no hook publishes a fabric, and is found there. */
static int take_leader_lease(void *context, const cJSON *item)
{
	struct uf_scout *scout = ((struct uf_search *)context)->scout;
	const char *holder = holder_of(scout, item), *host = host_of(scout, holder);
	const char *name = host ? uf_object_name(&scout->arena, host) : NULL;

	scout->leader.host = host;
	if (name && uf_after(holder, "unifabric-lldpd-hook@") && !scout->leader.scout)
		start(scout, &scout->leader, &uf_host_kind, name, take_leader);
	return 0;
}

void uf_scout_start(struct uf_scout *scout)
{
	if (scout->seeks_sources) {
		start(scout, &scout->fabrics, &uf_fabric_kind, NULL, take_fabric);
		start(scout, &scout->switches_lease, &uf_lease_kind, UF_SWITCHES_NAME,
		      take_switches_lease);
	}
	if (scout->seeks_leader)
		start(scout, &scout->leader_lease, &uf_lease_kind, UF_LEADER_NAME,
		      take_leader_lease);
	if (scout->seeks_keys)
		ask_for_keys(scout);
}

bool uf_scout_is_running(const struct uf_scout *scout)
{
	return scout->fabrics.listing.call || scout->switches_lease.listing.call ||
	       scout->switches.listing.call || scout->leader_lease.listing.call ||
	       scout->leader.listing.call || scout->secret_call;
}

void uf_scout_clear(struct uf_scout *scout)
{
	uf_listing_cancel(&scout->fabrics.listing);
	uf_listing_cancel(&scout->switches_lease.listing);
	uf_listing_cancel(&scout->switches.listing);
	uf_listing_cancel(&scout->leader_lease.listing);
	uf_listing_cancel(&scout->leader.listing);
	uf_call_cancel(scout->secret_call);
	uf_arena_free(&scout->arena);
	*scout = (struct uf_scout){ 0 };
}

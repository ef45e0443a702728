#include "k8s-sync/lease.h"

#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"

enum {
	ELECTION_SECONDS = 15,
	RENEW_MS = 4000,
	TRUST_MS = 10000, /* For so long after a renewal was sent, we act as the holder. */
	LAST_CALL_MS = TRUST_MS - 2000,
	REQUEST_TIMEOUT_MS = 5000,

	HEARTBEAT_SECONDS = 300,
	HEARTBEAT_RENEW_MS = 120000,
	HEARTBEAT_LAST_CALL_MS = 270000,

	RELEASED_SECONDS = 30,
	LONGEST_SECONDS = 86400,
};

int64_t uf_lease_duration_ms(const struct uf_lease *lease)
{
	return MIN(MAX(lease->spec.duration_s, 0), LONGEST_SECONDS) * UF_SECOND;
}

int64_t uf_lease_expiry(const struct uf_cache *leases, const struct uf_lease *lease)
{
	return uf_cache_seen_ms(leases, lease) + uf_lease_duration_ms(lease);
}

int64_t uf_lease_own_expiry(const struct uf_lease *lease)
{
	return lease->spec.renewed_ms + uf_lease_duration_ms(lease);
}

bool uf_lease_looks_lapsed(const struct uf_lease *lease, int64_t wall_ms)
{
	return wall_ms > uf_lease_own_expiry(lease);
}

static void retry_later(struct uf_lease_link *link, int64_t longest_ms)
{
	uf_backoff_fail(&link->backoff, longest_ms, uf_monotonic_ms());
}

/* Takes 'body'. */
static void send_json(struct uf_lease_link *link, struct uf_request request, cJSON *body)
{
	char *text = cJSON_PrintUnformatted(body);

	request.body = text;
	request.timeout_ms = REQUEST_TIMEOUT_MS;
	link->sent_ms = uf_monotonic_ms();
	link->call = text && request.path ? uf_client_send(link->client, &request) : NULL;
	if (!link->call)
		retry_later(link, UF_SECOND);
	cJSON_free(text);
	cJSON_Delete(body);
}

static void complain(struct uf_lease_link *link)
{
	uf_log_news(&link->logged, UF_LOG_WARNING, "writing the Lease %s: %s", link->name,
		    link->problem.text);
}

static void on_namespace_reply(void *context, const struct uf_reply *reply)
{
	struct uf_lease_link *link = context;

	link->call = NULL;
	if (uf_reply_ok(reply) || reply->status == 409)
		return;
	uf_error_set(&link->problem,
		     "the namespace %s does not exist: run 'kubectl create namespace %s'",
		     link->namespace, link->namespace);
	complain(link);
}

/* With an administrator's kubeconfig, as in a first trial, the CRDs are all that must be applied.
 */
static void create_namespace(struct uf_lease_link *link)
{
	static const struct uf_kind kind = { "v1", "Namespace", "namespaces",
					     .schema = &uf_node_schema };

	send_json(link,
		  (struct uf_request){ .method = "POST",
				       .path = "/api/v1/namespaces",
				       .content_type = "application/json",
				       .on_reply = on_namespace_reply,
				       .context = link },
		  uf_kind_encode(&kind, &(struct uf_meta){ .name = link->namespace }));
}

/* Returns whether the write succeeded, and if not arranges for another. */
static bool take_reply(struct uf_lease_link *link, const struct uf_reply *reply, int64_t longest_ms)
{
	link->call = NULL;
	if (uf_reply_ok(reply)) {
		link->backoff = (struct uf_backoff){ 0 };
		link->problem.text[0] = '\0';
		uf_log_forget(&link->logged);
		return true;
	}
	retry_later(link, longest_ms);
	if (reply->status == 404) {
		create_namespace(link);
	} else if (reply->status != 409) { /* That is only a race that we lost. */
		uf_kind_explain(&uf_lease_kind, link->client, reply, &link->problem);
		complain(link);
	}
	return false;
}

/* Puts the next attempt off as the server asks, but past 'last_call_ms' only if the Lease has run
 * out anyway, which it does at 'expiry_ms'. */
static void heed_retry_after(struct uf_lease_link *link, const struct uf_reply *reply,
			     int64_t last_call_ms, int64_t expiry_ms)
{
	int64_t now_ms = uf_monotonic_ms(),
		asked_ms = now_ms + MIN(reply->retry_after_ms, UF_MINUTE);

	if (now_ms < expiry_ms)
		asked_ms = MIN(asked_ms, last_call_ms);
	link->backoff.due_ms = MAX(link->backoff.due_ms, asked_ms);
}

static const struct uf_lease *stored_lease(const struct uf_election *election)
{
	return uf_cache_get(election->leases, election->link.name);
}

static bool is_wanted(const struct uf_election *election)
{
	return election->wanted && !election->unfit;
}

static bool is_ours(const struct uf_election *election, const struct uf_lease *lease)
{
	return lease && uf_same(lease->spec.holder, election->link.identity);
}

static void on_election_reply(void *context, const struct uf_reply *reply)
{
	struct uf_election *election = context;

	if (!take_reply(&election->link, reply, UF_SECOND)) {
		heed_retry_after(&election->link, reply, election->renewed_ms + LAST_CALL_MS,
				 election->renewed_ms + ELECTION_SECONDS * UF_SECOND);
		return;
	}
	election->renewed_ms = election->link.sent_ms;
	uf_cache_note_written(election->leases, reply->json);
}

/* The stored resourceVersion and UID make this fail if anyone else has acted since. */
static void write_lease(struct uf_election *election, const struct uf_lease *stored)
{
	struct uf_lease_link *link = &election->link;
	struct uf_lease lease = stored ? *stored : (struct uf_lease){ .meta.name = link->name };
	struct uf_arena arena = { 0 };

	lease.spec.renewed_ms = uf_wall_ms();
	if (is_wanted(election) && !is_ours(election, stored)) {
		lease.spec.acquired_ms = lease.spec.renewed_ms;
		lease.spec.transitions += stored != NULL;
	}
	lease.spec.holder = is_wanted(election) ? link->identity : NULL;
	lease.spec.duration_s = is_wanted(election) ? ELECTION_SECONDS : RELEASED_SECONDS;
	lease.meta.annotations = (struct uf_pairs){ .items = &election->annotation,
						    .n = election->annotation.value != NULL };
	send_json(link,
		  (struct uf_request){ .method = stored ? "PUT" : "POST",
				       .path = uf_kind_path(&arena, &uf_lease_kind, link->namespace,
							    stored ? link->name : NULL),
				       .content_type = "application/json",
				       .on_reply = on_election_reply,
				       .context = election },
		  uf_kind_encode(&uf_lease_kind, &lease));
	uf_arena_free(&arena);
}

static int64_t next_write(const struct uf_election *election, const struct uf_lease *stored)
{
	if (!is_wanted(election))
		return is_ours(election, stored) ? 0 : UF_NEVER;
	if (is_ours(election, stored))
		return uf_next_beat(election->renewed_ms, RENEW_MS);
	return stored && stored->spec.holder ? uf_lease_expiry(election->leases, stored) : 0;
}

int64_t uf_election_run(struct uf_election *election, int64_t now_ms)
{
	const struct uf_lease *stored = stored_lease(election);
	int64_t due_ms = MAX(next_write(election, stored), election->link.backoff.due_ms);

	if (election->leases->current && !election->link.call && now_ms >= due_ms) {
		write_lease(election, stored);
		due_ms = election->link.backoff.due_ms;
	}
	if (!election->leases->current || election->link.call)
		due_ms = UF_NEVER;
	return uf_election_won(election, now_ms) ? MIN(due_ms, election->renewed_ms + TRUST_MS)
						 : due_ms;
}

bool uf_election_won(const struct uf_election *election, int64_t now_ms)
{
	return is_wanted(election) && election->renewed_ms &&
	       now_ms < election->renewed_ms + TRUST_MS &&
	       is_ours(election, stored_lease(election));
}

const struct uf_lease *uf_election_rival(const struct uf_election *election)
{
	const struct uf_lease *stored = stored_lease(election);

	return stored && stored->spec.holder && !is_ours(election, stored) ? stored : NULL;
}

bool uf_election_engaged(const struct uf_election *election)
{
	return election->leases->current &&
	       (election->link.call || is_ours(election, stored_lease(election)));
}

static void on_heartbeat_reply(void *context, const struct uf_reply *reply)
{
	struct uf_heartbeat *heartbeat = context;
	const cJSON *spec = cJSON_GetObjectItemCaseSensitive(reply->json, "spec");

	if (!take_reply(&heartbeat->link, reply, 10 * UF_SECOND)) {
		heed_retry_after(&heartbeat->link, reply,
				 heartbeat->renewed_ms + HEARTBEAT_LAST_CALL_MS,
				 heartbeat->renewed_ms + HEARTBEAT_SECONDS * UF_SECOND);
		return;
	}
	heartbeat->beating = uf_json_string(spec, "holderIdentity");
	heartbeat->renewed_ms = heartbeat->link.sent_ms;
}

/* Nobody contends for a heartbeat, so a blind apply serves and the hook need not read Leases. */
static void write_heartbeat(struct uf_heartbeat *heartbeat)
{
	struct uf_lease_link *link = &heartbeat->link;
	struct uf_arena arena = { 0 };
	const char *path = uf_kind_path(&arena, &uf_lease_kind, link->namespace, link->name);
	struct uf_lease lease = {
		.meta.name = link->name,
		.spec.holder = heartbeat->wanted ? link->identity : NULL,
		.spec.duration_s = heartbeat->wanted ? HEARTBEAT_SECONDS : RELEASED_SECONDS,
		.spec.renewed_ms = uf_wall_ms(),
	};

	if (path)
		path = uf_sprintf(&arena, "%s?force=true&fieldManager=" UF_HOOK_MANAGER, path);
	send_json(link,
		  (struct uf_request){ .method = "PATCH",
				       .path = path,
				       .content_type = UF_APPLY_PATCH,
				       .on_reply = on_heartbeat_reply,
				       .context = heartbeat },
		  uf_kind_encode(&uf_lease_kind, &lease));
	uf_arena_free(&arena);
}

int64_t uf_heartbeat_run(struct uf_heartbeat *heartbeat, int64_t now_ms)
{
	int64_t due_ms = heartbeat->wanted != heartbeat->beating ? 0
			 : heartbeat->wanted ? heartbeat->renewed_ms + HEARTBEAT_RENEW_MS
					     : UF_NEVER;

	if (!heartbeat->link.call && now_ms >= MAX(due_ms, heartbeat->link.backoff.due_ms))
		write_heartbeat(heartbeat);
	return heartbeat->link.call ? UF_NEVER : MAX(due_ms, heartbeat->link.backoff.due_ms);
}

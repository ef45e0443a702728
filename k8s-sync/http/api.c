#include "k8s-sync/http/api.h"

#include <sha2.h>
#include <string.h>

#include "common/base/text.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/events/journal.h"
#include "k8s-sync/http/logbook.h"
#include "k8s-sync/http/loopback.h"
#include "k8s-sync/http/office.h"
#include "k8s-sync/monitor/serve.h"

static void digest(const char *text, uint8_t result[SHA256_DIGEST_LENGTH])
{
	SHA2_CTX state;

	SHA256Init(&state);
	SHA256Update(&state, (const uint8_t *)text, strlen(text));
	SHA256Final(result, &state);
}

/* How long this takes tells nothing of how much of the token was right. */
static bool bears(const char *authorization, const char *token)
{
	static const char scheme[] = "Bearer ";
	uint8_t given[SHA256_DIGEST_LENGTH], wanted[SHA256_DIGEST_LENGTH], difference = 0;

	if (!authorization || strncasecmp(authorization, scheme, strlen(scheme)) != 0)
		return false;
	digest(authorization + strlen(scheme), given);
	digest(token, wanted);
	for (size_t i = 0; i < sizeof(given); i++)
		difference |= given[i] ^ wanted[i];
	return !difference;
}

/* Returns 0 if the client may ask. A browser always sends Host. */
static unsigned int guard(const char *token, const struct uf_http_request *request, FILE *body)
{
	if (request->from_loopback && (!request->host || uf_is_loopback_host(request->host)))
		return 0;
	if (request->encrypted && token)
		return bears(request->authorization, token)
			       ? 0
			       : uf_http_refuse(
					 body, UF_HTTP_UNAUTHORIZED,
					 "the bearer token is missing, or is not the one in the "
					 "Secret that metrics.secretName names");
	if (request->from_loopback)
		return uf_http_refuse(
			body, UF_HTTP_FORBIDDEN,
			"without a token, the URL must name localhost or a loopback address");
	return uf_http_refuse(
		body, UF_HTTP_FORBIDDEN,
		token ? "other machines must use https, and the bearer token"
		      : "this API is open only on its own machine: set metrics.secretName "
			"or infiniband.metrics.secretName, as docs/metrics.md says");
}

/* An ID that is no longer kept, or is from before a restart, is older than all. */
static size_t first_after(struct uf_events events, const char *id)
{
	for (size_t i = events.n; i > 0; i--)
		if (uf_same(events.items[i - 1].id, id))
			return i;
	return 0;
}

/* One at a time, since JSON in memory takes many times the room of its text. */
static bool put_events(struct uf_events events, size_t first, FILE *body)
{
	fputs("{\"items\":[", body);
	for (size_t i = first; i < events.n; i++) {
		cJSON *json = uf_encode(&uf_event_schema, &events.items[i], UF_ENCODE_PLAIN);
		char *text = cJSON_PrintUnformatted(json);

		cJSON_Delete(json);
		if (!text)
			return false;
		fprintf(body, "%s%s", i > first ? "," : "", text);
		cJSON_free(text);
	}
	fputs("]}\n", body);
	return true;
}

static unsigned int show_events(struct uf_journal *journal, const char *after, FILE *body)
{
	struct uf_arena arena = { 0 };
	struct uf_events events = uf_journal_recent(journal, &arena);
	bool whole = !arena.failed && put_events(events, first_after(events, after), body);

	uf_arena_free(&arena);
	if (whole)
		return UF_HTTP_OK;
	return uf_http_refuse(body, UF_HTTP_SERVER_ERROR, "out of memory");
}

/* Returns 0 if 'route' is not the office's, or there is none. */
static unsigned int ask_office(const struct uf_http_api *api, const char *route,
			       const struct uf_http_request *request, struct uf_http_reply *reply)
{
	return api->office ? uf_office_serve(api->office, route, request, reply) : 0;
}

/* OpenSM's log is a file, which only the plugin's office reads. */
static unsigned int show_log(const struct uf_http_api *api, const struct uf_http_request *request,
			     struct uf_http_reply *reply)
{
	struct uf_excerpt excerpt = { .fabric = api->names.fabric, .daemon = api->names.daemon };
	const char *fabric = uf_or(uf_pairs_get(request->query, "fabric"), excerpt.fabric);
	struct uf_log_request asked;
	struct uf_error err;

	if (uf_log_request_parse(request->query, &asked, &err) < 0)
		return uf_http_refuse(reply->body, UF_HTTP_BAD_REQUEST, err.text);

	unsigned int status = asked.of == UF_OWN_LOG ? 0 : ask_office(api, "log", request, reply);

	if (status)
		return status;
	fputs("{\"items\":[", reply->body);
	if (asked.of == UF_OWN_LOG && uf_same(fabric, excerpt.fabric) &&
	    !uf_logbook_write(excerpt, &asked, reply->body))
		return uf_http_refuse(reply->body, UF_HTTP_SERVER_ERROR, "out of memory");
	fputs("]}\n", reply->body);
	return UF_HTTP_OK;
}

unsigned int uf_http_serve_api(const struct uf_http_api *api, const struct uf_http_request *request,
			       struct uf_http_reply *reply)
{
	const char *route = uf_after(request->path, UF_API_PREFIX);
	unsigned int refusal = guard(api->token, request, reply->body);

	reply->content_type = "application/json";
	if (refusal)
		return refusal;
	if (uf_same(route, "events"))
		return show_events(api->journal, uf_pairs_get(request->query, "after"),
				   reply->body);
	if (uf_same(route, "log"))
		return show_log(api, request, reply);

	unsigned int status = ask_office(api, route, request, reply);

	if (status)
		return status;
	if (!api->monitors)
		return uf_http_refuse(reply->body, UF_HTTP_NOT_FOUND,
				      "this program keeps no counters");
	return uf_monitors_answer(api->monitors, route, request->query, reply->body);
}

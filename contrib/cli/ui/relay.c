#include "contrib/cli/ui/relay.h"

#include <stdlib.h>
#include <utlist.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/config/values.h"
#include "contrib/cli/ui/prometheus.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"

enum { KEPT_BY_DAEMONS_S = 3600, LONGEST_RANGE_S = 10 * 366 * 24 * 3600 };

/* The request to one server. */
struct part {
	struct uf_relayed *whole;
	const char *url;
	bool ended;
	long status;
	cJSON *json; /* Only of a success. */
	struct uf_error problem;
};

/* It lives in the arena of its exchange. */
struct uf_relayed {
	struct uf_relayed *prev, *next;
	struct uf_relay *relay;
	struct uf_exchange *exchange;
	const char *route;
	struct uf_history_question history; /* Its 'range_s' is 0 on other routes. */
	bool started, foreign;
	struct UF_LIST(struct part) parts; /* It does not grow once they have been sent. */
};

void uf_relay_add_problems(const struct uf_relay *relay, struct uf_arena *arena,
			   struct uf_strings *problems)
{
	const struct uf_daemons *daemons = relay->daemons;

	if (!relay->has_daemons) {
		uf_problems_add(arena, problems,
				"a file holds no counters, and --endpoint names no daemon");
		return;
	}
	uf_problems_add(arena, problems, daemons->problem.text);
	UF_EACH (sighting, daemons->known->sightings)
		if (!sighting->url)
			uf_strings_add(
				arena, problems,
				uf_sprintf(arena,
					   "%s has published no endpoint: it needs the OpenSM "
					   "plugin or 'import --scan --watch', with a "
					   "metrics.port that is not 0",
					   sighting->subject));
	if (daemons->surveyed && !problems->n && !uf_map_count(&daemons->by_url))
		uf_problems_add(arena, problems,
				"no daemon has published an endpoint: start the OpenSM plugin or a "
				"hook, or name one with --endpoint");
}

/* Joining */

static void drop_first(cJSON *list, int count)
{
	while (list && count-- > 0)
		cJSON_DeleteItemFromArray(list, 0);
}

static void keep_range(cJSON *series, int64_t range_s)
{
	cJSON *start = cJSON_GetObjectItemCaseSensitive(series, "start");
	cJSON *values = cJSON_GetObjectItemCaseSensitive(series, "values");
	double step_s =
		cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(series, "stepSeconds"));

	if (!start || !cJSON_IsNumber(start) || !(step_s >= 1))
		return;

	/* The last step is still under way. */
	int excess = cJSON_GetArraySize(values) - (int)((double)range_s / step_s) - 1;

	if (excess <= 0)
		return;
	drop_first(values, excess);
	drop_first(cJSON_GetObjectItemCaseSensitive(series, "max"), excess);
	cJSON_SetNumberValue(start, start->valuedouble + excess * step_s);
}

static void put_items(const struct uf_relayed *relayed, struct uf_sheet *sheet)
{
	double total = -1;

	uf_sheet_open_list(sheet, "items");
	UF_EACH (part, relayed->parts) {
		cJSON *items = cJSON_GetObjectItemCaseSensitive(part->json, "items");
		const cJSON *count = cJSON_GetObjectItemCaseSensitive(part->json, "total");

		while (items && items->child) {
			if (relayed->history.range_s)
				keep_range(items->child, relayed->history.range_s);
			uf_sheet_put(sheet, NULL, cJSON_DetachItemViaPointer(items, items->child));
		}
		if (cJSON_IsNumber(count))
			total = MAX(total, 0) + count->valuedouble;
	}
	uf_sheet_close_list(sheet);
	if (total >= 0)
		uf_sheet_put(sheet, "total", cJSON_CreateNumber(total));
}

static void send_joined(const struct uf_relayed *relayed)
{
	struct uf_exchange *exchange = relayed->exchange;
	struct uf_strings problems = { 0 };
	struct uf_sheet sheet = { 0 };
	bool any = false;

	uf_relay_add_problems(relayed->relay, &exchange->arena, &problems);
	UF_EACH (part, relayed->parts)
		any |= part->json != NULL;
	UF_EACH (part, relayed->parts) {
		if (!any && part->status == UF_WEB_BAD_REQUEST) {
			uf_exchange_send_error(exchange, UF_WEB_BAD_REQUEST, "%s",
					       part->problem.text);
			return;
		}
		/* A device or a route is known to one daemon, and not to the others. */
		if (!any || part->status != UF_WEB_NOT_FOUND)
			uf_problems_add(&exchange->arena, &problems, part->problem.text);
	}
	put_items(relayed, &sheet);
	uf_sheet_put_texts(&sheet, "problems", problems);
	uf_exchange_send_sheet(exchange, &sheet);
}

static void send_foreign(const struct uf_relayed *relayed)
{
	const struct part *part = relayed->parts.items;
	struct uf_sheet sheet = { 0 };

	if (!part->json) {
		uf_exchange_send_error(relayed->exchange, UF_WEB_BAD_GATEWAY,
				       "Prometheus at %s: %s", part->url, part->problem.text);
		return;
	}
	for (const cJSON *member = part->json->child; member; member = member->next)
		uf_sheet_put(&sheet, member->string, cJSON_Duplicate(member, true));
	uf_exchange_send_sheet(relayed->exchange, &sheet);
}

/* Asking */

static void on_reply(void *context, const struct uf_reply *reply)
{
	struct part *part = context;
	const struct uf_relayed *relayed = part->whole;
	const struct uf_daemon *daemon = uf_map_get(&relayed->relay->daemons->by_url, part->url);

	part->ended = true;
	part->status = reply->status;
	if (relayed->foreign && reply->json) {
		uf_prometheus_history(&relayed->history, reply->json, &part->json, &part->problem);
	} else if (relayed->foreign) {
		uf_error_set(&part->problem, "%s",
			     uf_or(reply->problem.text, "its answer is not that of Prometheus"));
	} else if (uf_reply_ok(reply)) {
		part->json = cJSON_CreateObject();
		while (part->json && reply->json->child)
			cJSON_AddItemToArray(part->json, cJSON_DetachItemViaPointer(
								 reply->json, reply->json->child));
		relayed->exchange->arena.failed |= !part->json;
	} else if (daemon) {
		uf_daemon_explain(daemon, reply, &part->problem);
	} else {
		uf_error_set(&part->problem, "%s: %s", part->url, reply->problem.text);
	}
}

/* All but our token. */
static const char *with_query(const char *route, struct uf_exchange *exchange)
{
	struct uf_arena *arena = &exchange->arena;
	struct uf_strings pairs = { 0 };

	UF_EACH (pair, exchange->request.query) {
		if (uf_same(pair->key, "token") || !*pair->value)
			continue;

		char *key = uf_url_escape(pair->key), *value = uf_url_escape(pair->value);

		arena->failed |= !key || !value;
		uf_strings_add(arena, &pairs, uf_sprintf(arena, "%s=%s", key ?: "", value ?: ""));
		free(key);
		free(value);
	}
	return uf_sprintf(arena, "%s?%s", route, uf_or(uf_strings_join(arena, pairs, "&"), ""));
}

static int send_part(const struct uf_relayed *relayed, struct part *part)
{
	struct uf_daemons *daemons = relayed->relay->daemons;
	struct uf_api_request request = { .url = part->url,
					  .foreign = true,
					  .route = relayed->route,
					  .on_reply = on_reply,
					  .context = part };

	return relayed->foreign ? uf_api_client_get(&daemons->client, &request)
				: uf_daemon_get(uf_map_get(&daemons->by_url, part->url),
						relayed->route, on_reply, part);
}

static void start(struct uf_relayed *relayed)
{
	struct uf_arena *arena = &relayed->exchange->arena;

	relayed->started = true;
	if (relayed->foreign) {
		UF_APPEND(arena, &relayed->parts, { relayed, .url = relayed->relay->prometheus });
	} else if (relayed->relay->has_daemons) {
		relayed->route = with_query(relayed->route, relayed->exchange);
		UF_MAP_EACH (entry, &relayed->relay->daemons->by_url)
			UF_APPEND(arena, &relayed->parts,
				  { relayed, .url = uf_strdup(arena, entry->key) });
	}
	UF_EACH (part, relayed->parts) {
		arena->failed = arena->failed || send_part(relayed, part) < 0;
		part->ended = arena->failed;
	}
}

static void forget(struct uf_exchange *exchange)
{
	struct uf_relayed *relayed = exchange->holder;

	UF_EACH (part, relayed->parts) {
		uf_api_client_cancel(&relayed->relay->daemons->client, part);
		cJSON_Delete(part->json);
	}
	DL_DELETE(relayed->relay->pending, relayed);
	exchange->release = NULL;
}

static void enlist(struct uf_relayed wanted)
{
	struct uf_exchange *exchange = wanted.exchange;
	struct uf_relayed *relayed;
	int count;

	DL_COUNT(wanted.relay->pending, relayed, count);
	if (count >= UF_RELAY_LIMIT) {
		uf_exchange_send_error(exchange, UF_WEB_UNAVAILABLE,
				       "%d requests are waiting for counters, which is the limit",
				       UF_RELAY_LIMIT);
	} else if (!(relayed = UF_NEW(&exchange->arena, struct uf_relayed, 1))) {
		uf_exchange_send_error(exchange, UF_WEB_SERVER_ERROR, "out of memory");
	} else {
		*relayed = wanted;
		DL_APPEND(wanted.relay->pending, relayed);
		exchange->holder = relayed;
		exchange->release = forget;
	}
}

void uf_relay_ask(struct uf_relay *relay, const char *route, struct uf_exchange *exchange)
{
	enlist((struct uf_relayed){ .relay = relay, exchange, .route = route });
}

static void send_no_prometheus(struct uf_exchange *exchange)
{
	const char *problem = "the daemons keep only the last hour: for more, start 'unifabric ui' "
			      "with --prometheus URL";
	struct uf_sheet sheet = { 0 };

	uf_sheet_put(&sheet, "items", cJSON_CreateArray());
	uf_sheet_put_texts(&sheet, "problems", (struct uf_strings){ &problem, .n = 1 });
	uf_exchange_send_sheet(exchange, &sheet);
}

void uf_relay_ask_history(struct uf_relay *relay, struct uf_exchange *exchange)
{
	const char *range = uf_exchange_argument(exchange, "range");
	struct uf_relayed relayed = { .relay = relay, exchange, .route = "history" };
	struct uf_history_question *question = &relayed.history;
	struct uf_error err;

	*question = (struct uf_history_question){
		.counter = uf_exchange_argument(exchange, "counter"),
		.fabric = uf_exchange_argument(exchange, "fabric"),
		.device = uf_exchange_argument(exchange, "device"),
		.port = uf_exchange_argument(exchange, "port"),
		.group = uf_exchange_argument(exchange, "group"),
		.range_s = KEPT_BY_DAEMONS_S,
		.now_s = uf_wall_ms() / UF_SECOND,
	};
	if (!question->counter) {
		uf_exchange_send_error(exchange, UF_WEB_BAD_REQUEST, "counter: missing");
	} else if (range &&
		   uf_parse_number(range, 1, LONGEST_RANGE_S, &question->range_s, &err) < 0) {
		uf_exchange_send_error(exchange, UF_WEB_BAD_REQUEST, "range: %s", err.text);
	} else if (question->range_s <= KEPT_BY_DAEMONS_S &&
		   (relay->has_daemons || !relay->prometheus)) {
		enlist(relayed);
	} else if (!relay->prometheus) {
		send_no_prometheus(exchange);
	} else if (uf_prometheus_path(&exchange->arena, question, &relayed.route, &err) < 0) {
		uf_exchange_send_error(exchange, UF_WEB_BAD_REQUEST, "%s", err.text);
	} else {
		relayed.route = uf_after(relayed.route, "/api/v1/");
		relayed.foreign = true;
		enlist(relayed);
	}
}

static bool has_ended(const struct uf_relayed *relayed)
{
	UF_EACH (part, relayed->parts)
		if (!part->ended)
			return false;
	return relayed->started;
}

void uf_relay_run(struct uf_relay *relay)
{
	struct uf_relayed *relayed, *next;

	DL_FOREACH_SAFE (relay->pending, relayed, next) {
		if (!relayed->started &&
		    (relayed->foreign || !relay->has_daemons || relay->daemons->surveyed))
			start(relayed);
		if (!has_ended(relayed))
			continue;
		if (relayed->foreign && relayed->parts.n)
			send_foreign(relayed);
		else
			send_joined(relayed);
		forget(relayed->exchange);
	}
}

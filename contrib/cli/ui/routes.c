#include "contrib/cli/ui/routes.h"

#include <string.h>

#include "common/base/text.h"
#include "contrib/cli/cluster/snapshot-file.h"
#include "contrib/cli/ui/assets.h"
#include "contrib/cli/ui/errands.h"
#include "contrib/cli/ui/roster.h"
#include "contrib/cli/ui/site.h"
#include "k8s-sync/clock.h"

#define API "/api/v1/"

/* 'name' is what follows the route's prefix. */
typedef void handler(struct uf_site *site, const char *name, struct uf_exchange *exchange);

struct uf_route {
	const char *method, *prefix;
	const char *names; /* Those that may follow, between spaces, or NULL for any. */
	handler *answer;
};

static void get_asset(struct uf_site *site, const char *name UF_UNUSED,
		      struct uf_exchange *exchange)
{
	uf_assets_serve(&site->token, exchange);
}

static void get_posting(struct uf_site *site, const char *name, struct uf_exchange *exchange)
{
	uf_board_serve(&site->board, name, exchange, uf_monotonic_ms());
}

static void get_events(struct uf_site *site, const char *name UF_UNUSED,
		       struct uf_exchange *exchange)
{
	uf_timeline_serve(&site->timeline, exchange);
}

static void get_roster(struct uf_site *site, const char *name UF_UNUSED,
		       struct uf_exchange *exchange)
{
	uf_roster_serve(&site->relay, &site->mirror.leases, exchange);
}

static void get_relayed(struct uf_site *site, const char *name, struct uf_exchange *exchange)
{
	uf_relay_ask(&site->relay, name, exchange);
}

static void get_history(struct uf_site *site, const char *name UF_UNUSED,
			struct uf_exchange *exchange)
{
	uf_relay_ask_history(&site->relay, exchange);
}

static void get_output(struct uf_site *site, const char *name, struct uf_exchange *exchange)
{
	uf_errand_query(&site->runner, &site->shelf, name, exchange);
}

static void get_files(struct uf_site *site, const char *name UF_UNUSED,
		      struct uf_exchange *exchange)
{
	uf_shelf_list(&site->shelf, exchange);
}

static void get_file(struct uf_site *site, const char *name, struct uf_exchange *exchange)
{
	uf_shelf_send(&site->shelf, name, exchange);
}

static void put_file(struct uf_site *site UF_UNUSED, const char *name, struct uf_exchange *exchange)
{
	uf_shelf_end_upload(name, exchange);
}

static void delete_file(struct uf_site *site, const char *name, struct uf_exchange *exchange)
{
	uf_shelf_delete(&site->shelf, name, exchange);
}

static void post_snapshot(struct uf_site *site, const char *name UF_UNUSED,
			  struct uf_exchange *exchange)
{
	uf_errand_take_snapshot(&site->runner, &site->shelf, exchange);
}

static void post_action(struct uf_site *site, const char *name, struct uf_exchange *exchange)
{
	uf_errand_act(&site->runner, name, exchange);
}

static const struct uf_route routes[] = {
	{ "GET", "/", "", get_asset },
	{ "GET", UF_FILES_PREFIX, NULL, get_asset },
	{ "GET", API, "state topology alarms maintenances device-groups", get_posting },
	{ "GET", API, "events", get_events },
	{ "GET", API, "daemons", get_roster },
	{ "GET", API "daemons/", "traffic ports history groups loads log manager", get_relayed },
	{ "GET", API, "history", get_history },
	{ "GET", API, "devices ports cables pkeys vports members", get_output },
	{ "GET", API, "check path diff report snapshot plan", get_output },
	{ "GET", API, "files", get_files },
	{ "GET", API "files/", NULL, get_file },
	{ "PUT", API "files/", NULL, put_file },
	{ "DELETE", API "files/", NULL, delete_file },
	{ "POST", API, "snapshots", post_snapshot },
	{ "POST", API "actions/", NULL, post_action },
};

static bool is_listed(const char *name, const char *names)
{
	for (;; names++) {
		const char *end = strchrnul(names, ' ');

		if (strlen(name) == (size_t)(end - names) && uf_after(names, name))
			return true;
		if (!*(names = end))
			return false;
	}
}

static bool find_route(struct uf_exchange *exchange)
{
	const struct uf_web_request *request = &exchange->request;
	bool path_is_known = false;

	for (const struct uf_route *route = routes; route < routes + UF_COUNT(routes); route++) {
		const char *name = uf_after(request->path, route->prefix);

		if (!name || (route->names && !is_listed(name, route->names)))
			continue;
		path_is_known = true;
		if (uf_same(route->method, request->method)) {
			exchange->route = route;
			return true;
		}
	}
	return path_is_known
		       ? uf_exchange_refuse(exchange, UF_WEB_WRONG_METHOD,
					    "this route does not take %.20s", request->method)
		       : uf_exchange_refuse(exchange, UF_WEB_NOT_FOUND, "there is no such route");
}

static const char *name_of(const struct uf_exchange *exchange)
{
	return exchange->request.path + strlen(exchange->route->prefix);
}

bool uf_routes_admit(void *context, struct uf_exchange *exchange)
{
	const struct uf_site *site = context;

	if (!uf_gate_admits(&site->token, exchange) || !find_route(exchange))
		return false;

	bool uploads = exchange->route->answer == put_file;
	uint64_t limit = uploads ? UF_SNAPSHOT_SIZE_LIMIT : UF_WEB_BODY_LIMIT;

	if (site->board.read_only && !uf_same(exchange->route->method, "GET"))
		return uf_exchange_refuse(exchange, UF_WEB_FORBIDDEN,
					  "'unifabric ui' was started with --read-only");
	if (exchange->request.length > limit)
		return uf_exchange_refuse(
			exchange, UF_WEB_TOO_LARGE, "the body is larger than the limit of %d %s",
			(int)(limit >> (uploads ? 20 : 10)), uploads ? "MiB" : "KiB");
	return !uploads || uf_shelf_begin_upload(&site->shelf, name_of(exchange), exchange);
}

void uf_routes_answer(void *context, struct uf_exchange *exchange)
{
	exchange->route->answer(context, name_of(exchange), exchange);
}

#include "contrib/cli/maintenance/drain-effect.h"

#include <inttypes.h>

#include "common/maintenance/target.h"
#include "contrib/cli/daemons/forecast.h"
#include "contrib/cli/maintenance/drain-view.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/words.h"
#include "k8s-sync/codec.h"

struct forecasts UF_LIST(struct uf_forecast);

#define SAY(...) uf_outcome_add(cli, UF_MAINTENANCE_SUBJECT, wish->meta.name, __VA_ARGS__)

static const char *name_pieces(struct uf_arena *arena, struct uf_pieces pieces, const char *noun)
{
	struct uf_strings names = { 0 };

	UF_EACH (piece, pieces)
		uf_strings_add(arena, &names,
			       !piece->at.port && !piece->peer.device
				       ? piece->at.device
				       : uf_sprintf(arena, "%s to %s",
						    uf_end_text(arena, &piece->at),
						    uf_end_text(arena, &piece->peer)));
	return uf_sprintf(arena, "%s: %s", uf_counted(arena, (int64_t)pieces.n, noun),
			  uf_some_of(arena, names))
		       ?: "";
}

static void describe(struct uf_cli *cli, const struct uf_maintenance *wish,
		     struct uf_strings to_cordon)
{
	const struct uf_maintenance_status *status = &wish->status;
	struct uf_arena *arena = &cli->arena;
	struct uf_strings strangers = { 0 };

	if (status->phase == UF_MAINTENANCE_REFUSED) {
		SAY("would be refused: %s", status->message);
		return;
	}
	if (status->scope.switches.n)
		SAY("would take out %s", name_pieces(arena, status->scope.switches, "switch"));
	if (status->scope.links.n)
		SAY("would take out %s", name_pieces(arena, status->scope.links, "link"));
	if (status->hosts.n)
		SAY("would take the group label from %s, and %s for jobs there: %s",
		    uf_counted(arena, (int64_t)status->hosts.n, "host"),
		    wish->spec.force ? "not wait" : "wait", uf_some_of(arena, status->hosts));
	if (to_cordon.n)
		SAY("would cordon %s", uf_some_of(arena, to_cordon));
	UF_EACH (busy, status->busy)
		uf_strings_add(arena, &strangers, busy->name);
	if (strangers.n && !wish->spec.force)
		SAY("would need --force, for adapters that have no FabricNode: %s",
		    uf_some_of(arena, strangers));
	if (!status->hosts.n && !strangers.n)
		SAY("would take no link from any host");
	if (uf_scope_has_fabric(&status->scope, UF_ETHERNET))
		SAY("would move no traffic on Ethernet");
	if (wish->spec.until_ms)
		SAY("would end at %s, whether or not the work is done",
		    uf_moment(arena, wish->spec.until_ms));
}

static void describe_routes(struct uf_cli *cli, const struct uf_forecast *forecast)
{
	const char *fabric = uf_or(forecast->fabric, "");

	if (forecast->refusal)
		uf_outcome_add(cli, "fabric", fabric, "would refuse it: %s", forecast->refusal);
	else
		uf_outcome_add(cli, "fabric", fabric,
			       "would move the routes of %" PRId64 " of %" PRId64
			       " pairs of adapters, under %s",
			       forecast->moved_pairs, forecast->pairs,
			       uf_or(forecast->engine, "its engine"));
}

/* What cannot be had is logged at 'level'. */
static int ask_managers(struct uf_cli *cli, const struct uf_scope *scope, enum uf_log_level level,
			struct forecasts *forecasts)
{
	struct uf_strings fabrics = uf_scope_fabrics(&cli->arena, scope);
	struct uf_daemons daemons;

	if (fabrics.n == uf_strings_have(fabrics, UF_ETHERNET))
		return 0;
	if (!uf_daemons_may_ask(cli)) {
		uf_log(UF_LOG_INFO, "Only the cabling was checked, and not the routes.");
		return 0;
	}

	int status = uf_daemons_open(cli, false, &daemons);

	UF_EACH (fabric, fabrics) {
		struct uf_forecast forecast;
		struct uf_error problem;

		if (status || uf_same(*fabric, UF_ETHERNET))
			continue;
		if (uf_forecast_ask(&daemons, &cli->arena, *fabric, scope, &forecast, &problem))
			UF_APPEND(&cli->arena, forecasts, forecast);
		else
			uf_log(level, "the routes of fabric %s were not checked: %s", *fabric,
			       problem.text);
	}
	uf_daemons_close(&daemons);
	return status;
}

int uf_drain_check_routes(struct uf_cli *cli, const struct uf_maintenance_status *outlook)
{
	struct forecasts forecasts = { 0 };
	int status = ask_managers(cli, &outlook->scope, UF_LOG_DEBUG, &forecasts);

	UF_EACH (forecast, forecasts)
		if (forecast->refusal)
			status = uf_cli_fail(cli, UF_EXIT_FINDINGS,
					     "%s is not drained, since fabric %s refuses: %s",
					     outlook->target, uf_or(forecast->fabric, ""),
					     forecast->refusal);
	return status;
}

static int print_document(struct uf_cli *cli, const struct uf_maintenance *wish,
			  struct forecasts forecasts)
{
	cJSON *json = cJSON_CreateObject();
	bool whole = cJSON_AddItemToArray(cJSON_AddArrayToObject(json, "items"),
					  uf_kind_encode(&uf_maintenance_kind, wish));
	cJSON *routes = cJSON_AddArrayToObject(json, "forecasts");

	UF_EACH (forecast, forecasts)
		whole = whole && cJSON_AddItemToArray(routes, uf_encode(&uf_forecast_schema,
									forecast, UF_ENCODE_PLAIN));
	cli->arena.failed |= !whole || !routes;
	return uf_outcomes_print_within(cli, json);
}

int uf_drain_print_effect(struct uf_cli *cli, const struct uf_maintenance *wish,
			  struct uf_strings to_cordon)
{
	struct forecasts forecasts = { 0 };
	bool refused = wish->status.phase == UF_MAINTENANCE_REFUSED;
	int status = ask_managers(cli, &wish->status.scope, UF_LOG_WARNING, &forecasts);

	if (status)
		return status;
	describe(cli, wish, to_cordon);
	UF_EACH (forecast, forecasts) {
		describe_routes(cli, forecast);
		refused |= forecast->refusal != NULL;
	}
	if (uf_document_wanted(cli))
		status = print_document(cli, wish, forecasts);
	*cli->err.text = status ? *cli->err.text : '\0';
	return status ?: refused ? UF_EXIT_FINDINGS : 0;
}

#include "contrib/cli/daemons/journey.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "contrib/cli/output/traffic.h"
#include "k8s-sync/codec.h"

struct planner {
	struct uf_forwarding *forwarding;
	struct uf_arena *arena;
	const struct uf_cabling *cabling;
	struct uf_journey journey;
	struct uf_map figures; /* By device and port. A device alone says that it was asked for. */
	struct uf_error no_figures;
};

/* One cause is told once. */
static void note_gap(struct planner *planner, const char *what, const char *fabric, const char *why)
{
	UF_EACH (gap, planner->journey.gaps)
		if (strstr(*gap, why) && strstr(*gap, fabric))
			return;
	uf_strings_add(
		planner->arena, &planner->journey.gaps,
		uf_sprintf(planner->arena, "The %s of %s are not known: %s.", what, fabric, why));
}

/* Tracing */

static bool is_live(const struct uf_terminal *terminal)
{
	uint64_t guid;

	return uf_guid_parse(terminal->guid, &guid) &&
	       (!terminal->cable || terminal->cable->state == UF_UP);
}

static bool is_traceable(const struct uf_terminal_pair *pair, const char *fabric)
{
	return uf_same(pair->from->fabric, fabric) && is_live(pair->from) && is_live(pair->to);
}

static uint64_t guid_of(const struct uf_terminal *terminal)
{
	uint64_t guid = 0;

	uf_guid_parse(terminal->guid, &guid);
	return guid;
}

static void ask_for_paths(struct planner *planner, const char *fabric,
			  struct uf_terminal_pairs pairs, struct uf_paths *paths)
{
	struct uf_arena *arena = planner->arena;
	struct uf_strings from = { 0 }, to = { 0 };
	struct uf_error why;
	const cJSON *item;

	UF_EACH (pair, pairs) {
		uf_strings_add(arena, &from,
			       uf_strdup(arena, uf_guid_text(guid_of(pair->from)).text));
		uf_strings_add(arena, &to, uf_strdup(arena, uf_guid_text(guid_of(pair->to)).text));
	}

	const char *route =
		uf_sprintf(arena, "path?from=%s&to=%s", uf_strings_join(arena, from, ",") ?: "",
			   uf_strings_join(arena, to, ",") ?: "");
	const cJSON *items = uf_forwarding_ask(planner->forwarding, fabric, route ?: "", &why);

	if (!items)
		note_gap(planner, "forwarding tables", fabric, why.text);
	cJSON_ArrayForEach (item, items) {
		struct uf_path path = { 0 };

		uf_decode(arena, &uf_path_schema, item, &path);
		UF_APPEND(arena, paths, path);
	}
}

/* Returns the paths of all the fabric's pairs that can be traced, with no names. */
static struct uf_paths trace(struct planner *planner, const char *fabric,
			     struct uf_terminal_pairs pairs)
{
	const struct uf_routes *routes = uf_forwarding_dumped(planner->forwarding, fabric);
	struct uf_terminal_pairs batch = { 0 };
	struct uf_paths paths = { 0 };

	UF_EACH (pair, pairs) {
		if (!is_traceable(pair, fabric))
			continue;
		if (routes) {
			struct uf_endport from = uf_routes_find(routes, guid_of(pair->from));
			struct uf_endport to = uf_routes_find(routes, guid_of(pair->to));

			if (from.node && to.node)
				uf_paths_trace(planner->arena, routes, fabric, from, to, &paths);
			continue;
		}
		if (batch.n == UF_PATH_PAIR_LIMIT) {
			ask_for_paths(planner, fabric, batch, &paths);
			batch.n = 0;
		}
		UF_APPEND(planner->arena, &batch, *pair);
	}
	if (batch.n)
		ask_for_paths(planner, fabric, batch, &paths);
	return paths;
}

static void add_paths(struct planner *planner, struct uf_terminal_pair pair, struct uf_paths traced)
{
	struct uf_paths *paths = &planner->journey.paths;
	size_t before = paths->n;

	UF_EACH (each, traced) {
		struct uf_path path = *each;

		if (!uf_same(path.from_guid, pair.from->guid) ||
		    !uf_same(path.to_guid, pair.to->guid))
			continue;
		uf_path_name(planner->arena, planner->cabling, pair, &path);
		UF_APPEND(planner->arena, paths, path);
	}
	if (paths->n == before)
		UF_APPEND(planner->arena, paths,
			  uf_shortest_ways(planner->arena, planner->cabling, pair));
}

/* Figures */

static void remember(struct planner *planner, const char *key, struct uf_hop_figures *figures)
{
	if (!key || uf_map_put(&planner->figures, key, figures) < 0)
		planner->arena->failed = true;
}

static void ask_for_ports(struct planner *planner, const char *fabric, const char *device)
{
	struct uf_arena *arena = planner->arena;
	char *escaped = uf_url_escape(device);
	const char *route =
		escaped ? uf_sprintf(arena, "ports?limit=1000&device=%s", escaped) : NULL;
	struct uf_error why;
	const cJSON *items = uf_forwarding_ask(planner->forwarding, fabric, route ?: "", &why);
	const cJSON *item;

	free(escaped);
	remember(planner, device, NULL);
	if (!items)
		planner->no_figures = why;
	cJSON_ArrayForEach (item, items) {
		struct uf_hop_figures *figures = UF_NEW(arena, struct uf_hop_figures, 1);

		if (figures)
			*figures =
				(struct uf_hop_figures){ uf_figure(item, "load"),
							 uf_figure(item, "congestion"),
							 uf_figure(item, "transmitBytesPerSecond"),
							 uf_figure(item, "errorsLastHour") };
		remember(planner,
			 uf_sprintf(arena, "%s\n%s", device,
				    uf_or(uf_json_string(item, "port"), "")),
			 figures);
	}
}

static struct uf_hop_figures figures_at(struct planner *planner, const char *fabric,
					struct uf_end end)
{
	const char *device =
		uf_cabling_find(planner->cabling, end.id) ? end.id : uf_or(end.device, end.id);
	const struct uf_hop_figures *figures = NULL;

	if (device && !uf_map_find(&planner->figures, device))
		ask_for_ports(planner, fabric, device);
	if (device && end.port)
		figures = uf_map_get(&planner->figures,
				     uf_sprintf(planner->arena, "%s\n%s", device, end.port));
	return figures ? *figures : (struct uf_hop_figures){ -1, -1, -1, -1 };
}

/* Returns whether anything is known. */
static bool measure(struct planner *planner, const char *fabric, struct uf_hop *hop)
{
	struct uf_hop_figures *figures = UF_NEW(planner->arena, struct uf_hop_figures, 1);
	double far_errors = figures_at(planner, fabric, hop->to).errors;

	if (!figures)
		return false;
	*figures = figures_at(planner, fabric, hop->from);
	if (far_errors >= 0)
		figures->errors = MAX(figures->errors, 0) + far_errors;
	hop->figures = figures;
	return figures->load >= 0 || figures->errors >= 0;
}

static void measure_paths(struct planner *planner, const char *fabric, size_t first)
{
	struct uf_paths paths = planner->journey.paths;
	size_t n_hops = 0, n_known = 0;

	uf_error_set(&planner->no_figures,
		     "its ports have no recent readings: 'unifabric top' says why");
	for (size_t i = first; i < paths.n; i++)
		UF_EACH (hop, paths.items[i].hops) {
			n_hops++;
			n_known += measure(planner, fabric, hop);
		}
	if (n_hops && !n_known)
		note_gap(planner, "load and errors", fabric, planner->no_figures.text);
	uf_map_clear(&planner->figures, NULL);
}

struct uf_journey uf_journey_plan(struct uf_forwarding *forwarding,
				  const struct uf_cabling *cabling, struct uf_terminal_pairs pairs)
{
	struct planner planner = { forwarding, &forwarding->cli->arena, .cabling = cabling };
	struct uf_strings fabrics = { 0 };

	UF_EACH (pair, pairs)
		uf_strings_add(planner.arena, &fabrics, pair->from->fabric);
	uf_strings_make_set(&fabrics);
	UF_EACH (fabric, fabrics) {
		struct uf_paths traced = trace(&planner, *fabric, pairs);
		size_t first = planner.journey.paths.n;

		UF_EACH (pair, pairs)
			if (uf_same(pair->from->fabric, *fabric))
				add_paths(&planner, *pair, traced);
		if (forwarding->asks)
			measure_paths(&planner, *fabric, first);
	}
	return planner.journey;
}

static bool add_figure(cJSON *json, const char *key, double value)
{
	return value < 0 || cJSON_AddNumberToObject(json, key, value);
}

cJSON *uf_path_encode(const void *paths, size_t index)
{
	const struct uf_path *path = &((const struct uf_paths *)paths)->items[index];
	const struct uf_hop *hop = path->hops.items;
	cJSON *json = uf_encode(&uf_path_schema, path, UF_ENCODE_PLAIN), *item;

	cJSON_ArrayForEach (item, cJSON_GetObjectItemCaseSensitive(json, "hops")) {
		const struct uf_hop_figures *figures = hop++->figures;

		if (figures &&
		    !(add_figure(item, "load", figures->load) &&
		      add_figure(item, "congestion", figures->congestion) &&
		      add_figure(item, "transmitBytesPerSecond", figures->bytes_per_second) &&
		      add_figure(item, "errorsLastHour", figures->errors))) {
			cJSON_Delete(json);
			return NULL;
		}
	}
	return json;
}

/* Targets for forwarding tables, and for what a daemon says of them. */
#include "common/infiniband/manager.h"
#include "common/routes/audit.h"
#include "common/routes/dump.h"
#include "common/routes/ways.h"
#include "k8s-sync/codec.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/routes/routed.h"
#include "tests/unit/scratch.h"

static void check_audit(struct site *site, const struct uf_cabling *cabling,
			const struct uf_route_audit *audit)
{
	struct uf_flaws flaws = { 0 };

	uf_audit_flaws(&site->arena, audit, cabling, &flaws);
	UF_EACH (flaw, flaws)
		check_text(flaw->message);
}

bool fuzz_routes(struct input *input)
{
	struct site *site = site_with_two_spines(2, 2);
	struct uf_routes *routes = site_route(site, 0);
	struct uf_cabling cabling = site_cabling(site);
	const char *path = scratch_write("dump", input->text);
	size_t strangers;
	bool accepted = !uf_dumps_load((struct uf_strings){ .items = &path, .n = 1 },
				       (struct uf_routes_refs){ .items = &routes, .n = 1 },
				       &strangers, &input->err);
	struct uf_route_audit audit = uf_routes_audit(&input->arena, routes, "ib0");
	struct uf_paths paths = { 0 };

	require(audit.lost_pairs + audit.looping_pairs + audit.untraced_pairs <= audit.pairs);
	check_audit(site, &cabling, &audit);
	uf_paths_trace(&input->arena, routes, "ib0", uf_routes_find(routes, ADAPTER_GUID(1, 0)),
		       uf_routes_find(routes, ADAPTER_GUID(2, 1)), &paths);
	UF_EACH (each, paths)
		require(each->fate && each->hops.n <= routes->subnet->n_nodes);
	uf_cabling_clear(&cabling);
	uf_routes_free(routes);
	site_free(site);
	return accepted;
}

/* The input is taken as an audit, as a path, and as OpenSM's options. */
bool fuzz_routes_answer(struct input *input)
{
	struct site *site = site_with_two_spines(2, 2);
	struct uf_cabling cabling = site_cabling(site);
	struct uf_terminals ends = uf_device_terminals(&input->arena, &cabling, "gpu-1");
	cJSON *json = cJSON_Parse(input->text);
	bool accepted = cJSON_IsObject(json);
	struct uf_route_audit audit = { 0 };
	struct uf_path path = { 0 };

	uf_decode(&input->arena, &uf_route_audit_schema, json, &audit);
	uf_decode(&input->arena, &uf_path_schema, json, &path);
	cJSON_Delete(json);
	check_audit(site, &cabling, &audit);
	require(ends.n == 2);
	uf_path_name(&input->arena, &cabling,
		     (struct uf_terminal_pair){ ends.items, ends.items + 1 }, &path);
	check_text(path.message);
	uf_options_strip(input->text);

	struct uf_pairs options = uf_options_list(&input->arena, input->text);

	UF_EACH (option, options)
		check_text(option->key);
	uf_cabling_clear(&cabling);
	site_free(site);
	return accepted;
}

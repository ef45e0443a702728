/* Gathers from the caches what a view is built from. */

#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/publish/fabric-parts.h"
#include "k8s-sync/publish/renames.h"

/* Under a second name, each host would have its NICs twice. */
static int check_name(struct uf_fabric_publisher *publisher, const struct uf_view *view)
{
	const char *other = NULL;
	size_t taken = 0;

	UF_EACH (seen, view->switches) {
		const struct uf_switch *stored =
			uf_cluster_get(publisher->cluster, UF_SWITCHES, seen->meta.name);

		if (stored && !stored->status.down_since_ms && stored->status.fabric &&
		    !uf_same(stored->status.fabric, publisher->name)) {
			other = stored->status.fabric;
			taken++;
		}
	}
	if (2 * taken <= view->switches.n)
		return 0;
	return uf_fail(&publisher->refusal, -EEXIST,
		       "this subnet is stored as the fabric %s: give it that name, or stop its "
		       "publisher and run 'unifabric forget fabric/%s'",
		       other, other);
}

int uf_fabric_build_view(struct uf_fabric_publisher *publisher, struct uf_view **view)
{
	struct uf_cluster *cluster = publisher->cluster;
	const struct uf_fabric *fabric = uf_stored_fabric(publisher);
	bool continuing = publisher->publishing;
	struct uf_switch_refs switches = { 0 };
	struct uf_arena scratch = { 0 };
	struct uf_view *recalled = NULL;
	struct uf_map renames = { 0 };
	struct uf_view_input input = {
		.fabric = publisher->name,
		.subnet = publisher->subnet,
		.config = cluster->config,
		.name_map = publisher->name_map,
		.host_map = publisher->host_map,
		.now_ms = uf_wall_ms(),
		.spec = fabric ? fabric->spec : (struct uf_fabric_spec){ 0 },
		.nodes = &cluster->nodes,
		.renames = uf_cache_is_known(&cluster->caches[UF_ACTIONS]) ? &renames : NULL,
	};

	scratch.failed =
		uf_renames_collect(&cluster->caches[UF_ACTIONS], publisher->name, &renames) < 0;
	UF_MAP_EACH (each, &cluster->caches[UF_HOSTS].objects)
		UF_APPEND(&scratch, &input.stored, each->value);
	if (!continuing) {
		UF_MAP_EACH (each, &cluster->caches[UF_SWITCHES].objects)
			UF_APPEND(&scratch, &switches, each->value);
		recalled = uf_view_recall(publisher->name, fabric, input.stored, switches);
	}
	input.previous = continuing ? publisher->view : recalled;

	int rc = scratch.failed || !input.previous
			 ? uf_no_memory(&publisher->refusal)
			 : uf_view_build(&input, view, &publisher->refusal);

	if (rc == 0 && !continuing && (rc = check_name(publisher, *view)) < 0)
		uf_view_free(*view);
	uf_view_free(recalled);
	uf_map_clear(&renames, NULL);
	uf_arena_free(&scratch);
	return rc;
}

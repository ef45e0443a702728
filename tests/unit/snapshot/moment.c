#include "tests/unit/snapshot/moment.h"

#include "common/base/text.h"
#include "common/derive/fresh.h"

struct uf_snapshot *moment_of_cluster(struct site *site)
{
	const struct uf_view *view = site_look(site);
	struct uf_snapshot *snapshot = UF_NEW(&site->arena, struct uf_snapshot, 1);

	require(snapshot && !site_held(site));
	*snapshot = (struct uf_snapshot){ .origin = UF_FROM_CLUSTER,
					  .hosts = view->hosts,
					  .switches = view->switches };
	UF_APPEND(&site->arena, &snapshot->fabrics, view->fabric);
	uf_adopt(&site->arena, &uf_snapshot_schema, snapshot);
	require(!uf_derive_fresh(&site->arena, &site->config->derive, snapshot->hosts,
				 &snapshot->switches, 1700000000000, &snapshot->groups));
	return snapshot;
}

struct uf_snapshot *moment_of_scan(struct site *site)
{
	uf_view_free(site->view);
	site->view = NULL;

	struct uf_snapshot *snapshot = moment_of_cluster(site);

	snapshot->origin = UF_FROM_SCANS;
	return snapshot;
}

struct uf_host *moment_add_roce(struct site *site, struct uf_snapshot *snapshot, const char *name,
				const char *guid, const char *leaf, const char *port)
{
	struct uf_arena *arena = &site->arena;
	struct uf_host *host = UF_PUSH(arena, &snapshot->hosts);

	require(host);
	host->meta.name = name;
	UF_APPEND(arena, &host->facts.compute,
		  { "ens1", UF_ETHERNET, .rdma_device = "mlx5_0", .state = UF_UP,
		    .neighbor = { leaf, .port = port,
				  .switch_id = uf_sprintf(arena, "id-%s", leaf) } });
	UF_APPEND(arena, &host->facts.adapters, { "mlx5_0", 1, .node_guid = guid });
	return host;
}

void site_swap(struct site *site, uint64_t a, uint8_t a_port, uint64_t b, uint8_t b_port)
{
	struct site_end x = site_node(site, a)->peers[a_port],
			y = site_node(site, b)->peers[b_port];

	site_pull(site, a, a_port);
	site_pull(site, b, b_port);
	site_plug(site, a, a_port, y.node, y.port);
	site_plug(site, b, b_port, x.node, x.port);
}

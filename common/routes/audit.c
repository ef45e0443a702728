#include "common/routes/audit.h"

#include "common/base/text.h"
#include "common/model/rows.h"
#include "common/routes/census.h"

/* clang-format off */

#define T uf_route_fault
static const struct uf_schema fault_schema = SCHEMA(
	ROW("outcome", fate, ENUM, .words = uf_fate_names),
	ROW("at", at, OBJECT, .schema = &uf_end_schema),
	ROW("pairs", pairs, INT),
	ROW("fromGuid", from, STRING),
	ROW("toGuid", to, STRING),
	ROW("lid", lid, INT),
);
#undef T

#define T uf_imbalance
static const struct uf_schema imbalance_schema = SCHEMA(
	ROW("id", id, STRING),
	ROW("hasHosts", has_hosts, BOOL, ALWAYS),
	ROW("uplinks", uplinks, INT),
	ROW("fairShare", fair_share, INT),
	ROW("busiestPort", busiest_port, INT),
	ROW("most", most, INT),
	ROW("idlestPort", idlest_port, INT),
	ROW("least", least, INT, ALWAYS),
);
#undef T

#define T uf_route_audit
const struct uf_schema uf_route_audit_schema = SCHEMA(
	ROW("fabric", fabric, STRING),
	ROW("switches", switches, INT, ALWAYS),
	ROW("missingTables", missing_tables, INT, ALWAYS),
	ROW("hostPorts", host_ports, INT, ALWAYS),
	ROW("unaddressedPorts", unaddressed_ports, INT, ALWAYS),
	ROW("pairs", pairs, INT, ALWAYS),
	ROW("lostPairs", lost_pairs, INT, ALWAYS),
	ROW("loopingPairs", looping_pairs, INT, ALWAYS),
	ROW("untracedPairs", untraced_pairs, INT, ALWAYS),
	ROW("longestPath", longest, INT, ALWAYS),
	ROW("faultCount", n_faults, INT, ALWAYS),
	ROW("faults", faults, LIST, .schema = &fault_schema),
	ROW("unevenCount", n_uneven, INT, ALWAYS),
	ROW("uneven", uneven, LIST, .schema = &imbalance_schema),
);
#undef T

/* clang-format on */

/* By node. */
struct rung {
	uint32_t height; /* 1 for a switch with hosts, and 0 if it leads to none. */
	bool carries;	 /* Some route between hosts passes through it. */
};

static const char *guid_of(struct uf_arena *arena, uint64_t guid)
{
	return uf_strdup(arena, uf_guid_text(guid).text);
}

static const char *port_guid(struct uf_arena *arena, const struct uf_subnet *subnet,
			     const struct uf_ib_port *port)
{
	return guid_of(arena,
		       uf_endport_guid((struct uf_endport){ &subnet->nodes[port->node], port }));
}

/* Returns NULL if memory ran out. */
static struct rung *climb(struct uf_arena *scratch, const struct uf_subnet *subnet,
			  const uint32_t *lids)
{
	struct rung *rungs = UF_NEW(scratch, struct rung, subnet->n_nodes);
	uint32_t *queue = UF_NEW(scratch, uint32_t, subnet->n_nodes);
	size_t n = 0;

	if (!rungs || !queue)
		return NULL;
	for (size_t i = 0; i < subnet->n_ports; i++) {
		const struct uf_ib_port *port = &subnet->ports[i];

		rungs[port->node].carries |= lids[i] > 0;
		if (uf_is_host_port(subnet, port) &&
		    !rungs[subnet->ports[port->peer].node].height) {
			queue[n] = subnet->ports[port->peer].node;
			rungs[queue[n++]].height = 1;
		}
	}
	for (size_t done = 0; done < n; done++) {
		const struct uf_ib_node *node = &subnet->nodes[queue[done]];

		for (size_t i = 0; i < node->n_ports; i++) {
			const struct uf_ib_port *peer =
				uf_active_peer(subnet, &subnet->ports[node->first_port + i]);

			if (peer && subnet->nodes[peer->node].kind == UF_IB_SWITCH &&
			    !rungs[peer->node].height) {
				rungs[peer->node].height = rungs[queue[done]].height + 1;
				queue[n++] = peer->node;
			}
		}
	}
	return rungs;
}

/* Seen from a spine, a leaf with no hosts is as far from them as a core, but carries nothing. */
static struct uf_imbalance weigh(const struct uf_subnet *subnet, const struct rung *rungs,
				 const uint32_t *lids, size_t at)
{
	const struct uf_ib_node *node = &subnet->nodes[at];
	struct uf_imbalance found = { .has_hosts = rungs[at].height == 1 };
	int64_t total = 0;

	for (size_t i = node->first_port; i < node->first_port + node->n_ports; i++) {
		const struct uf_ib_port *peer = uf_active_peer(subnet, &subnet->ports[i]);

		if (!peer || rungs[peer->node].height <= rungs[at].height ||
		    !(found.has_hosts || rungs[peer->node].carries))
			continue;
		if (!found.uplinks || lids[i] > found.most) {
			found.most = lids[i];
			found.busiest_port = subnet->ports[i].number;
		}
		if (!found.uplinks || lids[i] < found.least) {
			found.least = lids[i];
			found.idlest_port = subnet->ports[i].number;
		}
		found.uplinks++;
		total += lids[i];
	}
	found.fair_share = found.uplinks ? (total + found.uplinks - 1) / found.uplinks : 0;
	return found;
}

static bool is_uneven(const struct uf_imbalance *found)
{
	int64_t leeway = MAX(found->fair_share / 2, 1);

	return found->most > found->fair_share + leeway ||
	       found->least < found->fair_share - leeway;
}

static int compare_imbalances(const void *a, const void *b)
{
	const struct uf_imbalance *x = a, *y = b;
	int order = UF_ORDER(y->has_hosts, x->has_hosts)
			    ?: UF_ORDER(y->most * x->fair_share, x->most * y->fair_share);

	return order ?: uf_text_compare(x->id, y->id);
}

static void find_uneven(struct uf_arena *arena, struct uf_arena *scratch,
			const struct uf_subnet *subnet, const uint32_t *lids,
			struct uf_route_audit *audit)
{
	const struct rung *rungs = climb(scratch, subnet, lids);

	for (size_t i = 0; rungs && i < subnet->n_nodes; i++) {
		struct uf_imbalance found = { 0 };

		if (rungs[i].height)
			found = weigh(subnet, rungs, lids, i);
		if (!is_uneven(&found))
			continue;
		found.id = guid_of(arena, subnet->nodes[i].guid);
		UF_APPEND(arena, &audit->uneven, found);
	}
	UF_SORT(audit->uneven, compare_imbalances);
	audit->n_uneven = (int64_t)audit->uneven.n;
	audit->uneven.n = MIN(audit->uneven.n, UF_AUDIT_LIST_LIMIT);
}

struct uf_route_audit uf_routes_audit(struct uf_arena *arena, const struct uf_routes *routes,
				      const char *fabric)
{
	const struct uf_subnet *subnet = routes->subnet;
	struct uf_arena scratch = { 0 };
	struct uf_route_census census = uf_routes_census(&scratch, routes, NULL);
	struct uf_route_audit audit = {
		.fabric = fabric,
		.host_ports = (int64_t)census.host_ports,
		.unaddressed_ports = (int64_t)census.unaddressed,
		.pairs = (int64_t)census.pairs,
		.lost_pairs = (int64_t)census.lost,
		.looping_pairs = (int64_t)census.looping,
		.untraced_pairs = (int64_t)census.untraced,
		.longest = (int64_t)census.longest,
		.n_faults = (int64_t)census.breaks.n,
	};

	for (size_t i = 0; i < subnet->n_nodes; i++) {
		audit.switches += subnet->nodes[i].kind == UF_IB_SWITCH;
		audit.missing_tables +=
			subnet->nodes[i].kind == UF_IB_SWITCH && !routes->tables[i].ports;
	}
	census.breaks.n = MIN(census.breaks.n, UF_AUDIT_LIST_LIMIT);
	UF_EACH (each, census.breaks)
		UF_APPEND(arena, &audit.faults,
			  { .fate = each->fate,
			    .at.id = guid_of(arena, each->node->guid),
			    .at.port = each->port ? uf_sprintf(arena, "%u", each->port) : NULL,
			    .pairs = (int64_t)each->pairs,
			    .from = port_guid(arena, subnet, each->from),
			    .to = port_guid(arena, subnet, each->to),
			    .lid = each->lid });
	/* Routes that cannot be followed to their end count on no uplink. */
	if (!scratch.failed && !audit.untraced_pairs)
		find_uneven(arena, &scratch, subnet, census.lids, &audit);
	arena->failed |= scratch.failed;
	uf_arena_free(&scratch);
	return audit;
}

/* /api/v1/routes and /api/v1/path, from OpenSM's forwarding tables. */
#include <bsd/stdlib.h>

#include "common/base/text.h"
#include "common/routes/audit.h"
#include "common/routes/path.h"
#include "opensm-plugin/lookups.h"
#include "opensm-plugin/osm.h"
#include "opensm-plugin/tables.h"

/* The tables are OpenSM's own, and last only while its lock is held. */
static struct uf_routes *borrow(struct osm_opensm *osm)
{
	struct uf_routes *routes = uf_routes_new(uf_tables_copy_locked(osm));

	for (size_t i = 0; routes && i < routes->subnet->n_nodes; i++) {
		const struct uf_ib_node *node = &routes->subnet->nodes[i];
		const osm_node_t *from =
			node->kind == UF_IB_SWITCH
				? osm_get_node_by_guid(&osm->subn, cl_hton64(node->guid))
				: NULL;
		const osm_switch_t *sw = from ? from->sw : NULL;

		if (sw && sw->lft)
			routes->tables[i] =
				(struct uf_lft){ sw->lft, MIN(sw->max_lid_ho + 1, sw->lft_size) };
	}
	return routes;
}

/* Returns the subnet and the tables that its switches have confirmed, or NULL if memory ran out.
 * The caller holds OpenSM's lock, and owns the result. While OpenSM awaits answers, a block that it
 * has sent reads as port 0, so the tables are whole only at the end of a sweep or a reroute. */
static struct uf_routes *copy(struct osm_opensm *osm)
{
	struct uf_routes *routes = borrow(osm);

	if (!routes || uf_routes_adopt(routes) == 0)
		return routes;
	uf_routes_free(routes);
	return NULL;
}

int uf_lookup_audit(struct uf_query *query)
{
	struct osm_opensm *osm;
	int rc = uf_lookup_lock(query, UF_AT_REST, &osm);

	if (rc < 0)
		return rc;

	struct uf_routes *routes = copy(osm);

	uf_lookup_unlock(query);
	if (!routes)
		return uf_no_memory(&query->err);

	struct uf_route_audit audit = uf_routes_audit(&query->arena, routes, query->fabric);

	uf_routes_free(routes);
	uf_query_add(query, &uf_route_audit_schema, &audit);
	return 0;
}

/* A path's end, by one or the other. */
struct address {
	const char *text;
	uint64_t guid;
	unsigned lid;
};
struct addresses UF_LIST(struct address);

static int read_addresses(struct uf_query *query, const char *name, struct addresses *addresses)
{
	struct uf_strings words = uf_strings_split(
		&query->arena, uf_or(uf_pairs_get(query->arguments, name), ""), ",");

	if (!words.n || words.n > UF_PATH_PAIR_LIMIT)
		return uf_fail(&query->err, -EINVAL,
			       "%s: expected 1 to %d GUIDs or LIDs, joined by commas", name,
			       UF_PATH_PAIR_LIMIT);
	UF_EACH (word, words) {
		struct address address = { *word,
					   .lid = strtonum(*word, 1, UF_LAST_UNICAST_LID, NULL) };

		if (!address.lid && !(uf_after(*word, "0x") && uf_guid_parse(*word, &address.guid)))
			return uf_fail(
				&query->err, -EINVAL,
				"%s: '%.40s' is neither a GUID that starts with 0x, nor a LID "
				"from 1 to %d",
				name, *word, UF_LAST_UNICAST_LID);
		UF_APPEND(&query->arena, addresses, address);
	}
	return 0;
}

static int find(struct uf_query *query, const struct uf_routes *routes,
		const struct address *address, struct uf_endport *found)
{
	*found = address->lid ? uf_routes_find_lid(routes, address->lid)
			      : uf_routes_find(routes, address->guid);
	return found->node ? 0
			   : uf_fail(&query->err, -ENOENT, "no port of this subnet has the %s %s",
				     address->lid ? "LID" : "GUID", address->text);
}

/* Tracing a few paths holds the lock for less time than copying the tables would. */
int uf_lookup_path(struct uf_query *query)
{
	struct addresses from = { 0 }, to = { 0 };
	struct uf_paths paths = { 0 };
	struct osm_opensm *osm;
	int rc = read_addresses(query, "from", &from) ?: read_addresses(query, "to", &to);

	if (!rc && from.n != to.n)
		rc = uf_fail(&query->err, -EINVAL, "from and to must list as many");
	rc = rc ?: uf_lookup_lock(query, UF_AT_REST, &osm);
	if (rc)
		return rc;

	struct uf_routes *routes = borrow(osm);

	rc = routes ? 0 : uf_no_memory(&query->err);
	for (size_t i = 0; !rc && i < from.n; i++) {
		struct uf_endport a, b;

		rc = find(query, routes, &from.items[i], &a)
			     ?: find(query, routes, &to.items[i], &b);
		if (!rc)
			uf_paths_trace(&query->arena, routes, query->fabric, a, b, &paths);
	}
	uf_lookup_unlock(query);
	uf_routes_free(routes);
	UF_EACH (path, paths)
		uf_query_add(query, &uf_path_schema, path);
	return rc;
}

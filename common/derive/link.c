#include "common/derive/link.h"

#include "common/base/text.h"

bool uf_node_was_deleted(const struct uf_host_verdict *verdict)
{
	const struct uf_condition *linked = uf_condition_find(verdict->conditions, UF_NODE_LINKED);

	return linked && uf_same(linked->reason, UF_NODE_DELETED);
}

static const char *list_kin(struct uf_arena *arena, const struct uf_name_index *nodes,
			    const char *host)
{
	enum { MOST = 4 };
	struct uf_strings names = { 0 };

	for (const struct uf_indexed_name *kin = uf_name_index_kin(nodes, host);
	     kin && names.n <= MOST; kin = kin->next)
		uf_strings_add(arena, &names, names.n < MOST ? kin->name : "more");
	return uf_strings_join(arena, names, " and ");
}

static struct uf_link link_host(struct uf_arena *arena, const struct uf_host *host,
				const struct uf_name_index *nodes)
{
	const char *node;
	size_t fits = uf_name_index_match(nodes, host->meta.name, &node);

	/* A storage host has no compute NICs, so any that are here are the Node's. */
	if (uf_storage_source(&host->facts) && !(fits && host->facts.compute.n))
		return (struct uf_link){ .clashes = fits };
	for (const struct uf_indexed_name *kin = uf_name_index_kin(nodes, host->meta.name);
	     kin && fits > 1; kin = kin->next)
		if (uf_same(kin->name, host->verdict.node_name)) /* A namesake has joined since. */
			return (struct uf_link){ .node = uf_strdup(arena, kin->name) };
	if (fits == 1)
		return (struct uf_link){ .node = uf_strdup(arena, node) };
	if (fits > 1)
		return (struct uf_link){
			.reason = "Ambiguous",
			.message = uf_sprintf(
				arena,
				"the name fits the Nodes %s, so none is labelled: give the "
				"full name in infiniband.hostMap or the hook's nodeName",
				uf_or(list_kin(arena, nodes, host->meta.name), "")),
		};
	if (host->verdict.node_name || uf_node_was_deleted(&host->verdict))
		return (struct uf_link){ .reason = UF_NODE_DELETED,
					 .message = "its Node was deleted" };
	return (struct uf_link){ 0 };
}

/* Higher for the FabricNode that knows more about 'node'. */
static int strength(const struct uf_host *host, const char *node)
{
	return 4 * (host->facts.compute.n > 0) + 2 * !!uf_source_find(&host->facts, UF_ETHERNET) +
	       uf_same(host->meta.name, node);
}

static bool outranks(const struct uf_host *a, const struct uf_host *b, const char *node)
{
	return (UF_ORDER(strength(a, node), strength(b, node)) ?: uf_meta_compare(b, a)) > 0;
}

struct uf_link *uf_link_hosts(struct uf_arena *arena, struct uf_hosts hosts,
			      const struct uf_name_index *nodes)
{
	struct uf_link *links = UF_NEW(arena, struct uf_link, hosts.n);
	struct uf_map owners = { 0 };

	for (size_t i = 0; links && i < hosts.n; i++) {
		links[i] = link_host(arena, &hosts.items[i], nodes);

		const struct uf_host *rival = uf_map_get(&owners, links[i].node);

		if (!rival || outranks(&hosts.items[i], rival, links[i].node))
			uf_map_set(arena, &owners, links[i].node, &hosts.items[i]);
	}
	for (size_t i = 0; links && i < hosts.n; i++) {
		const struct uf_host *owner = uf_map_get(&owners, links[i].node);

		if (owner && owner != &hosts.items[i])
			links[i] = (struct uf_link){
				.reason = "Superseded",
				.message = uf_sprintf(arena,
						      "the FabricNode %s speaks for the Node %s",
						      owner->meta.name, links[i].node),
			};
	}
	uf_map_clear(&owners, NULL);
	return arena->failed ? NULL : links;
}

#include "common/export/writer.h"
#include "common/model/names.h"

static const char *node_of(const struct uf_export *export, const struct uf_host *host)
{
	const char *name = export->scanned ? host->meta.name : host->verdict.node_name;

	return uf_is_object_name(name) ? name : NULL;
}

static const char *name_of(struct uf_export *export, const struct uf_domain *domain)
{
	return uf_sprintf(export->arena, "unifabric-%s", domain->name);
}

static void add_member(struct uf_export *export, cJSON *members, const char *type, const char *name)
{
	cJSON *member = UF_ADD_OBJECT(export, members, NULL);

	UF_ADD_TEXT(export, member, "type", type);

	cJSON *selector = UF_ADD_OBJECT(export, member, "selector");

	UF_ADD_TEXT(export, UF_ADD_OBJECT(export, selector, "exactMatch"), "name", name);
}

static void add_hypernode(struct uf_export *export, const struct uf_domain *domain)
{
	cJSON *spec = uf_export_object(export, "topology.volcano.sh/v1alpha1", "HyperNode",
				       name_of(export, domain));

	uf_export_add(export, spec, "tier", cJSON_CreateNumber((double)domain->tier));

	cJSON *members = UF_ADD_ARRAY(export, spec, "members");

	UF_EACH (child, domain->children)
		add_member(export, members, "HyperNode", name_of(export, *child));
	if (!domain->children.n)
		UF_EACH (host, domain->hosts)
			add_member(export, members, "Node", node_of(export, *host));
}

int uf_write_volcano(struct uf_export *export)
{
	struct uf_host_refs nodes = { 0 }, others = { 0 };

	UF_EACH (root, export->tree.roots)
		UF_EACH (host, (*root)->hosts)
			UF_APPEND(export->arena, node_of(export, *host) ? &nodes : &others, *host);
	if (!nodes.n)
		return uf_fail(&export->err, -EINVAL,
			       "there is nothing to export, since none of the hosts is a Node");
	uf_export_leave_out(export, others, "not among the cluster's Nodes");
	export->tree = uf_tree_build(export->arena, nodes);

	struct uf_domains domains = uf_export_domains(export);

	UF_EACH (domain, domains)
		add_hypernode(export, *domain);
	return 0;
}

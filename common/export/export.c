#include "common/export/export.h"

#include "common/export/writer.h"
#include "common/model/labels.h"
#include "common/schedule/hostlist.h"

#define KUBERNETES (UF_EXPORT_DOCUMENT | UF_EXPORT_OBJECTS)

const struct uf_exporter uf_exporters[] = {
	{ "slurm-tree", UF_EXPORT_HOSTS, uf_write_slurm_tree },
	{ "slurm-block", UF_EXPORT_HOSTS | UF_EXPORT_BLOCKS, uf_write_slurm_block },
	{ "slurm-yaml", UF_EXPORT_HOSTS | UF_EXPORT_BLOCKS | UF_EXPORT_DOCUMENT,
	  uf_write_slurm_yaml },
	{ "kueue", KUBERNETES, uf_write_kueue },
	{ "kai", KUBERNETES, uf_write_kai },
	{ "volcano", UF_EXPORT_HOSTS | KUBERNETES, uf_write_volcano },
	{ "dot", UF_EXPORT_HOSTS | UF_EXPORT_SWITCHES, uf_write_dot },
	{ 0 },
};

static int check_tree(struct uf_export *export)
{
	struct uf_host_refs storage = { 0 };

	if (!export->hosts.n)
		return uf_fail(&export->err, -EINVAL, "there are no hosts to export");
	if (!export->tree.roots.n)
		return uf_fail(&export->err, -EINVAL,
			       "there is nothing to export, since no host %s",
			       export->tree.loose.n ? "is in a group" : "has a compute NIC");
	/* Those are worth a word only if they were asked for. */
	UF_EACH (host, export->hosts)
		if (!(*host)->facts.compute.n && uf_map_count(&export->spellings))
			UF_APPEND(export->arena, &storage, *host);
	uf_export_leave_out(export, storage, "without a compute NIC");
	uf_export_leave_out(export, export->tree.loose, "in no group");
	return 0;
}

int uf_export_run(const struct uf_exporter *exporter, struct uf_export *export)
{
	int rc = 0;

	export->tree = uf_tree_build(export->arena, export->hosts);
	UF_EACH (host, export->hosts)
		export->arena->failed |= uf_name_index_add(&export->names, (*host)->meta.name) < 0;
	if (exporter->traits & UF_EXPORT_DOCUMENT && !(export->document = cJSON_CreateArray()))
		export->arena->failed = true;
	if (exporter->traits & UF_EXPORT_HOSTS && !(exporter->traits & UF_EXPORT_SWITCHES))
		rc = check_tree(export);
	if (!rc && !export->arena->failed)
		rc = exporter->write(export);
	uf_name_index_clear(&export->names);
	return export->arena->failed ? uf_no_memory(&export->err) : rc;
}

static void add_domains(struct uf_arena *arena, struct uf_domains *all, struct uf_domains domains)
{
	UF_EACH (domain, domains) {
		add_domains(arena, all, (*domain)->children);
		if ((*domain)->parent || (*domain)->children.n > 1)
			UF_APPEND(arena, all, *domain);
	}
}

struct uf_domains uf_export_domains(struct uf_export *export)
{
	struct uf_domains all = { 0 };

	add_domains(export->arena, &all, export->tree.roots);
	return all;
}

void uf_export_leave_out(struct uf_export *export, struct uf_host_refs hosts, const char *are)
{
	struct uf_arena *arena = export->arena;
	struct uf_strings names = { 0 };

	UF_EACH (host, hosts)
		uf_strings_add(arena, &names, (*host)->meta.name);
	if (names.n)
		uf_strings_add(arena, &export->warnings,
			       uf_sprintf(arena, "%zu %s %s, and left out: %s", names.n,
					  names.n == 1 ? "host is" : "hosts are", are,
					  uf_hostlist_compress(arena, names) ?: ""));
}

cJSON *uf_export_add(struct uf_export *export, cJSON *parent, const char *key, cJSON *item)
{
	if (key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item))
		return item;
	cJSON_Delete(item);
	export->arena->failed = true;
	return NULL;
}

cJSON *uf_export_object(struct uf_export *export, const char *api_version, const char *kind,
			const char *name)
{
	cJSON *object = UF_ADD_OBJECT(export, export->document, NULL);

	UF_ADD_TEXT(export, object, "apiVersion", api_version);
	UF_ADD_TEXT(export, object, "kind", kind);

	cJSON *metadata = UF_ADD_OBJECT(export, object, "metadata");

	UF_ADD_TEXT(export, metadata, "name", name);
	UF_ADD_TEXT(export, UF_ADD_OBJECT(export, metadata, "labels"),
		    "app.kubernetes.io/managed-by", "unifabric");
	return UF_ADD_OBJECT(export, object, "spec");
}

/* Neither sees a Node that lacks a level, which rules out the group label. KAI lets no level be
 * added later, so all tiers are there however flat the fabric is today. */
void uf_export_topology(struct uf_export *export, const char *api_version)
{
	cJSON *spec = uf_export_object(export, api_version, "Topology", UF_EXPORT_NAME);
	cJSON *levels = UF_ADD_ARRAY(export, spec, "levels");

	for (size_t tier = UF_LABELLED_TIERS; tier; tier--)
		UF_ADD_TEXT(export, UF_ADD_OBJECT(export, levels, NULL), "nodeLabel",
			    uf_tier_label_key(tier));
	UF_ADD_TEXT(export, UF_ADD_OBJECT(export, levels, NULL), "nodeLabel",
		    "kubernetes.io/hostname");
}

#include "common/export/slurm.h"

/* Slurm wants "topology" to be the first key. */
static cJSON *add_topology(struct uf_export *export, const char *type, bool is_default)
{
	cJSON *topology = UF_ADD_OBJECT(export, export->document, NULL);

	UF_ADD_TEXT(export, topology, "topology", uf_sprintf(export->arena, "unifabric-%s", type));
	uf_export_add(export, topology, "cluster_default", cJSON_CreateBool(is_default));
	return UF_ADD_OBJECT(export, topology, type);
}

static void add_units(struct uf_export *export, cJSON *list, const char *noun,
		      struct uf_slurm_units units)
{
	UF_EACH (unit, units) {
		cJSON *item = UF_ADD_OBJECT(export, list, NULL);

		UF_ADD_TEXT(export, item, noun, unit->name);
		UF_ADD_TEXT(export, item, unit->nodes ? "nodes" : "children",
			    unit->nodes ?: unit->children);
	}
}

int uf_write_slurm_yaml(struct uf_export *export)
{
	struct uf_slurm_units blocks = { 0 };
	int rc = uf_slurm_blocks(export, &blocks);

	if (rc < 0)
		return rc;
	add_units(export, UF_ADD_ARRAY(export, add_topology(export, "tree", true), "switches"),
		  "switch", uf_slurm_switches(export));

	cJSON *block = add_topology(export, "block", false);
	cJSON *sizes = UF_ADD_ARRAY(export, block, "block_sizes");

	UF_EACH (size, export->block_sizes)
		uf_export_add(export, sizes, NULL, cJSON_CreateNumber((double)*size));
	add_units(export, UF_ADD_ARRAY(export, block, "blocks"), "block", blocks);
	return 0;
}

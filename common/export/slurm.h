/* The switches and blocks that Slurm's formats spell out. They live in the export's arena, and are
 * of no use once that has failed. */
#pragma once

#include "common/export/writer.h"

/* It has either 'nodes' or 'children'. Both are host lists. */
struct uf_slurm_unit {
	const char *name, *nodes, *children;
};
struct uf_slurm_units UF_LIST(struct uf_slurm_unit);

/* Each comes after its children. */
struct uf_slurm_units uf_slurm_switches(struct uf_export *export);

/* In the order of the tree. Also settles 'export->block_sizes'. */
int uf_slurm_blocks(struct uf_export *export, struct uf_slurm_units *units);

/* Returns the host list of 'hosts', by the names that Slurm has for them. */
const char *uf_slurm_nodes(struct uf_export *export, struct uf_host_refs hosts);

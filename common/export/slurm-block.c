#include "common/export/slurm.h"

int uf_write_slurm_block(struct uf_export *export)
{
	struct uf_slurm_units blocks = { 0 };
	int rc = uf_slurm_blocks(export, &blocks);

	if (rc < 0)
		return rc;
	fputs("# Written by unifabric, for TopologyPlugin=topology/block.\n", export->out);
	UF_EACH (block, blocks)
		fprintf(export->out, "BlockName=%s Nodes=%s\n", block->name, block->nodes);
	for (size_t i = 0; i < export->block_sizes.n; i++)
		fprintf(export->out, "%s%zu",
			i ? "," : "BlockSizes=", export->block_sizes.items[i]);
	fputc('\n', export->out);
	return 0;
}

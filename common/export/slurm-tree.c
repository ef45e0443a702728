#include "common/export/slurm.h"

int uf_write_slurm_tree(struct uf_export *export)
{
	struct uf_slurm_units switches = uf_slurm_switches(export);

	if (export->arena->failed)
		return uf_no_memory(&export->err);
	fputs("# Written by unifabric, for TopologyPlugin=topology/tree.\n", export->out);
	UF_EACH (unit, switches)
		fprintf(export->out, "SwitchName=%s %s=%s\n", unit->name,
			unit->nodes ? "Nodes" : "Switches", unit->nodes ?: unit->children);
	return 0;
}

#include "common/export/writer.h"

int uf_write_kai(struct uf_export *export)
{
	uf_export_topology(export, "kai.scheduler/v1alpha1");
	return 0;
}

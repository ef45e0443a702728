/* What a subnet's managers say of themselves. */
#include "common/check/inspection.h"

void uf_check_fallback(struct uf_inspection *inspection)
{
	if (!inspection->resource)
		return;

	const struct uf_manager_status *manager = &inspection->resource->status.manager;
	const char *wanted = NULL;

	UF_EACH (engine, manager->engines)
		if (!wanted && !uf_same(*engine, "no_fallback"))
			wanted = *engine;
	if (!manager->engines.n)
		UF_UNCHECKED(inspection,
			     "Only the OpenSM plugin knows which routing engine is in use.");
	if (!wanted || !manager->engine || uf_same(wanted, manager->engine))
		return;

	bool needs_roots = uf_same(wanted, "ftree") || uf_same(wanted, "updn");

	UF_FLAW(inspection, .title = "OpenSM fell back to another routing engine",
		.message = uf_sprintf(inspection->arena, "It is set to use %s, and routes with %s.",
				      wanted, manager->engine),
		.remedy = needs_roots && !manager->has_root_file
				  ? "OpenSM's log says why. It has no root_guid_file, which "
				    "'unifabric check --root-guids' prints."
				  : "OpenSM's log says why.");
}

void uf_check_standby(struct uf_inspection *inspection)
{
	if (!inspection->resource)
		return;

	const struct uf_fabric_status *status = &inspection->resource->status;

	if (!status->manager.engines.n)
		UF_UNCHECKED(inspection,
			     "Only the OpenSM plugin knows of standby subnet managers.");
	else if (!status->manager.standbys)
		UF_FLAW(inspection, .severity = UF_INFO,
			.title = "There is no standby subnet manager",
			.message = "If the master stops, no link comes up and no fault is routed "
				   "around.",
			.remedy = "Run OpenSM on a second host, with the same config and a lower "
				  "sm_priority.");
}

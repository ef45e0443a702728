/* Devices that have no name. */
#include "common/check/inspection.h"

void uf_check_unnamed_adapters(struct uf_inspection *inspection)
{
	if (!inspection->resource)
		return;

	const struct uf_fabric_status *status = &inspection->resource->status;

	UF_EACH (adapter, status->unresolved)
		UF_FLAW(inspection,
			.at = { adapter->switch_name, adapter->switch_id, adapter->switch_port },
			.peer = { adapter->guid, adapter->guid, NULL },
			.subject = adapter->switch_id ? NULL : adapter->guid,
			.title = "Adapters that name no host",
			.message = uf_sprintf(inspection->arena, "%s says \"%s\": %s.",
					      uf_or(adapter->guid, "It"),
					      uf_or(adapter->description, ""),
					      uf_or(adapter->reason, "it has no host")),
			.remedy = "Give the host its name and run rdma-ndd there, or list the "
				  "adapter in infiniband.hostMap.");
	if (status->counts.unresolved_adapters > (int64_t)status->unresolved.n &&
	    status->unresolved.n)
		UF_UNCHECKED(inspection,
			     uf_sprintf(inspection->arena,
					"The Fabric has no room to list %zu more unnamed adapters.",
					(size_t)status->counts.unresolved_adapters -
						status->unresolved.n));
}

/* What tells someone in the aisle which switch it is. */
static const char *landmark(struct uf_arena *arena, const struct uf_box *box)
{
	const struct uf_cable *cable = box->adapters.n ? box->adapters.items[0] : NULL;

	if (!cable)
		return "No host is on it.";
	return uf_sprintf(arena, "Its port %s leads to %s.", uf_or(cable->a.port, "?"),
			  uf_cable_place(arena, &cable->b));
}

void uf_check_unnamed_switches(struct uf_inspection *inspection)
{
	const char *remedy = inspection->ethernet
				     ? "Set the switch's host name."
				     : "'unifabric names generate' writes a node name map.";

	UF_EACH (box, inspection->boxes)
		if (uf_same(box->device->name, box->device->id) && !box->dead)
			UF_FLAW(inspection, .severity = UF_INFO, .at = uf_end_on(box->device, NULL),
				.title = "Switches with no name",
				.message = landmark(inspection->arena, box), .remedy = remedy);
}

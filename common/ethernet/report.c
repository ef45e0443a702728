#include "common/ethernet/report.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "common/model/rows.h"
#include "common/model/schemas.h"

/* A report is never encoded. It has a schema so that it can be copied and compared. */
/* clang-format off */

#define T uf_seen_nic
const struct uf_schema uf_seen_nic_schema = SCHEMA(
	ROW("name", name, STRING),
	ROW("rdma_device", rdma_device, STRING),
	ROW("guid", guid, STRING),
	ROW("bond", bond, STRING),
	ROW("carrier", carrier, BOOL),
	ROW("interfaces", interfaces, STRINGS),
	ROW("addresses", addresses, STRINGS),
	ROW("neighbor", neighbor, OBJECT, .schema = &uf_neighbor_schema),
);
#undef T

#define T uf_checkup
const struct uf_schema uf_checkup_schema = SCHEMA(
	ROW("done", done, BOOL),
	ROW("ceph_unread", ceph_unread, BOOL),
	ROW("findings", findings, LIST, .schema = &uf_finding_schema),
	ROW("unknown", unknown, LIST, .schema = &uf_finding_schema),
	ROW("ceph", ceph, OBJECT, .schema = &uf_ceph_devices_schema),
);
#undef T

#define T uf_report
static const struct uf_schema report_schema = SCHEMA(
	ROW("nics", nics, LIST, .schema = &uf_seen_nic_schema),
	ROW("adapters", adapters, LIST, .schema = &uf_adapter_schema),
	ROW("plugs_read", plugs_read, BOOL),
	ROW("findings", findings, LIST, .schema = &uf_finding_schema),
	ROW("lldpd_problem", lldpd_problem, STRING),
	ROW("checkup", checkup, OBJECT, .schema = &uf_checkup_schema),
);
#undef T

/* clang-format on */

struct uf_report *uf_report_new(void)
{
	return calloc(1, sizeof(struct uf_report));
}

struct uf_report *uf_report_clone(const struct uf_report *report)
{
	struct uf_report *clone = uf_report_new();

	if (!clone)
		return NULL;
	*clone = *report;
	clone->arena = (struct uf_arena){ 0 };
	uf_adopt(&clone->arena, &report_schema, clone);
	if (clone->arena.failed) {
		uf_report_free(clone);
		return NULL;
	}
	return clone;
}

bool uf_report_equal(const struct uf_report *a, const struct uf_report *b)
{
	return uf_equal(&report_schema, a, b);
}

void uf_report_free(struct uf_report *report)
{
	if (report)
		uf_arena_free(&report->arena);
	free(report);
}

const struct uf_seen_nic *uf_report_nic(const struct uf_report *report, const char *name)
{
	UF_EACH (nic, report->nics)
		if (uf_same(nic->name, name))
			return nic;
	return NULL;
}

void uf_report_fit_plugs(struct uf_report *report, struct uf_plugs plugs)
{
	report->plugs_read = true;
	UF_EACH (adapter, report->adapters)
		UF_EACH (plug, plugs) {
			struct uf_plug copy = *plug;

			if (!uf_strings_have(adapter->interfaces, plug->interface))
				continue;
			uf_adopt(&report->arena, &uf_plug_schema, &copy);
			UF_APPEND(&report->arena, &adapter->plugs, copy);
		}
}

enum uf_nic_role uf_report_classify(struct uf_arena *arena, const struct uf_report *report,
				    const struct uf_config *config, const struct uf_seen_nic *nic)
{
	struct uf_nic_traits traits = { .fabric = UF_ETHERNET,
					.interfaces = nic->interfaces,
					.addresses = nic->addresses };

	uf_strings_add(arena, &traits.devices, nic->rdma_device);
	UF_EACH (adapter, report->adapters)
		if (uf_same(adapter->device, nic->rdma_device) &&
		    uf_strings_have(adapter->interfaces, nic->name))
			uf_strings_add(
				arena, &traits.devices,
				uf_sprintf(arena, "%s:%d", adapter->device, (int)adapter->port));
	/* The port of a NIC that is gone is not on record. Nearly every device has only one. */
	if (traits.devices.n == 1)
		uf_strings_add(arena, &traits.devices, uf_sprintf(arena, "%s:1", nic->rdma_device));
	return uf_classify(config, &traits, config->in_storage_node);
}

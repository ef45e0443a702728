#include "common/ethernet/report.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "common/model/schemas.h"

/* A report is never encoded. It has a schema so that it can be copied and compared. */
#define ROW(owner, member, kind, inner)                                    \
	{                                                                  \
		.name = #member, .offset = offsetof(struct owner, member), \
		.type = UF_FIELD_##kind, .schema = inner                   \
	}

static const struct uf_field nic_fields[] = {
	ROW(uf_seen_nic, name, STRING, NULL),
	ROW(uf_seen_nic, rdma_device, STRING, NULL),
	ROW(uf_seen_nic, guid, STRING, NULL),
	ROW(uf_seen_nic, bond, STRING, NULL),
	ROW(uf_seen_nic, carrier, BOOL, NULL),
	ROW(uf_seen_nic, interfaces, STRINGS, NULL),
	ROW(uf_seen_nic, addresses, STRINGS, NULL),
	ROW(uf_seen_nic, neighbor, OBJECT, &uf_neighbor_schema),
	{ 0 },
};
const struct uf_schema uf_seen_nic_schema = { sizeof(struct uf_seen_nic), nic_fields };

static const struct uf_field checkup_fields[] = {
	ROW(uf_checkup, done, BOOL, NULL),
	ROW(uf_checkup, ceph_unread, BOOL, NULL),
	ROW(uf_checkup, findings, LIST, &uf_finding_schema),
	ROW(uf_checkup, unknown, LIST, &uf_finding_schema),
	ROW(uf_checkup, ceph, OBJECT, &uf_ceph_devices_schema),
	{ 0 },
};
const struct uf_schema uf_checkup_schema = { sizeof(struct uf_checkup), checkup_fields };

static const struct uf_field report_fields[] = {
	ROW(uf_report, nics, LIST, &uf_seen_nic_schema),
	ROW(uf_report, adapters, LIST, &uf_adapter_schema),
	ROW(uf_report, plugs_read, BOOL, NULL),
	ROW(uf_report, findings, LIST, &uf_finding_schema),
	ROW(uf_report, lldpd_problem, STRING, NULL),
	ROW(uf_report, checkup, OBJECT, &uf_checkup_schema),
	{ 0 },
};
static const struct uf_schema report_schema = { sizeof(struct uf_report), report_fields };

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

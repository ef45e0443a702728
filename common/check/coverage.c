/* What of a fabric is out of sight, so that no finding is not taken for no fault. */
#include "common/check/inspection.h"

#define TITLE "The fabric is not seen whole"

static void check_subnet(struct uf_inspection *inspection, const struct uf_fabric_status *status)
{
	const struct uf_condition *held = uf_condition_find(status->conditions, UF_HELD);

	if (held && held->status == UF_TRUE)
		UF_FLAW(inspection, .title = TITLE,
			.message = status->counts.links ? held->message : "No link is in sight.",
			.remedy = status->counts.links
					  ? NULL
					  : "Check the cable of the machine that runs the "
					    "subnet manager or the scan.");
	UF_EACH (finding, status->findings)
		if (uf_same(finding->check, "partial-scan") ||
		    uf_same(finding->check, "mute-adapter"))
			UF_FLAW(inspection, .subject = finding->subject, .title = TITLE,
				.message = finding->message);
}

static void check_hearing(struct uf_inspection *inspection, const struct uf_host *host,
			  struct uf_nics nics)
{
	UF_EACH (nic, nics)
		if (uf_same(nic->fabric, UF_ETHERNET) && nic->state == UF_UP &&
		    !nic->neighbor.switch_id && nic->lldp != UF_LLDP_DISCOVERING)
			UF_FLAW(inspection, .at = { host->meta.name, NULL, nic->name },
				.title = "NICs that hear no switch",
				.message = "It has a link, but LLDP does not tell where it leads.",
				.remedy = "Run 'unifabric doctor' on the host.");
}

void uf_check_coverage(struct uf_inspection *inspection)
{
	size_t unfollowed = 0, tiered = 0;

	if (inspection->resource)
		check_subnet(inspection, &inspection->resource->status);
	UF_EACH (box, inspection->boxes) {
		unfollowed += !box->followed;
		tiered += box->device->tier > 0;
	}
	if (inspection->boxes.n > 1 && !tiered)
		UF_UNCHECKED(inspection,
			     "No switch has a tier, so uplinks are not compared. That takes "
			     "a host on the fabric, and in a cluster a leader.");
	if (!inspection->ethernet)
		return;
	UF_EACH (host, inspection->input->hosts) {
		check_hearing(inspection, host, host->facts.compute);
		check_hearing(inspection, host, host->facts.storage);
	}
	if (unfollowed)
		UF_UNCHECKED(inspection,
			     uf_sprintf(inspection->arena,
					"%zu of %zu switches are not being followed over gNMI, so "
					"their uplinks and link speeds are not known.",
					unfollowed, inspection->boxes.n));
}

/* Switches and links that were there, and are down. */
#include "common/check/inspection.h"
#include "common/model/alarm.h"

static bool is_switch_serviced(const struct uf_cabled_switch *device)
{
	return device && device->endpoint && uf_has_maintenance_annotation(&device->endpoint->meta);
}

static bool is_host_serviced(const struct uf_host *host)
{
	const struct uf_condition *ready = uf_condition_find(host->verdict.conditions, UF_READY);

	return uf_has_maintenance_annotation(&host->meta) ||
	       (ready && uf_same(ready->reason, UF_IN_MAINTENANCE));
}

static bool has_piece(struct uf_pieces pieces, const struct uf_cabled_switch *device,
		      const char *port)
{
	UF_EACH (piece, pieces)
		if (uf_same(piece->at.id, device->id) && uf_same(piece->at.port, port))
			return true;
	return false;
}

/* With no 'port', it asks of the whole switch. */
static bool is_serviced(const struct uf_inspection *inspection,
			const struct uf_cabled_switch *device, const char *port)
{
	if (!device)
		return false;
	UF_EACH (each, inspection->input->maintenances)
		if (uf_maintenance_is_active(&each->status) &&
		    (has_piece(each->status.scope.switches, device, NULL) ||
		     has_piece(each->status.scope.links, device, port)))
			return true;
	return is_switch_serviced(device) ||
	       (inspection->resource && uf_has_maintenance_annotation(&inspection->resource->meta));
}

static void add(struct uf_inspection *inspection, struct uf_flaw flaw, bool serviced)
{
	if (serviced) {
		flaw.severity = UF_INFO;
		flaw.title = "Down, and in maintenance";
	} else {
		flaw.remedy = "What is gone for good can be dropped with 'unifabric forget'.";
	}
	uf_flaw_add(inspection, flaw);
}

/* Whether a host has several links on the fabric, and all are down. Sets '*first' to one. */
static bool is_cut_off(const struct uf_host *host, const char *fabric, const char **first)
{
	const struct uf_nics lists[] = { host->facts.compute, host->facts.storage };
	size_t down = 0;

	for (size_t i = 0; i < UF_COUNT(lists); i++)
		UF_EACH (nic, lists[i]) {
			if (!uf_same(nic->fabric, fabric))
				continue;
			if (nic->state == UF_UP)
				return false;
			if (nic->neighbor.switch_id && !down++)
				*first = nic->name;
		}
	return down > 1;
}

static void check_cable(struct uf_inspection *inspection, const struct uf_cable *cable)
{
	const struct uf_host *host = uf_cable_host(inspection, cable);
	const struct uf_box *far = uf_box_at(inspection, &cable->b);
	struct uf_flaw flaw = { "link-down", UF_ON_CABLE(cable) };
	const char *first = NULL;

	if (uf_box_at(inspection, &cable->a)->dead || (far ? far->dead : !host) ||
	    cable->a.at == cable->b.at)
		return;
	if (host && is_cut_off(host, inspection->fabric, &first)) {
		if (!uf_same(first, cable->b.port))
			return;
		flaw.subject = host->meta.name;
		flaw.title = "Hosts that have lost every link";
		flaw.message = uf_sprintf(inspection->arena, "One of them was on %s.",
					  uf_place_text(inspection->arena, flaw.at));
	} else {
		flaw.title = host ? "Links to hosts that are down"
				  : "Links between switches that are down";
		flaw.message = uf_sprintf(inspection->arena, "The link to %s is down.",
					  uf_place_text(inspection->arena, flaw.peer));
	}
	add(inspection, flaw,
	    (host && is_host_serviced(host)) ||
		    is_serviced(inspection, cable->a.at, cable->a.port) ||
		    is_serviced(inspection, cable->b.at, cable->b.port));
}

void uf_check_down(struct uf_inspection *inspection)
{
	UF_EACH (box, inspection->boxes)
		if (box->dead)
			add(inspection,
			    (struct uf_flaw){
				    "switch-down", UF_CRITICAL, .at = uf_end_on(box->device, NULL),
				    .title = "Switches that are down",
				    .message = uf_sprintf(inspection->arena,
							  "Its links went with it: %zu to hosts, "
							  "%zu to switches.",
							  box->adapters.n,
							  box->up.n + box->down.n + box->across) },
			    is_serviced(inspection, box->device, NULL));
	UF_EACH (cable, inspection->cables)
		if ((*cable)->state == UF_DOWN)
			check_cable(inspection, *cable);
}

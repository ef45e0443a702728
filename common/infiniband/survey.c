#include "common/infiniband/survey.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/infiniband/description.h"
#include "common/infiniband/manager.h"

enum { FINDING_LIMIT = 200 };

static void add_device(struct uf_survey *survey, size_t at)
{
	const struct uf_ib_node *node = &survey->subnet->nodes[at];
	struct uf_counts *counts = &survey->view->fabric.status.counts;
	struct uf_device *device = &survey->devices[at];

	device->node = node;
	device->guid = node->guid;
	device->id = uf_strdup(survey->arena, uf_guid_text(node->guid).text);
	device->description = uf_text_clean(survey->arena, node->description);
	device->kind = uf_ib_node_kind(node, device->description);
	uf_guid_index_add(&survey->scratch, &survey->present, node->guid, device);

	counts->switches += node->kind == UF_IB_SWITCH;
	counts->adapters += node->kind == UF_IB_ADAPTER;
	counts->routers += node->kind == UF_IB_ROUTER;
	counts->aggregation_nodes += device->kind == UF_PEER_AGGREGATION;
}

static void count_links(struct uf_survey *survey)
{
	size_t host_ports = 0, active = 0;

	for (size_t i = 0; i < survey->subnet->n_ports; i++) {
		const struct uf_ib_port *port = &survey->subnet->ports[i];
		const struct uf_ib_port *peer = uf_survey_peer(survey, port);

		if (!peer)
			continue;
		survey->view->fabric.status.counts.links += port <= peer;
		if (survey->devices[port->node].kind == UF_PEER_HOST) {
			host_ports++;
			active += !port->inactive && !peer->inactive;
		}
	}
	survey->mostly_active = active * 2 > host_ports;
}

static void add_old_nics(struct uf_survey *survey, const struct uf_host *host, struct uf_nics nics,
			 enum uf_nic_role role)
{
	UF_EACH (nic, nics)
		UF_APPEND(&survey->scratch, &survey->old_nics,
			  { .host = host, .nic = nic, .role = role });
}

static void index_old_nics(struct uf_survey *survey)
{
	uint64_t guid;

	UF_EACH (host, survey->previous->hosts) {
		add_old_nics(survey, host, host->facts.compute, UF_NIC_COMPUTE);
		add_old_nics(survey, host, host->facts.storage, UF_NIC_STORAGE);
	}
	UF_EACH (old, survey->old_nics)
		if (uf_guid_parse(old->nic->guid, &guid))
			uf_guid_index_add(&survey->scratch, &survey->old_nics_by_guid, guid, old);
	uf_guid_index_sort(&survey->old_nics_by_guid);
}

void uf_survey_open(struct uf_survey *survey)
{
	const struct uf_subnet *subnet = survey->subnet;

	survey->view->fabric.meta.name = uf_strdup(survey->arena, survey->input->fabric);
	survey->view->fabric.status.manager = uf_manager_status_of(survey->arena, &subnet->manager);
	survey->devices = UF_NEW(&survey->scratch, struct uf_device, subnet->n_nodes);
	/* Most ports are switches', and calloc() leaves their pages untouched. */
	survey->port_names = calloc(subnet->n_ports + 1, sizeof(*survey->port_names));
	survey->scratch.failed |= !survey->port_names;
	UF_RESERVE(&survey->scratch, &survey->present, subnet->n_nodes);
	if (survey->scratch.failed)
		return;
	for (size_t i = 0; i < subnet->n_nodes; i++)
		add_device(survey, i);
	uf_guid_index_sort(&survey->present);
	count_links(survey);
	index_old_nics(survey);
	if (*subnet->partial)
		uf_survey_report(
			survey, "partial-scan", survey->view->fabric.meta.name,
			uf_sprintf(survey->arena, "Devices may be missing, because %s.",
				   uf_text_clean(&survey->scratch, subnet->partial) ?: ""));
}

void uf_survey_close(struct uf_survey *survey)
{
	uf_claims_clear(&survey->claims);
	uf_map_clear(&survey->forgotten, NULL);
	free(survey->port_names);
	uf_arena_free(&survey->scratch);
}

struct uf_ib_ports uf_survey_ports(const struct uf_survey *survey, const struct uf_device *device)
{
	if (!device->node || !device->node->n_ports)
		return (struct uf_ib_ports){ 0 };
	return (struct uf_ib_ports){ .items = survey->subnet->ports + device->node->first_port,
				     .n = device->node->n_ports };
}

const struct uf_ib_port *uf_survey_peer(const struct uf_survey *survey,
					const struct uf_ib_port *port)
{
	return port->peer == UF_NO_PEER ? NULL : &survey->subnet->ports[port->peer];
}

enum uf_link_state uf_survey_link_state(const struct uf_survey *survey,
					const struct uf_ib_port *port)
{
	bool inactive = port->inactive || survey->subnet->ports[port->peer].inactive;

	return inactive && survey->mostly_active ? UF_DOWN : UF_UP;
}

struct uf_neighbor uf_survey_neighbor(struct uf_survey *survey, const struct uf_ib_port *port)
{
	const struct uf_ib_port *peer = uf_survey_peer(survey, port);
	const struct uf_device *device = peer ? &survey->devices[peer->node] : NULL;

	if (!device || device->kind != UF_PEER_SWITCH)
		return (struct uf_neighbor){ 0 };
	return (struct uf_neighbor){ .hostname = device->name,
				     .port = uf_survey_number(survey, peer->number),
				     .description = device->description,
				     .switch_id = device->id };
}

uint64_t uf_survey_port_guid(const struct uf_survey *survey, const struct uf_ib_port *port)
{
	return port->guid ?: survey->subnet->nodes[port->node].guid;
}

const char *uf_survey_number(struct uf_survey *survey, uint8_t number)
{
	if (!survey->numbers[number])
		survey->numbers[number] = uf_sprintf(survey->arena, "%u", number);
	return survey->numbers[number];
}

void uf_survey_report(struct uf_survey *survey, const char *check, const char *subject,
		      const char *message)
{
	struct uf_fabric *fabric = &survey->view->fabric;

	if (fabric->status.findings.n < FINDING_LIMIT)
		UF_APPEND(survey->arena, &fabric->status.findings,
			  { fabric->meta.name, check, subject, message, UF_WARNING });
}

bool uf_survey_expired(struct uf_survey *survey, int64_t since_ms)
{
	int64_t due_ms = since_ms + survey->input->config->forget_after_ms;

	if (due_ms <= survey->input->now_ms)
		return true;
	survey->view->expires_ms = MIN(survey->view->expires_ms, due_ms);
	return false;
}

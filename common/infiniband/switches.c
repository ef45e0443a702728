/* The names of switches, and their SwitchEndpoints. */
#include <stdlib.h>

#include "common/actions/renames.h"
#include "common/base/text.h"
#include "common/infiniband/description.h"
#include "common/infiniband/survey.h"
#include "common/model/names.h"

const struct uf_condition uf_switch_vanished = { UF_CONNECTED, UF_FALSE, "Unreachable",
						 "The subnet no longer has this switch.", 0 };

static bool was_connected(const struct uf_switch *before)
{
	return !before->status.down_since_ms;
}

/* Switches that the probe reports one by one may have failed together. */
static bool was_live(const struct uf_survey *survey, const struct uf_switch *before)
{
	return was_connected(before) ||
	       uf_strings_have(survey->previous->cut_switches, before->status.switch_id);
}

static int64_t down_since(const struct uf_survey *survey, const struct uf_switch *before)
{
	return before->status.down_since_ms ?: survey->now_ms;
}

static void keep_vanished(struct uf_survey *survey, const struct uf_switch *before, uint64_t guid)
{
	survey->vanished_switches += was_live(survey, before);
	survey->losses += was_connected(before);
	if (uf_forgets_switch(survey, before) ||
	    uf_survey_expired(survey, down_since(survey, before)))
		return;

	struct uf_device *device = UF_NEW(&survey->scratch, struct uf_device, 1);

	if (!device)
		return;
	device->guid = guid;
	device->id = uf_strdup(survey->arena, uf_guid_text(guid).text);
	device->description = uf_text_clean(survey->arena, before->status.description);
	device->kind = UF_PEER_SWITCH;
	device->before = before;
	uf_guid_index_add(&survey->scratch, &survey->switches, guid, device);
}

static void gather_switches(struct uf_survey *survey)
{
	uint64_t guid;

	UF_EACH (entry, survey->present)
		if (((struct uf_device *)entry->value)->kind == UF_PEER_SWITCH)
			UF_APPEND(&survey->scratch, &survey->switches, *entry);
	UF_EACH (before, survey->previous->switches) {
		if (!uf_guid_parse(before->status.switch_id, &guid))
			continue;

		struct uf_device *device = uf_guid_index_get(survey->present, guid);

		survey->live_switches += was_live(survey, before);
		if (device && device->kind == UF_PEER_SWITCH) {
			device->before = before;
			if (!device->description) /* The query went unanswered. */
				device->description =
					uf_text_clean(survey->arena, before->status.description);
			survey->shared_switches++;
		} else {
			keep_vanished(survey, before, guid);
		}
	}
	uf_guid_index_sort(&survey->switches);
}

static const char *assigned_name(const struct uf_survey *survey, const struct uf_device *device)
{
	if (survey->input->renames)
		return uf_renames_find(survey->input->renames, device->id);
	return device->before ? device->before->status.assigned_name : NULL;
}

static const char *own_name(struct uf_survey *survey, const struct uf_device *device)
{
	const struct uf_guid_name *mapped = uf_guid_map_find(survey->input->name_map, device->guid);

	if (mapped)
		return uf_strdup(survey->arena, mapped->name);
	return uf_description_switch_name(survey->arena, device->description) ?: device->id;
}

void uf_survey_name_switches(struct uf_survey *survey)
{
	struct uf_map sole_owners = { 0 };

	gather_switches(survey);
	UF_EACH (entry, survey->switches) {
		struct uf_device *device = entry->value;

		device->assigned_name = uf_strdup(survey->arena, assigned_name(survey, device));
		device->name = device->assigned_name ?: own_name(survey, device);
		uf_map_set(&survey->scratch, &sole_owners, device->name,
			   uf_map_find(&sole_owners, device->name) ? NULL : device);
	}
	UF_EACH (entry, survey->switches) {
		struct uf_device *device = entry->value;

		if (device->name && device->id && !uf_map_get(&sole_owners, device->name))
			device->name = uf_sprintf(survey->arena, "%s-%s", device->name, device->id);
	}
	uf_map_clear(&sole_owners, NULL);
}

static const char *width_name(uint8_t lanes)
{
	static const char *const names[] = {
		[1] = "1x", [2] = "2x", [4] = "4x", [8] = "8x", [12] = "12x"
	};

	return lanes < UF_COUNT(names) ? names[lanes] : NULL;
}

static struct uf_port linked_port(struct uf_survey *survey, const struct uf_ib_port *port)
{
	const struct uf_ib_port *far = uf_survey_peer(survey, port);
	const struct uf_device *device = &survey->devices[far->node];
	const struct uf_port_names *names = &survey->port_names[port->peer];
	const char *number = uf_survey_number(survey, far->number);

	return (struct uf_port){
		.name = uf_survey_number(survey, port->number),
		.width = width_name(port->lanes ?: far->lanes),
		.speed = uf_ib_speed_name(port->speed ?: far->speed),
		.state = uf_survey_link_state(survey, port),
		.peer = { .port_id = names->id ?: number,
			  .port_name = names->nic ?: number,
			  .sys_name = device->name ?: device->description,
			  .id = device->id,
			  .kind = device->kind },
	};
}

static unsigned port_number(const char *name)
{
	return strtoul(uf_or(name, ""), NULL, 10);
}

static bool is_cabled_elsewhere(const struct uf_survey *survey, const struct uf_peer *peer)
{
	const struct uf_device *device = uf_guid_index_get_text(survey->present, peer->id);
	struct uf_ib_ports ports = { 0 };

	if (device)
		ports = uf_survey_ports(survey, device);
	UF_EACH (port, ports) {
		const char *id = survey->port_names[port - survey->subnet->ports].id;

		if (id ? uf_same(id, peer->port_id) : port->number == port_number(peer->port_id))
			return port->peer != UF_NO_PEER;
	}
	return false;
}

/* A port that has lost its link is listed for as long as its peer may come back to it. */
static void keep_lost_port(struct uf_survey *survey, const struct uf_device *device,
			   const struct uf_port *before, struct uf_ports *ports)
{
	struct uf_arena *arena = survey->arena;
	const struct uf_peer *peer = &before->peer;
	const struct uf_device *far = uf_guid_index_get_text(survey->switches, peer->id);
	const struct uf_old_nic *nic =
		uf_guid_index_get_text(survey->old_nics_by_guid, peer->port_id);

	if (is_cabled_elsewhere(survey, peer))
		return;
	survey->losses += before->state == UF_UP;
	if (peer->kind == UF_PEER_SWITCH ? !far : nic && !nic->kept)
		return;
	if (uf_forgets_switch(survey, device->before) || uf_forgets_peer(survey, peer))
		return;
	UF_APPEND(arena, ports,
		  { .name = uf_strdup(arena, before->name),
		    .width = uf_strdup(arena, before->width),
		    .speed = uf_strdup(arena, before->speed),
		    .state = UF_DOWN,
		    .peer = { .port_id = uf_strdup(arena, peer->port_id),
			      .port_name = uf_strdup(arena, peer->port_name),
			      .sys_name = far ? far->name : uf_strdup(arena, peer->sys_name),
			      .id = uf_strdup(arena, peer->id),
			      .kind = peer->kind } });
}

static void report_loop(struct uf_survey *survey, const struct uf_device *device,
			const struct uf_ib_port *port)
{
	const struct uf_ib_port *far = uf_survey_peer(survey, port);

	if (far->node == port->node && port <= far && device->name)
		uf_survey_report(survey, "loopback-cable",
				 uf_sprintf(survey->arena, "%s/%u", device->name, port->number),
				 uf_sprintf(survey->arena,
					    "A cable joins ports %u and %u of switch %s.",
					    port->number, far->number, device->name));
}

/* Merges the ports that have a link with those that had one. Both are in rising order. */
static struct uf_ports list_ports(struct uf_survey *survey, const struct uf_device *device)
{
	struct uf_ib_ports seen = uf_survey_ports(survey, device);
	struct uf_ports old =
		device->before ? device->before->status.ports : (struct uf_ports){ 0 };
	struct uf_ports ports = { .room = MAX(seen.n, old.n) };
	size_t next = 0;

	ports.items = UF_NEW(survey->arena, struct uf_port, ports.room);
	if (!ports.items)
		return (struct uf_ports){ 0 };
	UF_EACH (port, seen) {
		if (port->peer == UF_NO_PEER)
			continue;

		struct uf_port linked = linked_port(survey, port);

		while (next < old.n && port_number(old.items[next].name) < port->number)
			keep_lost_port(survey, device, &old.items[next++], &ports);
		for (; next < old.n && port_number(old.items[next].name) == port->number; next++)
			survey->losses += old.items[next].state == UF_UP && linked.state != UF_UP;
		UF_APPEND(survey->arena, &ports, linked);
		report_loop(survey, device, port);
	}
	while (next < old.n)
		keep_lost_port(survey, device, &old.items[next++], &ports);
	return ports;
}

static void add_switch(struct uf_survey *survey, const struct uf_device *device)
{
	static const struct uf_condition connected = { UF_CONNECTED, UF_TRUE, "Connected", NULL,
						       0 };
	struct uf_switch *added = UF_PUSH(survey->arena, &survey->view->switches);
	struct uf_conditions before = { 0 };

	if (!added)
		return;
	if (device->before)
		before = device->before->status.conditions;
	added->meta.name =
		uf_sprintf(survey->arena, UF_IB_SWITCH_PREFIX "%s", uf_after(device->id, "0x"));
	added->status = (struct uf_switch_status){
		.name = device->name,
		.switch_id = device->id,
		.fabric = survey->view->fabric.meta.name,
		.description = device->description,
		.assigned_name = device->assigned_name,
		.down_since_ms =
			!device->node && device->before ? down_since(survey, device->before) : 0,
		.ports = survey->input->skip_ports ? (struct uf_ports){ 0 }
						   : list_ports(survey, device),
	};
	uf_condition_add(survey->arena, &added->status.conditions,
			 device->node ? connected : uf_switch_vanished, before, survey->now_ms);
}

void uf_survey_list_switches(struct uf_survey *survey)
{
	UF_RESERVE(survey->arena, &survey->view->switches, survey->switches.n);
	UF_EACH (entry, survey->switches)
		add_switch(survey, entry->value);
}

#include "lldpd-hook/gnmi/status.h"

#include "common/base/timing.h"
#include "lldpd-hook/gnmi/request.h"
#include "lldpd-hook/gnmi/spelling.h"

struct draft {
	struct uf_arena *arena;
	const struct uf_status_input *input;
	struct uf_status_result result;
};

const char *uf_gnmi_own_name(struct uf_arena *arena, const struct uf_sighting *sighting,
			     const struct uf_switch_status *stored)
{
	if (sighting && (sighting->id || sighting->name))
		return uf_is_factory_system_name(sighting->name) ? NULL : sighting->name;
	if (!stored->switch_id)
		return stored->name;
	if (!stored->name || uf_same(stored->name, stored->switch_id))
		return NULL;

	ptrdiff_t dash = strlen(stored->name) - strlen(stored->switch_id) - 1;
	bool has_id = dash > 0 && stored->name[dash] == '-' &&
		      uf_same(stored->name + dash + 1, stored->switch_id);

	return has_id ? uf_strndup(arena, stored->name, dash) : stored->name;
}

static const char *name_of(const struct draft *draft, const char *id)
{
	const struct uf_status_input *input = draft->input;
	const char *name = uf_gnmi_own_name(draft->arena, input->sighting, input->stored);

	if (name && id && uf_census_name_is_shared(input->census, name))
		return uf_sprintf(draft->arena, "%s-%s", name, id);
	return name ?: id;
}

/* Returns whether the neighbour that 'port' no longer hears is still to be remembered. The absence
 * is noted either way, until the stored status has lost that neighbour. */
static bool remembers(struct draft *draft, const char *port)
{
	struct uf_absence absence = { uf_text_digest(port), draft->input->now_ms };

	UF_EACH (known, draft->input->absences)
		if (known->port == absence.port)
			absence = *known;
	UF_APPEND(draft->arena, &draft->result.absences, absence);

	int64_t due_ms = absence.since_ms + draft->input->forget_after_ms;

	if (draft->input->now_ms >= due_ms)
		return false;
	draft->result.due_ms = MIN(draft->result.due_ms, due_ms);
	return true;
}

/* SONiC writes an entry field by field, so what the same neighbour now lacks is not gone. */
static struct uf_peer heard_peer(const struct uf_seen_port *seen, struct uf_peer before)
{
	struct uf_peer peer = uf_same(seen->id, before.id) ? before : (struct uf_peer){ 0 };

	if (seen->port_id && !uf_same(seen->port_id, peer.port_id))
		peer.port_name = peer.port_id = seen->port_id;
	if (uf_is_opaque_port_id(peer.port_id))
		peer.port_name = seen->port_description ?: peer.port_name;
	peer.sys_name = seen->sys_name ?: peer.sys_name;
	peer.id = seen->id;
	return peer;
}

/* 'seen' is NULL for a port that the switch no longer lists, and 'before' for a new one. */
static void add_port(struct draft *draft, const struct uf_seen_port *seen,
		     const struct uf_port *before)
{
	struct uf_switch_status *status = &draft->result.status;
	struct uf_port port = before ? *before : (struct uf_port){ 0 };
	struct uf_seen_port gone = { port.name, .state = UF_DOWN };
	const struct uf_seen_port *now = seen ?: &gone;

	port.name = now->name;
	port.speed = now->speed ?: port.speed;
	port.state = now->state ?: port.state;
	if (now->id)
		port.peer = heard_peer(now, port.peer);
	else if (!port.peer.id || !port.name || !remembers(draft, port.name))
		port.peer = (struct uf_peer){ 0 };
	if (port.peer.id)
		port.peer.kind =
			uf_census_judge(draft->input->census, status->switch_id, now, &port.peer);
	if (seen || port.peer.id)
		UF_APPEND(draft->arena, &status->ports, port);
}

/* Both lists are in natural order. */
static void merge_ports(struct draft *draft, struct uf_seen_ports seen, struct uf_ports old)
{
	size_t spare = UF_PORT_LIMIT - seen.n;

	for (size_t s = 0, o = 0; s < seen.n || o < old.n;) {
		int order = o == old.n	  ? -1
			    : s == seen.n ? 1
					  : uf_text_compare_natural(seen.items[s].name,
								    old.items[o].name);

		if (order <= 0 || (spare && spare--))
			add_port(draft, order <= 0 ? &seen.items[s] : NULL,
				 order >= 0 ? &old.items[o] : NULL);
		s += order <= 0;
		o += order >= 0;
	}
}

static void add_condition(struct draft *draft, const char *type, bool holds, const char *reason,
			  const char *message)
{
	uf_condition_add(draft->arena, &draft->result.status.conditions,
			 (struct uf_condition){ type, uf_truth(holds), reason, .message = message },
			 draft->input->stored->conditions, draft->input->wall_ms);
}

static void describe_connected(struct draft *draft)
{
	const struct uf_sighting *sighting = draft->input->sighting;
	const struct uf_switch_status *stored = draft->input->stored;
	struct uf_switch_status *status = &draft->result.status;
	bool same = !sighting->id || uf_same(sighting->id, stored->switch_id);

	status->switch_id = sighting->id ?: stored->switch_id;
	status->description = sighting->description ?: same ? stored->description : NULL;
	merge_ports(draft, sighting->ports, same ? stored->ports : (struct uf_ports){ 0 });
	add_condition(draft, UF_CONNECTED, true, UF_CONNECTED,
		      sighting->polled ? uf_sprintf(draft->arena,
						    "Polled every %d s, since the switch declines "
						    "to tell of changes.",
						    UF_BEAT_SECONDS)
				       : "Subscribed to changes.");
	add_condition(draft, UF_STALE, false, "Current", NULL);
}

/* Not knowing is not down: the ports stay as they are, and nothing is forgotten. */
static void describe_silent(struct draft *draft)
{
	const struct uf_fault *fault = &draft->input->sighting->fault;
	const struct uf_switch_status *stored = draft->input->stored;
	struct uf_switch_status *status = &draft->result.status;

	status->switch_id = stored->switch_id;
	status->description = stored->description;
	status->ports = stored->ports;
	UF_EACH (absence, draft->input->absences)
		UF_APPEND(draft->arena, &draft->result.absences, *absence);
	add_condition(draft, UF_CONNECTED, false, fault->reason, fault->message.text);
	if (stored->switch_id || stored->ports.n)
		add_condition(draft, UF_STALE, true, "Disconnected",
			      "The ports are as the switch last told of them.");
}

struct uf_status_result uf_gnmi_status(struct uf_arena *arena, const struct uf_status_input *input)
{
	struct draft draft = { arena, input, { .status.fabric = UF_ETHERNET, .due_ms = UF_NEVER } };

	if (input->sighting->fault.reason)
		describe_silent(&draft);
	else
		describe_connected(&draft);
	draft.result.status.name = name_of(&draft, draft.result.status.switch_id);
	return draft.result;
}

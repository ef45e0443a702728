#include "opensm-plugin/inquiry.h"

#include <errno.h>
#include <utlist.h>

#include "common/base/timing.h"
#include "opensm-plugin/leads.h"

/* Switches that fail together are judged together, if their traps come no further apart. */
enum { QUIET_MS = 15 };

static void want(struct uf_inquiry *inquiry, struct uf_lead *lead)
{
	if (lead->node && !lead->prev)
		DL_APPEND(inquiry->queue, lead);
}

static void unqueue(struct uf_inquiry *inquiry, struct uf_lead *lead)
{
	if (lead->prev)
		DL_DELETE(inquiry->queue, lead);
	lead->prev = NULL;
}

/* Routes */

static struct uf_lead *give_route(struct uf_inquiry *inquiry, struct uf_lead *lead,
				  const struct uf_ib_port *via, unsigned hops)
{
	lead->routed = true;
	lead->passed = false;
	lead->called = false;
	lead->dead_at = lead->gone ? lead->dead_at : 0;
	lead->via = via;
	lead->hops = hops;
	lead->next_routed = NULL;
	inquiry->n_routed++;
	if (lead->silent)
		want(inquiry, lead);
	return lead;
}

/* OpenSM runs on a switch, or on an adapter that is cabled to one. */
static struct uf_lead *route_first(struct uf_inquiry *inquiry)
{
	struct uf_lead *own = uf_guid_index_get(inquiry->switches, inquiry->sweep.node_guid);

	if (own)
		return give_route(inquiry, own, NULL, 0);
	for (size_t i = 0; i < inquiry->subnet->n_ports; i++) {
		const struct uf_ib_port *port = &inquiry->subnet->ports[i];

		if (port->guid == inquiry->sweep.port_guid && port->peer != UF_NO_PEER &&
		    far_switch(inquiry, port) && !sighting_of(inquiry, port).down)
			return give_route(inquiry, far_switch(inquiry, port), port, 1);
	}
	return NULL;
}

static void find_routes(struct uf_inquiry *inquiry)
{
	inquiry->n_routed = 0;
	inquiry->reroute = false;
	UF_EACH (entry, inquiry->switches)
		((struct uf_lead *)entry->value)->routed = false;

	struct uf_lead *last = route_first(inquiry);

	for (struct uf_lead *at = last; at && at->hops < UF_MOST_HOPS; at = at->next_routed)
		EACH_CABLE (port, inquiry, at) {
			struct uf_lead *far = far_switch(inquiry, port);

			if (far && !far->routed && !sighting_of(inquiry, port).down) {
				last->next_routed = give_route(inquiry, far, port, at->hops + 1);
				last = far;
				at->passed = true;
			}
		}
}

/* Questions and answers */

void uf_inquiry_trap(struct uf_inquiry *inquiry, uint16_t lid, uint64_t trap, int64_t now_ms)
{
	if (trap <= inquiry->sweep.traps)
		return;
	inquiry->traps = trap;
	inquiry->quiet_ms = now_ms + QUIET_MS;
	UF_EACH (entry, inquiry->switches)
		if (((struct uf_lead *)entry->value)->node->lid == lid)
			want(inquiry, entry->value);
}

/* Asks about the cables to 'only', or with NULL about all. */
static void phrase(const struct uf_inquiry *inquiry, const struct uf_lead *lead,
		   const struct uf_lead *only, struct uf_question *question)
{
	*question = (struct uf_question){ .guid = lead->node->guid, .m_key = inquiry->sweep.m_key };
	EACH_CABLE (port, inquiry, lead)
		question->ports[port->number] = !only || far_switch(inquiry, port) == only;
	if (!lead->routed) {
		question->lid = lead->node->lid;
		return;
	}
	question->hops = lead->hops;
	for (; lead->via; lead = &inquiry->leads[lead->via->node])
		question->route[lead->hops] = lead->via->number;
}

/* Their traps may be lost, or dropped by OpenSM, which takes ten in a row from one switch. */
static struct uf_lead *next_neighbor(struct uf_inquiry *inquiry)
{
	struct ports ports = ports_of(inquiry, inquiry->missing->node);

	while (inquiry->next_port < ports.n) {
		const struct uf_ib_port *port = &ports.items[inquiry->next_port++];
		struct uf_lead *far = port->peer == UF_NO_PEER ? NULL : far_switch(inquiry, port);

		if (far && far->routed && !far->silent && !sighting_of(inquiry, port).down)
			return far;
	}
	inquiry->missing = NULL;
	if (inquiry->reroute)
		find_routes(inquiry);
	return NULL;
}

static struct uf_lead *next_in_queue(struct uf_inquiry *inquiry)
{
	while (inquiry->queue) {
		struct uf_lead *first = inquiry->queue;

		unqueue(inquiry, first);
		if (first->routed)
			return first;
	}
	return NULL;
}

/* Whether a dead leaf explains the trap of each queued switch, and none has hosts to lose. */
static bool may_rest(const struct uf_inquiry *inquiry, int64_t now_ms)
{
	const struct uf_lead *lead;

	if (inquiry->open || now_ms >= inquiry->rest_ms)
		return false;
	DL_FOREACH (inquiry->queue, lead)
		if (!uf_lead_has_answered(inquiry, lead) || uf_lead_is_leaf(inquiry, lead))
			return false;
	return true;
}

bool uf_inquiry_next(struct uf_inquiry *inquiry, struct uf_question *question, int64_t now_ms)
{
	struct uf_lead *lead = inquiry->missing ? next_neighbor(inquiry) : NULL;
	bool may_conclude = inquiry->open && now_ms >= inquiry->quiet_ms;

	if (!lead && may_conclude && inquiry->n_routed < inquiry->switches.n &&
	    uf_leads_most_are_safe(inquiry))
		lead = uf_leads_conclude(inquiry, now_ms);
	if (!lead && !may_rest(inquiry, now_ms))
		lead = next_in_queue(inquiry);
	if (!lead && may_conclude && !inquiry->queue)
		lead = uf_leads_conclude(inquiry, now_ms);
	if (lead)
		phrase(inquiry, lead, inquiry->missing, question);
	inquiry->asked = lead;
	return lead;
}

/* Returns whether that changes the routes. */
static bool see(struct uf_inquiry *inquiry, const struct uf_ib_port *port, bool down)
{
	struct uf_sighting sighting = sighting_of(inquiry, port);
	struct uf_lead *far = far_switch(inquiry, port);
	bool changed = sighting.down != down;

	sighting.down = down;
	sighting.trap = down ? inquiry->traps : sighting.trap;
	note(inquiry, port, sighting);
	if (changed && down && far) {
		unqueue(inquiry, far);
		DL_PREPEND(inquiry->queue, far);
	}
	return changed && (far || far_guid(inquiry, port) == inquiry->sweep.node_guid);
}

/* The route may be broken further up. And a switch that has lost one trunk may have lost all. */
static void ask_around(struct uf_inquiry *inquiry, struct uf_lead *lead)
{
	if (lead->via)
		want(inquiry, &inquiry->leads[lead->via->node]);
	EACH_CABLE (port, inquiry, lead)
		if (!inquiry->missing && far_switch(inquiry, port) &&
		    sighting_of(inquiry, port).down) {
			inquiry->missing = lead;
			inquiry->next_port = 0;
		}
}

void uf_inquiry_answer(struct uf_inquiry *inquiry, const struct uf_answer *answer)
{
	struct uf_lead *lead = inquiry->asked;
	/* Only the missing switch's own route can change, so once is enough for all its cables. */
	bool routes_can_wait = inquiry->missing && !inquiry->missing->passed;

	inquiry->asked = NULL;
	if (!lead || lead->node->guid != answer->guid)
		return;
	inquiry->open = true;
	EACH_CABLE (port, inquiry, lead)
		if (answer->ports[port->number] != UF_PORT_UNSEEN)
			inquiry->reroute |=
				see(inquiry, port, answer->ports[port->number] == UF_PORT_DOWN);
	lead->silent = !answer->complete;
	if (!lead->routed) {
		lead->called = true;
		lead->dead_at = answer->reached ? 0 : inquiry->traps;
	} else if (lead->silent) {
		ask_around(inquiry, lead);
	} else {
		lead->heard_at = inquiry->traps;
	}
	if (inquiry->reroute && !routes_can_wait)
		find_routes(inquiry);
	if (!uf_leads_lost_sight(inquiry))
		uf_lead_cut_what_is_down(inquiry, lead, false);
}

int64_t uf_inquiry_due(const struct uf_inquiry *inquiry)
{
	if (inquiry->open)
		return inquiry->quiet_ms;
	return inquiry->queue ? inquiry->rest_ms : UF_NEVER;
}

/* A new subnet */

static void index_subnet(struct uf_inquiry *inquiry)
{
	const struct uf_subnet *subnet = inquiry->subnet;

	inquiry->leads = UF_NEW(&inquiry->arena, struct uf_lead, subnet->n_nodes);
	inquiry->sightings = UF_NEW(&inquiry->arena, struct uf_sighting, subnet->n_ports);
	for (size_t i = 0; inquiry->leads && i < subnet->n_nodes; i++) {
		if (subnet->nodes[i].kind != UF_IB_SWITCH)
			continue;
		inquiry->leads[i].node = &subnet->nodes[i];
		uf_guid_index_add(&inquiry->arena, &inquiry->switches, subnet->nodes[i].guid,
				  &inquiry->leads[i]);
	}
	uf_guid_index_sort(&inquiry->switches);
}

/* Keeps what was seen of a switch too late for the sweep. */
static void carry_over(struct uf_inquiry *inquiry, struct uf_lead *lead,
		       const struct uf_inquiry *old, const struct uf_lead *was)
{
	if (was->prev || was == old->asked || was == old->missing)
		want(inquiry, lead);
	EACH_CABLE (before, old, was) {
		struct uf_sighting sighting = sighting_of(old, before);

		if (sighting.trap <= inquiry->sweep.traps)
			continue;

		const struct uf_ib_port *port =
			uf_subnet_port(inquiry->subnet, lead->node, before->number);

		if (!port || port->peer == UF_NO_PEER || sighting_of(inquiry, port).trap ||
		    far_guid(inquiry, port) != far_guid(old, before))
			continue;
		note(inquiry, port, sighting);
		if (sighting.cut)
			uf_lead_cut(inquiry, lead, port);
	}
	if (was->gone && was->dead_at > inquiry->sweep.traps) {
		lead->dead_at = was->dead_at;
		uf_lead_cut_all(inquiry, lead);
	}
}

int uf_inquiry_rebase(struct uf_inquiry *inquiry, const struct uf_subnet *subnet,
		      const struct uf_sweep *sweep)
{
	struct uf_inquiry new = { 0 };

	if (subnet) {
		new = (struct uf_inquiry){ .subnet = subnet,
					   .sweep = *sweep,
					   .traps = inquiry->traps,
					   .open = inquiry->traps > sweep->traps,
					   .quiet_ms = inquiry->quiet_ms };
		index_subnet(&new);
	}
	UF_EACH (entry, new.switches) {
		const struct uf_lead *was = uf_guid_index_get(inquiry->switches, entry->guid);

		if (was && new.open && !new.arena.failed)
			carry_over(&new, entry->value, inquiry, was);
	}
	if (new.arena.failed) {
		uf_arena_free(&new.arena);
		return -ENOMEM;
	}
	if (subnet)
		find_routes(&new);
	uf_arena_free(&inquiry->arena);
	*inquiry = new;
	return 0;
}

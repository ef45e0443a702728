#include "opensm-plugin/leads.h"

#include "common/infiniband/description.h"

/* Time for a dead leaf's hosts to be withdrawn, before its neighbours' other ports are read. */
enum { REST_MS = 500 };

bool uf_leads_lost_sight(const struct uf_inquiry *inquiry)
{
	return inquiry->n_routed * 2 < inquiry->switches.n;
}

bool uf_lead_has_answered(const struct uf_inquiry *inquiry, const struct uf_lead *lead)
{
	return lead->routed && !lead->silent && lead->heard_at == inquiry->traps;
}

static bool is_in_doubt(const struct uf_inquiry *inquiry, const struct uf_lead *lead)
{
	if (uf_lead_has_answered(inquiry, lead))
		return false;
	EACH_CABLE (port, inquiry, lead)
		if (far_switch(inquiry, port) && far_switch(inquiry, port)->prev)
			return true;
	return lead->prev || !lead->routed;
}

bool uf_leads_most_are_safe(const struct uf_inquiry *inquiry)
{
	size_t in_doubt = 0;

	UF_EACH (entry, inquiry->switches)
		in_doubt += is_in_doubt(inquiry, entry->value);
	return in_doubt * 2 <= inquiry->switches.n;
}

void uf_lead_cut(struct uf_inquiry *inquiry, const struct uf_lead *lead,
		 const struct uf_ib_port *port)
{
	struct uf_sighting sighting = sighting_of(inquiry, port);

	sighting.cut = true;
	sighting.trap = MAX(sighting.trap, lead->dead_at);
	note(inquiry, port, sighting);
	UF_APPEND(&inquiry->arena, &inquiry->cuts,
		  { lead->node->guid, far_guid(inquiry, port), port->number, lead->gone });
}

void uf_lead_cut_what_is_down(struct uf_inquiry *inquiry, const struct uf_lead *lead, bool trunks)
{
	EACH_CABLE (port, inquiry, lead) {
		struct uf_sighting sighting = sighting_of(inquiry, port);

		if (sighting.down && !sighting.cut && (trunks || !far_switch(inquiry, port)))
			uf_lead_cut(inquiry, lead, port);
	}
}

void uf_lead_cut_all(struct uf_inquiry *inquiry, struct uf_lead *lead)
{
	lead->gone = true;
	EACH_CABLE (port, inquiry, lead)
		uf_lead_cut(inquiry, lead, port);
}

bool uf_lead_is_leaf(const struct uf_inquiry *inquiry, const struct uf_lead *lead)
{
	EACH_CABLE (port, inquiry, lead) {
		const struct uf_ib_node *far = &inquiry->subnet->nodes[far_node(inquiry, port)];

		if (far->kind == UF_IB_ADAPTER &&
		    !uf_is_aggregation_node(far->description, far->device_id))
			return true;
	}
	return false;
}

/* Of a switch that is only behind a dead one we know nothing. */
static bool is_suspect(const struct uf_inquiry *inquiry, const struct uf_lead *lead)
{
	bool has_trunk = false;

	if (lead->routed || lead->called || lead->gone || !lead->node->lid)
		return false;
	EACH_CABLE (port, inquiry, lead) {
		if (!far_switch(inquiry, port))
			continue;
		if (!sighting_of(inquiry, port).down)
			return false;
		has_trunk = true;
	}
	return has_trunk;
}

struct uf_lead *uf_leads_conclude(struct uf_inquiry *inquiry, int64_t now_ms)
{
	inquiry->open = !uf_leads_lost_sight(inquiry);
	if (!inquiry->open)
		return NULL;
	UF_EACH (entry, inquiry->switches)
		if (is_suspect(inquiry, entry->value))
			return entry->value;
	UF_EACH (entry, inquiry->switches) {
		struct uf_lead *lead = entry->value;

		if (!lead->dead_at || lead->gone) {
			uf_lead_cut_what_is_down(inquiry, lead, true);
			continue;
		}
		uf_lead_cut_all(inquiry, lead);
		if (uf_lead_is_leaf(inquiry, lead))
			inquiry->rest_ms = now_ms + REST_MS;
	}
	inquiry->open = false;
	return NULL;
}

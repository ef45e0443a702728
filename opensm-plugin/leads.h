/* What an inquiry knows of each switch and cable, and which cuts follow from that. Only inquiry.c
 * uses it, which finds these things out. */
#pragma once

#include "opensm-plugin/inquiry.h"

/* What is known of a switch. */
struct uf_lead {
	struct uf_lead *prev, *next; /* In the queue, if 'prev' is set. */
	const struct uf_ib_node *node;

	bool routed;
	bool passed; /* Another's route leads through it. */
	uint8_t hops;
	const struct uf_ib_port *via; /* Where its route's last cable starts, if it has one. */
	struct uf_lead *next_routed;

	uint64_t heard_at; /* It last answered on a route after this trap. */
	bool silent;	   /* It did not answer on that route. */
	bool called;	   /* It has no route, and was asked by its LID. */
	uint64_t dead_at;  /* It did not answer that either, after this trap. */
	bool gone;	   /* The cuts say so. */
};

/* What is known of a cable. Both its ends have the same. */
struct uf_sighting {
	uint64_t trap; /* The last before it was seen down. */
	bool down;     /* When it was last seen. */
	bool cut;      /* The cuts have it. */
};

struct ports UF_LIST(const struct uf_ib_port);

static inline struct ports ports_of(const struct uf_inquiry *inquiry, const struct uf_ib_node *node)
{
	return (struct ports){ .items = inquiry->subnet->ports + node->first_port,
			       .n = node->n_ports };
}

#define EACH_CABLE(port, inquiry, lead)                 \
	UF_EACH (port, ports_of(inquiry, (lead)->node)) \
		if (port->peer != UF_NO_PEER)

static inline uint32_t far_node(const struct uf_inquiry *inquiry, const struct uf_ib_port *port)
{
	return inquiry->subnet->ports[port->peer].node;
}

static inline uint64_t far_guid(const struct uf_inquiry *inquiry, const struct uf_ib_port *port)
{
	return inquiry->subnet->nodes[far_node(inquiry, port)].guid;
}

/* Returns NULL if the cable leads to something else. */
static inline struct uf_lead *far_switch(const struct uf_inquiry *inquiry,
					 const struct uf_ib_port *port)
{
	struct uf_lead *lead = &inquiry->leads[far_node(inquiry, port)];

	return lead->node ? lead : NULL;
}

static inline struct uf_sighting sighting_of(const struct uf_inquiry *inquiry,
					     const struct uf_ib_port *port)
{
	return inquiry->sightings[port - inquiry->subnet->ports];
}

static inline void note(struct uf_inquiry *inquiry, const struct uf_ib_port *port,
			struct uf_sighting sighting)
{
	inquiry->sightings[port - inquiry->subnet->ports] = sighting;
	inquiry->sightings[port->peer] = sighting;
}

bool uf_lead_is_leaf(const struct uf_inquiry *inquiry, const struct uf_lead *lead);

/* On its present route, and since the last trap. */
bool uf_lead_has_answered(const struct uf_inquiry *inquiry, const struct uf_lead *lead);

/* As for a sweep: with most switches out of reach, it may be OpenSM that is cut off. */
bool uf_leads_lost_sight(const struct uf_inquiry *inquiry);

/* Whether half would be left if all that the queue has yet to ask about were dead. */
bool uf_leads_most_are_safe(const struct uf_inquiry *inquiry);

/* These add to the cuts. If memory runs out, a cable is left to the sweep. */

void uf_lead_cut(struct uf_inquiry *inquiry, const struct uf_lead *lead,
		 const struct uf_ib_port *port);
void uf_lead_cut_what_is_down(struct uf_inquiry *inquiry, const struct uf_lead *lead, bool trunks);
void uf_lead_cut_all(struct uf_inquiry *inquiry, struct uf_lead *lead);

/* Returns a switch that must be asked first, or NULL when all is concluded. */
struct uf_lead *uf_leads_conclude(struct uf_inquiry *inquiry, int64_t now_ms);

/* Every cable once. Switches and hosts each store what they see, so a cable may be stored at both
 * of its ends or at only one. */
#pragma once

#include "common/base/map.h"
#include "common/model/ends.h"

struct uf_cabled_switches UF_LIST(struct uf_cabled_switch *);

/* A switch that has a SwitchEndpoint, or that a NIC or another switch has heard. */
struct uf_cabled_switch {
	const char *id, *name, *fabric;
	const struct uf_switch *endpoint; /* May be NULL. */
	/* With no endpoint it is 1 if a NIC is on it, 2 if a leaf is, and else 0 for unknown. */
	int64_t tier;
	struct uf_cabled_switches neighbors; /* One for each cable, be it up or down. */
	size_t index;			     /* In 'switches'. */
};

struct uf_cable_end {
	const char *device;	 /* Its ID, if it has no name. */
	const char *port;	 /* Of a host, the NIC. */
	const char *id;		 /* The node GUID or chassis ID. */
	const char *description; /* Only of a device that has no name. */
	enum uf_peer_kind kind;
	const struct uf_cabled_switch *at; /* NULL unless it is a switch. */
};

static inline struct uf_end uf_end_of(const struct uf_cable_end *end)
{
	return (struct uf_end){ end->device, end->id, end->port };
}

static inline const char *uf_cable_place(struct uf_arena *arena, const struct uf_cable_end *end)
{
	return uf_place_text(arena, uf_end_of(end));
}

/* End A is a switch: of two, the one of the lower tier. Any string but 'fabric' may be NULL. */
struct uf_cable {
	const char *fabric, *width, *speed;
	struct uf_cable_end a, b;
	enum uf_link_state state;
	bool stale; /* Neither end is being kept current. */
};
struct uf_cables UF_LIST(struct uf_cable *);

struct uf_cabling_input {
	struct uf_hosts hosts;
	struct uf_switches switches;
	struct uf_strings stale_fabrics;
	bool switches_unfollowed; /* No hook follows switches over gNMI. */
};

struct uf_cabling {
	struct uf_cabled_switches switches; /* By fabric and name. */
	struct uf_cables cables;	    /* By fabric and end A. */
	size_t silent_nics; /* They have carrier, but neither end says where the cable leads. */
	struct uf_map by_id;
};

/* The result lives in 'arena', where a failure shows, and lends from the input. Clear it in either
 * case. */
struct uf_cabling uf_cabling_build(struct uf_arena *arena, const struct uf_cabling_input *input);
void uf_cabling_clear(struct uf_cabling *cabling);

/* Whether 'name' is the switch's, its SwitchEndpoint's or its ID. */
bool uf_cabled_switch_is(const struct uf_cabled_switch *device, const char *name);

/* Returns the switch with this ID, or NULL. */
static inline struct uf_cabled_switch *uf_cabling_find(const struct uf_cabling *cabling,
						       const char *id)
{
	return uf_map_get(&cabling->by_id, id);
}

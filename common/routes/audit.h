/* What is wrong with a fabric's forwarding tables, in the manner of resources.h. A switch is given
 * by its node GUID, and a host port by its port GUID. docs/routes.md describes the fields. */
#pragma once

#include "common/cabling/cables.h"
#include "common/model/flaw.h"
#include "common/model/schemas.h"
#include "common/routes/routes.h"

enum { UF_AUDIT_LIST_LIMIT = 200 };

struct uf_route_fault {
	enum uf_fate fate;
	struct uf_end at; /* With no name. */
	int64_t pairs;
	const char *from, *to;
	int64_t lid;
};

/* A switch whose uplinks carry very different numbers of destination LIDs. */
struct uf_imbalance {
	const char *id;
	bool has_hosts;
	int64_t uplinks, fair_share;
	int64_t busiest_port, most, idlest_port, least;
};

struct uf_route_audit {
	const char *fabric;
	int64_t switches, missing_tables;
	int64_t host_ports, unaddressed_ports;
	int64_t pairs, lost_pairs, looping_pairs, untraced_pairs, longest;
	/* The lists have the worst, and the counts are of all. */
	struct UF_LIST(struct uf_route_fault) faults;
	struct UF_LIST(struct uf_imbalance) uneven;
	int64_t n_faults, n_uneven;
};

extern const struct uf_schema uf_route_audit_schema;

/* The result lives in 'arena', where a failure shows, and lends only 'fabric'. */
struct uf_route_audit uf_routes_audit(struct uf_arena *arena, const struct uf_routes *routes,
				      const char *fabric);

#define UF_CHECK_UNREACHABLE "unreachable"
#define UF_CHECK_ROUTING_LOOP "routing-loop"
#define UF_CHECK_UNEVEN_ROUTES "uneven-routes"

/* Both append to 'flaws'. The audit may be from the wire. The second says that there is none. */
void uf_audit_flaws(struct uf_arena *arena, const struct uf_route_audit *audit,
		    const struct uf_cabling *cabling, struct uf_flaws *flaws);
void uf_audit_missing(struct uf_arena *arena, const char *fabric, const char *why,
		      struct uf_flaws *flaws);

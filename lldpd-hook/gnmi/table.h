/* What one call to a switch has told so far. Only the leaves that the dialect names are kept. */
#pragma once

#include "common/base/map.h"
#include "lldpd-hook/gnmi/facts.h"
#include "lldpd-hook/gnmi/flatten.h"
#include "lldpd-hook/gnmi/sighting.h"

/* More on one port are left out. */
enum { UF_PORT_NEIGHBOR_LIMIT = 8 };

struct uf_gnmi_table {
	const struct uf_dialect *dialect; /* The owner sets this, and zeroes the rest. */
	char *own;			  /* The switch's facts. */
	struct uf_map ports;
	unsigned facts_set; /* A bit for each that some port may have, to spare repeated deletes. */
	/* The owner clears these three. */
	bool changed;
	bool lost_port;	  /* The state of a port was deleted. */
	bool repeated_id; /* The switch told its ID again, after some port. */

	bool keyless; /* A value came that names no port, as older SONiC tells of a change. */
};

/* For a 'struct uf_leaf_reader' whose context is a table. */
int uf_gnmi_table_read(void *table, const struct uf_gnmi_leaf *leaf, struct uf_error *err);

/* Returns a copy of the table for the caller to free, or NULL. */
struct uf_sighting *uf_gnmi_table_sighting(const struct uf_gnmi_table *table);

/* Empties it for another call. */
void uf_gnmi_table_clear(struct uf_gnmi_table *table);

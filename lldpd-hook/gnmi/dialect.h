/* Where each kind of switch keeps what we want to know. One table serves both to ask and to read
 * the answer. */
#pragma once

#include "lldpd-hook/gnmi/topic.h"

enum uf_fact {
	/* Of the switch */
	UF_OWN_ID,
	UF_OWN_NAME,
	UF_OWN_DESCRIPTION,
	/* Of a port */
	UF_PORT_STATE,
	UF_PORT_SPEED,
	UF_PORT_ALIAS,
	/* Of a neighbour */
	UF_FAR_ID,
	UF_FAR_NAME,
	UF_FAR_DESCRIPTION,
	UF_FAR_PORT_ID,
	UF_FAR_PORT_DESCRIPTION,
	UF_N_FACTS,
};

static inline bool uf_is_own_fact(enum uf_fact fact)
{
	return fact < UF_PORT_STATE;
}

struct uf_rule {
	/* Steps with '/' between them. "[KEY]" is any entry of the list before it. "*" is any
	 * member of a value, so what is asked for ends before it. The first of these two kinds of
	 * step is the port, and a second tells its neighbours apart. */
	const char *path;
	enum uf_fact fact;
	bool extra; /* A switch that refuses a request is asked again without these. */
};

struct uf_dialect {
	const char *name;
	int port;
	const char *target;	       /* For the prefix of each request, or NULL. */
	const struct uf_rule *rules;   /* Ended by one with no path. */
	const char *front_ports;       /* A glob, where every port for a cable has one form. */
	bool empty_deletes;	       /* An empty JSON object deletes what was there. */
	const struct uf_topic *topics; /* Ended by one with no path. */
	bool lacks_get;
};

extern const struct uf_dialect uf_sonic, uf_cloudnix, uf_openconfig, uf_arista, uf_cumulus,
	uf_srlinux;

/* Ended by NULL. */
extern const struct uf_dialect *const uf_dialects[];

/* Takes any letter case, and NULL for openconfig. Returns NULL if there is no such dialect. */
const struct uf_dialect *uf_dialect_find(const char *manufacturer);

/* Whether it is neither a management port nor a logical interface. */
bool uf_is_fabric_port(const struct uf_dialect *dialect, const char *name);

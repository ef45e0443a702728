/* What a poller and its child say to each other. The child reads a struct uf_ib_target for each
 * node from standard input, and writes records until it has been to all. */
#pragma once

#include "common/inventory/stock.h"

/* The child's arguments: one of these, an adapter's name or a port's GUID, and a port's number. */
#define UF_PASS_PREFIX "--pass-over-"
#define UF_PASS_COUNTERS UF_PASS_PREFIX "counters"
#define UF_PASS_MODULES UF_PASS_PREFIX "modules"

struct uf_pass_record {
	size_t size; /* Its own. An upgrade may replace the probe under a running plugin. */
	enum { UF_PASS_READING = 1, UF_PASS_MODULE, UF_PASS_OUTCOME, UF_PASS_IDENTITY } kind;
	union {
		struct uf_reading reading;
		struct uf_module_reading module;
		struct uf_node_visit outcome; /* The last record of each target. */
		struct {
			struct uf_port_key key;
			struct uf_module_identity identity;
		} plug;
	};
};

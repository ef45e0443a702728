/* What the plugin and the probe say to each other. The plugin sends one question to the probe's
 * standard input, and waits for its answer on standard output. Both come from the same build. */
#pragma once

#include "common/base/util.h"

enum { UF_MOST_HOPS = 63, UF_PORT_NUMBERS = 256 };

/* Which of a switch's ports are down? */
struct uf_question {
	uint64_t guid, m_key;
	uint16_t lid; /* Where to send it, or 0 for the directed route. */
	uint8_t hops;
	uint8_t route[UF_MOST_HOPS + 1]; /* The port to leave each node by, from index 1 on. */
	bool ports[UF_PORT_NUMBERS];
};

enum uf_port_sight { UF_PORT_UNSEEN, UF_PORT_DOWN, UF_PORT_LINKED };

struct uf_answer {
	uint64_t guid;
	bool reached;			/* The switch said that it has this GUID. */
	bool complete;			/* It answered for every port too. */
	uint8_t ports[UF_PORT_NUMBERS]; /* enum uf_port_sight */
};

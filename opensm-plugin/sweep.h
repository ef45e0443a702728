/* How a copy of the subnet came about. */
#pragma once

#include "common/scan/subnet.h"

struct uf_sweep {
	int64_t began_ms;
	uint64_t traps;		       /* So many came before its discovery. */
	uint64_t node_guid, port_guid; /* Where OpenSM is. */
	uint64_t m_key;
	struct uf_ib_manager manager;
};

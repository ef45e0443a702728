/* The NICs and RDMA ports whose counters a hook reads, with their roles and switches. */
#pragma once

#include "common/ethernet/report.h"

/* A cable's end: a physical Ethernet port, or an InfiniBand port. */
struct uf_roster_nic {
	const char *name; /* As in the FabricNode. */
	const char *role; /* "compute" or "storage". */
	const char *rdma_device;
	struct uf_neighbor neighbor;
	bool infiniband;
	bool carrier; /* Ethernet only. */
};
struct uf_roster_nics UF_LIST(struct uf_roster_nic);

struct uf_roster_port {
	const char *name; /* mlx5_0, or mlx5_0:2 for its port 2. */
	const char *device, *role;
	int64_t number;
	struct uf_strings nics; /* Several with LAG, and none if sysfs does not tell. */
	bool infiniband;
};
struct uf_roster_ports UF_LIST(struct uf_roster_port);

/* All zero is empty. It points to nothing outside its arena, and may be moved by assignment. */
struct uf_roster {
	struct uf_arena arena;
	struct uf_roster_nics nics;
	struct uf_roster_ports ports;
};

/* Lists what the filters admit. 'own' is what the hook publishes, and 'stored' what its FabricNode
 * holds, which alone knows the switches on InfiniBand. The caller checks the arena. */
struct uf_roster uf_roster_draw(const struct uf_report *report, const struct uf_config *config,
				const struct uf_host_facts *own,
				const struct uf_host_facts *stored);

/* The caller checks the arena. */
struct uf_roster uf_roster_clone(const struct uf_roster *roster);

bool uf_roster_equal(const struct uf_roster *a, const struct uf_roster *b);

/* Returns NULL if there is none of that name. */
const struct uf_roster_nic *uf_roster_nic(const struct uf_roster *roster, const char *name);

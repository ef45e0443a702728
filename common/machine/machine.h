/* One host's RDMA hardware and its settings, in the detail that the doctor and the commands that
 * print settings need. common/host fills it in, and the rest only reads it.
 *
 * What could not be learnt is NULL, 0, UF_UNKNOWN or empty, unless a comment says otherwise. All
 * text has been cleaned. */
#pragma once

#include "common/config/config.h"
#include "common/ethernet/dcb.h"
#include "common/ethernet/report.h"

/* A slot of a port's GID table that is in use. */
struct uf_gid {
	int index;
	const char *gid;       /* As sysfs spells it. */
	const char *type;      /* UF_ROCE_V2, "RoCE v1" or "InfiniBand". */
	const char *address;   /* The IP address that a RoCE GID stands for, with no prefix. */
	const char *interface; /* The one that has that address. */
};
struct uf_gids UF_LIST(struct uf_gid);
#define UF_ROCE_V2 "RoCE v2"

struct uf_pci {
	const char *address;	 /* Such as 0000:17:00.0. */
	struct uf_strings above; /* Its root complex, then each bridge down to it. */
	unsigned vendor, device;
	int numa_node; /* -1 if it is not known. */
};
struct uf_pci_list UF_LIST(struct uf_pci);

/* Which operations on a reliable connection may have their packets arrive out of order. */
enum uf_placement { UF_PLACES_IN_ORDER = 1, UF_PLACES_READS_WRITES, UF_PLACES_ALL };

/* What a port's firmware says of that. Only the doctor asks it. */
struct uf_ordering {
	enum uf_placement placement;
	const char *problem; /* Why that is not known. */
	bool levels_known;
	unsigned adaptive_levels; /* Bit N is set if InfiniBand's SL N is routed adaptively. */
};

struct uf_rdma_port {
	const char *device;
	int number;
	bool ethernet;
	enum uf_nic_role role;
	const char *state, *physical_state; /* Such as "ACTIVE" and "LinkUp". */
	int64_t rate_mbps;
	const char *driver, *hca_type, *board_id, *firmware;
	struct uf_pci pci;
	struct uf_ordering ordering;
	struct uf_strings
		interfaces; /* Its NICs or IPoIB interface, and what is stacked on them. */
	struct uf_gids gids;
	bool gids_read; /* The table could be read, so an address that is not in it has no GID. */
};
struct uf_rdma_ports UF_LIST(struct uf_rdma_port); /* By device, in natural order, then number. */

/* An interface that a port names. */
struct uf_netdev {
	const char *name, *mac;
	int64_t mtu;
	struct uf_strings addresses; /* Its own, as ADDRESS/PREFIX, less the link-local ones. */
};
struct uf_netdevs UF_LIST(struct uf_netdev);

/* A physical Ethernet port. */
struct uf_machine_nic {
	struct uf_seen_nic seen;
	enum uf_nic_role role;
	enum uf_truth watched; /* Whether lldpd listens on it. */
	int64_t speed_mbps;
	struct uf_dcb dcb, neighbor_dcb;
	int64_t neighbor_frame_size; /* The largest that it advertises, in bytes. */
};
struct uf_machine_nics UF_LIST(struct uf_machine_nic);

/* All zero is empty. It points to nothing outside its arena. */
struct uf_machine {
	struct uf_arena arena;
	struct uf_rdma_ports ports;
	struct uf_machine_nics nics;
	struct uf_netdevs netdevs;
	struct uf_pci_list gpus;
	const char *lldpd_problem; /* Why no neighbour is known, or NULL if lldpd was read. */
};

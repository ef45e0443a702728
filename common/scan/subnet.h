/* One look at an InfiniBand subnet: its nodes, their ports and the cables between them. OpenSM's
 * tables, libibnetdisc and saved scans all become this. It is two flat arrays, so that it can be
 * filled quickly while OpenSM waits. One thread owns it at a time, unless it is shared. */
#pragma once

#include "common/model/rates.h"

enum {
	UF_DESCRIPTION_SIZE = 64,
	UF_LAST_PORT = 254,
	UF_LARGEST_LMC = 7,
	UF_NVIDIA_VENDOR_ID = 0x0002c9
};
#define UF_NO_PEER UINT32_MAX

enum uf_ib_kind { UF_IB_ADAPTER = 1, UF_IB_SWITCH, UF_IB_ROUTER };

struct uf_ib_port {
	uint64_t guid; /* 0 on a switch, and where it is not known. */
	uint32_t node; /* Index in 'nodes'. */
	uint32_t peer; /* Index in 'ports', or UF_NO_PEER. The peer's peer is this port. */
	uint16_t lid;
	uint8_t lmc; /* It has 2 to this power of LIDs. */
	uint8_t number;
	uint8_t lanes;	  /* 0 where it is not known. */
	uint8_t speed;	  /* enum uf_ib_speed */
	bool inactive;	  /* Linked, but seen in a state below Active. */
	bool shares_guid; /* With a port of another node. See uf_scan_load_twins(). */
};

struct uf_ib_node {
	uint64_t guid, system_guid;
	/* Its ports are consecutive and in rising order. Port 0 is left out, and ports with no link
	 * may be. */
	uint32_t first_port, n_ports;
	uint16_t device_id, lid;
	enum uf_ib_kind kind;
	bool by_nvidia, runs_manager; /* A saved scan tells neither. */
	uint8_t twin; /* Unless 0, another node has its true GUID. See uf_scan_load_twins(). */
	/* Untrusted bytes, ended by a NUL. A saved scan can hold a mapped name, which may be longer
	 * than the wire allows, and is then cut. */
	char description[UF_DESCRIPTION_SIZE + 1];
};

/* What the subnet manager says of itself. All zero unless the look is from its tables. */
struct uf_ib_manager {
	char engines[128]; /* Its option routing_engine. */
	char engine[32];   /* The one that made the tables. */
	bool has_root_file;
	unsigned standbys;
};

struct uf_subnet {
	struct uf_ib_node *nodes; /* In any order. GUIDs are unique. */
	struct uf_ib_port *ports;
	size_t n_nodes, n_ports;
	/* Empty, or why this look may have missed something, as in "3 queries timed out". */
	char partial[128];
	/* When the look began, on the monotonic clock. 0 if no newer one will follow. */
	int64_t began_ms;
	struct uf_ib_manager manager;
	_Atomic unsigned other_owners;
};

/* Returns a subnet with no nodes, whose zeroed arrays have room for so many, or NULL. */
struct uf_subnet *uf_subnet_new(size_t node_room, size_t port_room);
struct uf_subnet *uf_subnet_clone(const struct uf_subnet *subnet);

/* Returns 'subnet' for one more owner, in any thread. Each frees it, and none may change it. */
struct uf_subnet *uf_subnet_share(struct uf_subnet *subnet);

/* Accepts NULL. */
void uf_subnet_free(struct uf_subnet *subnet);

/* Whether it began before 'ms', and a newer look can be had. */
static inline bool uf_subnet_predates(const struct uf_subnet *subnet, int64_t ms)
{
	return subnet->began_ms && subnet->began_ms < ms;
}

/* Turns the true GUID of a twin into the one that stands in for it, and back. */
static inline uint64_t uf_twin_guid(uint64_t guid, uint8_t twin)
{
	return guid ^ (uint64_t)twin << 56;
}

/* Returns NULL if the node lists no such port. */
struct uf_ib_port *uf_subnet_port(const struct uf_subnet *subnet, const struct uf_ib_node *node,
				  unsigned number);

/* The raw fields of PortInfo and its relatives that tell a link's rate. */
struct uf_ib_rate_fields {
	uint8_t width, speed; /* LinkWidthActive, LinkSpeedActive */
	uint8_t speed_ext;    /* LinkSpeedExtActive, or 0 without the capability. */
	uint8_t speed_ext2;   /* LinkSpeedExtActive2, or 0 without the capability. */
	bool fdr10;
};

/* Sets 'lanes' and 'speed'. */
void uf_ib_port_set_rate(struct uf_ib_port *port, struct uf_ib_rate_fields fields);

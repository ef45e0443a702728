/* A small subnet with shortest-path tables, and a walk of them that shares no code with the
 * product. Node N has the GUID 0x100 + N and the LID 4 * (N + 1). */
#pragma once

#include "common/isolation/detour.h"

enum { NET_NODES = 48, NET_PORTS = 16, NET_LIDS = 4 * (NET_NODES + 1) };

struct net_tables {
	uint8_t ports[NET_NODES][NET_LIDS];
};

struct net {
	struct uf_ib_node nodes[NET_NODES];
	struct uf_ib_port ports[NET_NODES * NET_PORTS];
	struct uf_subnet subnet;
	struct net_tables tables;
	struct uf_lft lfts[NET_NODES];
	struct uf_routed routed;
	int host_room[NET_NODES];
	struct UF_LIST(int) hosts;
	struct uf_part part_room[NET_NODES];
	struct uf_parts parts;
	struct uf_detour detour; /* Less its moves. */
	struct uf_error why;
};

extern struct net net;

/* Spines come first, then leaves, and then one host for each leaf. */
void net_tree(int spines, int leaves);

void net_clear(void);
int net_switch(const char *name);
int net_host(const char *name, int at);
void net_cable(int a, int b);
void net_uncable(int a, int b);

/* Spreads the LIDs evenly over the shortest paths, or with a seed at random. */
void net_route(unsigned *seed);

struct uf_part net_whole(int node);
struct uf_part net_link(int a, int b); /* The first between them. */
void net_drain(struct uf_part part);

/* Plans the detour round 'net.parts', and applies it if there is one. */
int net_plan(void);

struct walk {
	int hops;     /* -1 if it does not arrive. */
	bool crosses; /* Any of 'net.parts'. */
};
struct walk net_walk(const struct net_tables *tables, int from_host, int to_host, int lid_offset);

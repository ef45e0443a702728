/* A subnet and a cluster that a test changes, and the views that follow. */
#pragma once

#include "tests/unit/unit.h"

#include "common/base/timing.h"
#include "common/infiniband/view.h"

#define FACTORY_ADAPTER "MT4129 ConnectX7   Mellanox Technologies"

/* An adapter's port has the GUID of its node plus its number. */
enum { SPINE = 0x100, LEAF = 0x200, ADAPTER = 0x10000, SITE_PORTS = 40 };
#define LEAF_GUID(rail) (LEAF + (rail)*0x10)
#define ADAPTER_GUID(host, rail) (ADAPTER + (host)*0x100 + (rail)*0x10)

struct site_end {
	uint64_t node;
	uint8_t port;
};

struct site_node {
	struct uf_ib_node node;
	struct site_end peers[SITE_PORTS + 1];
	bool inactive;
};

struct site {
	struct uf_arena arena;
	struct site_nodes UF_LIST(struct site_node) nodes;
	const char *partial;

	struct uf_config *config;
	struct uf_guid_map *name_map, *host_map;
	struct uf_hosts stored; /* FabricNodes as other sources wrote them. */
	struct uf_name_index cluster_nodes;
	struct uf_fabric_spec spec;
	int64_t now_ms;

	struct uf_view *view;
	struct uf_error err;
};

/* Hosts gpu-1 and so on, whose mlx5_R is on the port of leaf-R that has the host's number. Each
 * leaf's last port leads to "spine". */
struct site *site_new(unsigned hosts, unsigned rails);
void site_free(struct site *site);

void site_configure(struct site *site, const char *yaml);
void site_map(struct site *site, enum uf_guid_map_format format, const char *text);
void site_join(struct site *site, const char *node_name);

struct site_node *site_add(struct site *site, enum uf_ib_kind kind, uint64_t guid,
			   const char *text);
struct site_node *site_node(struct site *site, uint64_t guid);
void site_describe(struct site *site, uint64_t guid, const char *text);

/* A node with no cable is out of sight, unless it is all there is. */
void site_plug(struct site *site, uint64_t a, uint8_t a_port, uint64_t b, uint8_t b_port);
void site_pull(struct site *site, uint64_t node, uint8_t port);
void site_pull_all(struct site *site, uint64_t node);

/* Returns the FabricNode that a hook keeps, until the next call. It is made if need be. */
struct uf_host *site_hook(struct site *site, const char *name);
struct uf_adapter *site_claim(struct site *site, const char *host, const char *device,
			      uint64_t node);

struct uf_subnet *site_subnet(struct site *site, bool reversed);
struct uf_view_input site_input(struct site *site, const struct uf_subnet *subnet);
int site_build(struct site *site, const struct uf_subnet *subnet, struct uf_view **view);

/* Builds the next view, a minute later. It fails the test unless the view is the same for input in
 * another order, when built again, and when built from what a cluster would store. */
const struct uf_view *site_look(struct site *site);

/* These return NULL for what the view lacks. */
const struct uf_host *site_host(const struct site *site, const char *name);
const struct uf_switch_status *site_switch(const struct site *site, uint64_t guid);
const struct uf_port *site_port(const struct site *site, uint64_t guid, const char *name);
const char *site_held(const struct site *site); /* The reason. */

/* As in "mlx5_0@leaf-0 !mlx5_1@leaf-1 | mlx5_2@leaf-2": compute, then storage. '!' is down. */
const char *site_nics(struct site *site, const char *host);
const char *site_host_names(struct site *site);

void assert_same_view(const struct uf_view *a, const struct uf_view *b);

/* Loads 'text' as a map through a temporary file. */
int load_map(const char *text, enum uf_guid_map_format format, struct uf_guid_map **map,
	     struct uf_error *err);

/* Snapshots of a test's subnet, and of Ethernet hosts. */
#pragma once

#include "common/snapshot/snapshot.h"
#include "tests/unit/infiniband/site.h"

/* These live in the site's arena. A scan has no past, and a cluster remembers what is down. */
struct uf_snapshot *moment_of_scan(struct site *site);
struct uf_snapshot *moment_of_cluster(struct site *site);

/* Adds a host whose hook reports one NIC, on the adapter mlx5_0. Add hosts in order. */
struct uf_host *moment_add_roce(struct site *site, struct uf_snapshot *snapshot, const char *name,
				const char *guid, const char *leaf, const char *port);

/* Exchanges the cables at two switch ports. */
void site_swap(struct site *site, uint64_t a, uint8_t a_port, uint64_t b, uint8_t b_port);

/* Whether the servers of each Ceph cluster give their RDMA devices the same names. */
#pragma once

#include "common/model/resources.h"

#define UF_CEPH_DEVICES_DIFFER "CephDevicesDiffer"

/* Returns for each host, in their order and in 'arena', how it differs and what mends that, or NULL
 * if it does not. The whole is NULL if memory ran out. */
const char **uf_compare_ceph_names(struct uf_arena *arena, struct uf_hosts hosts);

/* Whether going from 'a' to 'b' can change that result. A link that goes down or up cannot. */
bool uf_ceph_names_changed(const struct uf_host_facts *a, const struct uf_host_facts *b);

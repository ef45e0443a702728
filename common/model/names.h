/* The names of hosts, and the rules that Kubernetes has for names. */
#pragma once

#include "common/base/arena.h"
#include "common/base/map.h"

enum { UF_LABEL_LIMIT = 63 }; /* Of a DNS label, and of a label's name or value. */

/* At most 253 of a-z, 0-9, '-' and '.', with each dotted part alphanumeric at both ends. */
bool uf_is_object_name(const char *name);

/* The same with no dot and at most 63 long, so that it is also the value of a label. */
bool uf_is_dns_label(const char *name);

/* Returns the object name for a host: in lower case, with '-' for '_'. Returns NULL if 'host' is
 * not a name even then. */
const char *uf_object_name(struct uf_arena *arena, const char *host);

/* Whether an LLDP system name is one that switches have out of the box, such as "sonic", or is
 * absent. Such text tells nothing about which switch it is. */
bool uf_is_factory_system_name(const char *name);

/* Object names, such as the cluster's Nodes, searchable by short name. All zero is empty. */
struct uf_name_index {
	struct uf_map by_short_name;
};

/* Copies 'name'. Returns 0 or -ENOMEM. */
int uf_name_index_add(struct uf_name_index *index, const char *name);
void uf_name_index_remove(struct uf_name_index *index, const char *name);
void uf_name_index_clear(struct uf_name_index *index);

/* One of the names that share a short name. They are sorted, and lent until the index changes. */
struct uf_indexed_name {
	struct uf_indexed_name *next;
	char name[];
};

/* Returns every name whose part before the first dot is that of 'host'. */
const struct uf_indexed_name *uf_name_index_kin(const struct uf_name_index *index,
						const char *host);

/* Finds 'host', an object name, in the index. The same name wins. Otherwise a short name fits a
 * full one, either way round, because rdma-ndd cuts a host's name at its first dot. Returns how
 * many names fit, and sets '*match' to the name if that is 1 and else to NULL. */
size_t uf_name_index_match(const struct uf_name_index *index, const char *host, const char **match);

/* An InfiniBand switch's SwitchEndpoint is named by this and the 16 hex digits of its GUID. */
#define UF_IB_SWITCH_PREFIX "ib-"

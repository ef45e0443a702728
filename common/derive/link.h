/* Which Node each host is. */
#pragma once

#include "common/model/names.h"
#include "common/model/resources.h"

#define UF_NODE_LINKED "NodeLinked"
#define UF_NODE_DELETED "NodeDeleted"
#define UF_NAME_CLASH "NameClash"

struct uf_link {
	const char *node;	      /* NULL if the host is no Node. */
	const char *reason, *message; /* Set if that needs explaining. */
	bool clashes;		      /* A storage host has a name that fits a Node. */
};

/* Returns a link for each host, in their order and in 'arena', or NULL if memory ran out. No two
 * have the same Node. Each host's verdict tells which Node it had before. */
struct uf_link *uf_link_hosts(struct uf_arena *arena, struct uf_hosts hosts,
			      const struct uf_name_index *nodes);

/* Whether the verdict says that the host was a Node, and that this was deleted. */
bool uf_node_was_deleted(const struct uf_host_verdict *verdict);

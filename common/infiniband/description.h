/* What node descriptions say. Every 'text' here has been cleaned, and may be NULL. */
#pragma once

#include <regex.h>

#include "common/model/resources.h"
#include "common/scan/subnet.h"

enum uf_description_kind {
	UF_DESCRIBES_HOST,
	UF_DESCRIBES_INSTALLER, /* A name that many machines have at first, such as "ubuntu". */
	UF_DESCRIBES_LOCALHOST,
	UF_DESCRIBES_FACTORY,
	UF_DESCRIBES_NOTHING,
};

struct uf_description {
	enum uf_description_kind kind;
	const char *host;   /* An object name, for the first two kinds. */
	const char *device; /* mlx5_0, HCA-2 or NULL. */
};

/* Reads an adapter's description. The host is group 1 of 'pattern' if that is given and matches,
 * and else the first word. */
struct uf_description uf_description_read(struct uf_arena *arena, const char *text,
					  const regex_t *pattern);

/* Whether an adapter is the SHARP aggregation node of a switch. */
bool uf_is_aggregation_node(const char *text, uint16_t device_id);

enum uf_peer_kind uf_ib_node_kind(const struct uf_ib_node *node, const char *description);

/* Whether the name of a switch's peer is that of a host. Otherwise it is a description. */
bool uf_ib_peer_has_host(struct uf_arena *arena, const struct uf_peer *peer);

/* Whether 'device' is what the host's kernel calls it. HCA-2 is only a count of cards. */
bool uf_is_rdma_device_name(const char *device);

/* Returns the name in a switch's description, or NULL for factory text. It may be 'text' itself. */
const char *uf_description_switch_name(struct uf_arena *arena, const char *text);

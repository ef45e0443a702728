/* Deriving with no cluster and no past, as for a saved scan. */
#pragma once

#include "common/config/config.h"
#include "common/model/resources.h"

/* Fills in the verdict of each host and switch, and sets '*groups' in the order of their names.
 * What it adds lives in 'arena' or is lent from 'hosts'. With 'switches' NULL it finds no tiers.
 * Returns 0 or -ENOMEM. */
int uf_derive_fresh(struct uf_arena *arena, const struct uf_derive_config *config,
		    struct uf_hosts hosts, const struct uf_switches *switches, int64_t now_ms,
		    struct uf_groups *groups);

/* The tree above the groups: each switch's tier, and each host's domains. docs/tiers.md gives the
 * rules. */
#pragma once

#include "common/derive/grouping.h"

struct uf_tiers_input {
	struct uf_hosts hosts; /* As they were grouped, with the domains that each had before. */
	struct uf_switch_refs switches;
	/* Fabrics whose switches are not all known just now. They keep the tiers that they had. */
	struct uf_strings incomplete;
};

/* Sets the 'tiers' of each of the grouping's placements. Returns a verdict for each switch, in the
 * order given and in the grouping's arena, or NULL if memory ran out. */
struct uf_switch_verdict *uf_derive_tiers(const struct uf_tiers_input *input,
					  struct uf_grouping *grouping);

/* Whether a switch that changed from 'before' to 'after' may have changed some tier. */
bool uf_switch_recabled(const struct uf_switch *before, const struct uf_switch *after);

/* The value of a host's label for 'tier', which is from 1 to UF_LABELLED_TIERS. */
const char *uf_tier_label(const struct uf_host_facts *facts, const struct uf_host_verdict *verdict,
			  size_t tier);

/* The name of 'fabric' as a domain. Any host can write it, and it becomes a label. */
const char *uf_fabric_domain(const char *fabric);

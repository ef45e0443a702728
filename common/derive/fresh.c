#include "common/derive/fresh.h"

#include "common/derive/health.h"
#include "common/model/schemas.h"

int uf_derive_fresh(struct uf_arena *arena, const struct uf_derive_config *config,
		    struct uf_hosts hosts, int64_t now_ms, struct uf_groups *groups)
{
	const struct uf_host_verdict no_past = { 0 };
	struct uf_grouping *grouping =
		uf_group_hosts(&(struct uf_grouping_input){ .hosts = hosts });

	*groups = (struct uf_groups){ 0 };
	if (!grouping)
		return -ENOMEM;
	for (size_t i = 0; i < hosts.n; i++) {
		struct uf_host *host = &hosts.items[i];

		host->verdict = uf_judge(arena, &(struct uf_hearing){
							.facts = &host->facts,
							.before = &no_past,
							.placement = &grouping->placements[i],
							.now_ms = now_ms,
						});
		uf_placement_set_health(&grouping->placements[i],
					uf_condition_holds(host->verdict.conditions, UF_READY));
		if (!config->enable_groups)
			host->verdict.group = NULL;
	}
	for (size_t i = 0; config->enable_groups && i < grouping->groups.n; i++) {
		struct uf_group group = grouping->groups.items[i];

		uf_adopt(arena, &uf_group_schema, &group);
		UF_APPEND(arena, groups, group);
	}
	uf_grouping_free(grouping);
	return arena->failed ? -ENOMEM : 0;
}

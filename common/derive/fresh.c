#include "common/derive/fresh.h"

#include "common/derive/health.h"
#include "common/derive/tiers.h"
#include "common/model/schemas.h"

static bool derive_tiers(struct uf_grouping *grouping, struct uf_hosts hosts,
			 struct uf_switches switches)
{
	struct uf_tiers_input input = { .hosts = hosts };

	UF_EACH (device, switches)
		UF_APPEND(&grouping->arena, &input.switches, device);

	const struct uf_switch_verdict *verdicts = uf_derive_tiers(&input, grouping);

	for (size_t i = 0; verdicts && i < switches.n; i++)
		switches.items[i].verdict = verdicts[i];
	return verdicts;
}

int uf_derive_fresh(struct uf_arena *arena, const struct uf_derive_config *config,
		    struct uf_hosts hosts, const struct uf_switches *switches, int64_t now_ms,
		    struct uf_groups *groups)
{
	const struct uf_host_verdict no_past = { 0 };
	struct uf_grouping *grouping =
		uf_group_hosts(&(struct uf_grouping_input){ .hosts = hosts });

	*groups = (struct uf_groups){ 0 };
	if (!grouping || (switches && !derive_tiers(grouping, hosts, *switches))) {
		uf_grouping_free(grouping);
		return -ENOMEM;
	}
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
			uf_verdict_drop_group(&host->verdict);
	}
	for (size_t i = 0; config->enable_groups && i < grouping->groups.n; i++) {
		struct uf_group group = grouping->groups.items[i];

		uf_adopt(arena, &uf_group_schema, &group);
		UF_APPEND(arena, groups, group);
	}
	uf_grouping_free(grouping);
	return arena->failed ? -ENOMEM : 0;
}

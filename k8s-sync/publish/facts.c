#include "k8s-sync/publish/facts.h"

#include "common/base/text.h"
#include "k8s-sync/codec.h"

void uf_plan_facts(struct uf_write *write, const char *name, const struct uf_host *stored,
		   const char *fabric, const struct uf_host_facts *facts)
{
	static const struct uf_host_facts nothing;

	if (!stored) {
		if (facts)
			uf_write_create(write, &uf_host_kind, name);
		return;
	}

	struct uf_host_facts share = uf_host_facts_of(&write->arena, &stored->facts, fabric);

	if (uf_equal(&uf_host_facts_schema, &share, facts ?: &nothing))
		return;

	const char *manager =
		uf_same(fabric, UF_ETHERNET)
			? UF_HOOK_MANAGER
			: uf_sprintf(&write->arena, UF_FABRIC_LEASE_PREFIX "%s", fabric);

	if (manager)
		uf_write_apply_status(
			write, &uf_host_kind, &(struct uf_meta){ .name = name }, manager,
			uf_encode(&uf_host_facts_schema, facts ?: &nothing, UF_ENCODE_PLAIN));
}

bool uf_facts_bring_bad_news(const struct uf_host *stored, const struct uf_host_facts *facts)
{
	UF_EACH (nic, facts->compute) {
		const struct uf_nic *was =
			stored && nic->state != UF_UP
				? uf_nic_find(&stored->facts, nic->fabric, nic->name)
				: NULL;

		if (was && was->state == UF_UP)
			return true;
	}
	return false;
}

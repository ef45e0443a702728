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

	/* A storage host must not overwrite a namesake whose arrival it has yet to see. */
	struct uf_meta target = { .name = name };

	if (uf_same(fabric, UF_ETHERNET) && uf_storage_source(facts ?: &stored->facts))
		target.resource_version = stored->meta.resource_version;
	write->pressing = facts && uf_facts_bring_bad_news(stored, facts);
	if (manager)
		uf_write_apply_status(
			write, &uf_host_kind, &target, manager,
			uf_encode(&uf_host_facts_schema, facts ?: &nothing, UF_ENCODE_PLAIN));
}

static bool has_lost_link(struct uf_nics nics)
{
	UF_EACH (nic, nics)
		if (nic->state != UF_UP && nic->neighbor.switch_id)
			return true;
	return false;
}

bool uf_facts_bring_bad_news(const struct uf_host *stored, const struct uf_host_facts *facts)
{
	return stored && has_lost_link(facts->compute) && !has_lost_link(stored->facts.compute);
}

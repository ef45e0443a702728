#include "common/ethernet/namesake.h"

#include "common/base/text.h"

static bool is_ours(const struct uf_report *report, const char *guid)
{
	UF_EACH (adapter, report->adapters)
		if (guid && (uf_same(adapter->guid, guid) || uf_same(adapter->node_guid, guid)))
			return true;
	return false;
}

bool uf_is_other_hooks(const struct uf_host_facts *facts, const struct uf_report *report)
{
	UF_EACH (adapter, facts->adapters)
		if (is_ours(report, adapter->guid) || is_ours(report, adapter->node_guid))
			return false;
	return uf_source_find(facts, UF_ETHERNET);
}

bool uf_storage_host_must_yield(const struct uf_host *stored, const struct uf_report *report)
{
	if (!stored)
		return false;

	const struct uf_source *hook = uf_source_find(&stored->facts, UF_ETHERNET);

	if (hook && !hook->storage_host)
		return uf_is_other_hooks(&stored->facts, report);
	UF_EACH (nic, stored->facts.compute)
		if (stored->verdict.node_name && !is_ours(report, nic->guid))
			return true;
	return false;
}

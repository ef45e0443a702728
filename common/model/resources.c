#include "common/model/resources.h"

#include <strings.h>

#include "common/base/text.h"
#include "common/base/timing.h"

const char *uf_pairs_get(struct uf_pairs pairs, const char *key)
{
	UF_EACH (pair, pairs)
		if (uf_same(pair->key, key))
			return pair->value;
	return NULL;
}

const struct uf_source *uf_source_find(const struct uf_host_facts *facts, const char *name)
{
	UF_EACH (source, facts->sources)
		if (uf_same(source->name, name))
			return source;
	return NULL;
}

const struct uf_source *uf_storage_source(const struct uf_host_facts *facts)
{
	const struct uf_source *hook = uf_source_find(facts, UF_ETHERNET);

	return hook && hook->storage_host ? hook : NULL;
}

static const struct uf_nic *find_nic(struct uf_nics nics, const char *fabric, const char *name)
{
	UF_EACH (nic, nics)
		if (uf_same(nic->name, name) && uf_same(nic->fabric, fabric))
			return nic;
	return NULL;
}

const struct uf_nic *uf_nic_find(const struct uf_host_facts *facts, const char *fabric,
				 const char *name)
{
	const struct uf_nic *nic = find_nic(facts->compute, fabric, name);

	return nic ? nic : find_nic(facts->storage, fabric, name);
}

const struct uf_condition *uf_condition_find(struct uf_conditions conditions, const char *type)
{
	UF_EACH (condition, conditions)
		if (uf_same(condition->type, type))
			return condition;
	return NULL;
}

bool uf_condition_holds(struct uf_conditions conditions, const char *type)
{
	const struct uf_condition *condition = uf_condition_find(conditions, type);

	return condition && condition->status == UF_TRUE;
}

void uf_condition_add(struct uf_arena *arena, struct uf_conditions *conditions,
		      struct uf_condition condition, struct uf_conditions before, int64_t now_ms)
{
	const struct uf_condition *old = uf_condition_find(before, condition.type);

	if (old && old->status == condition.status)
		condition.since_ms = old->since_ms;
	else
		condition.since_ms = now_ms - now_ms % UF_SECOND;
	UF_APPEND(arena, conditions, condition);
}

bool uf_is_gnmi_switch(const struct uf_switch *device)
{
	return device && device->spec.connection.host &&
	       uf_same(uf_or(device->status.fabric, UF_ETHERNET), UF_ETHERNET);
}

int uf_nic_compare(const void *a, const void *b)
{
	const struct uf_nic *x = a, *y = b;

	return uf_text_compare(x->fabric, y->fabric) ?: uf_text_compare_natural(x->name, y->name);
}

int uf_meta_compare(const void *a, const void *b)
{
	const struct uf_meta *x = a, *y = b;

	return uf_text_compare(x->name, y->name);
}

int uf_meta_compare_ages(const void *a, const void *b)
{
	const struct uf_meta *x = a, *y = b;

	return UF_ORDER(x->created_ms, y->created_ms) ?: uf_meta_compare(x, y);
}

static int compare_adapters(const void *a, const void *b)
{
	const struct uf_adapter *x = a, *y = b;

	return uf_text_compare_natural(x->device, y->device) ?: UF_ORDER(x->port, y->port);
}

static int compare_sources(const void *a, const void *b)
{
	const struct uf_source *x = a, *y = b;

	return uf_text_compare(x->name, y->name);
}

static int compare_findings(const void *a, const void *b)
{
	const struct uf_finding *x = a, *y = b;
	int order = uf_text_compare(x->source, y->source) ?: uf_text_compare(x->check, y->check);

	return order ?: uf_text_compare_natural(x->subject, y->subject);
}

void uf_host_facts_sort(struct uf_host_facts *facts)
{
	UF_SORT(facts->compute, uf_nic_compare);
	UF_SORT(facts->storage, uf_nic_compare);
	UF_SORT(facts->adapters, compare_adapters);
	UF_SORT(facts->sources, compare_sources);
	UF_SORT(facts->findings, compare_findings);
}

struct uf_host_facts uf_host_facts_of(struct uf_arena *arena, const struct uf_host_facts *facts,
				      const char *fabric)
{
	struct uf_host_facts part = { 0 };

	UF_EACH (nic, facts->compute)
		if (uf_same(nic->fabric, fabric))
			UF_APPEND(arena, &part.compute, *nic);
	UF_EACH (nic, facts->storage)
		if (uf_same(nic->fabric, fabric))
			UF_APPEND(arena, &part.storage, *nic);
	UF_EACH (adapter, facts->adapters)
		if (uf_same(fabric, UF_ETHERNET))
			UF_APPEND(arena, &part.adapters, *adapter);
	UF_EACH (source, facts->sources)
		if (uf_same(source->name, fabric))
			UF_APPEND(arena, &part.sources, *source);
	UF_EACH (finding, facts->findings)
		if (uf_same(finding->source, fabric))
			UF_APPEND(arena, &part.findings, *finding);
	if (uf_same(fabric, UF_ETHERNET))
		part.ceph = facts->ceph;
	uf_host_facts_sort(&part);
	return part;
}

const char *uf_severity_name(enum uf_severity severity)
{
	static const char *const names[] = { "off", "info", "warning", "minor", "critical" };

	return names[severity];
}

enum uf_severity uf_severity_named(const char *word)
{
	for (enum uf_severity severity = UF_INFO; severity <= UF_CRITICAL; severity++)
		if (!strcasecmp(word, uf_severity_name(severity)))
			return severity;
	return 0;
}

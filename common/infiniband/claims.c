/* What the cluster's FabricNodes say: which names are in use, and which adapters hooks have. */
#include "common/base/text.h"
#include "common/infiniband/survey.h"

struct claim {
	const struct uf_host *host;
	const struct uf_adapter *adapter;
};

static void add_guid(struct uf_survey *survey, struct uf_guid_index *index, const char *text,
		     struct claim *claim)
{
	uint64_t guid;

	if (uf_guid_parse(text, &guid) && guid)
		uf_guid_index_add(&survey->scratch, index, guid, claim);
}

static void add_host(struct uf_survey *survey, const struct uf_host *host)
{
	struct uf_claims *claims = &survey->claims;
	struct claim *claim = UF_NEW(&survey->scratch, struct claim, host->facts.adapters.n);
	/* A storage host draws no NIC to itself by its name, which may be a Node's too. */
	bool hooked = uf_source_find(&host->facts, UF_ETHERNET) && !uf_storage_source(&host->facts);

	uf_map_set(&survey->scratch, &claims->hosts, host->meta.name, (void *)host);
	if (!claim || uf_name_index_add(&claims->names, host->meta.name) < 0 ||
	    (hooked && uf_name_index_add(&claims->hook_names, host->meta.name) < 0)) {
		survey->scratch.failed = true;
		return;
	}
	UF_EACH (adapter, host->facts.adapters) {
		*claim = (struct claim){ host, adapter };
		add_guid(survey, &claims->by_port, adapter->guid, claim);
		add_guid(survey, &claims->by_node, adapter->node_guid, claim++);
	}
}

void uf_survey_read_claims(struct uf_survey *survey)
{
	UF_EACH (host, survey->input->stored)
		add_host(survey, *host);
	uf_guid_index_sort(&survey->claims.by_port);
	uf_guid_index_sort(&survey->claims.by_node);
}

static void gather(struct uf_guid_index index, uint64_t guid, struct uf_claimants *claimants)
{
	struct uf_guid_index found = uf_guid_index_all(index, guid);

	UF_EACH (entry, found) {
		const struct uf_host *host = ((const struct claim *)entry->value)->host;

		if (host == claimants->first)
			continue;
		if (!claimants->first || uf_meta_compare(host, claimants->first) < 0)
			*claimants = (struct uf_claimants){ host, claimants->first };
		else if (!claimants->second || uf_meta_compare(host, claimants->second) < 0)
			claimants->second = host;
	}
}

void uf_claims_gather(const struct uf_claims *claims, uint64_t guid, struct uf_claimants *claimants)
{
	gather(claims->by_port, guid, claimants);
	gather(claims->by_node, guid, claimants);
}

/* A 'number' of 0 stands for any port. */
static const struct uf_adapter *find_port(struct uf_guid_index index, uint64_t guid,
					  const struct uf_host *host, unsigned number)
{
	struct uf_guid_index found = uf_guid_index_all(index, guid);
	const struct uf_adapter *first = NULL;

	UF_EACH (entry, found) {
		const struct claim *claim = entry->value;

		if (claim->host == host && (!number || claim->adapter->port == number) &&
		    (!first || uf_text_compare_natural(claim->adapter->device, first->device) < 0))
			first = claim->adapter;
	}
	return first;
}

const struct uf_adapter *uf_claims_port(const struct uf_claims *claims, const struct uf_host *host,
					uint64_t node_guid, const struct uf_ib_port *port)
{
	return find_port(claims->by_port, port->guid, host, 0)
		       ?: find_port(claims->by_node, node_guid, host, port->number);
}

void uf_claims_clear(struct uf_claims *claims)
{
	uf_map_clear(&claims->hosts, NULL);
	uf_name_index_clear(&claims->names);
	uf_name_index_clear(&claims->hook_names);
}

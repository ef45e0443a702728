#include "common/infiniband/nic-roles.h"

#include <string.h>

#include "common/base/network.h"
#include "common/base/text.h"

void uf_nic_give_addresses(struct uf_survey *survey, struct uf_nic_draft *draft,
			   struct uf_strings addresses)
{
	draft->nic.ipv4 = uf_text_clean(survey->arena, uf_first_address(addresses, false));
	draft->nic.ipv6 = uf_text_clean(survey->arena, uf_first_address(addresses, true));
}

/* Adds mlx5_0 and mlx5_0:1, given either. */
static void add_spellings(struct uf_arena *arena, struct uf_strings *devices, const char *name,
			  unsigned number)
{
	if (!name)
		return;

	const char *colon = strchr(name, ':');

	uf_strings_add(arena, devices, name);
	uf_strings_add(arena, devices,
		       colon ? uf_strndup(arena, name, colon - name)
			     : uf_sprintf(arena, "%s:%u", name, number));
}

/* Where a storage host has a Node's name, a port that its hook does not list is the Node's. */
static bool is_namesakes(const struct uf_survey *survey, const struct uf_nic_draft *draft,
			 const char *host)
{
	const char *node;

	return !draft->claim && survey->input->nodes &&
	       uf_name_index_match(survey->input->nodes, host, &node);
}

/* An IPoIB interface that is taken down loses its address, but the port is as good as before.
 * Returns whether its last addresses give it the role that it had, and if so gives them back. */
static bool keep_deciding_address(struct uf_survey *survey, struct uf_nic_draft *draft,
				  struct uf_nic_traits traits, bool storage_host)
{
	struct uf_strings last = { 0 };

	uf_strings_add(&survey->scratch, &last, draft->old->nic->ipv4);
	uf_strings_add(&survey->scratch, &last, draft->old->nic->ipv6);
	traits.addresses = uf_addresses_fill(&survey->scratch, traits.addresses, last);
	if (uf_classify(survey->input->config, &traits, storage_host) != draft->old->role)
		return false;
	uf_nic_give_addresses(survey, draft, traits.addresses);
	return true;
}

enum uf_nic_role uf_nic_choose_role(struct uf_survey *survey, struct uf_nic_draft *draft,
				    const struct uf_source *hook, const char *host)
{
	const struct uf_config *config = survey->input->config;
	struct uf_nic_traits traits = { .fabric = draft->nic.fabric };
	bool storage_host = hook && hook->storage_host && !is_namesakes(survey, draft, host);

	/* What it was classified by may have gone with its name or its link. */
	if (draft->recalled && (draft->nameless || (hook && !draft->port)))
		return storage_host ? UF_NIC_STORAGE : draft->old->role;

	if (config->gpu_filter.n || config->storage_filter.n) {
		add_spellings(&survey->scratch, &traits.devices, draft->nic.name, 1);
		if (draft->port)
			add_spellings(&survey->scratch, &traits.devices,
				      survey->devices[draft->port->node].described_device,
				      draft->port->number);
	}
	if (draft->claim) {
		traits.interfaces = draft->claim->interfaces;
		traits.addresses = draft->claim->addresses;
	}

	enum uf_nic_role role = uf_classify(config, &traits, storage_host);

	if (draft->claim && draft->old && role != draft->old->role &&
	    keep_deciding_address(survey, draft, traits, storage_host))
		return draft->old->role;
	return role;
}

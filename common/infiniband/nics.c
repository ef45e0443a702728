/* Each host's NICs: those that are seen, and those that are remembered as down. */
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"
#include "common/infiniband/description.h"
#include "common/infiniband/nic-roles.h"

struct drafts UF_LIST(struct uf_nic_draft *);

struct host_draft {
	const char *name;
	struct drafts drafts;
	size_t n_gone;
};

static struct uf_nic_draft *add_draft(struct uf_survey *survey, struct uf_map *hosts,
				      const char *name, const struct uf_ib_port *port)
{
	struct host_draft *host = uf_map_get(hosts, name);
	struct uf_nic_draft *draft = UF_NEW(&survey->scratch, struct uf_nic_draft, 1);

	if (!host) {
		host = UF_NEW(&survey->scratch, struct host_draft, 1);
		if (!host)
			return NULL;
		host->name = name;
		uf_map_set(&survey->scratch, hosts, name, host);
	}
	if (!draft)
		return NULL;
	draft->port = port;
	draft->nic.fabric = survey->view->fabric.meta.name;
	draft->nic.rdma = true;
	host->n_gone += !port;
	UF_APPEND(&survey->scratch, &host->drafts, draft);
	return draft;
}

static int compare_places(const struct uf_neighbor *a, const struct uf_neighbor *b)
{
	return uf_text_compare(a->switch_id, b->switch_id) ?: uf_text_compare(a->port, b->port);
}

static void set_state(struct uf_survey *survey, struct uf_nic_draft *draft,
		      enum uf_link_state state)
{
	const struct uf_nic *before = draft->old ? draft->old->nic : NULL;

	draft->nic.state = state;
	if (state == UF_UP)
		return;
	survey->losses += before && before->state == UF_UP;
	draft->nic.down_since_ms =
		before && before->down_since_ms ? before->down_since_ms : survey->now_ms;
}

static void recall_name(struct uf_survey *survey, struct uf_nic_draft *draft)
{
	draft->recalled = true;
	draft->nic.name = uf_strdup(survey->arena, draft->old->nic->name);
	draft->nic.rdma_device = uf_strdup(survey->arena, draft->old->nic->rdma_device);
	draft->nameless = uf_after(draft->nic.name, "0x");
}

static void give_name(struct uf_survey *survey, struct uf_nic_draft *draft, const char *device_name)
{
	const char *device = draft->claim ? uf_text_clean(survey->arena, draft->claim->device)
					  : uf_strdup(survey->arena, device_name);

	if (!device && draft->old) {
		recall_name(survey, draft);
		return;
	}
	draft->nameless = !device;
	draft->nic.name = device;
	if (device && draft->port->number > 1)
		draft->nic.name = uf_sprintf(survey->arena, "%s:%u", device, draft->port->number);
	if (uf_is_rdma_device_name(device))
		draft->nic.rdma_device = device;
}

static void add_seen(struct uf_survey *survey, struct uf_map *hosts, const struct uf_device *device,
		     const struct uf_ib_port *port)
{
	struct uf_port_names *names = &survey->port_names[port - survey->subnet->ports];
	uint64_t guid = uf_survey_port_guid(survey, port);

	names->id = guid == device->guid ? device->id
					 : uf_strdup(survey->arena, uf_guid_text(guid).text);

	struct uf_nic_draft *draft =
		device->name ? add_draft(survey, hosts, device->name, port) : NULL;

	if (!draft)
		return;
	draft->nic.guid = names->id;
	draft->nic.neighbor = uf_survey_neighbor(survey, port);
	draft->newcomer = true;

	/* A write that was cut short can leave a GUID on two FabricNodes. */
	struct uf_guid_index olds = uf_guid_index_all(survey->old_nics_by_guid, guid);

	UF_EACH (entry, olds) {
		struct uf_old_nic *old = draft->old = entry->value;

		old->now_on = device->name;
		old->same_cable = !compare_places(&old->nic->neighbor, &draft->nic.neighbor);
		if (old->same_cable || uf_same(old->host->meta.name, device->name))
			draft->newcomer = false;
	}
	if (device->claimant)
		draft->claim =
			uf_claims_port(&survey->claims, device->claimant, device->guid, port);
	if (draft->claim)
		uf_nic_give_addresses(survey, draft, draft->claim->addresses);
	give_name(survey, draft, device->device_name);
	set_state(survey, draft, uf_survey_link_state(survey, port));
}

/* An adapter that answers for itself but not for its ports is in the subnet without any. A port's
 * GUID is that of its node, or on older cards that plus the port's number. */
static bool is_on_mute_adapter(const struct uf_survey *survey, const struct uf_nic *nic)
{
	uint64_t guid;

	if (survey->subnet->n_nodes == 1 || !uf_guid_parse(nic->guid, &guid))
		return false;
	for (unsigned port = 0; port <= 2; port++) {
		const struct uf_device *device = uf_guid_index_get(survey->present, guid - port);

		if (device)
			return device->node->kind == UF_IB_ADAPTER && !device->node->n_ports;
	}
	return false;
}

static void add_gone(struct uf_survey *survey, struct uf_map *hosts, struct uf_old_nic *old,
		     const char *host)
{
	struct uf_arena *arena = survey->arena;
	const struct uf_neighbor *last = &old->nic->neighbor;
	const struct uf_device *leaf = uf_guid_index_get_text(survey->switches, last->switch_id);
	struct uf_nic_draft *draft = host ? add_draft(survey, hosts, host, NULL) : NULL;

	if (!draft)
		return;
	draft->old = old;
	draft->nic.guid = uf_strdup(arena, old->nic->guid);
	draft->nic.ipv4 = uf_strdup(arena, old->nic->ipv4);
	draft->nic.ipv6 = uf_strdup(arena, old->nic->ipv6);
	draft->nic.neighbor = (struct uf_neighbor){
		.hostname = leaf ? leaf->name : uf_strdup(arena, last->hostname),
		.description = leaf ? leaf->description : uf_strdup(arena, last->description),
		.port = uf_strdup(arena, last->port),
		.switch_id = uf_strdup(arena, last->switch_id),
	};
	recall_name(survey, draft);

	bool unknown = is_on_mute_adapter(survey, old->nic);

	set_state(survey, draft, unknown ? old->nic->state : UF_DOWN);
	if (unknown)
		uf_survey_report(
			survey, "mute-adapter", draft->nic.guid,
			uf_sprintf(arena,
				   "%s %s does not answer for its port, so its state is not known",
				   host, draft->nic.name));
}

/* A host was renamed if none of its NICs is seen under its name, and those still on their cables
 * are all seen under one other. Returns its name now. */
static const char *present_name(struct uf_old_nics olds)
{
	const char *before = olds.items->host->meta.name, *name = NULL;

	UF_EACH (old, olds) {
		if (uf_same(old->now_on, before))
			return before;
		if (!old->same_cable)
			continue;
		if (name && !uf_same(name, old->now_on))
			return before;
		name = old->now_on;
	}
	return name ?: before;
}

static void add_gone_of_host(struct uf_survey *survey, struct uf_map *hosts,
			     struct uf_old_nics olds)
{
	const char *name = present_name(olds);
	uint64_t guid;

	UF_EACH (old, olds) {
		struct uf_claimants claimants = { 0 };

		if (old->now_on || !uf_guid_parse(old->nic->guid, &guid) ||
		    uf_forgets_nic(survey, old))
			continue;
		uf_claims_gather(&survey->claims, guid, &claimants);

		bool claimed = claimants.first && !claimants.second;

		add_gone(survey, hosts, old,
			 uf_strdup(survey->arena, claimed ? claimants.first->meta.name : name));
	}
}

static int compare_by_place(const void *a, const void *b)
{
	const struct uf_nic_draft *const *x = a, *const *y = b;

	return compare_places(&(*x)->nic.neighbor, &(*y)->nic.neighbor);
}

static int compare_by_name(const void *a, const void *b)
{
	const struct uf_nic_draft *const *x = a, *const *y = b;

	return uf_text_compare((*x)->nic.name, (*y)->nic.name);
}

/* Calls 'visit' with each run of two or more drafts that 'compare' finds equal. */
static void visit_rivals(struct drafts drafts, uf_compare *compare, void (*visit)(struct drafts))
{
	UF_SORT(drafts, compare);
	for (size_t first = 0, end = 0; first < drafts.n; first = end) {
		while (++end < drafts.n && !compare(&drafts.items[first], &drafts.items[end]))
			;
		if (end - first > 1)
			visit((struct drafts){ .items = drafts.items + first, .n = end - first });
	}
}

static void replace_gone(struct drafts rivals)
{
	bool newcomer = false;

	UF_EACH (draft, rivals)
		newcomer |= (*draft)->newcomer;
	UF_EACH (draft, rivals)
		(*draft)->replaced |= newcomer && !(*draft)->port;
}

/* When a card dies the kernel numbers the others anew, so a name that is seen wins over one that
 * is remembered. */
static void share_name(struct drafts rivals)
{
	size_t seen = 0, recalled = 0;

	replace_gone(rivals);
	UF_EACH (draft, rivals) {
		seen += !(*draft)->recalled;
		recalled += (*draft)->recalled && !(*draft)->replaced;
	}
	UF_EACH (draft, rivals)
		(*draft)->nameless |= (*draft)->recalled ? seen + recalled > 1 : seen > 1;
}

static int64_t last_seen(const struct uf_survey *survey, const struct uf_host *stored,
			 struct uf_nics nics)
{
	bool stale = uf_condition_holds(stored->verdict.conditions, UF_STALE);
	int64_t latest_ms = 0;

	UF_EACH (nic, nics)
		if (!uf_same(nic->fabric, survey->input->fabric))
			latest_ms =
				MAX(latest_ms, nic->state == UF_UP && !stale ? survey->now_ms
									     : nic->down_since_ms);
	return latest_ms;
}

/* A host that another fabric still sees is present, and its dead NICs stay. */
static bool has_expired(struct uf_survey *survey, const struct host_draft *host,
			const struct uf_host *stored)
{
	int64_t latest_ms = 0;

	if (host->n_gone < host->drafts.n)
		return false;
	UF_EACH (draft, host->drafts)
		latest_ms = MAX(latest_ms, (*draft)->nic.down_since_ms ?: survey->now_ms);
	if (stored) {
		latest_ms = MAX(latest_ms, last_seen(survey, stored, stored->facts.compute));
		latest_ms = MAX(latest_ms, last_seen(survey, stored, stored->facts.storage));
	}
	return uf_survey_expired(survey, latest_ms);
}

/* Globs that hold no dot are meant for short names. */
static bool is_wanted(const struct uf_globs *globs, const char *name)
{
	char short_name[UF_TEXT_LIMIT + 1];

	UF_EACH (pattern, globs->patterns)
		if (strchr(*pattern, '.'))
			return uf_globs_match(globs, name);
	snprintf(short_name, sizeof(short_name), "%.*s", (int)strcspn(name, "."), name);
	return uf_globs_match(globs, short_name);
}

static void name_by_guid(struct uf_survey *survey, struct uf_nic_draft *draft)
{
	draft->nic.rdma_device = NULL;
	draft->nic.name = draft->nic.guid;
	if (draft->port && !draft->port->guid && draft->port->number > 1 && draft->nic.guid)
		draft->nic.name =
			uf_sprintf(survey->arena, "%s:%u", draft->nic.guid, draft->port->number);
}

static void add_host(struct uf_survey *survey, struct host_draft *host)
{
	const struct uf_host *stored = uf_map_get(&survey->claims.hosts, host->name);
	const struct uf_source *hook = stored ? uf_source_find(&stored->facts, UF_ETHERNET) : NULL;
	struct uf_host_facts facts = { 0 };

	if (!is_wanted(&survey->input->config->infiniband.hosts, host->name) ||
	    has_expired(survey, host, stored))
		return;
	if (host->n_gone)
		visit_rivals(host->drafts, compare_by_place, replace_gone);
	visit_rivals(host->drafts, compare_by_name, share_name);

	UF_EACH (item, host->drafts) {
		struct uf_nic_draft *draft = *item;
		enum uf_nic_role role =
			draft->replaced ? UF_NIC_IGNORED
					: uf_nic_choose_role(survey, draft, hook, host->name);

		if (draft->nameless)
			name_by_guid(survey, draft);
		if (draft->port)
			survey->port_names[draft->port - survey->subnet->ports].nic =
				draft->nic.name;
		if (role == UF_NIC_IGNORED)
			continue;
		if (draft->old)
			draft->old->kept = true;

		struct uf_nics *nics = role == UF_NIC_COMPUTE ? &facts.compute : &facts.storage;

		if (!nics->n) /* For this one and all that follow. */
			UF_RESERVE(survey->arena, nics,
				   host->drafts.n - (item - host->drafts.items));
		UF_APPEND(survey->arena, nics, draft->nic);
	}
	if (!facts.compute.n && !facts.storage.n)
		return;
	UF_APPEND(survey->arena, &facts.sources, { .name = survey->view->fabric.meta.name });
	uf_host_facts_sort(&facts);
	/* Two ports should never share a GUID, but a cluster would refuse the whole list. */
	UF_DROP_REPEATS(&facts.compute, uf_nic_compare);
	UF_DROP_REPEATS(&facts.storage, uf_nic_compare);
	UF_APPEND(survey->arena, &survey->view->hosts, { .meta.name = host->name, .facts = facts });
}

void uf_survey_list_hosts(struct uf_survey *survey)
{
	struct uf_old_nics olds = survey->old_nics;
	struct uf_map hosts = { 0 };

	UF_EACH (entry, survey->present) {
		const struct uf_device *device = entry->value;
		struct uf_ib_ports ports = uf_survey_ports(survey, device);

		if (device->kind != UF_PEER_HOST)
			continue;
		UF_EACH (port, ports)
			if (port->peer != UF_NO_PEER)
				add_seen(survey, &hosts, device, port);
	}
	for (size_t first = 0, end = 0; first < olds.n; first = end) {
		while (end < olds.n && olds.items[end].host == olds.items[first].host)
			end++;
		add_gone_of_host(
			survey, &hosts,
			(struct uf_old_nics){ .items = olds.items + first, .n = end - first });
	}
	UF_RESERVE(survey->arena, &survey->view->hosts, uf_map_count(&hosts));
	UF_MAP_EACH (entry, &hosts)
		add_host(survey, entry->value);
	UF_SORT(survey->view->hosts, uf_meta_compare);
	uf_map_clear(&hosts, NULL);
}

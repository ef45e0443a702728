#include "contrib/cli/ui/topology.h"

#include "common/base/text.h"
#include "common/cabling/outline.h"
#include "common/derive/health.h"
#include "common/schedule/tree.h"
#include "contrib/cli/cluster/standing.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/link.h"
#include "k8s-sync/codec.h"

struct survey {
	struct uf_arena arena;
	struct uf_sheet *sheet;
	const struct uf_inventory *inventory;
	struct uf_cabling cabling;
	struct uf_branches fabrics;
	struct uf_branches domains;
	/* The lowest domain of each switch and each host, by its place in its list. */
	const char **switch_homes, **host_homes;
	/* What its cables tell of each switch, likewise. */
	struct hearsay {
		bool current, up;
	} * hearsay;
};

static void put_item(struct survey *survey, cJSON *json, bool whole)
{
	survey->sheet->failed |= !json || !whole;
	uf_sheet_put(survey->sheet, NULL, json);
}

/* What is false is left out. */
static bool add_flag(cJSON *json, const char *key, bool value)
{
	return !value || cJSON_AddTrueToObject(json, key);
}

static const char *state_name(enum uf_link_state state)
{
	return state == UF_UP ? "up" : state == UF_DOWN ? "down" : NULL;
}

static void find_homes(struct survey *survey, struct uf_branches branches)
{
	UF_EACH (each, branches) {
		const struct uf_branch *branch = *each;

		if (branch->kind != UF_BRANCH_DOMAIN && branch->kind != UF_BRANCH_GROUP)
			continue;
		UF_APPEND(&survey->arena, &survey->domains, *each);
		UF_EACH (host, branch->hosts)
			survey->host_homes[*host - survey->inventory->hosts.items] = branch->name;
		/* Groups may share a leaf, and a spine may have hosts. */
		UF_EACH (device, branch->switches)
			if (!survey->switch_homes[(*device)->index] &&
			    (*device)->tier <= branch->tier)
				survey->switch_homes[(*device)->index] = branch->name;
		find_homes(survey, branch->children);
	}
}

static bool move_member(cJSON *to, cJSON *from, const char *key)
{
	cJSON *member = cJSON_DetachItemFromObjectCaseSensitive(from, key);

	return !member || uf_json_add(to, key, member);
}

static void put_subnet(struct survey *survey, const struct uf_fabric *fabric)
{
	cJSON *status = uf_encode(&uf_fabric_status_schema, &fabric->status, UF_ENCODE_PLAIN);
	cJSON *json = cJSON_CreateObject();

	put_item(survey, json,
		 status && uf_document_add_text(json, "name", fabric->meta.name) &&
			 uf_document_add_text(json, "kind", "infiniband") &&
			 uf_document_add_text(json, "state",
					      uf_fabric_state(survey->inventory, fabric)) &&
			 uf_document_add_text(json, "message", uf_fabric_detail(fabric)) &&
			 uf_document_add_text(json, "publisher", fabric->status.publisher) &&
			 uf_document_add_text(json, "engine", fabric->status.manager.engine) &&
			 move_member(json, status, "counts") &&
			 move_member(json, status, "unresolved"));
	cJSON_Delete(status);
}

/* Ethernet has no Fabric, and a subnet's may be gone before its devices are. */
static void put_other_fabric(struct survey *survey, const char *name)
{
	const struct uf_inventory *inventory = survey->inventory;
	bool ethernet = uf_same(name, UF_ETHERNET);
	bool stale = !ethernet || uf_strings_have(inventory->stale_fabrics, name);
	cJSON *json = cJSON_CreateObject();

	put_item(survey, json,
		 uf_document_add_text(json, "name", name) &&
			 uf_document_add_text(json, "kind", ethernet ? "ethernet" : "infiniband") &&
			 uf_document_add_text(json, "state",
					      stale ? "Stale" : uf_inventory_state(inventory)));
}

static void put_fabrics(struct survey *survey)
{
	UF_EACH (fabric, survey->inventory->fabrics)
		put_subnet(survey, fabric);
	UF_EACH (branch, survey->fabrics)
		if (!UF_FIND(survey->inventory->fabrics, (*branch)->name))
			put_other_fabric(survey, (*branch)->name);
}

static bool add_nics(cJSON *list, struct uf_nics nics, const char *role)
{
	UF_EACH (nic, nics) {
		cJSON *json = cJSON_CreateObject();

		if (!cJSON_AddItemToArray(list, json) ||
		    !uf_document_add_text(json, "name", uf_or(nic->name, "")) ||
		    !uf_document_add_text(json, "fabric", uf_or(nic->fabric, UF_ETHERNET)) ||
		    !uf_document_add_text(json, "role", role) ||
		    !uf_document_add_text(json, "state", state_name(nic->state)) ||
		    !uf_document_add_text(json, "guid", nic->guid) ||
		    !uf_document_add_text(json, "ipv4", nic->ipv4))
			return false;
	}
	return true;
}

static void put_host(struct survey *survey, const struct uf_host *host)
{
	const struct uf_inventory *inventory = survey->inventory;
	struct uf_arena *arena = &survey->arena;
	const char *detail = uf_host_detail(arena, inventory, host, 0);
	cJSON *json = cJSON_CreateObject(), *nics = NULL;

	put_item(survey, json,
		 uf_document_add_text(json, "name", host->meta.name) &&
			 uf_document_add_text(json, "node", host->verdict.node_name) &&
			 uf_document_add_text(json, "status",
					      uf_host_status(arena, inventory, host)) &&
			 cJSON_AddBoolToObject(json, "healthy", !uf_host_fault(&host->verdict)) &&
			 add_flag(json, "stale", uf_host_is_stale(inventory, host)) &&
			 uf_document_add_text(json, "detail", uf_or(detail, NULL)) &&
			 uf_document_add_text(json, "group", host->verdict.group) &&
			 uf_document_add_text(json, "domain",
					      survey->host_homes[host - inventory->hosts.items]) &&
			 add_flag(json, "storageHost", uf_storage_source(&host->facts)) &&
			 (nics = cJSON_AddArrayToObject(json, "nics")) &&
			 add_nics(nics, host->facts.compute, "compute") &&
			 add_nics(nics, host->facts.storage, "storage"));
}

static void put_hosts(struct survey *survey)
{
	struct uf_host_refs hosts = { 0 };

	UF_EACH (host, survey->inventory->hosts)
		UF_APPEND(&survey->arena, &hosts, host);
	UF_SORT(hosts, uf_host_refs_compare);
	UF_EACH (host, hosts)
		put_host(survey, *host);
}

/* The cabling takes the hooks' NICs to be current for as long as they are read. */
static bool is_stale_cable(const struct survey *survey, const struct uf_cable *cable)
{
	return cable->stale || uf_strings_have(survey->inventory->stale_fabrics, cable->fabric);
}

static void hear(struct survey *survey, const struct uf_cable *cable,
		 const struct uf_cabled_switch *device)
{
	if (!device || is_stale_cable(survey, cable))
		return;
	survey->hearsay[device->index].current = true;
	survey->hearsay[device->index].up |= cable->state == UF_UP;
}

/* That a switch with no live cable is dead is for the alarms to say. */
static bool add_hearsay(cJSON *json, struct hearsay hearsay)
{
	return uf_document_add_text(json, "state", hearsay.up ? "up" : NULL) &&
	       add_flag(json, "stale", !hearsay.current);
}

/* An Ethernet switch that does not answer gNMI, as with a wrong password, may well forward. */
static bool add_endpoint(const struct survey *survey, cJSON *json, const struct uf_switch *endpoint)
{
	const struct uf_switch_status *status = &endpoint->status;
	const struct uf_condition *connected = uf_condition_find(status->conditions, UF_CONNECTED);
	enum uf_truth answers = connected ? connected->status : UF_UNKNOWN;
	bool silent =
		answers != UF_TRUE && uf_same(uf_or(status->fabric, UF_ETHERNET), UF_ETHERNET);
	const char *state = answers == UF_TRUE		     ? "up"
			    : answers == UF_FALSE && !silent ? "down"
							     : NULL;

	return uf_document_add_text(json, "state", state) &&
	       add_flag(json, "stale",
			silent || uf_inventory_is_stale_switch(survey->inventory, endpoint) ||
				uf_condition_holds(status->conditions, UF_STALE)) &&
	       uf_document_add_text(json, "description", status->description) &&
	       uf_document_add_text(json, "resource", endpoint->meta.name);
}

static void put_switches(struct survey *survey)
{
	UF_EACH (cable, survey->cabling.cables) {
		hear(survey, *cable, (*cable)->a.at);
		hear(survey, *cable, (*cable)->b.at);
	}
	UF_EACH (each, survey->cabling.switches) {
		const struct uf_cabled_switch *device = *each;
		cJSON *json = cJSON_CreateObject();

		put_item(survey, json,
			 uf_document_add_text(json, "id", device->id) &&
				 uf_document_add_text(json, "name", device->name ?: device->id) &&
				 uf_document_add_text(json, "fabric", device->fabric) &&
				 (!device->tier ||
				  cJSON_AddNumberToObject(json, "tier", (double)device->tier)) &&
				 uf_document_add_text(json, "domain",
						      survey->switch_homes[device->index]) &&
				 (device->endpoint
					  ? add_endpoint(survey, json, device->endpoint)
					  : add_hearsay(json, survey->hearsay[device->index])));
	}
}

static void put_domains(struct survey *survey)
{
	UF_EACH (each, survey->domains) {
		const struct uf_branch *domain = *each, *parent = domain->parent;
		cJSON *json = cJSON_CreateObject();

		put_item(survey, json,
			 uf_document_add_text(json, "name", domain->name) &&
				 cJSON_AddNumberToObject(json, "tier", (double)domain->tier) &&
				 uf_document_add_text(json, "fabric", domain->fabric) &&
				 (parent->kind == UF_BRANCH_FABRIC ||
				  uf_document_add_text(json, "parent", parent->name)));
	}
}

static void put_links(struct survey *survey)
{
	UF_EACH (cable, survey->cabling.cables) {
		struct uf_cable link = **cable;

		link.stale = is_stale_cable(survey, &link);
		put_item(survey, uf_link_encode(&link), true);
	}
}

void uf_topology_write(struct uf_sheet *sheet, const struct uf_inventory *inventory)
{
	static const struct {
		const char *key;
		void (*put)(struct survey *survey);
	} lists[] = {
		{ "fabrics", put_fabrics }, { "hosts", put_hosts }, { "switches", put_switches },
		{ "domains", put_domains }, { "links", put_links },
	};
	struct survey survey = { .sheet = sheet, .inventory = inventory };
	const struct uf_cabling_input input = uf_inventory_cabling_input(inventory);
	struct uf_arena *arena = &survey.arena;

	survey.cabling = uf_cabling_build(arena, &input);
	survey.switch_homes = UF_NEW(arena, const char *, survey.cabling.switches.n);
	survey.hearsay = UF_NEW(arena, struct hearsay, survey.cabling.switches.n);
	survey.host_homes = UF_NEW(arena, const char *, inventory->hosts.n);
	if (!arena->failed)
		survey.fabrics = uf_outline_build(arena, inventory->hosts, inventory->groups,
						  &survey.cabling);
	UF_EACH (fabric, survey.fabrics)
		find_homes(&survey, (*fabric)->children);
	for (size_t i = 0; i < UF_COUNT(lists) && !arena->failed; i++) {
		uf_sheet_open_list(sheet, lists[i].key);
		lists[i].put(&survey);
		uf_sheet_close_list(sheet);
	}
	sheet->failed |= arena->failed;
	uf_cabling_clear(&survey.cabling);
	uf_arena_free(arena);
}

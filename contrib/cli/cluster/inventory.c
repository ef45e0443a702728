#include "contrib/cli/cluster/inventory.h"

#include <string.h>

#include "common/base/text.h"
#include "contrib/cli/terminal.h"
#include "contrib/cli/words.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/list.h"

static void delete_json(void *json)
{
	cJSON_Delete(json);
}

void uf_inventory_free(struct uf_inventory *inventory)
{
	uf_map_clear(&inventory->served, delete_json);
	uf_name_index_clear(&inventory->names);
	UF_EACH (view, inventory->views)
		uf_view_free(*view);
	UF_EACH (subnet, inventory->subnets)
		uf_subnet_free(*subnet);
	uf_guid_map_free(inventory->name_map);
}

struct uf_list *uf_inventory_list(struct uf_inventory *inventory, const struct uf_kind *kind)
{
	if (kind == &uf_host_kind)
		return (struct uf_list *)&inventory->hosts;
	if (kind == &uf_group_kind)
		return (struct uf_list *)&inventory->groups;
	if (kind == &uf_switch_kind)
		return (struct uf_list *)&inventory->switches;
	if (kind == &uf_alarm_kind)
		return (struct uf_list *)&inventory->alarms;
	return (struct uf_list *)&inventory->fabrics;
}

struct fetch {
	struct uf_arena *arena;
	const struct uf_kind *kind;
	struct uf_list *list;
	struct uf_map *served; /* NULL if the JSON is not kept. */
};

static int keep(struct uf_map *served, const char *name, const cJSON *item)
{
	cJSON *copy = cJSON_Duplicate(item, true);

	cJSON_DeleteItemFromObject(cJSON_GetObjectItem(copy, "metadata"), "managedFields");
	cJSON_Delete(uf_map_remove(served, name));
	if (copy && !uf_map_put(served, name, copy))
		return 0;
	cJSON_Delete(copy);
	return -ENOMEM;
}

static int take_item(void *context, const cJSON *item)
{
	struct fetch *fetch = context;
	struct uf_meta *meta = uf_list_push(fetch->arena, fetch->list, fetch->kind->schema->size);

	if (!meta)
		return -ENOMEM;
	uf_decode(fetch->arena, fetch->kind->schema, item, meta);
	meta->name = meta->name ?: "";
	if (fetch->list->n % 100 == 0)
		uf_progress("Reading %s: %zu", fetch->kind->plural, fetch->list->n);
	return fetch->served ? keep(fetch->served, meta->name, item) : 0;
}

int uf_inventory_fetch(struct uf_cli *cli, struct uf_inventory *inventory,
		       const struct uf_kind *kind, bool keep_json)
{
	struct fetch fetch = {
		.arena = &cli->arena,
		.kind = kind,
		.list = uf_inventory_list(inventory, kind),
		.served = keep_json ? &inventory->served : NULL,
	};
	int status = uf_cluster_connect(cli);

	if (status)
		return status;

	struct uf_listing listing = {
		.client = cli->client, .kind = kind, .on_item = take_item, .context = &fetch
	};

	uf_progress("Reading %s from %s", kind->plural, uf_client_server(cli->client));
	if (uf_listing_run(&listing, &cli->err) < 0)
		status = UF_EXIT_UNREACHABLE;
	uf_progress_end();
	uf_list_sort(fetch.list->items, fetch.list->n, kind->schema->size, uf_meta_compare);
	return cli->arena.failed ? uf_cli_no_memory(cli) : status;
}

int uf_inventory_fetch_all(struct uf_cli *cli, struct uf_inventory *inventory)
{
	static const struct uf_kind *const kinds[] = { &uf_fabric_kind, &uf_switch_kind,
						       &uf_host_kind, &uf_group_kind };
	int status = 0;

	for (size_t i = 0; i < UF_COUNT(kinds) && !status; i++)
		status = uf_inventory_fetch(cli, inventory, kinds[i], false);
	return status;
}

static int find_holder(struct uf_cli *cli, const struct uf_map *holders, const char *prefix,
		       const char *name, const char **holder)
{
	if (!holders)
		return uf_cluster_lease_holder(cli, prefix, name, holder);

	const struct uf_map_entry *entry =
		uf_map_find(holders, uf_sprintf(&cli->arena, "%s%s", prefix, name));

	*holder = entry ? entry->value : NULL;
	return entry ? 0 : uf_cli_fail(cli, UF_EXIT_UNREACHABLE, "the Leases cannot be read");
}

static int check_fabric(struct uf_cli *cli, struct uf_inventory *inventory,
			const struct uf_map *holders, const struct uf_fabric *fabric)
{
	const struct uf_condition *hold = uf_condition_find(fabric->status.conditions, UF_HELD);
	const char *name = fabric->meta.name, *publisher = NULL;

	if (hold && hold->status == UF_TRUE) {
		uf_log(UF_LOG_WARNING, "fabric %s is held, so its data is stale: %s", name,
		       uf_or(hold->message, "no reason is given"));
	} else {
		int status = find_holder(cli, holders, UF_FABRIC_LEASE_PREFIX, name, &publisher);

		if (status)
			return status;
		if (!publisher)
			uf_log(UF_LOG_WARNING,
			       "fabric %s is stale: no OpenSM plugin or 'import --scan --watch' is "
			       "publishing it",
			       name);
	}
	if (!publisher)
		uf_strings_add(&cli->arena, &inventory->stale_fabrics, name);
	return 0;
}

static int check_follower(struct uf_cli *cli, struct uf_inventory *inventory,
			  const struct uf_map *holders)
{
	const char *holder;
	bool needed = false;

	UF_EACH (device, inventory->switches)
		needed |= uf_is_gnmi_switch(device);
	if (!needed)
		return 0;

	int status = find_holder(cli, holders, "", UF_SWITCHES_NAME, &holder);

	inventory->switches_unfollowed = !holder;
	if (!status && !holder)
		uf_log(UF_LOG_WARNING,
		       "no hook is following the switches over gNMI: that takes a running "
		       "unifabric-lldpd-hook whose config has leader.eligible: true (nobody holds "
		       "the Lease %s/" UF_SWITCHES_NAME ")",
		       cli->namespace);
	return status;
}

void uf_inventory_check_holders(struct uf_cli *cli, struct uf_inventory *inventory,
				const struct uf_map *holders)
{
	const char *leader;
	int status = find_holder(cli, holders, "", UF_LEADER_NAME, &leader);

	inventory->leaderless = !status && !leader;
	if (inventory->leaderless)
		uf_log(UF_LOG_WARNING,
		       "no leader is alive, so health, groups, labels and alarms are not kept "
		       "current (nobody holds the Lease %s/" UF_LEADER_NAME ")",
		       cli->namespace);
	UF_EACH (fabric, inventory->fabrics)
		status = check_fabric(cli, inventory, holders, fabric) ?: status;
	status = check_follower(cli, inventory, holders) ?: status;
	if (status)
		uf_log(UF_LOG_WARNING, "cannot tell whether this is current: %s", cli->err.text);
}

void uf_inventory_check_leases(struct uf_cli *cli, struct uf_inventory *inventory)
{
	uf_inventory_check_holders(cli, inventory, NULL);
}

bool uf_inventory_is_stale_switch(const struct uf_inventory *inventory,
				  const struct uf_switch *device)
{
	return uf_is_gnmi_switch(device)
		       ? inventory->switches_unfollowed
		       : uf_strings_have(inventory->stale_fabrics, device->status.fabric);
}

bool uf_inventory_is_on_stale_fabric(const struct uf_inventory *inventory,
				     const struct uf_host *host)
{
	UF_EACH (source, host->facts.sources)
		if (uf_strings_have(inventory->stale_fabrics, source->name))
			return true;
	return false;
}

const struct uf_host *uf_inventory_find_host(struct uf_cli *cli, struct uf_inventory *inventory,
					     const char *name)
{
	const char *wanted = uf_object_name(&cli->arena, name), *match;
	const struct uf_host *found = wanted ? UF_FIND(inventory->hosts, wanted) : NULL;

	if (!wanted || found)
		return found;
	UF_EACH (host, inventory->hosts)
		if (uf_same(host->verdict.node_name, wanted))
			return host;
	if (!uf_map_count(&inventory->names.by_short_name))
		UF_EACH (host, inventory->hosts)
			cli->arena.failed |=
				uf_name_index_add(&inventory->names, host->meta.name) < 0;
	if (cli->arena.failed || uf_name_index_match(&inventory->names, wanted, &match) != 1)
		return NULL;
	return UF_FIND(inventory->hosts, match);
}

bool uf_switch_answers_to(const struct uf_switch *device, const char *name)
{
	const char *id = device->status.switch_id ?: "";
	uint64_t guid;

	return !strcasecmp(device->meta.name, name) ||
	       !strcasecmp(device->status.name ?: "", name) || !strcasecmp(id, name) ||
	       (uf_guid_parse(name, &guid) && uf_same(uf_guid_text(guid).text, id));
}

void uf_inventory_guess(struct uf_inventory *inventory, const struct uf_kind *kind,
			struct uf_guess *guess)
{
	const struct uf_list *list = uf_inventory_list(inventory, kind);

	for (size_t i = 0; i < list->n; i++) {
		const struct uf_meta *meta = (void *)((char *)list->items + i * kind->schema->size);

		if (kind == &uf_switch_kind)
			uf_guess_consider(guess, inventory->switches.items[i].status.name ?: "");
		uf_guess_consider(guess, meta->name);
	}
}

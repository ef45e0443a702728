/* The routes that sum up: the traffic map, and groups. */
#include "common/telemetry/answer.h"

enum { USUAL_TOP = 10, LONGEST_TOP = 100 };

static void put_spread(struct uf_answer *answer, cJSON *parent, const char *key,
		       const struct uf_spread *spread)
{
	if (!spread->n)
		return;

	cJSON *json = uf_put(answer, parent, key, cJSON_CreateObject());

	uf_put_figure(answer, json, "min", spread->least);
	uf_put_figure(answer, json, "avg", spread->sum / spread->n);
	uf_put_figure(answer, json, "max", spread->most);
}

static void put_usage(struct uf_answer *answer, cJSON *json, const struct uf_usage *usage,
		      bool both_ways)
{
	uf_put_number(answer, json, "ports", usage->ports);
	uf_put_number(answer, json, "read", usage->read);
	if (usage->read)
		uf_put_figure(answer, json, both_ways ? "transmitBytesPerSecond" : "bytesPerSecond",
			      usage->tx_rate);
	if (usage->read && both_ways)
		uf_put_figure(answer, json, "receiveBytesPerSecond", usage->rx_rate);
	put_spread(answer, json, "load", &usage->load);
	put_spread(answer, json, "congestion", &usage->congestion);
}

static void put_worst(struct uf_answer *answer, cJSON *parent, const char *key,
		      const struct uf_directory *directory, const struct uf_spread *spread)
{
	if (!spread->n || spread->most <= 0)
		return;

	const struct uf_link_end *port = &directory->ports.items[spread->worst_port];
	cJSON *json = uf_put(answer, parent, key, cJSON_CreateObject());

	uf_put_text(answer, json, "device", directory->devices.items[port->device].name);
	uf_put_text(answer, json, "port", port->name);
}

static void put_tiers(struct uf_answer *answer, cJSON *item, const struct uf_ledger *ledger)
{
	cJSON *tiers = uf_put(answer, item, "tiers", cJSON_CreateArray());

	for (enum uf_tier tier = 0; tier < UF_N_TIERS; tier++) {
		const struct uf_usage *usage = &ledger->tiers[tier];

		if (!usage->ports)
			continue;

		cJSON *json = uf_put(answer, tiers, NULL, cJSON_CreateObject());

		uf_put_text(answer, json, "tier", uf_tier_name(tier));
		put_usage(answer, json, usage, false);
		put_worst(answer, json, "busiest", &ledger->directory, &usage->load);
		put_worst(answer, json, "mostCongested", &ledger->directory, &usage->congestion);
	}
}

enum ranking { BY_BANDWIDTH, BY_CONGESTION, BY_ALARMS, N_RANKINGS };

static double figure_of(const struct uf_device *device, enum ranking ranking)
{
	if (ranking == BY_BANDWIDTH)
		return device->usage.tx_rate + device->usage.rx_rate;
	return ranking == BY_CONGESTION ? device->usage.congestion.most : (double)device->alarms;
}

static void put_device(struct uf_answer *answer, cJSON *list, const struct uf_device *device)
{
	cJSON *json = uf_put(answer, list, NULL, cJSON_CreateObject());

	uf_put_text(answer, json, "device", device->name);
	uf_put_text(answer, json, "id", device->id);
	uf_put_text(answer, json, "kind", uf_device_kind_name(device->kind));
	if (device->tier)
		uf_put_number(answer, json, "tier", device->tier);
	uf_put_number(answer, json, "alarms", (double)device->alarms);
	put_usage(answer, json, &device->usage, true);
}

static void put_tops(struct uf_answer *answer, cJSON *parent, const struct uf_ledger *ledger,
		     enum uf_peer_kind kind, size_t top)
{
	static const char *const names[N_RANKINGS] = { "bandwidth", "congestion", "alarms" };

	for (enum ranking ranking = 0; ranking < N_RANKINGS; ranking++) {
		cJSON *list = uf_put(answer, parent, names[ranking], cJSON_CreateArray());
		struct uf_ranks ranks = { 0 };

		UF_EACH (device, ledger->directory.devices)
			if (device->kind == kind && figure_of(device, ranking) > 0)
				UF_APPEND(&answer->arena, &ranks,
					  (struct uf_rank){
						  (float)figure_of(device, ranking),
						  device - ledger->directory.devices.items });
		UF_SORT(ranks, uf_rank_compare);
		ranks.n = MIN(ranks.n, top);
		UF_EACH (rank, ranks)
			put_device(answer, list, &ledger->directory.devices.items[rank->index]);
	}
}

static void put_state(struct uf_answer *answer, cJSON *item, const struct uf_ledger *ledger)
{
	const struct uf_census *census = &ledger->census;

	uf_put_freshness(answer, item, ledger);

	cJSON *ports = uf_put(answer, item, "ports", cJSON_CreateObject());

	uf_put_number(answer, ports, "total", census->up + census->down);
	uf_put_number(answer, ports, "up", census->up);
	uf_put_number(answer, ports, "read", census->read);
	uf_put_number(answer, ports, "stale", census->stale);
	uf_put_number(answer, ports, "saturated", census->saturated);
}

int uf_answer_traffic(struct uf_answer *answer)
{
	long top = USUAL_TOP;

	if (uf_answer_number(answer, "top", 0, LONGEST_TOP, &top) < 0)
		return -EINVAL;
	UF_EACH (ledger, answer->ledgers) {
		cJSON *item = uf_item_start(answer, *ledger);

		uf_ledger_summarize(*ledger, answer->request->now_ms);
		put_state(answer, item, *ledger);
		put_tiers(answer, item, *ledger);
		put_tops(answer, uf_put(answer, item, "servers", cJSON_CreateObject()), *ledger,
			 UF_PEER_HOST, top);
		put_tops(answer, uf_put(answer, item, "switches", cJSON_CreateObject()), *ledger,
			 UF_PEER_SWITCH, top);
		uf_item_finish(answer, item);
	}
	return 0;
}

static void write_group(struct uf_answer *answer, const struct uf_ledger *ledger,
			const struct uf_group_account *group)
{
	cJSON *item = uf_item_start(answer, ledger);

	uf_put_text(answer, item, "name", group->name);
	uf_put_number(answer, item, "devices", group->n_devices);

	cJSON *not_found = uf_put(answer, item, "notFound", cJSON_CreateArray());

	UF_EACH (entry, group->not_found)
		uf_put_text(answer, not_found, NULL, *entry);
	uf_put_number(answer, item, "notFoundCount", group->n_not_found);
	uf_put_number(answer, item, "alarms", (double)group->alarms);
	put_usage(answer, item, &group->usage, true);

	cJSON *totals = uf_put(answer, item, "totals", cJSON_CreateObject());

	for (enum uf_sum sum = 0; sum < UF_N_SUMS; sum++)
		uf_put_total(answer, totals, uf_sum_name(sum), group->sums[sum]);
	uf_item_finish(answer, item);
}

int uf_answer_groups(struct uf_answer *answer)
{
	const char *name = uf_answer_argument(answer, "group");
	int rc = uf_answer_check_choice(answer);

	if (rc < 0)
		return rc;
	UF_EACH (ledger, answer->ledgers) {
		uf_ledger_summarize(*ledger, answer->request->now_ms);
		UF_EACH (group, (*ledger)->groups)
			if (!name || uf_same(name, group->name))
				write_group(answer, *ledger, group);
	}
	return 0;
}

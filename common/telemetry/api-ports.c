/* The list of ports. */
#include <math.h>

#include "common/telemetry/answer.h"

enum { USUAL_PAGE = 100, LARGEST_PAGE = 1000 };

enum order { BY_NAME, BY_BANDWIDTH, BY_LOAD, BY_CONGESTION, BY_ERRORS, N_ORDERS };

int uf_rank_compare(const void *a, const void *b)
{
	const struct uf_rank *x = a, *y = b;

	return x->figure != y->figure ? UF_ORDER(y->figure, x->figure)
				      : UF_ORDER(x->index, y->index);
}

static double figure_of(const struct uf_ledger *ledger, const struct uf_link_end *port,
			enum order order, int64_t now_ms)
{
	if (order == BY_NAME || order == BY_ERRORS)
		return order == BY_NAME ? 0 : uf_port_errors_in_hour(ledger, port, now_ms);

	struct uf_gauges gauges = uf_port_gauges(ledger, port, now_ms);

	if (order == BY_BANDWIDTH)
		return gauges.tx_rate + gauges.rx_rate;
	return order == BY_LOAD ? gauges.load : gauges.congestion;
}

static void put_module(struct uf_answer *answer, cJSON *item, const struct uf_module *module)
{
	cJSON *json = uf_put(answer, item, "module", cJSON_CreateObject());
	cJSON *lanes = uf_put(answer, json, "lanes", cJSON_CreateArray());

	uf_put_figure(answer, json, "celsius", module->celsius);
	for (int i = 0; i < UF_MODULE_LANES; i++) {
		if (isnan(module->tx_watts[i]) && isnan(module->rx_watts[i]))
			continue;

		cJSON *lane = uf_put(answer, lanes, NULL, cJSON_CreateObject());

		uf_put_number(answer, lane, "lane", i + 1);
		uf_put_figure(answer, lane, "transmitWatts", module->tx_watts[i]);
		uf_put_figure(answer, lane, "receiveWatts", module->rx_watts[i]);
	}
}

static void put_counters(struct uf_answer *answer, cJSON *item, const struct uf_account *account)
{
	cJSON *counters = uf_put(answer, item, "counters", cJSON_CreateObject());
	cJSON *saturated =
		account->saturated ? uf_put(answer, item, "saturated", cJSON_CreateArray()) : NULL;

	UF_EACH_COUNTER (counter, account->given | account->moved)
		uf_put_total(answer, counters, uf_counter_name(counter),
			     uf_account_total(account, UF_COUNTER_BIT(counter)));
	UF_EACH_COUNTER (counter, account->saturated)
		uf_put_text(answer, saturated, NULL, uf_counter_name(counter));
}

static void write_port(struct uf_answer *answer, const struct uf_ledger *ledger,
		       const struct uf_link_end *port)
{
	int64_t now_ms = answer->request->now_ms;
	const struct uf_device *devices = ledger->directory.devices.items;
	const struct uf_account *account = port->account;
	const struct uf_account *read = account && account->given
						? account
						: uf_port_origin(ledger, port, UF_TX_BYTES).account;
	const struct uf_module *module = uf_port_module(ledger, port, now_ms);
	struct uf_gauges gauges = uf_port_gauges(ledger, port, now_ms);
	cJSON *item = uf_item_start(answer, ledger);

	uf_put_text(answer, item, "device", devices[port->device].name);
	uf_put_text(answer, item, "id", devices[port->device].id);
	uf_put_text(answer, item, "port", port->name);
	if (port->peer_device != UF_NO_DEVICE)
		uf_put_text(answer, item, "peerDevice", devices[port->peer_device].name);
	uf_put_text(answer, item, "peerPort", port->peer_port);
	uf_put_text(answer, item, "tier", uf_tier_name(port->tier));
	uf_put(answer, item, "up", cJSON_CreateBool(port->up));
	if (port->lanes)
		uf_put_number(answer, item, "lanes", port->lanes);
	if (port->megabits)
		uf_put_number(answer, item, "speedBytesPerSecond",
			      uf_bytes_per_second(port->megabits));
	if (port->mirrored)
		uf_put(answer, item, "mirrored", cJSON_CreateTrue());
	if (read)
		uf_put_number(answer, item, "ageSeconds",
			      (double)MAX(now_ms - read->read_ms, 0) / UF_SECOND);
	uf_put(answer, item, "stale", cJSON_CreateBool(!gauges.current));
	uf_put_figure(answer, item, "transmitBytesPerSecond", gauges.tx_rate);
	uf_put_figure(answer, item, "receiveBytesPerSecond", gauges.rx_rate);
	uf_put_figure(answer, item, "load", gauges.load);
	uf_put_figure(answer, item, "congestion", gauges.congestion);
	uf_put_number(answer, item, "errorsLastHour", uf_port_errors_in_hour(ledger, port, now_ms));
	if (account && account->given | account->moved)
		put_counters(answer, item, account);
	if (module)
		put_module(answer, item, module);
	uf_item_finish(answer, item);
}

static struct uf_ranks rank_ports(struct uf_answer *answer, const struct uf_ledger *ledger,
				  enum order order)
{
	struct uf_choice choice = uf_answer_choice(answer, ledger);
	struct uf_ranks ranks = { 0 };

	UF_RESERVE(&answer->arena, &ranks, choice.end - choice.first);
	for (size_t i = choice.first; i < choice.end; i++) {
		if (!uf_is_chosen(&choice, ledger, i))
			continue;

		double figure = figure_of(ledger, &ledger->directory.ports.items[i], order,
					  answer->request->now_ms);

		UF_APPEND(&answer->arena, &ranks,
			  (struct uf_rank){ isnan(figure) ? -1 : (float)figure, i });
	}
	UF_SORT(ranks, uf_rank_compare);
	return ranks;
}

int uf_answer_ports(struct uf_answer *answer)
{
	static const char *const orders[N_ORDERS] = { "name", "bandwidth", "load", "congestion",
						      "errors" };
	const char *sort = uf_or(uf_answer_argument(answer, "sort"), orders[BY_NAME]);
	long limit = USUAL_PAGE, offset = 0;
	enum order order = 0;

	while (order < N_ORDERS && !uf_same(orders[order], sort))
		order++;
	if (order == N_ORDERS)
		return uf_fail(&answer->err, -EINVAL,
			       "sort: expected name, bandwidth, load, congestion or errors");
	if (uf_answer_number(answer, "limit", 0, LARGEST_PAGE, &limit) < 0 ||
	    uf_answer_number(answer, "offset", 0, INT32_MAX, &offset) < 0)
		return -EINVAL;

	int rc = uf_answer_check_choice(answer);

	if (rc < 0)
		return rc;
	answer->total = 0;
	UF_EACH (ledger, answer->ledgers) {
		struct uf_ranks ranks = rank_ports(answer, *ledger, order);

		UF_EACH (rank, ranks)
			if (answer->total++ >= offset && answer->n_items < (size_t)limit)
				write_port(answer, *ledger,
					   &(*ledger)->directory.ports.items[rank->index]);
	}
	return 0;
}

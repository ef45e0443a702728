/* The last hour of one figure, over any choice of ports. */
#include <math.h>

#include "common/telemetry/answer.h"

enum figure { RATE, LOAD, CONGESTION };

struct chart {
	enum figure figure;
	uint32_t counters; /* For a rate, those that add up to it. */
	const struct uf_ledger *ledger;
	int64_t first_step;
	uint32_t ports, known[UF_MOST_STEPS];
	double sums[UF_MOST_STEPS], most[UF_MOST_STEPS];
	bool incomplete;
};

/* Adds the rate in each step to 'rates', in which NAN is not known. */
static void add_rates(struct chart *chart, struct uf_origin origin, double *rates)
{
	const struct uf_history *history = &chart->ledger->history;
	const struct uf_account *account = origin.account;

	if (!account || !(account->timed & UF_COUNTER_BIT(origin.counter)))
		return;

	int64_t last_ms = uf_account_read_ms(account, origin.counter);
	bool moved = account->moved & UF_COUNTER_BIT(origin.counter);

	if (origin.counter == UF_LINK_DOWNS)
		last_ms = MAX(last_ms, account->counted_ms);
	chart->incomplete |= account->lacks_history;
	for (int64_t i = 0; i < history->steps; i++) {
		int64_t step = chart->first_step + i, start_ms = step * history->step_ms;
		int64_t read_ms = MIN(start_ms + history->step_ms, last_ms) -
				  MAX(start_ms, account->first_ms);

		if (read_ms <= 0)
			continue;
		if (isnan(rates[i]))
			rates[i] = 0;
		if (moved)
			rates[i] +=
				(double)uf_account_history(account, history, origin.counter, step) *
				UF_SECOND / (double)read_ms;
	}
}

static void add_port(struct chart *chart, const struct uf_link_end *port)
{
	uint32_t counters = chart->counters;
	double rates[UF_MOST_STEPS], scale = 1;

	if (chart->figure == LOAD) {
		counters = UF_COUNTER_BIT(UF_TX_BYTES);
		scale = port->megabits ? 1 / uf_bytes_per_second(port->megabits) : NAN;
	} else if (chart->figure == CONGESTION) {
		enum uf_counter waits = uf_port_wait_counter(chart->ledger, port);

		counters = UF_COUNTER_BIT(waits) & UF_ALL_COUNTERS;
		scale = uf_wait_seconds(waits, port->megabits);
	}
	for (int i = 0; i < UF_MOST_STEPS; i++)
		rates[i] = NAN;
	UF_EACH_COUNTER (counter, counters)
		add_rates(chart, uf_port_origin(chart->ledger, port, counter), rates);

	chart->ports++;
	for (int64_t i = 0; i < chart->ledger->history.steps; i++) {
		double value = rates[i] * scale;

		if (isnan(value))
			continue;
		if (chart->figure != RATE)
			value = MIN(value, 1);
		chart->known[i]++;
		chart->sums[i] += value;
		chart->most[i] = MAX(chart->most[i], value);
	}
}

static void write_chart(struct uf_answer *answer, const struct chart *chart, const char *name)
{
	const struct uf_history *history = &chart->ledger->history;
	int64_t start_ms = chart->first_step * history->step_ms + answer->request->wall_ms -
			   answer->request->now_ms;
	int64_t start_s = start_ms / UF_SECOND;
	cJSON *item = uf_item_start(answer, chart->ledger);

	uf_put_text(answer, item, "counter", name);
	uf_put_number(answer, item, "ports", chart->ports);
	uf_put_number(answer, item, "start", (double)start_s);
	uf_put_number(answer, item, "stepSeconds", (double)history->step_ms / UF_SECOND);
	if (chart->incomplete)
		uf_put(answer, item, "incomplete", cJSON_CreateTrue());

	cJSON *values = uf_put(answer, item, "values", cJSON_CreateArray());
	cJSON *most =
		chart->figure == RATE ? NULL : uf_put(answer, item, "max", cJSON_CreateArray());

	for (int64_t i = 0; i < history->steps; i++) {
		uint32_t known = chart->known[i];

		uf_put_figure(answer, values, NULL,
			      known ? chart->sums[i] / (most ? known : 1) : NAN);
		if (most)
			uf_put_figure(answer, most, NULL, known ? chart->most[i] : NAN);
	}
	uf_item_finish(answer, item);
}

static bool parse_figure(const char *name, struct chart *chart)
{
	chart->figure = uf_same(name, "load")	      ? LOAD
			: uf_same(name, "congestion") ? CONGESTION
						      : RATE;
	chart->counters = UF_COUNTER_BIT(uf_counter_named(name)) & UF_ALL_COUNTERS;
	for (enum uf_sum sum = 0; sum < UF_N_SUMS; sum++)
		if (uf_same(name, uf_sum_name(sum)))
			chart->counters = uf_sum_counters(sum);
	return chart->figure != RATE || chart->counters;
}

int uf_answer_history(struct uf_answer *answer)
{
	const char *name = uf_answer_argument(answer, "counter");
	struct chart blank = { 0 };

	if (!parse_figure(name, &blank))
		return uf_fail(&answer->err, -EINVAL,
			       "counter: expected load, congestion, errors, discards or a counter "
			       "such as transmit_bytes");

	int rc = uf_answer_check_choice(answer);

	if (rc < 0)
		return rc;
	UF_EACH (ledger, answer->ledgers) {
		const struct uf_history *history = &(*ledger)->history;
		struct uf_choice choice = uf_answer_choice(answer, *ledger);
		struct chart chart = blank;

		chart.ledger = *ledger;
		chart.first_step = answer->request->now_ms / history->step_ms - history->steps + 1;
		for (size_t i = choice.first; i < choice.end; i++)
			if (uf_is_chosen(&choice, *ledger, i))
				add_port(&chart, &(*ledger)->directory.ports.items[i]);
		if (chart.ports)
			write_chart(answer, &chart, name);
	}
	return 0;
}

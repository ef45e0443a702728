/* A few figures of every port, in rows. The ledger is locked meanwhile, so they are written as text
 * straight away: a tree of JSON would take ten times as long. */
#include <inttypes.h>
#include <math.h>

#include "common/telemetry/answer.h"

enum { WHOLE = 10000 };

static void write_count(FILE *out, double count)
{
	if (count >= 0 && count < 1e19)
		fprintf(out, ",%" PRIu64, (uint64_t)(count + 0.5));
	else
		fputs(",null", out);
}

/* To four decimals, and whatever the locale. */
static void write_share(FILE *out, double share)
{
	int parts = isnan(share) ? 0 : (int)(share * WHOLE + 0.5);

	if (parts % WHOLE)
		fprintf(out, ",0.%04d", parts);
	else
		write_count(out, share);
}

static void write_row(struct uf_answer *answer, const struct uf_ledger *ledger,
		      const struct uf_link_end *port)
{
	int64_t now_ms = answer->request->now_ms;
	struct uf_gauges gauges = uf_port_gauges(ledger, port, now_ms);

	uf_answer_print(answer, "[", cJSON_CreateStringReference(uf_or(port->name, "")));
	write_share(answer->body, gauges.load);
	write_share(answer->body, gauges.congestion);
	write_count(answer->body, uf_port_errors_in_hour(ledger, port, now_ms));
	write_count(answer->body, gauges.tx_rate);
	write_count(answer->body, gauges.rx_rate);
	fputc(']', answer->body);
}

static void write_devices(struct uf_answer *answer, const struct uf_ledger *ledger)
{
	const struct uf_directory *directory = &ledger->directory;
	struct uf_choice choice = uf_answer_choice(answer, ledger);
	uint32_t device = UF_NO_DEVICE;

	fputs(",\"devices\":[", answer->body);
	for (size_t i = choice.first; i < choice.end; i++) {
		const struct uf_link_end *port = &directory->ports.items[i];

		if (!uf_is_chosen(&choice, ledger, i))
			continue;
		if (port->device != device)
			uf_answer_print(answer,
					device == UF_NO_DEVICE ? "{\"device\":"
							       : "]},\n{\"device\":",
					cJSON_CreateStringReference(
						directory->devices.items[port->device].name));
		fputs(port->device != device ? ",\"ports\":[" : ",", answer->body);
		device = port->device;
		write_row(answer, ledger, port);
	}
	fputs(device == UF_NO_DEVICE ? "]}" : "]}]}", answer->body);
}

int uf_answer_loads(struct uf_answer *answer)
{
	int rc = uf_answer_check_choice(answer);

	if (rc < 0)
		return rc;
	UF_EACH (ledger, answer->ledgers) {
		cJSON *item = uf_item_start(answer, *ledger);

		uf_ledger_summarize(*ledger, answer->request->now_ms);
		uf_put_freshness(answer, item, *ledger);
		uf_item_leave_open(answer, item);
		write_devices(answer, *ledger);
	}
	return 0;
}

#include "common/machine/statistics.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/infiniband/counters.h"

static const char *const rdma_files[UF_N_COUNTERS] = {
	[UF_TX_BYTES] = "port_xmit_data",
	[UF_RX_BYTES] = "port_rcv_data",
	[UF_TX_PACKETS] = "port_xmit_packets",
	[UF_RX_PACKETS] = "port_rcv_packets",
	[UF_TX_WAIT_TICKS] = "port_xmit_wait",
	[UF_LINK_DOWNS] = "link_downed",
	[UF_LINK_RECOVERIES] = "link_error_recovery",
	[UF_SYMBOL_ERRORS] = "symbol_error",
	[UF_RX_ERRORS] = "port_rcv_errors",
	[UF_TX_DISCARDS] = "port_xmit_discards",
	[UF_RX_REMOTE_ERRORS] = "port_rcv_remote_physical_errors",
	[UF_RX_RELAY_ERRORS] = "port_rcv_switch_relay_errors",
	[UF_RX_CONSTRAINT_ERRORS] = "port_rcv_constraint_errors",
	[UF_TX_CONSTRAINT_ERRORS] = "port_xmit_constraint_errors",
	[UF_INTEGRITY_ERRORS] = "local_link_integrity_errors",
	[UF_BUFFER_OVERRUNS] = "excessive_buffer_overrun_errors",
	[UF_VL15_DROPS] = "VL15_dropped",
};

/* The names for the wire are those of mlx5. */
static const struct {
	enum uf_counter counter;
	const char *wire, *netdev;
} nic_counters[] = {
	{ UF_TX_BYTES, "tx_bytes_phy", "tx_bytes" },
	{ UF_RX_BYTES, UF_WIRE_BYTES, "rx_bytes" },
	{ UF_TX_PACKETS, "tx_packets_phy", "tx_packets" },
	{ UF_RX_PACKETS, "rx_packets_phy", "rx_packets" },
	{ UF_TX_PAUSES, "tx_pause_ctrl_phy", NULL },
	{ UF_RX_PAUSES, "rx_pause_ctrl_phy", NULL },
	{ UF_SYMBOL_ERRORS, "rx_symbol_err_phy", NULL },
	{ UF_RX_ERRORS, "rx_crc_errors_phy", "rx_errors" },
	{ UF_TX_ERRORS, "tx_errors_phy", "tx_errors" },
	{ UF_RX_DISCARDS, "rx_discards_phy", "rx_missed_errors" },
	{ UF_TX_DISCARDS, "tx_discards_phy", "tx_dropped" },
};

/* As in rx_prio3_pause and rx_global_pause. */
static const struct {
	const char *before, *after;
} priority_counters[UF_N_PRIORITY_COUNTERS] = {
	[UF_PRIORITY_TX_PAUSES] = { "tx_", "_pause" },
	[UF_PRIORITY_RX_PAUSES] = { "rx_", "_pause" },
	[UF_PRIORITY_TX_PAUSED_US] = { "tx_", "_pause_duration" },
	[UF_PRIORITY_RX_PAUSED_US] = { "rx_", "_pause_duration" },
	[UF_PRIORITY_RX_DISCARDS] = { "rx_", "_discards" },
	[UF_PRIORITY_RX_MARKS] = { "rx_", "_marked" },
	[UF_PRIORITY_TX_BYTES] = { "tx_", "_bytes" },
	[UF_PRIORITY_RX_BYTES] = { "rx_", "_bytes" },
};

const struct uf_statistic *uf_statistic_find(struct uf_statistics statistics, const char *name)
{
	UF_EACH (statistic, statistics)
		if (name && uf_same(statistic->name, name))
			return statistic;
	return NULL;
}

bool uf_statistic_parse(const char *text, uint64_t *value)
{
	if (!uf_or(text, NULL) || text[strspn(text, "0123456789")])
		return false;
	errno = 0;
	*value = strtoull(text, NULL, 10);
	return !errno;
}

enum uf_counter uf_rdma_counter_named(const char *file)
{
	enum uf_counter counter = 0;

	while (counter < UF_N_COUNTERS &&
	       !(rdma_files[counter] && uf_same(rdma_files[counter], file)))
		counter++;
	return counter;
}

const char *uf_rdma_counter_file(enum uf_counter counter)
{
	return rdma_files[counter];
}

/* A file does not say how wide it is. A wide counter is hardly ever read at a narrow maximum. */
struct uf_reading uf_rdma_reading(struct uf_statistics counters)
{
	struct uf_reading reading = { 0 };

	UF_EACH (file, counters) {
		enum uf_counter counter = uf_rdma_counter_named(file->name);

		if (counter < UF_N_COUNTERS)
			uf_ib_counter_set(&reading, counter, file->value,
					  uf_ib_counter_bits(counter));
	}
	return reading;
}

bool uf_priority_count_of(const struct uf_statistic *statistic, struct uf_priority_count *count)
{
	for (enum uf_priority_counter counter = 0; counter < UF_N_PRIORITY_COUNTERS; counter++) {
		const char *middle = uf_after(statistic->name, priority_counters[counter].before);
		const char *digit = uf_after(middle, "prio"), *rest = uf_after(middle, "global");
		unsigned priority = UF_ALL_PRIORITIES;

		if (digit && *digit >= '0' && *digit < '0' + UF_PRIORITIES) {
			priority = (unsigned)(*digit - '0');
			rest = digit + 1;
		}
		if (uf_same(rest, priority_counters[counter].after)) {
			*count = (struct uf_priority_count){ counter, priority, statistic->value };
			return true;
		}
	}
	return false;
}

bool uf_nic_statistic_matters(const char *name)
{
	struct uf_priority_count count;

	/* Nearly all are a queue's, such as rx12_bytes and ch3_poll. */
	if (!uf_after(name, "rx_") && !uf_after(name, "tx_"))
		return false;
	for (size_t i = 0; i < UF_COUNT(nic_counters); i++)
		if (uf_same(name, nic_counters[i].wire))
			return true;
	return uf_same(name, UF_PAUSE_STORMS) ||
	       uf_priority_count_of(&(struct uf_statistic){ .name = name }, &count);
}

/* Two priorities that are held back together count twice. RoCE seldom has more than one. */
static void add_pause_time(struct uf_reading *reading, struct uf_statistics ethtool)
{
	struct uf_priority_count count;

	UF_EACH (statistic, ethtool)
		if (uf_priority_count_of(statistic, &count) &&
		    count.counter == UF_PRIORITY_RX_PAUSED_US)
			uf_reading_set(reading, UF_RX_PAUSED_US,
				       reading->values[UF_RX_PAUSED_US] + count.value);
}

struct uf_reading uf_nic_reading(struct uf_statistics ethtool, struct uf_statistics netdev,
				 const struct uf_reading *rdma)
{
	struct uf_reading reading = { 0 };

	for (size_t i = 0; i < UF_COUNT(nic_counters); i++) {
		enum uf_counter counter = nic_counters[i].counter;
		const struct uf_statistic *wire = uf_statistic_find(ethtool, nic_counters[i].wire);
		const struct uf_statistic *own = uf_statistic_find(netdev, nic_counters[i].netdev);

		/* Half a sum would look like a reset, and the next whole one like a burst. */
		if (wire)
			uf_reading_set(&reading, counter, wire->value);
		else if (own && (!rdma || counter > UF_RX_PACKETS))
			uf_reading_set(&reading, counter, own->value);
		else if (own && (rdma->given & UF_COUNTER_BIT(counter)))
			uf_reading_set(&reading, counter, own->value + rdma->values[counter]);
	}
	add_pause_time(&reading, ethtool);
	return reading;
}

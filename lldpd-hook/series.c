#include "lldpd-hook/series.h"

#include <string.h>

#include "common/base/text.h"
#include "common/metrics/exposition.h"

enum { N_TRAFFIC = UF_RX_PACKETS + 1, LABEL_LIMIT = 10 };

static const struct uf_metric nic_up = { "unifabric_nic_up",
					 "Whether an Ethernet NIC that can do RDMA has carrier." };

static const struct uf_metric priority_metrics[UF_N_PRIORITY_COUNTERS] = {
	[UF_PRIORITY_TX_PAUSES] = { "unifabric_nic_transmit_pause_frames_total",
				    "Pause frames that the NIC sent, by priority." },
	[UF_PRIORITY_RX_PAUSES] = { "unifabric_nic_receive_pause_frames_total",
				    "Pause frames that the NIC received, by priority." },
	[UF_PRIORITY_TX_PAUSED_US] = { "unifabric_nic_transmit_pause_seconds_total",
				       "How long the NIC held its switch back, by priority." },
	[UF_PRIORITY_RX_PAUSED_US] = { "unifabric_nic_receive_pause_seconds_total",
				       "How long the switch held the NIC back, by priority." },
	[UF_PRIORITY_RX_DISCARDS] = { "unifabric_nic_receive_discards_total",
				      "Packets that the NIC had no buffer for, by priority." },
	[UF_PRIORITY_RX_MARKS] = { "unifabric_nic_receive_ecn_marks_total",
				   "Packets that the NIC marked as congested, by priority." },
	[UF_PRIORITY_TX_BYTES] = { "unifabric_nic_transmit_bytes_total",
				   "Bytes that the NIC sent, by priority." },
	[UF_PRIORITY_RX_BYTES] = { "unifabric_nic_receive_bytes_total",
				   "Bytes that the NIC received, by priority." },
};
static const struct uf_metric pause_storms = {
	"unifabric_nic_pause_storms_total",
	"Times that the NIC stalled so long that it gave up pausing."
};

static const struct uf_metric rdma_traffic[N_TRAFFIC] = {
	[UF_TX_BYTES] = { "unifabric_rdma_transmit_bytes_total", "Bytes that an RDMA port sent." },
	[UF_RX_BYTES] = { "unifabric_rdma_receive_bytes_total",
			  "Bytes that an RDMA port received." },
	[UF_TX_PACKETS] = { "unifabric_rdma_transmit_packets_total",
			    "Packets that an RDMA port sent." },
	[UF_RX_PACKETS] = { "unifabric_rdma_receive_packets_total",
			    "Packets that an RDMA port received." },
};
static const struct uf_metric port_events = {
	"unifabric_rdma_port_events_total", "The other files in an RDMA port's counters folder."
};
static const struct uf_metric driver_events = { "unifabric_rdma_driver_events_total",
						"The files in an RDMA port's hw_counters folder." };
static const struct uf_metric saturated = {
	"unifabric_rdma_saturated", "A counter that is at its maximum, and counts no more."
};
static const struct uf_metric queue_pairs = { "unifabric_rdma_queue_pairs",
					      "Queue pairs on an RDMA device, by who holds them." };

static const struct uf_metric function_traffic[N_TRAFFIC] = {
	[UF_TX_BYTES] = { "unifabric_vf_transmit_bytes_total",
			  "Bytes that a virtual function sent by RDMA." },
	[UF_RX_BYTES] = { "unifabric_vf_receive_bytes_total",
			  "Bytes that a virtual function received by RDMA." },
	[UF_TX_PACKETS] = { "unifabric_vf_transmit_packets_total",
			    "Packets that a virtual function sent by RDMA." },
	[UF_RX_PACKETS] = { "unifabric_vf_receive_packets_total",
			    "Packets that a virtual function received by RDMA." },
};

struct labels {
	struct uf_metric_label items[LABEL_LIMIT];
	size_t n;
};

struct page {
	FILE *out;
	const struct uf_roster *roster;
	const struct uf_sample *sample;
	enum uf_detail detail;
	struct labels *ports; /* One for each of the roster's. */
	const struct uf_metric *described;
};

static struct labels with(struct labels labels, const char *name, const char *value)
{
	labels.items[labels.n++] = (struct uf_metric_label){ name, value };
	return labels;
}

static struct labels with_pod(struct labels labels, const struct uf_workload *workload)
{
	labels = with(labels, "pod_uid", workload->pod_uid);
	labels = with(labels, "pod_namespace", workload->pod_namespace);
	return with(labels, "pod_name", workload->pod_name);
}

static struct labels place(const char *nic, const char *device, const char *role,
			   const char *switch_name, const char *switch_port)
{
	return (struct labels){ { { "nic", nic },
				  { "rdma_device", device },
				  { "role", role },
				  { "switch", switch_name },
				  { "switch_port", switch_port } },
				5 };
}

static const char *switch_of(const struct uf_roster_nic *nic)
{
	return uf_or(nic->neighbor.hostname, nic->neighbor.switch_id);
}

static struct labels nic_labels(const struct uf_roster_nic *nic)
{
	return place(nic->name, nic->rdma_device, nic->role, switch_of(nic), nic->neighbor.port);
}

/* A bond's port is counted once, so its labels list all the members. */
static struct labels port_labels(struct uf_arena *arena, const struct uf_roster *roster,
				 const struct uf_roster_port *port)
{
	struct uf_strings switches = { 0 }, ports = { 0 };

	UF_EACH (name, port->nics) {
		const struct uf_roster_nic *nic = uf_roster_nic(roster, *name);

		uf_strings_add(arena, &switches, nic ? switch_of(nic) : NULL);
		uf_strings_add(arena, &ports, nic ? nic->neighbor.port : NULL);
	}
	return place(uf_or(uf_strings_join(arena, port->nics, ","), port->name), port->device,
		     port->role, uf_strings_join(arena, switches, ","),
		     uf_strings_join(arena, ports, ","));
}

static void describe(struct page *page, const struct uf_metric *metric)
{
	if (page->described != metric)
		uf_metric_describe(page->out, metric);
	page->described = metric;
}

static void put(struct page *page, const struct uf_metric *metric, struct labels labels,
		uint64_t value)
{
	describe(page, metric);
	uf_metric_sample(page->out, metric, labels.items, labels.n, value);
}

static void put_priority(struct page *page, const struct uf_roster_nic *nic,
			 struct uf_priority_count count)
{
	static const char *const names[] = { "0", "1", "2", "3", "4", "5", "6", "7", "all" };
	const struct uf_metric *metric = &priority_metrics[count.counter];
	struct labels labels = with(nic_labels(nic), "priority", names[count.priority]);

	switch (count.counter) {
	case UF_PRIORITY_TX_PAUSED_US:
	case UF_PRIORITY_RX_PAUSED_US:
		describe(page, metric);
		uf_metric_sample_real(page->out, metric, labels.items, labels.n,
				      (double)count.value / 1e6);
		break;
	default:
		put(page, metric, labels, count.value);
	}
}

/* A bit for each priority that can be paused, or has carried or lost anything. */
static unsigned priorities_in_use(struct uf_statistics ethtool)
{
	struct uf_priority_count count;
	unsigned used = 0;

	UF_EACH (statistic, ethtool)
		if (uf_priority_count_of(statistic, &count) &&
		    (count.value || count.counter <= UF_PRIORITY_RX_PAUSES))
			used |= 1U << count.priority;
	return used;
}

static void write_priorities(struct page *page, enum uf_priority_counter counter)
{
	UF_EACH (sampled, page->sample->nics) {
		const struct uf_roster_nic *nic = uf_roster_nic(page->roster, sampled->name);
		unsigned shown =
			page->detail == UF_DETAIL_FULL ? ~0U : priorities_in_use(sampled->ethtool);
		struct uf_priority_count count;

		UF_EACH (statistic, sampled->ethtool)
			if (nic && uf_priority_count_of(statistic, &count) &&
			    count.counter == counter && (shown & 1U << count.priority))
				put_priority(page, nic, count);
	}
}

static void write_nics(struct page *page)
{
	for (enum uf_priority_counter counter = 0; counter < UF_N_PRIORITY_COUNTERS; counter++)
		write_priorities(page, counter);
	UF_EACH (sampled, page->sample->nics) {
		const struct uf_roster_nic *nic = uf_roster_nic(page->roster, sampled->name);
		const struct uf_statistic *storms =
			uf_statistic_find(sampled->ethtool, UF_PAUSE_STORMS);

		if (nic && storms)
			put(page, &pause_storms, nic_labels(nic), storms->value);
	}
}

/* Returns NULL if the roster has no such port. */
static const struct labels *labels_of(const struct page *page, const char *port)
{
	for (size_t i = 0; i < page->roster->ports.n; i++)
		if (uf_same(page->roster->ports.items[i].name, port))
			return &page->ports[i];
	return NULL;
}

static void write_traffic(struct page *page, enum uf_counter counter)
{
	UF_EACH (port, page->sample->ports) {
		const struct labels *labels = labels_of(page, port->name);
		struct uf_reading reading = uf_rdma_reading(port->counters);

		if (labels && (reading.given & UF_COUNTER_BIT(counter)))
			put(page, &rdma_traffic[counter], *labels, reading.values[counter]);
	}
}

static void write_files(struct page *page, const struct uf_metric *metric)
{
	UF_EACH (port, page->sample->ports) {
		const struct labels *labels = labels_of(page, port->name);
		bool driver = metric == &driver_events;

		UF_EACH (file, driver ? port->hw_counters : port->counters)
			if (labels && (driver || uf_rdma_counter_named(file->name) > UF_RX_PACKETS))
				put(page, metric, with(*labels, "counter", file->name),
				    file->value);
	}
}

static void write_saturated(struct page *page)
{
	UF_EACH (port, page->sample->ports) {
		const struct labels *labels = labels_of(page, port->name);
		uint32_t stuck = uf_rdma_reading(port->counters).saturated;

		for (enum uf_counter counter = 0; labels && counter < UF_N_COUNTERS; counter++)
			if (stuck & UF_COUNTER_BIT(counter))
				put(page, &saturated,
				    with(*labels, "counter", uf_rdma_counter_file(counter)), 1);
	}
}

static void write_queue_pairs(struct page *page)
{
	static const char *const kinds[] = { [UF_HOLDER_PROCESS] = "process",
					     [UF_HOLDER_KERNEL] = "kernel",
					     [UF_HOLDER_HIDDEN] = "hidden",
					     [UF_HOLDER_OTHER] = "other" };

	UF_EACH (device, page->sample->devices) {
		UF_EACH (holder, device->holders) {
			struct labels labels = { { { "rdma_device", device->device },
						   { "role", device->role },
						   { "holder", kinds[holder->kind] },
						   { "command", holder->command },
						   { "slurm_job", holder->workload.slurm_job } },
						 5 };

			put(page, &queue_pairs, with_pod(labels, &holder->workload),
			    holder->queue_pairs);
		}
	}
}

/* A function's traffic is a pod's only if no other pod has queue pairs on it. */
static struct uf_workload owner_of(const struct uf_device_sample *device)
{
	struct uf_workload owner = { 0 };

	for (size_t i = 0; device && i < device->holders.n; i++) {
		const struct uf_workload *workload = &device->holders.items[i].workload;

		if (owner.pod_uid && workload->pod_uid &&
		    !uf_same(owner.pod_uid, workload->pod_uid))
			return (struct uf_workload){ 0 };
		if (workload->pod_uid)
			owner = *workload;
	}
	return owner;
}

static void write_functions(struct page *page, enum uf_counter counter)
{
	UF_EACH (function, page->sample->functions) {
		const struct labels *below = labels_of(page, function->port);

		if (!below || !(function->traffic.given & UF_COUNTER_BIT(counter)))
			continue;

		struct uf_workload owner =
			owner_of(uf_sample_device(page->sample, function->device));
		struct labels labels = with(with(*below, "vf", function->device), "pci_address",
					    function->pci_address);

		put(page, &function_traffic[counter], with_pod(labels, &owner),
		    function->traffic.values[counter]);
	}
}

static void write_page(struct page *page)
{
	UF_EACH (nic, page->roster->nics)
		if (!nic->infiniband)
			put(page, &nic_up, nic_labels(nic), nic->carrier);
	if (page->detail < UF_DETAIL_DEVICES)
		return;
	for (enum uf_counter counter = UF_TX_BYTES; counter <= UF_RX_PACKETS; counter++) {
		write_traffic(page, counter);
		write_functions(page, counter);
	}
	write_queue_pairs(page);
	if (page->detail < UF_DETAIL_PORTS)
		return;
	write_files(page, &port_events);
	write_files(page, &driver_events);
	write_saturated(page);
	write_nics(page);
}

int uf_series_write(FILE *out, const struct uf_roster *roster, const struct uf_sample *sample,
		    enum uf_detail detail)
{
	struct uf_arena arena = { 0 };
	struct page page = { out, roster, sample, detail,
			     .ports = UF_NEW(&arena, struct labels, roster->ports.n) };

	for (size_t i = 0; page.ports && i < roster->ports.n; i++)
		page.ports[i] = port_labels(&arena, roster, &roster->ports.items[i]);

	int rc = !page.ports || arena.failed ? -ENOMEM : 0;

	if (!rc)
		write_page(&page);
	uf_arena_free(&arena);
	return rc;
}

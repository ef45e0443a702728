#include "common/host/sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/host/ethtool.h"
#include "common/host/links.h"
#include "common/host/sysfs.h"
#include "common/model/rates.h"

enum { MEGABIT_LIMIT = 100000000 };

struct pass {
	const struct uf_sample_order *order;
	struct uf_sample *sample;
	struct uf_arena *arena; /* The sample's. */
	struct uf_sysfs sysfs;	/* Its arena ends with the pass. */
};

static void note(struct pass *pass, int rc, const char *what, const char *name)
{
	if (rc < 0 && !pass->sample->problem)
		pass->sample->problem =
			uf_sprintf(pass->arena, "%s of %s: %s", what, name, strerror(-rc));
}

static void read_file(struct pass *pass, struct uf_statistics *statistics, const char *folder,
		      const char *name)
{
	uint64_t value;

	if (!pass->order->cancelled &&
	    uf_statistic_parse(uf_sysfs_text(&pass->sysfs, "%s/%s", folder, name), &value))
		UF_APPEND(pass->arena, statistics, { uf_strdup(pass->arena, name), value });
}

static struct uf_statistics read_folder(struct pass *pass, const char *folder)
{
	struct uf_statistics statistics = { 0 };

	if (!folder)
		return statistics;

	struct uf_strings names = uf_sysfs_list(&pass->sysfs, "", "%s", folder);

	names.n = MIN(names.n, UF_COUNTER_FILE_LIMIT);
	UF_RESERVE(pass->arena, &statistics, names.n);
	UF_EACH (name, names)
		if (!uf_same(*name,
			     "lifespan")) /* That is how long the kernel caches the others. */
			read_file(pass, &statistics, folder, *name);
	return statistics;
}

static const char *port_folder(struct pass *pass, const char *device, int64_t port,
			       const char *name)
{
	return uf_sprintf(pass->sysfs.arena, UF_SYSFS_PORT "/%s", device, (int)port, name);
}

/* As in "400 Gb/sec (4X NDR)". Up to FDR that figure is the signal's rate and not the data's, so it
 * serves only for a speed that has no known name. */
static void parse_rate(struct uf_nic_sample *nic, const char *text)
{
	char width[8] = "", speed[8] = "";

	sscanf(text, "%*[^(](%7[^ )] %7[^)]", width, speed);

	double megabits = uf_rate_megabits(width, speed) ?: strtod(text, NULL) * 1000;

	nic->megabits = megabits > 0 && megabits < MEGABIT_LIMIT ? (uint32_t)megabits : 0;
	nic->lanes = (uint8_t)uf_rate_lanes(width);
}

static void add_infiniband(struct pass *pass, const struct uf_roster_port *port,
			   struct uf_reading reading)
{
	struct uf_sysfs *sysfs = &pass->sysfs;
	int number = (int)port->number;
	struct uf_nic_sample nic = {
		.name = uf_strdup(pass->arena, port->name),
		.reading = reading,
		.active = uf_after(
			uf_sysfs_text(sysfs, UF_SYSFS_PORT "/state", port->device, number), "4:"),
	};

	if (nic.active)
		parse_rate(&nic,
			   uf_or(uf_sysfs_text(sysfs, UF_SYSFS_PORT "/rate", port->device, number),
				 ""));
	UF_APPEND(pass->arena, &pass->sample->nics, nic);
}

/* 'rdma' is as for uf_nic_reading(). */
static void add_ethernet(struct pass *pass, const char *name, const struct uf_reading *rdma)
{
	struct uf_nic_sample nic = { .name = uf_strdup(pass->arena, name) };
	int rc = uf_ethtool_statistics(pass->arena, name, uf_nic_statistic_matters, &nic.ethtool);
	int64_t at_ms = pass->order->clock(), losses = uf_carrier_losses(name);
	struct uf_statistics netdev = { 0 };
	uint64_t megabits;

	/* After a failure the kernel's own counters are not read: they would pass for the wire's.
	 */
	if (!rc && !uf_statistic_find(nic.ethtool, UF_WIRE_BYTES))
		netdev = read_folder(
			pass, uf_sprintf(pass->sysfs.arena, UF_SYSFS_NET "/statistics", name));
	if (rc != -EAGAIN)
		note(pass, rc, "ethtool's statistics", name);
	nic.reading = uf_nic_reading(nic.ethtool, netdev, rdma);
	nic.reading.at_ms = at_ms;
	if (losses >= 0)
		uf_reading_set(&nic.reading, UF_LINK_DOWNS, (uint64_t)losses);
	if (uf_statistic_parse(uf_sysfs_text(&pass->sysfs, UF_SYSFS_NET "/speed", name),
			       &megabits) &&
	    megabits < MEGABIT_LIMIT)
		nic.megabits = (uint32_t)megabits;
	UF_APPEND(pass->arena, &pass->sample->nics, nic);
}

static void add_port(struct pass *pass, const struct uf_roster_port *port)
{
	const char *folder = port_folder(pass, port->device, port->number, "counters");
	struct uf_port_sample counts = { .name = uf_strdup(pass->arena, port->name),
					 .counters = read_folder(pass, folder) };
	struct uf_reading reading = uf_rdma_reading(counts.counters);
	/* Nothing tells how a bond's RDMA traffic was spread over its members. */
	bool is_one_nics = port->nics.n == 1 && folder && uf_sysfs_has(&pass->sysfs, "%s", folder);

	reading.at_ms = pass->order->clock();
	if (port->infiniband)
		add_infiniband(pass, port, reading);
	else
		UF_EACH (name, port->nics)
			if (uf_roster_nic(&pass->order->roster, *name))
				add_ethernet(pass, *name, is_one_nics ? &reading : NULL);
	if (pass->order->detail >= UF_DETAIL_PORTS)
		counts.hw_counters = read_folder(
			pass, port_folder(pass, port->device, port->number, "hw_counters"));
	UF_APPEND(pass->arena, &pass->sample->ports, counts);
}

/* With LAG, only the first physical function has an RDMA device. */
static const struct uf_roster_port *port_below(struct pass *pass, const char *device)
{
	struct uf_sysfs *sysfs = &pass->sysfs;
	struct uf_strings devices =
		uf_sysfs_list(sysfs, "", UF_SYSFS_DEVICE "/device/physfn/infiniband", device);
	struct uf_strings nics =
		uf_sysfs_list(sysfs, "", UF_SYSFS_DEVICE "/device/physfn/net", device);

	UF_EACH (port, pass->order->roster.ports) {
		if (uf_strings_have(devices, port->device))
			return port;
		UF_EACH (name, port->nics)
			if (uf_strings_have(nics, *name))
				return port;
	}
	return NULL;
}

static void add_function(struct pass *pass, const char *device, const struct uf_roster_port *port)
{
	const char *folder = port_folder(pass, device, 1, "counters");
	const char *address = uf_sysfs_link(&pass->sysfs, UF_SYSFS_DEVICE "/device", device);
	struct uf_statistics counters = { 0 };

	for (enum uf_counter counter = UF_TX_BYTES; folder && counter <= UF_RX_PACKETS; counter++)
		read_file(pass, &counters, folder, uf_rdma_counter_file(counter));
	UF_APPEND(pass->arena, &pass->sample->functions,
		  { uf_strdup(pass->arena, device), uf_strdup(pass->arena, address),
		    uf_strdup(pass->arena, port->name), uf_rdma_reading(counters) });
}

static struct uf_holders keep_holders(struct uf_arena *arena, struct uf_holders found)
{
	struct uf_holders holders = { 0 };

	UF_EACH (holder, found) {
		const struct uf_workload *work = &holder->workload;

		UF_APPEND(arena, &holders,
			  { holder->kind,
			    uf_strdup(arena, holder->command),
			    { uf_strdup(arena, work->pod_uid), uf_strdup(arena, work->pod_name),
			      uf_strdup(arena, work->pod_namespace),
			      uf_strdup(arena, work->slurm_job) },
			    holder->queue_pairs });
	}
	return holders;
}

static void add_holders(struct pass *pass, struct uf_processes *processes,
			const struct uf_device_use *use, const char *role)
{
	struct uf_claims claims = { 0 };
	int rc = uf_claims_read(processes->arena, use, &claims);

	note(pass, rc, "the queue pairs", use->device);
	if (!rc)
		UF_APPEND(pass->arena, &pass->sample->devices,
			  { uf_strdup(pass->arena, use->device), uf_strdup(pass->arena, role),
			    keep_holders(pass->arena, uf_holders_of(processes, use, claims)) });
}

static const struct uf_device_use *find_use(struct uf_device_uses uses, const char *device)
{
	UF_EACH (use, uses)
		if (uf_same(use->device, device))
			return use;
	return NULL;
}

static const struct uf_roster_port *first_port(const struct uf_roster *roster, const char *device)
{
	UF_EACH (port, roster->ports)
		if (uf_same(port->device, device))
			return port;
	return NULL;
}

static void add_users(struct pass *pass)
{
	const struct uf_sample_order *order = pass->order;
	struct uf_processes processes = { .arena = pass->sysfs.arena, .root = order->proc_root };
	struct uf_strings devices = uf_sysfs_list(&pass->sysfs, "", "class/infiniband");
	struct uf_device_uses uses = { 0 };

	note(pass, uf_device_uses_read(processes.arena, &uses), "the queue pairs", "this host");
	UF_EACH (device, devices) {
		const struct uf_device_use *use = find_use(uses, *device);
		const struct uf_roster_port *port = first_port(&order->roster, *device);

		if (!port && !(use && use->unopened) &&
		    pass->sample->functions.n < UF_FUNCTION_LIMIT) {
			port = port_below(pass, *device);
			if (port)
				add_function(pass, *device, port);
		}
		if (port && use && !order->cancelled)
			add_holders(pass, &processes, use, port->role);
	}
}

static void add_counters(struct pass *pass)
{
	const struct uf_sample_order *order = pass->order;

	UF_RESERVE(pass->arena, &pass->sample->nics, order->roster.nics.n);
	UF_EACH (port, order->roster.ports)
		if (!order->cancelled)
			add_port(pass, port);
	if (order->detail >= UF_DETAIL_DEVICES && !order->cancelled)
		add_users(pass);
}

/* An empty cage fails in a way that depends on the driver. It gives a reading with no values. */
static void add_modules(struct pass *pass)
{
	UF_EACH (nic, pass->order->roster.nics) {
		struct uf_module module = { 0 };
		struct uf_module_reading reading = { 0 };
		struct uf_module_identity identity;

		if (nic->infiniband || pass->order->cancelled)
			continue;
		pass->sample->modules_denied = uf_ethtool_module(nic->name, &module) == -EPERM;
		if (pass->sample->modules_denied)
			return;
		uf_module_measure(&module, &reading);
		UF_APPEND(pass->arena, &pass->sample->modules,
			  { uf_strdup(pass->arena, nic->name), reading });
		if (!uf_module_identify(&module, &identity))
			continue;

		struct uf_plug plug = uf_module_plug(pass->arena, &identity);

		plug.interface = uf_strdup(pass->arena, nic->name);
		UF_APPEND(pass->arena, &pass->sample->plugs, plug);
	}
}

struct uf_sample uf_sample_take(const struct uf_sample_order *order)
{
	struct uf_sample sample = { 0 };
	struct uf_arena scratch = { 0 };
	struct pass pass = { order, &sample, &sample.arena,
			     .sysfs = { .root = order->sysfs_root, .arena = &scratch } };

	if (order->subject == UF_SAMPLE_MODULES)
		add_modules(&pass);
	else
		add_counters(&pass);
	if (pass.sysfs.rc)
		sample.problem = uf_strdup(pass.arena, pass.sysfs.err.text);
	sample.arena.failed |= scratch.failed;
	uf_arena_free(&scratch);
	return sample;
}

const struct uf_nic_sample *uf_sample_nic(const struct uf_sample *sample, const char *name)
{
	UF_EACH (nic, sample->nics)
		if (uf_same(nic->name, name))
			return nic;
	return NULL;
}

const struct uf_device_sample *uf_sample_device(const struct uf_sample *sample, const char *name)
{
	UF_EACH (device, sample->devices)
		if (uf_same(device->device, name))
			return device;
	return NULL;
}

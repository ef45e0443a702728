#include "common/doctor/setup.h"

#define GPU_FILTER "rdmaNeighbor.gpuRdmaNicFilter"
#define STORAGE_FILTER "rdmaNeighbor.storageRdmaNicFilter"

static bool has_role(const struct uf_machine *machine, enum uf_nic_role role)
{
	UF_EACH (nic, machine->nics)
		if (nic->role == role)
			return true;
	UF_EACH (port, machine->ports)
		if (port->role == role)
			return true;
	return false;
}

static bool has_infiniband(const struct uf_machine *machine)
{
	UF_EACH (port, machine->ports)
		if (!port->ethernet)
			return true;
	return false;
}

static const char *describe_ports(struct uf_arena *arena, const struct uf_machine *machine)
{
	struct uf_strings ports = { 0 };

	UF_EACH (port, machine->ports) {
		const char *interfaces = uf_strings_join(arena, port->interfaces, ", ");

		uf_strings_add(arena, &ports,
			       uf_sprintf(arena, "%s:%d (%s)", port->device, port->number,
					  interfaces && *interfaces ? interfaces : "no interface"));
	}
	return uf_sprintf(arena, "This host has %s.", uf_strings_join(arena, ports, ", ") ?: "");
}

/* An InfiniBand port is classified by its subnet's publisher, which has a config of its own and
 * knows the fabric's name and the node description. */
static void report_filter(struct uf_exam *exam, const struct uf_machine *machine, const char *key,
			  enum uf_severity severity, const char *consequence)
{
	bool unknown = has_infiniband(machine);

	UF_DIAGNOSE(exam, .check = "config-filter", .subject = key, .unknown = unknown,
		    .severity = unknown ? UF_INFO : severity,
		    .message = uf_sprintf(
			    exam->arena, "The filter selects no NIC of this host, %s.",
			    unknown ? "unless by what only the subnet manager knows" : consequence),
		    .evidence = describe_ports(exam->arena, machine),
		    .remedy =
			    unknown ? "See which NICs are published: unifabric nodes -o wide"
				    : "Correct the filter, or remove it. A cidr= term matches only "
				      "once the NIC has its address.");
}

static void examine_filters(struct uf_exam *exam, const struct uf_config *config,
			    const struct uf_machine *machine)
{
	bool storage_missed = config->storage_filter.n && !has_role(machine, UF_NIC_STORAGE);

	if (config->in_storage_node) {
		if (storage_missed)
			report_filter(exam, machine, STORAGE_FILTER, UF_WARNING,
				      "so none is published");
		return;
	}
	if (config->gpu_filter.n && !has_role(machine, UF_NIC_COMPUTE))
		report_filter(exam, machine, GPU_FILTER, UF_WARNING, "so it joins no group");
	if (storage_missed && config->gpu_filter.n)
		report_filter(exam, machine, STORAGE_FILTER, UF_INFO, "so it has no storage NIC");
	else if (storage_missed)
		report_filter(exam, machine, STORAGE_FILTER, UF_WARNING,
			      "so all of them count as compute NICs and shape its group");
}

void uf_examine_config(struct uf_exam *exam, const struct uf_config *config,
		       const struct uf_machine *machine)
{
	if (config->in_storage_node && config->gpu_filter.n)
		UF_DIAGNOSE(exam, .check = "config-filter", .subject = GPU_FILTER,
			    .severity = UF_WARNING,
			    .message = "The filter is ignored, since a storage host has no compute "
				       "NICs.",
			    .evidence = "inStorageNode is true.",
			    .remedy = "Remove the filter or, on a GPU host, inStorageNode.");
	if (!config->enabled)
		UF_DIAGNOSE(exam, .check = "config-idle", .subject = "rdmaNeighbor.enabled",
			    .severity = UF_INFO, .message = "This host publishes no NICs.",
			    .evidence = "The key is false.",
			    .remedy = "Remove the key to have them published.");
	if (machine && machine->ports.n)
		examine_filters(exam, config, machine);
}

static const struct lldpd_fault {
	int error; /* 0 in the last row, which takes the rest. */
	const char *check, *message, *remedy;
} lldpd_faults[] = {
	{ ELIBACC, "lldpd-version", "liblldpctl cannot be used, so no neighbour is known.",
	  "Install lldpd, which brings the library, and a Unifabric that was built without "
	  "--disable-lldpd-hook." },
	{ EPROTO, "lldpd-version",
	  "lldpd and liblldpctl are of different versions, so no neighbour is known.",
	  "After an upgrade, restart lldpd and then the hook. In a container, use the host's "
	  "liblldpctl." },
	{ ECONNREFUSED, "lldpd-socket", "lldpd is not running, so no neighbour is known.",
	  "Run 'systemctl enable --now lldpd'. If it runs with -u SOCKET, set "
	  "rdmaNeighbor.lldpd.socket to that." },
	{ EACCES, "lldpd-socket", "lldpd's socket is closed to this user.",
	  "Run the doctor and the hook in the socket's group, which on Debian is _lldpd, or as "
	  "root with CAP_DAC_OVERRIDE." },
	{ EAGAIN, "lldpd-socket", "lldpd does not answer, so no neighbour is known.",
	  "systemctl restart lldpd" },
	{ ESHUTDOWN, "lldpd-socket", "lldpd is paused, so it hears no neighbour.",
	  "Run 'lldpcli resume'. lldpd stays paused if it cannot run lldpcli when it starts." },
	{ 0, "lldpd-socket", "lldpd cannot be read, so no neighbour is known.",
	  "Check rdmaNeighbor.lldpd.socket, and whether 'lldpcli show neighbors' works." },
};

void uf_examine_lldpd(struct uf_exam *exam, const struct uf_machine *machine, int error,
		      bool as_root)
{
	const struct lldpd_fault *fault = lldpd_faults;
	/* The hook may well have more rights than whoever runs the doctor. */
	bool unknown = error == -EACCES && !as_root;

	if (!error || !machine->nics.n)
		return;
	while (fault->error && fault->error != -error)
		fault++;
	UF_DIAGNOSE(exam, .check = fault->check, .subject = "lldpd", .unknown = unknown,
		    .severity = unknown ? UF_INFO : UF_CRITICAL, .message = fault->message,
		    .evidence = uf_strdup(exam->arena, machine->lldpd_problem),
		    .remedy = fault->remedy);
}

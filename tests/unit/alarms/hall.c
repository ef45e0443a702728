/* What the sources would store of the rig's fabric. Switches are numbered leaves first. */

#include "tests/unit/alarms/rig.h"

#include "common/base/text.h"
#include "common/derive/health.h"

enum { FIRST_UPLINK = 9 };

static const char *fabric_of(const struct rig *rig)
{
	return rig->medium == INFINIBAND ? "ib0" : UF_ETHERNET;
}

static const char *switch_name(struct uf_arena *arena, const struct rig *rig, size_t index)
{
	return index < rig->n_leaves ? uf_sprintf(arena, "L%zu", index)
				     : uf_sprintf(arena, "S%zu", index - rig->n_leaves);
}

static const char *switch_id(struct uf_arena *arena, const struct rig *rig, size_t index)
{
	return uf_sprintf(arena, "id-%s", switch_name(arena, rig, index));
}

static const char *heard_id(struct uf_arena *arena, const struct rig *rig, size_t index,
			    size_t port)
{
	const char *id = switch_id(arena, rig, index);

	return rig->id_per_port ? uf_sprintf(arena, "%s-%zu", id, port) : id;
}

static const char *advertised(struct uf_arena *arena, const struct rig *rig, size_t port)
{
	return uf_sprintf(arena, "%s%zu", rig->medium == GNMI_WITH_ALIASES ? "alias" : "", port);
}

static size_t leaf_of(size_t host, size_t nic)
{
	return host / 4 * 2 + (nic == 1);
}

static size_t port_of(const struct rig *rig, size_t host, size_t nic)
{
	return 1 + host % 4 + (nic == 2 ? 4 : 0) + rig->hosts[host].cables[nic].shift;
}

static enum uf_link_state nic_state(const struct rig *rig, size_t host, size_t nic)
{
	const struct box *box = &rig->hosts[host];

	return box->dead || box->cables[nic].pulled || rig->leaves[leaf_of(host, nic)].dead
		       ? UF_DOWN
		       : UF_UP;
}

static struct uf_meta meta_of(struct uf_arena *arena, const struct box *box, const char *name)
{
	struct uf_meta meta = { .name = name };

	if (box->maintained)
		UF_APPEND(arena, &meta.annotations, { UF_MAINTENANCE_ANNOTATION, "new fans" });
	return meta;
}

struct uf_host hall_host(struct uf_arena *arena, const struct rig *rig, size_t index)
{
	const struct box *box = &rig->hosts[index];
	struct uf_host host = { .meta = meta_of(arena, box, uf_sprintf(arena, "h%zu", index)),
				.telemetry.symptoms = box->symptoms };
	bool ready = nic_state(rig, index, 0) == UF_UP && nic_state(rig, index, 1) == UF_UP;

	UF_APPEND(arena, &host.facts.sources, { .name = UF_ETHERNET });
	for (size_t i = 0; i < RIG_NICS; i++)
		UF_APPEND(arena, i < 2 ? &host.facts.compute : &host.facts.storage,
			  { .name = uf_sprintf(arena, "nic%zu", i),
			    .fabric = fabric_of(rig),
			    .state = nic_state(rig, index, i),
			    .neighbor = { .hostname = switch_name(arena, rig, leaf_of(index, i)),
					  .port = advertised(arena, rig, port_of(rig, index, i)),
					  .mgmt_ip = rig->medium == INFINIBAND
							     ? NULL
							     : uf_sprintf(arena, "192.0.2.%zu",
									  leaf_of(index, i)),
					  .switch_id = heard_id(arena, rig, leaf_of(index, i),
								port_of(rig, index, i)) } });
	UF_APPEND(arena, &host.verdict.conditions,
		  { UF_READY, uf_truth(ready), .reason = ready ? "Healthy" : "LinkDown" });
	UF_APPEND(arena, &host.verdict.conditions,
		  { UF_STALE, uf_truth(box->silent), UF_SOURCE_SILENT,
		    .message = UF_HOOK_IS_SILENT });
	return host;
}

static struct uf_port new_port(struct uf_arena *arena, const struct rig *rig, size_t number,
			       const struct cable *cable)
{
	bool infiniband = rig->medium == INFINIBAND;

	return (struct uf_port){ uf_sprintf(arena, "%zu", number), infiniband ? "4x" : NULL,
				 .speed = infiniband ? (cable->slow ? "DDR" : "QDR")
						     : (cable->slow ? "25G" : "100G") };
}

static struct uf_port trunk_port(struct uf_arena *arena, const struct rig *rig, size_t leaf,
				 size_t spine, bool at_leaf)
{
	const struct cable *cable = &rig->leaves[leaf].cables[spine];
	size_t numbers[2] = { leaf + 1, FIRST_UPLINK + spine };
	size_t far = at_leaf ? rig->n_leaves + spine : leaf;
	struct uf_port port = new_port(arena, rig, numbers[at_leaf], cable);
	const char *heard = advertised(arena, rig, numbers[!at_leaf]);

	port.state = cable->pulled || rig->leaves[leaf].dead || rig->spines[spine].dead ? UF_DOWN
											: UF_UP;
	port.peer =
		(struct uf_peer){ heard, heard, switch_name(arena, rig, far),
				  heard_id(arena, rig, far, numbers[!at_leaf]), UF_PEER_SWITCH };
	return port;
}

static int compare_ports(const void *a, const void *b)
{
	return uf_text_compare_natural(((const struct uf_port *)a)->name,
				       ((const struct uf_port *)b)->name);
}

static struct uf_ports leaf_ports(struct uf_arena *arena, const struct rig *rig, size_t leaf)
{
	struct uf_ports ports = { 0 };

	for (size_t host = leaf / 2 * 4; host < leaf / 2 * 4 + 4; host++)
		for (size_t nic = leaf % 2; nic < RIG_NICS; nic += 2) {
			struct uf_port port = new_port(arena, rig, port_of(rig, host, nic),
						       &rig->hosts[host].cables[nic]);
			const char *name = uf_sprintf(arena, "nic%zu", nic);

			port.state = nic_state(rig, host, nic);
			port.peer = (struct uf_peer){ name, name,
						      uf_sprintf(arena, "H%zu.example.org", host),
						      uf_sprintf(arena, "mac-%zu", host),
						      UF_PEER_HOST };
			UF_APPEND(arena, &ports, port);
		}
	for (size_t spine = 0; spine < RIG_SPINES; spine++)
		UF_APPEND(arena, &ports, trunk_port(arena, rig, leaf, spine, true));
	UF_SORT(ports, compare_ports);
	return ports;
}

struct uf_switch hall_switch(struct uf_arena *arena, const struct rig *rig, size_t index)
{
	const struct box *box = &rig->leaves[index];
	bool infiniband = rig->medium == INFINIBAND;
	struct uf_switch device = {
		.meta = meta_of(arena, box, uf_sprintf(arena, "switch-%zu", index)),
		.spec.connection.host = infiniband ? NULL : "192.0.2.1",
		.status = { switch_name(arena, rig, index), switch_id(arena, rig, index),
			    fabric_of(rig), .down_since_ms = infiniband && box->dead },
		.verdict.tier = index < rig->n_leaves ? 1 : 2,
		.telemetry.symptoms = box->symptoms,
	};

	UF_APPEND(arena, &device.status.conditions,
		  { UF_CONNECTED, uf_truth(!box->dead && !box->silent), .reason = "TimedOut" });
	if (index < rig->n_leaves)
		device.status.ports = leaf_ports(arena, rig, index);
	for (size_t leaf = 0; index >= rig->n_leaves && leaf < rig->n_leaves; leaf++)
		UF_APPEND(arena, &device.status.ports,
			  trunk_port(arena, rig, leaf, index - rig->n_leaves, false));
	return device;
}

struct uf_fabric hall_fabric(struct uf_arena *arena, const struct rig *rig)
{
	struct uf_fabric fabric = { .meta = meta_of(arena, &rig->fabric, "ib0"),
				    .status.publisher = rig->publisher,
				    .telemetry.symptoms = rig->fabric.symptoms };

	UF_APPEND(arena, &fabric.status.conditions,
		  { UF_HELD, uf_truth(rig->held), .reason = "MostSwitchesGone" });
	UF_APPEND(arena, &fabric.status.conditions,
		  { UF_STALE, .status = uf_truth(rig->fabric.silent) });
	return fabric;
}

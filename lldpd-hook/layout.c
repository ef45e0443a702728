#include "lldpd-hook/layout.h"

#include "common/base/text.h"

enum { HOST }; /* Its index among the devices. */

struct uf_port_key uf_host_port_key(const char *host, const char *nic)
{
	return (struct uf_port_key){ uf_text_digest(host), uf_text_digest(nic) };
}

static uint32_t add_switch(struct uf_layout *layout, const struct uf_neighbor *neighbor)
{
	struct uf_arena *arena = &layout->arena;

	if (!neighbor->switch_id)
		return UF_NO_DEVICE;
	UF_EACH (device, layout->devices)
		if (uf_same(device->id, neighbor->switch_id))
			return (uint32_t)(device - layout->devices.items);
	UF_APPEND(arena, &layout->devices,
		  { .name = uf_strdup(arena, uf_or(neighbor->hostname, neighbor->switch_id)),
		    .id = uf_strdup(arena, neighbor->switch_id),
		    .kind = UF_PEER_SWITCH,
		    .tier = 1 });
	return (uint32_t)layout->devices.n - 1;
}

static void add_port(struct uf_layout *layout, const char *host, const struct uf_roster_nic *nic,
		     const struct uf_nic_sample *sampled)
{
	struct uf_arena *arena = &layout->arena;
	bool up = nic->infiniband ? sampled->active : nic->carrier;

	/* Until it is read, nothing says whether an InfiniBand port is up. */
	if (nic->infiniband && !sampled->name)
		return;
	if (!up && !nic->neighbor.switch_id && !sampled->reading.values[UF_RX_BYTES])
		return;
	UF_APPEND(arena, &layout->ports,
		  { .key = uf_host_port_key(host, nic->name),
		    .name = uf_strdup(arena, nic->name),
		    .peer_port = uf_strdup(arena, nic->neighbor.port),
		    .device = HOST,
		    .peer_device = add_switch(layout, &nic->neighbor),
		    .megabits = sampled->megabits,
		    .lanes = sampled->lanes,
		    .up = up,
		    .unlisted = nic->infiniband });
}

struct uf_layout uf_host_layout(const char *host, const struct uf_roster *roster,
				const struct uf_sample *sample)
{
	static const struct uf_nic_sample unread;
	struct uf_layout layout = { .fabric = UF_ETHERNET };
	const char *name = uf_strdup(&layout.arena, host);

	UF_APPEND(&layout.arena, &layout.devices,
		  { .name = name, .object = name, .kind = UF_PEER_HOST });
	UF_EACH (nic, roster->nics)
		add_port(&layout, host, nic, uf_sample_nic(sample, nic->name) ?: &unread);
	return layout;
}

#include "lldpd-hook/gnmi/atlas.h"

#include "common/base/text.h"
#include "common/model/schemas.h"

void uf_atlas_add_switch(struct uf_atlas *atlas, const struct uf_switch *device,
			 const struct uf_sighting *sighting)
{
	struct uf_arena *arena = &atlas->arena;
	struct uf_atlas_switch copy = { uf_strdup(arena, device->meta.name), device->status,
					.tier = device->verdict.tier };

	uf_adopt(arena, &uf_switch_status_schema, &copy.status);
	for (size_t i = 0; sighting && i < sighting->ports.n; i++) {
		const struct uf_seen_port *port = &sighting->ports.items[i];

		if (port->alias && !uf_same(port->alias, port->name))
			UF_APPEND(arena, &copy.aliases,
				  { uf_strdup(arena, port->alias), uf_strdup(arena, port->name) });
	}
	UF_APPEND(arena, &atlas->switches, copy);
}

static void add_nics(struct uf_arena *arena, struct uf_atlas_host *host, struct uf_nics nics,
		     bool stale)
{
	UF_EACH (nic, nics)
		if (nic->neighbor.switch_id && uf_same(nic->fabric, UF_ETHERNET))
			UF_APPEND(arena, &host->nics,
				  { uf_strdup(arena, nic->name),
				    uf_strdup(arena, nic->neighbor.switch_id),
				    uf_strdup(arena, nic->neighbor.port),
				    nic->state == UF_UP && !stale });
}

static bool is_stale(const struct uf_host *host)
{
	return uf_condition_holds(host->verdict.conditions, UF_STALE);
}

void uf_atlas_add_host(struct uf_atlas *atlas, const struct uf_host *host)
{
	struct uf_atlas_host copy = { .name = uf_strdup(&atlas->arena, host->meta.name) };

	add_nics(&atlas->arena, &copy, host->facts.compute, is_stale(host));
	add_nics(&atlas->arena, &copy, host->facts.storage, is_stale(host));
	UF_APPEND(&atlas->arena, &atlas->hosts, copy);
}

bool uf_atlas_switch_differs(const struct uf_switch *before, const struct uf_switch *after)
{
	if (!uf_is_gnmi_switch(before) || !uf_is_gnmi_switch(after))
		return uf_is_gnmi_switch(before) || uf_is_gnmi_switch(after);
	return before->verdict.tier != after->verdict.tier ||
	       !uf_equal(&uf_switch_status_schema, &before->status, &after->status);
}

bool uf_atlas_host_differs(const struct uf_host *before, const struct uf_host *after)
{
	return !before || !after || is_stale(before) != is_stale(after) ||
	       !uf_equal(&uf_host_facts_schema, &before->facts, &after->facts);
}

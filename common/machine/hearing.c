#include "common/machine/hearing.h"

#include <strings.h>

#include "common/base/text.h"

struct uf_strings uf_machine_nic_names(struct uf_machine *machine)
{
	struct uf_strings names = { 0 };

	UF_EACH (nic, machine->nics)
		uf_strings_add(&machine->arena, &names, nic->seen.name);
	return names;
}

/* After a move to another port of one switch, lldpd lists that switch twice. */
static const struct uf_heard *newest_of(struct uf_heard_list heard, const char *switch_id)
{
	const struct uf_heard *newest = NULL;

	UF_EACH (entry, heard)
		if (entry->ttl_s > 0 && !strcasecmp(uf_or(entry->chassis_id, ""), switch_id) &&
		    (!newest || entry->changed_s > newest->changed_s))
			newest = entry;
	return newest;
}

static void hear(struct uf_arena *arena, struct uf_machine_nic *nic, struct uf_heard_list heard,
		 struct uf_strings own_ids)
{
	struct uf_neighbor *neighbor = &nic->seen.neighbor;
	struct uf_findings doubts = { 0 };

	*neighbor = uf_neighbor_choose(arena, nic->seen.name, heard, own_ids, &doubts);
	uf_adopt(arena, &uf_seen_nic_schema, &nic->seen);

	const struct uf_heard *chosen =
		neighbor->switch_id ? newest_of(heard, neighbor->switch_id) : NULL;

	if (!chosen)
		return;
	nic->neighbor_frame_size = chosen->frame_size;
	nic->neighbor_dcb = chosen->dcb;
	nic->neighbor_dcb.apps = (struct uf_dcb_apps){ 0 };
	UF_EACH (app, chosen->dcb.apps)
		UF_APPEND(arena, &nic->neighbor_dcb.apps, *app);
}

void uf_machine_hear(struct uf_machine *machine, const struct uf_listing *listing,
		     const char *problem)
{
	struct uf_arena *arena = &machine->arena;
	struct uf_strings own_ids = { 0 };

	machine->lldpd_problem = uf_strdup(arena, problem);
	if (problem)
		return;
	uf_strings_add(arena, &own_ids, listing->chassis_id);
	UF_EACH (netdev, machine->netdevs)
		uf_strings_add(arena, &own_ids, netdev->mac);
	UF_EACH (nic, machine->nics) {
		const struct uf_listed_port *port = uf_listing_find(listing, nic->seen.name);

		nic->watched = uf_truth(port);
		if (port && nic->seen.carrier)
			hear(arena, nic, port->heard, own_ids);
	}
}

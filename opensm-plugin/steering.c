#include "opensm-plugin/steering.h"

#include "common/isolation/distances.h"
#include "opensm-plugin/osm.h"
#include "opensm-plugin/tables.h"

static osm_switch_t *switch_at(const struct uf_steering *steering, size_t index)
{
	const struct uf_ib_node *node = &steering->confirmed->subnet->nodes[index];
	const osm_node_t *found =
		node->kind == UF_IB_SWITCH
			? osm_get_node_by_guid(&steering->osm->subn, cl_hton64(node->guid))
			: NULL;

	return found ? found->sw : NULL;
}

static uint64_t manager_guid(const osm_subn_t *subn)
{
	const osm_port_t *port = osm_get_port_by_guid(subn, subn->sm_port_guid);

	return cl_ntoh64(port && port->p_node->sw ? osm_node_get_node_guid(port->p_node)
						  : subn->sm_port_guid);
}

static void note_penalties(const struct uf_subnet *subnet, size_t index, osm_node_t *from,
			   uint8_t *penalties)
{
	const struct uf_ib_node *node = &subnet->nodes[index];

	for (uint32_t i = node->first_port; i < node->first_port + node->n_ports; i++) {
		const osm_physp_t *physp = osm_node_get_physp_ptr(from, subnet->ports[i].number);

		penalties[i] = physp->healthy ? MAX(physp->hop_wf, 1) - 1 : UF_UNHEALTHY;
	}
}

int uf_steering_open(struct uf_steering *steering, struct osm_opensm *osm, const char *engine)
{
	*steering =
		(struct uf_steering){ osm, .confirmed = uf_routes_new(uf_tables_copy_locked(osm)) };
	if (!steering->confirmed)
		return -ENOMEM;

	const struct uf_subnet *subnet = steering->confirmed->subnet;
	struct uf_lft *tables = UF_NEW(&steering->confirmed->arena, struct uf_lft, subnet->n_nodes);
	uint8_t *penalties = UF_NEW(&steering->confirmed->arena, uint8_t, subnet->n_ports);

	if (!tables || !penalties)
		return -ENOMEM;
	for (size_t i = 0; i < subnet->n_nodes; i++) {
		const osm_switch_t *sw = switch_at(steering, i);

		if (!sw || !sw->lft || !sw->new_lft)
			continue;

		size_t size = MIN(sw->lft_size, sw->max_lid_ho + 1U);

		tables[i] = (struct uf_lft){ sw->new_lft, size };
		steering->confirmed->tables[i] = (struct uf_lft){ sw->lft, size };
		note_penalties(subnet, i, sw->p_node, penalties);
	}
	steering->meant = (struct uf_routed){ subnet, tables, engine, manager_guid(&osm->subn),
					      .penalties = penalties };
	return 0;
}

void uf_steering_close(struct uf_steering *steering)
{
	uf_routes_free(steering->confirmed);
}

/* Only an entry that led somewhere is moved, so each lies within its table. */
void uf_steering_move(const struct uf_steering *steering, struct uf_moves moves)
{
	UF_EACH (move, moves)
		((uint8_t *)steering->meant.tables[move->node].ports)[move->lid] = move->port;
}

/* updn leaves out the rows that it has no route for. An empty one means the same. */
static bool make_rows(const struct uf_steering *steering, const struct uf_mesh *mesh)
{
	UF_EACH (from, mesh->switches) {
		osm_switch_t *sw = switch_at(steering, from->node);

		UF_EACH (to, mesh->switches) {
			uint16_t lid = steering->meant.subnet->nodes[to->node].lid;

			if (sw && sw->hops && lid && lid < sw->num_hops && lid <= sw->max_lid_ho &&
			    !sw->hops[lid] && osm_switch_set_hops(sw, lid, 0, OSM_NO_PATH))
				return false;
		}
	}
	return true;
}

static void fill_rows(const struct uf_steering *steering, const struct uf_distances *distances)
{
	struct uf_mesh_switches switches = distances->mesh.switches;

	for (uint32_t from = 0; from < switches.n; from++) {
		osm_switch_t *sw = switch_at(steering, switches.items[from].node);

		for (uint32_t to = 0; sw && sw->hops && to < switches.n; to++) {
			uint16_t lid = steering->meant.subnet->nodes[switches.items[to].node].lid;

			if (lid && lid < sw->num_hops && sw->hops[lid])
				uf_distances_fill(distances, from, to, sw->hops[lid],
						  sw->num_ports);
		}
	}
}

/* Once the unicast tables are computed, only multicast reads the hop counts. */
int uf_steering_move_multicast(const struct uf_steering *steering, struct uf_parts parts)
{
	struct uf_arena arena = { 0 };
	struct uf_distances distances;
	int rc = uf_distances_measure(&arena, &steering->meant, parts, &distances);

	if (!rc && !make_rows(steering, &distances.mesh))
		rc = -ENOMEM;
	if (!rc)
		fill_rows(steering, &distances);
	uf_arena_free(&arena);
	return rc == -ENOENT ? 0 : rc;
}

bool uf_steering_has_trunk(struct osm_opensm *osm, struct uf_parts parts)
{
	UF_EACH (part, parts) {
		osm_node_t *node = osm_get_node_by_guid(&osm->subn, cl_hton64(part->guid));

		if (!node || !node->sw || part->port >= node->physp_tbl_size)
			continue;

		const osm_physp_t *physp = osm_node_get_physp_ptr(node, part->port);

		if (!part->port ||
		    (physp && physp->p_remote_physp && physp->p_remote_physp->p_node->sw))
			return true;
	}
	return false;
}

void uf_steering_route_afresh(struct osm_opensm *osm, bool rebalance)
{
	osm_ucast_cache_invalidate(&osm->sm.ucast_mgr);
	if (rebalance)
		osm->subn.ignore_existing_lfts = TRUE;
}

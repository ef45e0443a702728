#include "common/infiniband/cuts.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/infiniband/survey.h"
#include "common/model/names.h"

/* From a subnet */

static bool has_link(const struct uf_subnet *subnet, const struct uf_ib_node *node)
{
	for (size_t i = 0; i < node->n_ports; i++)
		if (subnet->ports[node->first_port + i].peer != UF_NO_PEER)
			return true;
	return false;
}

/* Marks in 'lost' the nodes that are out of sight without the cable. */
static void unplug(struct uf_subnet *subnet, const struct uf_ib_node *node,
		   const struct uf_cut *cut, bool *lost)
{
	struct uf_ib_port *port = uf_subnet_port(subnet, node, cut->port);

	if (port && port->peer != UF_NO_PEER &&
	    subnet->nodes[subnet->ports[port->peer].node].guid == cut->peer_guid) {
		struct uf_ib_port *far = &subnet->ports[port->peer];
		const struct uf_ib_node *peer = &subnet->nodes[far->node];

		port->peer = far->peer = UF_NO_PEER;
		lost[far->node] |= peer->kind != UF_IB_SWITCH && !has_link(subnet, peer);
	}
	if (cut->switch_gone && !has_link(subnet, node))
		lost[node - subnet->nodes] = true;
}

/* The ports of a lost node stay where they are, but have no peer and belong to no node. */
static void drop_nodes(struct uf_subnet *subnet, const bool *lost)
{
	size_t kept = 0;

	for (size_t i = 0; i < subnet->n_nodes; i++) {
		const struct uf_ib_node node = subnet->nodes[i];

		for (size_t j = 0; j < node.n_ports; j++)
			subnet->ports[node.first_port + j].node = lost[i] ? 0 : kept;
		if (!lost[i])
			subnet->nodes[kept++] = node;
	}
	subnet->n_nodes = kept;
}

struct uf_subnet *uf_cuts_subtract(const struct uf_subnet *subnet, struct uf_cuts cuts)
{
	struct uf_subnet *rest = uf_subnet_clone(subnet);

	if (!rest || !cuts.n)
		return rest;

	struct uf_arena scratch = { 0 };
	struct uf_guid_index switches = { 0 };
	bool *lost = UF_NEW(&scratch, bool, rest->n_nodes);

	for (size_t i = 0; i < rest->n_nodes; i++)
		if (rest->nodes[i].kind == UF_IB_SWITCH)
			uf_guid_index_add(&scratch, &switches, rest->nodes[i].guid,
					  &rest->nodes[i]);
	if (scratch.failed) {
		uf_arena_free(&scratch);
		uf_subnet_free(rest);
		return NULL;
	}
	uf_guid_index_sort(&switches);
	UF_EACH (cut, cuts) {
		const struct uf_ib_node *node = uf_guid_index_get(switches, cut->switch_guid);

		if (node)
			unplug(rest, node, cut, lost);
	}
	drop_nodes(rest, lost);
	uf_arena_free(&scratch);
	return rest;
}

/* In a view */

/* Makes sure that no snapshot shares 'list', as one may unless it has room to spare. */
#define OWN(view, list) UF_RESERVE(&(view)->arena, &(list), (list).n + 1)

static struct uf_switch *find_switch(const struct uf_view *view, uint64_t guid)
{
	char name[sizeof(UF_IB_SWITCH_PREFIX) + 16];

	snprintf(name, sizeof(name), UF_IB_SWITCH_PREFIX "%016" PRIx64, guid);
	return UF_SEARCH(view->switches, &(struct uf_meta){ .name = name }, uf_meta_compare);
}

static struct uf_port *find_port(struct uf_view *view, struct uf_switch *at, const char *name,
				 uint64_t peer_guid)
{
	if (!at || !OWN(view, at->status.ports))
		return NULL;
	UF_EACH (port, at->status.ports)
		if (uf_same(port->name, name))
			return uf_same(port->peer.id, uf_guid_text(peer_guid).text) ? port : NULL;
	return NULL;
}

static bool take_nic_down(struct uf_view *view, struct uf_nics *nics, const char *guid,
			  int64_t now_ms)
{
	if (!OWN(view, *nics))
		return false;
	UF_EACH (nic, *nics)
		if (nic->state == UF_UP && uf_same(nic->guid, guid)) {
			nic->state = UF_DOWN;
			nic->down_since_ms = now_ms;
			return true;
		}
	return false;
}

static const char *cut_host(struct uf_view *view, const struct uf_peer *peer, int64_t now_ms)
{
	struct uf_host *host =
		UF_SEARCH(view->hosts, &(struct uf_meta){ .name = uf_or(peer->sys_name, "") },
			  uf_meta_compare);

	if (host && (take_nic_down(view, &host->facts.compute, peer->port_id, now_ms) ||
		     take_nic_down(view, &host->facts.storage, peer->port_id, now_ms)))
		return host->meta.name;
	return NULL;
}

static const char *cut_far_switch(struct uf_view *view, const struct uf_cut *cut,
				  const struct uf_peer *peer)
{
	struct uf_switch *far = find_switch(view, cut->peer_guid);
	struct uf_port *port = find_port(view, far, peer->port_id, cut->switch_guid);

	if (!port)
		return NULL;
	port->state = UF_DOWN;
	return far->meta.name;
}

static void disconnect(struct uf_view *view, struct uf_switch *gone, int64_t now_ms)
{
	uf_strings_add(&view->arena, &view->cut_switches, gone->status.switch_id);
	gone->status.down_since_ms = now_ms;
	if (!OWN(view, gone->status.conditions))
		return;
	UF_EACH (condition, gone->status.conditions) {
		*condition = uf_switch_vanished;
		condition->since_ms = now_ms;
	}
}

struct uf_cut_effect uf_cut_apply(struct uf_view *view, const struct uf_cut *cut, int64_t now_ms)
{
	struct uf_switch *near = find_switch(view, cut->switch_guid);
	char number[sizeof("255")];

	snprintf(number, sizeof(number), "%u", cut->port);

	struct uf_port *port = find_port(view, near, number, cut->peer_guid);

	if (!port)
		return (struct uf_cut_effect){ 0 };

	struct uf_cut_effect effect = { .switches[0] = near->meta.name };

	now_ms -= now_ms % UF_SECOND;
	port->state = UF_DOWN;
	if (cut->switch_gone && !near->status.down_since_ms)
		disconnect(view, near, now_ms);
	if (port->peer.kind == UF_PEER_HOST)
		effect.host = cut_host(view, &port->peer, now_ms);
	if (port->peer.kind == UF_PEER_SWITCH)
		effect.switches[1] = cut_far_switch(view, cut, &port->peer);
	return effect;
}

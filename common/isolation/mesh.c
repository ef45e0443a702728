#include "common/isolation/mesh.h"

#include <bsd/string.h>

#include "common/base/text.h"
#include "common/infiniband/description.h"

struct builder {
	struct uf_arena *arena;
	struct uf_mesh *mesh;
	const struct uf_subnet *subnet;
	struct uf_parts parts; /* Sorted. */
	uint32_t *switch_of;   /* By node. */
};

static int compare_parts(const void *a, const void *b)
{
	const struct uf_part *x = a, *y = b;

	return UF_ORDER(x->guid, y->guid) ?: UF_ORDER(x->port, y->port);
}

static int compare_targets(const void *a, const void *b)
{
	const struct uf_target *x = a, *y = b;

	return UF_ORDER(x->lid, y->lid) ?: UF_ORDER(x->node, y->node);
}

static bool is_listed(const struct builder *builder, uint32_t node, uint8_t number)
{
	struct uf_part key = { builder->subnet->nodes[node].guid, number };

	return UF_SEARCH(builder->parts, &key, compare_parts);
}

static void add_switch(struct builder *builder, uint32_t index)
{
	const struct uf_ib_node *node = &builder->subnet->nodes[index];
	const struct uf_ib_port *ports = builder->subnet->ports + node->first_port;
	struct uf_mesh *mesh = builder->mesh;
	uint32_t n_exits = node->n_ports ? ports[node->n_ports - 1].number + 1 : 0;

	builder->switch_of[index] = mesh->switches.n;
	UF_APPEND(builder->arena, &mesh->switches,
		  { index, mesh->exits.n, n_exits, .drained = is_listed(builder, index, 0) });
	mesh->exits.n += n_exits;
}

static void add_targets(struct builder *builder, struct uf_target target, unsigned lmc)
{
	unsigned first = target.lid, end = MIN(first + (1U << (lmc & 7)), UF_LAST_UNICAST_LID + 1U);

	for (unsigned lid = first; lid && lid < end; lid++) {
		target.lid = lid;
		target.is_base = lid == first;
		UF_APPEND(builder->arena, &builder->mesh->targets, target);
	}
}

static void add_adapter(struct builder *builder, uint32_t home, const struct uf_ib_port *near,
			bool link_drained)
{
	struct uf_mesh *mesh = builder->mesh;
	struct uf_mesh_switch *at = &mesh->switches.items[home];
	const struct uf_ib_port *far = &builder->subnet->ports[near->peer];
	const struct uf_ib_node *node = &builder->subnet->nodes[far->node];
	bool kept = !link_drained && !at->drained;

	if (uf_is_aggregation_node(node->description, node->device_id))
		return;
	if (far->guid && far->guid == mesh->routed->manager_guid) {
		mesh->manager = home;
		mesh->manager_drained = !kept;
	}
	at->adapters++;
	mesh->left += !kept;
	if (kept && !at->kept++)
		at->example = far->node;
	add_targets(builder,
		    (struct uf_target){ far->node, home, far->lid, near->number, .kept = kept },
		    far->lmc);
}

static void wire_switch(struct builder *builder, uint32_t index)
{
	const struct uf_subnet *subnet = builder->subnet;
	struct uf_mesh *mesh = builder->mesh;
	const struct uf_mesh_switch *at = &mesh->switches.items[index];
	const struct uf_ib_node *node = &subnet->nodes[at->node];
	const uint8_t *penalties = mesh->routed->penalties;
	struct uf_exit *exits = mesh->exits.items + at->first_exit;

	for (uint32_t number = 0; number < at->n_exits; number++)
		exits[number].to = UF_NO_SWITCH;
	for (uint32_t i = 0; i < node->n_ports; i++) {
		const struct uf_ib_port *near = &subnet->ports[node->first_port + i];

		if (near->peer == UF_NO_PEER)
			continue;

		const struct uf_ib_port *far = &subnet->ports[near->peer];
		bool drained = is_listed(builder, near->node, near->number) ||
			       is_listed(builder, far->node, far->number);

		if (subnet->nodes[far->node].kind == UF_IB_SWITCH)
			exits[near->number] = (struct uf_exit){
				builder->switch_of[far->node], drained,
				near->inactive || far->inactive,
				penalties ? MAX(penalties[far->peer], penalties[near->peer]) : 0
			};
		else
			add_adapter(builder, index, near, drained);
	}
	if (node->guid == mesh->routed->manager_guid) {
		mesh->manager = index;
		mesh->manager_on_switch = true;
		mesh->manager_drained = at->drained;
		add_targets(builder, (struct uf_target){ at->node, index, node->lid, .kept = true },
			    0);
	}
}

int uf_mesh_build(struct uf_arena *arena, const struct uf_routed *routed, struct uf_parts parts,
		  struct uf_mesh *mesh)
{
	const struct uf_subnet *subnet = routed->subnet;
	struct builder builder = { arena, mesh, subnet,
				   .switch_of = UF_NEW(arena, uint32_t, subnet->n_nodes) };

	*mesh = (struct uf_mesh){ routed, .manager = UF_NO_SWITCH };
	UF_EACH (part, parts)
		UF_APPEND(arena, &builder.parts, *part);
	if (arena->failed)
		return -ENOMEM;
	UF_SORT(builder.parts, compare_parts);
	for (uint32_t i = 0; i < subnet->n_nodes; i++)
		if (subnet->nodes[i].kind == UF_IB_SWITCH)
			add_switch(&builder, i);
	mesh->exits.items = UF_NEW(arena, struct uf_exit, mesh->exits.n);
	for (uint32_t i = 0; !arena->failed && i < mesh->switches.n; i++)
		wire_switch(&builder, i);
	UF_SORT(mesh->targets, compare_targets);
	return arena->failed ? -ENOMEM : 0;
}

struct uf_node_label uf_mesh_label(const struct uf_mesh *mesh, uint32_t index)
{
	const struct uf_ib_node *node = &mesh->routed->subnet->nodes[index];
	struct uf_arena scratch = { 0 };
	struct uf_switch_namer namer = mesh->routed->namer;
	struct uf_node_label label;
	const char *text = uf_text_clean(&scratch, node->description);

	if (node->kind == UF_IB_SWITCH)
		text = (namer.name ? namer.name(namer.context, node->lid, &scratch) : NULL)
			       ?: uf_description_switch_name(&scratch, text);
	else if (uf_description_read(&scratch, text, NULL).kind != UF_DESCRIBES_HOST)
		text = NULL;
	strlcpy(label.text, text ?: uf_guid_text(node->guid).text, sizeof(label.text));
	uf_arena_free(&scratch);
	return label;
}

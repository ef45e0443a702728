#include "common/scan/subnet.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/arena.h"

/* All of it is in the arena, since malloc() would keep the room of each copy that was freed. */
struct housed_subnet {
	struct uf_subnet subnet;
	struct uf_arena arena;
};

struct uf_subnet *uf_subnet_new(size_t node_room, size_t port_room)
{
	struct uf_arena arena = { 0 };
	struct housed_subnet *housed = UF_NEW(&arena, struct housed_subnet, 1);
	struct uf_ib_node *nodes = UF_NEW(&arena, struct uf_ib_node, node_room);
	struct uf_ib_port *ports = UF_NEW(&arena, struct uf_ib_port, port_room);

	if (!housed || arena.failed) {
		uf_arena_free(&arena);
		return NULL;
	}
	*housed = (struct housed_subnet){ { .nodes = nodes, .ports = ports }, arena };
	return &housed->subnet;
}

struct uf_subnet *uf_subnet_clone(const struct uf_subnet *subnet)
{
	struct uf_subnet *clone = uf_subnet_new(subnet->n_nodes, subnet->n_ports);

	if (!clone)
		return NULL;
	clone->n_nodes = subnet->n_nodes;
	clone->n_ports = subnet->n_ports;
	clone->began_ms = subnet->began_ms;
	clone->manager = subnet->manager;
	memcpy(clone->nodes, subnet->nodes, subnet->n_nodes * sizeof(*subnet->nodes));
	memcpy(clone->ports, subnet->ports, subnet->n_ports * sizeof(*subnet->ports));
	memcpy(clone->partial, subnet->partial, sizeof(clone->partial));
	return clone;
}

struct uf_subnet *uf_subnet_share(struct uf_subnet *subnet)
{
	if (subnet)
		subnet->other_owners++;
	return subnet;
}

void uf_subnet_free(struct uf_subnet *subnet)
{
	if (subnet && !subnet->other_owners--)
		uf_arena_free(&((struct housed_subnet *)subnet)->arena);
}

static int compare_port_number(const void *key, const void *port)
{
	return UF_ORDER(*(const unsigned *)key, ((const struct uf_ib_port *)port)->number);
}

struct uf_ib_port *uf_subnet_port(const struct uf_subnet *subnet, const struct uf_ib_node *node,
				  unsigned number)
{
	struct uf_ib_port *ports = subnet->ports + node->first_port;

	if (number - 1 < node->n_ports && ports[number - 1].number == number)
		return &ports[number - 1];
	return bsearch(&number, ports, node->n_ports, sizeof(*ports), compare_port_number);
}

static uint8_t lanes_of(uint8_t width)
{
	static const uint8_t lanes[] = { [1] = 1, [2] = 4, [4] = 8, [8] = 12, [16] = 2 };

	return width < UF_COUNT(lanes) ? lanes[width] : 0;
}

/* Each newer field overrides the older ones, which keep their highest value. */
static uint8_t speed_of(struct uf_ib_rate_fields fields)
{
	static const uint8_t basic[] = { [1] = UF_IB_SDR, [2] = UF_IB_DDR, [4] = UF_IB_QDR };
	static const uint8_t extended[] = {
		[1] = UF_IB_FDR, [2] = UF_IB_EDR, [4] = UF_IB_HDR, [8] = UF_IB_NDR
	};

	if (fields.speed_ext2)
		return fields.speed_ext2 == 1 ? UF_IB_XDR : UF_IB_SPEED_UNKNOWN;
	if (fields.speed_ext)
		return fields.speed_ext < UF_COUNT(extended) ? extended[fields.speed_ext] : 0;
	if (fields.fdr10)
		return UF_IB_FDR10;
	return fields.speed < UF_COUNT(basic) ? basic[fields.speed] : 0;
}

void uf_ib_port_set_rate(struct uf_ib_port *port, struct uf_ib_rate_fields fields)
{
	port->lanes = lanes_of(fields.width);
	port->speed = speed_of(fields);
}

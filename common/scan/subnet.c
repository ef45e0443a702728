#include "common/scan/subnet.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/arena.h"

static const char *const speed_names[] = {
	[UF_IB_SDR] = "SDR",	 [UF_IB_DDR] = "DDR", [UF_IB_QDR] = "QDR",
	[UF_IB_FDR10] = "FDR10", [UF_IB_FDR] = "FDR", [UF_IB_EDR] = "EDR",
	[UF_IB_HDR] = "HDR",	 [UF_IB_NDR] = "NDR", [UF_IB_XDR] = "XDR",
};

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

const char *uf_ib_speed_name(enum uf_ib_speed speed)
{
	return speed < UF_COUNT(speed_names) ? speed_names[speed] : NULL;
}

uint32_t uf_ib_lane_megabits(enum uf_ib_speed speed)
{
	static const uint32_t megabits[] = {
		[UF_IB_SDR] = 2000,    [UF_IB_DDR] = 4000,   [UF_IB_QDR] = 8000,
		[UF_IB_FDR10] = 10000, [UF_IB_FDR] = 13636,  [UF_IB_EDR] = 25000,
		[UF_IB_HDR] = 50000,   [UF_IB_NDR] = 100000, [UF_IB_XDR] = 200000,
	};

	return speed < UF_COUNT(megabits) ? megabits[speed] : 0;
}

enum uf_ib_speed uf_ib_speed_named(const char *word, size_t length)
{
	for (enum uf_ib_speed speed = UF_IB_XDR; speed; speed--) {
		const char *name = speed_names[speed];
		size_t same = 0;

		while (same < length && toupper((unsigned char)word[same]) == name[same])
			same++;
		if (same == length && !name[same])
			return speed;
	}
	return UF_IB_SPEED_UNKNOWN;
}

/* For one LID the tables give each switch one successor. So a walk from a leaf ends as soon as it
 * meets a switch that an earlier walk has settled, and no switch is looked up twice. */
#include "common/routes/census.h"

#include "common/infiniband/description.h"

/* Where a port number leads. */
struct exit {
	uint32_t port, peer; /* 'peer' is UF_NO_PEER unless the link is active. */
	struct box *next;    /* NULL unless that is a switch's. */
};

/* What becomes of a LID from some switch on. */
struct ending {
	enum uf_fate fate; /* 0 while the walk that met the switch goes on. */
	unsigned port;
	struct box *culprit;
};

/* A switch. */
struct box {
	struct uf_lft table;
	struct exit *exits;
	unsigned n_exits;
	uint32_t hosts;

	uint32_t round; /* The next four are about the LID of this round. */
	unsigned out, cables;
	struct ending ending;
	struct box *previous; /* In the walk. */

	const struct uf_ib_port *missed;     /* The last destination that its hosts do not reach. */
	const struct uf_ib_port *samples[2]; /* Of its hosts. */
	const struct uf_ib_node *node;
	/* 1 more than an index in 'breaks': by whether it is a loop, and by port. */
	uint32_t (*breaks)[UF_NO_ROUTE + 1];
};

struct counter {
	struct uf_arena *arena;
	const struct uf_subnet *subnet;
	struct box **boxes; /* By node. */
	struct UF_LIST(struct box *) leaves;
	struct UF_LIST(const struct uf_ib_port *) hosts;
	uint32_t round;
	struct uf_route_census census;
};

bool uf_is_host_port(const struct uf_subnet *subnet, const struct uf_ib_port *port)
{
	const struct uf_ib_port *peer = uf_active_peer(subnet, port);
	const struct uf_ib_node *node = &subnet->nodes[port->node];

	return peer && node->kind == UF_IB_ADAPTER &&
	       subnet->nodes[peer->node].kind == UF_IB_SWITCH &&
	       !uf_is_aggregation_node(node->description, node->device_id);
}

static void list_exits(struct counter *counter, struct box *box)
{
	const struct uf_subnet *subnet = counter->subnet;
	const struct uf_ib_port *ports = subnet->ports + box->node->first_port;
	size_t n_ports = box->node->n_ports;

	box->n_exits = n_ports ? ports[n_ports - 1].number + 1 : 0;
	box->exits = UF_NEW(counter->arena, struct exit, box->n_exits);
	if (!box->exits)
		return;
	for (size_t i = 0; i < box->n_exits; i++)
		box->exits[i].peer = UF_NO_PEER;
	for (const struct uf_ib_port *port = ports; port < ports + n_ports; port++) {
		const struct uf_ib_port *peer = uf_active_peer(subnet, port);

		if (peer)
			box->exits[port->number] = (struct exit){ port - subnet->ports, port->peer,
								  counter->boxes[peer->node] };
	}
}

static void list_boxes(struct counter *counter, const struct uf_routes *routes)
{
	const struct uf_subnet *subnet = counter->subnet;
	size_t n = 0;

	for (size_t i = 0; i < subnet->n_nodes; i++)
		n += subnet->nodes[i].kind == UF_IB_SWITCH;

	struct box *boxes = UF_NEW(counter->arena, struct box, n), *next = boxes;

	for (size_t i = 0; boxes && i < subnet->n_nodes; i++)
		if (subnet->nodes[i].kind == UF_IB_SWITCH) {
			*next = (struct box){ routes->tables[i], .node = &subnet->nodes[i] };
			counter->boxes[i] = next++;
		}
	for (struct box *box = boxes; box != next; box++)
		list_exits(counter, box);
}

static struct uf_endport endport_of(const struct counter *counter, const struct uf_ib_port *port)
{
	return (struct uf_endport){ &counter->subnet->nodes[port->node], port };
}

static struct box *leaf_of(const struct counter *counter, const struct uf_ib_port *port)
{
	return counter->boxes[counter->subnet->ports[port->peer].node];
}

static void add_host(struct counter *counter, const struct uf_ib_port *port)
{
	struct box *leaf = leaf_of(counter, port);

	if (!uf_first_lid(endport_of(counter, port))) {
		counter->census.unaddressed++;
		return;
	}
	if (!leaf->hosts)
		UF_APPEND(counter->arena, &counter->leaves, leaf);
	if (leaf->hosts < UF_COUNT(leaf->samples))
		leaf->samples[leaf->hosts] = port;
	leaf->hosts++;
	UF_APPEND(counter->arena, &counter->hosts, port);
}

/* Returns the next switch, or NULL once it has set the ending. */
static struct box *step(struct box *box, unsigned lid, uint32_t destination, struct ending *ending)
{
	unsigned out = box->out = uf_lft_port(&box->table, lid);
	const struct exit *exit = out < box->n_exits ? &box->exits[out] : NULL;

	if (exit && exit->next)
		return exit->next;
	if (out == UF_NO_ROUTE)
		*ending = (struct ending){ box->table.ports ? UF_NO_ENTRY : UF_NO_TABLE, out, box };
	else if (out && (!exit || exit->peer == UF_NO_PEER))
		*ending = (struct ending){ UF_DEAD_PORT, out, box };
	else if (out && exit->peer == destination)
		*ending = (struct ending){ UF_DELIVERED, out, box };
	else
		*ending = (struct ending){ UF_WRONG_END, out, box };
	return NULL;
}

/* The walk has come from 'last' to 'first' again. */
static struct ending close_loop(struct box *first, struct box *last)
{
	struct box *least = first;

	for (struct box *box = last; box && box != first; box = box->previous)
		if (box->node->guid < least->node->guid)
			least = box;
	return (struct ending){ UF_LOOP, least->out, least };
}

static void walk(struct counter *counter, struct box *box, unsigned lid, uint32_t destination)
{
	struct ending ending = { 0 };
	struct box *last = NULL;
	unsigned cables = 0;

	while (box && box->round != counter->round) {
		box->round = counter->round;
		box->ending.fate = 0;
		box->previous = last;
		last = box;
		box = step(box, lid, destination, &ending);
	}
	if (box) {
		ending = box->ending.fate ? box->ending : close_loop(box, last);
		cables = box->cables;
	}
	for (box = last; box; box = box->previous) {
		box->ending = ending;
		box->cables = ++cables;
		if (ending.fate == UF_DELIVERED)
			counter->census.lids[box->exits[box->out].port]++;
	}
}

static void blame(struct counter *counter, const struct box *leaf, const struct uf_ib_port *to,
		  unsigned lid, uint32_t pairs)
{
	struct uf_breaks *breaks = &counter->census.breaks;
	struct ending ending = leaf->ending;
	struct box *culprit = ending.culprit;

	if (!culprit->breaks)
		culprit->breaks = uf_alloc(counter->arena, 2, sizeof(*culprit->breaks));
	if (!culprit->breaks)
		return;

	uint32_t *place = &culprit->breaks[ending.fate == UF_LOOP][ending.port];

	if (!*place) {
		UF_APPEND(counter->arena, breaks,
			  { ending.fate, culprit->node,
			    .port = ending.port == UF_NO_ROUTE ? 0 : ending.port,
			    .from = leaf->samples[leaf->samples[0] == to], .to = to, .lid = lid });
		*place = breaks->n;
	}
	if (*place)
		breaks->items[*place - 1].pairs += pairs;
}

static void follow(struct counter *counter, const struct uf_ib_port *to, unsigned lid)
{
	struct uf_route_census *census = &counter->census;
	const struct box *home = leaf_of(counter, to);
	uint32_t destination = to - counter->subnet->ports;

	counter->round++;
	UF_EACH (each, counter->leaves) {
		struct box *leaf = *each;
		uint32_t pairs = leaf->hosts - (leaf == home);

		if (!pairs)
			continue;
		walk(counter, leaf, lid, destination);
		if (leaf->ending.fate == UF_DELIVERED) {
			census->longest = MAX(census->longest, leaf->cables + 1);
			continue;
		}
		if (leaf->missed == to)
			continue;
		leaf->missed = to;
		census->cut_off[destination] += pairs;
		if (leaf->ending.fate == UF_NO_TABLE) {
			census->untraced += pairs;
			continue;
		}
		*(leaf->ending.fate == UF_LOOP ? &census->looping : &census->lost) += pairs;
		blame(counter, leaf, to, lid, pairs);
	}
}

static int compare_lids(const void *a, const void *b)
{
	const struct uf_ib_port *x = *(void *const *)a, *y = *(void *const *)b;

	return UF_ORDER(x->lid, y->lid) ?: UF_ORDER(x->guid, y->guid);
}

static int compare_breaks(const void *a, const void *b)
{
	const struct uf_break *x = a, *y = b;
	int order = UF_ORDER(y->pairs, x->pairs) ?: UF_ORDER(x->node->guid, y->node->guid);

	return order ?: UF_ORDER(x->port, y->port) ?: UF_ORDER(x->fate, y->fate);
}

struct uf_route_census uf_routes_census(struct uf_arena *arena, const struct uf_routes *routes,
					const bool *left_out)
{
	const struct uf_subnet *subnet = routes->subnet;
	struct counter counter = {
		.arena = arena,
		.subnet = subnet,
		.boxes = UF_NEW(arena, struct box *, subnet->n_nodes),
		.census.lids = UF_NEW(arena, uint32_t, subnet->n_ports),
		.census.cut_off = UF_NEW(arena, uint32_t, subnet->n_ports),
	};
	struct uf_route_census *census = &counter.census;

	if (!arena->failed)
		list_boxes(&counter, routes);
	for (size_t i = 0; i < subnet->n_ports && !arena->failed; i++)
		if (!(left_out && left_out[i]) && uf_is_host_port(subnet, &subnet->ports[i]))
			add_host(&counter, &subnet->ports[i]);
	if (arena->failed)
		return *census;
	/* Neighbouring LIDs share each table's cache lines. */
	UF_SORT(counter.hosts, compare_lids);
	UF_EACH (port, counter.hosts)
		for (unsigned i = 0; i < uf_lid_count(endport_of(&counter, *port)); i++)
			follow(&counter, *port, (*port)->lid + i);
	census->host_ports = counter.hosts.n;
	census->pairs = (uint64_t)counter.hosts.n * (counter.hosts.n - 1);
	UF_SORT(census->breaks, compare_breaks);
	return *census;
}

/* A table as dump_fts prints it, and as OpenSM does:
 *
 *   Unicast lids [0x0-0x9] of switch DR path slid 0; dlid 0; 0,1 guid 0x0002c90300000010 (leaf):
 *     Lid  Out   Destination
 *          Port     Info
 *   0x0009 001 : (Channel Adapter portguid 0x0002c90300000021: 'gpu-01 mlx5_0')
 *   1 valid lids dumped
 *
 *   Unicast lids [0-9] of switch Lid 7 guid 0x0002c90300000010 ('leaf'):
 *   0x0009 001 # Channel Adapter portguid 0x0002c90300000021: 'gpu-01 mlx5_0'
 *   9 lids dumped
 */
#include "common/routes/dump.h"

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/infiniband/guid-index.h"
#include "common/scan/tokens.h"

enum { N_LIDS = UF_LAST_UNICAST_LID + 1 };

struct known_subnet {
	struct uf_routes *routes;
	uint64_t *owners; /* The port GUID of each LID, where a dump gives it. */
};

struct known_switch {
	struct known_subnet *subnet;
	struct uf_lft *table;
	uint8_t *ports; /* The table's, with room for every LID. */
};

enum place { OUTSIDE, IN_TABLE, IN_MULTICAST };

struct reader {
	struct uf_arena arena;
	struct uf_guid_index switches;
	size_t strangers;

	/* Of one file. */
	const char *name;
	struct uf_lines lines;
	size_t n_tables, n_known, table_line;
	enum place place;
	struct known_switch *at; /* NULL in a stranger's table. */
};

static int fail_open_table(const struct reader *reader, struct uf_error *err)
{
	return uf_fail(err, -EINVAL,
		       "the table of line %zu does not end in 'lids dumped': the dump is cut short",
		       reader->table_line);
}

static int open_table(struct reader *reader, char *at, struct uf_error *err)
{
	char *guid_at = strcasestr(at, "guid");
	uint64_t first, guid;

	if (reader->place == IN_TABLE)
		return fail_open_table(reader, err);
	if (!uf_take(&at, "[") || !uf_take_hex(&at, &first) || !guid_at ||
	    !uf_take(&guid_at, "guid") || !uf_take_hex(&guid_at, &guid))
		return uf_fail(err, -EINVAL,
			       "expected 'Unicast lids [FIRST-LAST] of switch ... guid GUID'");
	if (first > 1)
		return uf_fail(err, -EINVAL,
			       "the table leaves out the first LIDs: dump it with no range");

	struct known_switch *known = uf_guid_index_get(reader->switches, guid);

	reader->place = IN_TABLE;
	reader->table_line = reader->lines.number;
	reader->at = known;
	reader->n_tables++;
	reader->n_known += known != NULL;
	if (!known)
		return 0;
	/* Pages beyond the last LID are never touched. */
	if (!known->ports)
		known->ports = uf_alloc_raw(&known->subnet->routes->arena, N_LIDS, 1);
	*known->table = (struct uf_lft){ known->ports, 0 };
	return known->ports ? 0 : uf_no_memory(err);
}

static int read_entry(struct reader *reader, char *at, struct uf_error *err)
{
	struct known_switch *known = reader->at;
	uint64_t lid;
	unsigned port;

	if (!uf_take_hex(&at, &lid) || lid > UF_LAST_UNICAST_LID)
		return uf_fail(err, -EINVAL, "expected a LID up to 0x%x", UF_LAST_UNICAST_LID);
	if (!uf_is_blank(*at) || !uf_take_number(&at, UF_NO_ROUTE, &port) ||
	    (*at && !strchr(" \t:#", *at)))
		return uf_fail(err, -EINVAL, "expected a port from 0 to %d after the LID",
			       UF_NO_ROUTE);
	if (!known || !lid)
		return 0;
	while (known->table->size <= lid)
		known->ports[known->table->size++] = UF_NO_ROUTE;
	known->ports[lid] = port;

	uint64_t *owner = &known->subnet->owners[lid];

	if (!*owner && (at = strcasestr(at, "portguid")) && uf_take(&at, "portguid"))
		uf_take_hex(&at, owner);
	return 0;
}

static bool is_trailer(char *at)
{
	unsigned count;

	if (!uf_take_number(&at, UINT16_MAX, &count))
		return false;
	uf_take(&at, "valid");
	return (uf_take(&at, "lids") || uf_take(&at, "mlids")) && uf_take(&at, "dumped");
}

/* Between tables there may be a shell's prompts, and whatever went to standard error. */
static int read_line(struct reader *reader, char *line, struct uf_error *err)
{
	char *at = line;

	if (uf_take(&at, "0x")) {
		if (reader->place == OUTSIDE)
			return uf_fail(err, -EINVAL,
				       "a route comes before any line 'Unicast lids ...': this is "
				       "not from dump_fts or ibroute, or its start is missing");
		return reader->place == IN_TABLE ? read_entry(reader, line, err) : 0;
	}
	if (uf_take(&at, "unicast") && uf_take(&at, "lids"))
		return open_table(reader, at, err);
	if (strstr(line, "Unicast") && (strchr(line, '\x1b') || strstr(line, "\xc2\xa0")))
		return uf_fail(err, -EINVAL,
			       "it holds colour codes or non-breaking spaces, as when it is copied "
			       "from a screen: redirect the output to a file");
	/* It then prints the block before once more. */
	if (strstr(line, "SubnGet(LFT) failed"))
		return uf_fail(err, -EIO, "a switch did not give its table: dump them again");
	at = line;
	if (is_trailer(line))
		reader->place = OUTSIDE;
	else if (reader->place != IN_TABLE && uf_take(&at, "multicast"))
		reader->place = IN_MULTICAST;
	else if (reader->place == IN_TABLE && !uf_take(&at, "lid") && !uf_take(&at, "port") &&
		 !uf_take(&at, "ibwarn") && !uf_take(&at, "#"))
		return uf_fail(err, -EINVAL, "expected a route such as '0x0009 001', not '%.40s'",
			       line);
	return 0;
}

static int read_piece(void *context, char *text, struct uf_error *err)
{
	struct reader *reader = context;

	if (!reader->lines.number)
		uf_take(&text, UF_BYTE_ORDER_MARK);
	reader->lines.rest = text;
	for (char *line; (line = uf_lines_next(&reader->lines));) {
		int rc = read_line(reader, line, err);

		if (rc < 0)
			return uf_wrap(err, rc, "%s:%zu", reader->name, reader->lines.number);
	}
	return 0;
}

static int read_file(struct reader *reader, const char *path, struct uf_error *err)
{
	*reader = (struct reader){ reader->arena, reader->switches, reader->strangers,
				   .name = uf_file_name(path) };

	int rc = uf_file_read_pieces(path, UF_DUMP_SIZE_LIMIT, read_piece, reader, err);

	if (rc < 0)
		return rc;
	reader->strangers += reader->n_tables - reader->n_known;
	if (reader->place == IN_TABLE)
		rc = fail_open_table(reader, err);
	else if (!reader->n_tables)
		rc = uf_fail(err, -EINVAL,
			     "there is no unicast table in it: expected what dump_fts or ibroute "
			     "prints, or opensm-lfts.dump");
	else if (!reader->n_known)
		rc = uf_fail(err, -ENOENT,
			     "none of its switches is known, so it is the dump of another subnet");
	return rc < 0 ? uf_wrap(err, rc, "%s", reader->name) : 0;
}

/* LIDs */

/* The cabling may be older than the tables, and a restart of the manager can change every LID. */
static void assign_port_lids(struct uf_arena *arena, struct uf_subnet *subnet,
			     const uint64_t *owners)
{
	struct uf_guid_index ports = { 0 };

	for (struct uf_ib_port *port = subnet->ports; port < subnet->ports + subnet->n_ports;
	     port++)
		if (subnet->nodes[port->node].kind != UF_IB_SWITCH && port->guid) {
			uf_guid_index_add(arena, &ports, port->guid, port);
			if (port->lid < N_LIDS && owners[port->lid])
				port->lid = 0;
		}
	uf_guid_index_sort(&ports);
	for (size_t lid = 1, n; lid < N_LIDS; lid += n) {
		struct uf_ib_port *port =
			owners[lid] ? uf_guid_index_get(ports, owners[lid]) : NULL;

		for (n = 1; lid + n < N_LIDS && owners[lid + n] == owners[lid];)
			n++;
		if (!port)
			continue;
		while (port->lmc < UF_LARGEST_LMC && n > 1U << port->lmc)
			port->lmc++;
		port->lid = lid & ~((1U << port->lmc) - 1);
	}
}

/* A switch routes its own LID to port 0. */
static void assign_switch_lid(struct uf_ib_node *node, const struct uf_lft *table,
			      const uint64_t *owners)
{
	const uint8_t *own = table->size ? memchr(table->ports, 0, table->size) : NULL;

	if (own && uf_lft_port(table, node->lid))
		node->lid = own - table->ports;
	for (size_t lid = 1; !own && !node->lid && lid < N_LIDS; lid++)
		if (owners[lid] == node->guid)
			node->lid = lid;
}

static int assign_lids(struct uf_arena *arena, const struct known_subnet *known,
		       struct uf_error *err)
{
	struct uf_subnet *subnet = known->routes->subnet;
	bool has_lids = false, has_ports = false;

	assign_port_lids(arena, subnet, known->owners);
	for (size_t i = 0; i < subnet->n_nodes; i++)
		if (subnet->nodes[i].kind == UF_IB_SWITCH)
			assign_switch_lid(&subnet->nodes[i], &known->routes->tables[i],
					  known->owners);
	for (size_t i = 0; i < subnet->n_ports; i++)
		if (subnet->nodes[subnet->ports[i].node].kind == UF_IB_ADAPTER) {
			has_ports = true;
			has_lids |= subnet->ports[i].lid != 0;
		}
	if (arena->failed)
		return uf_no_memory(err);
	if (has_lids || !has_ports)
		return 0;
	return uf_fail(err, -EINVAL,
		       "the tables do not say whose each LID is: dump them without -n, or use them "
		       "with a scan that has the LIDs");
}

bool uf_routes_have_tables(const struct uf_routes *routes)
{
	for (size_t i = 0; i < routes->subnet->n_nodes; i++)
		if (routes->tables[i].ports)
			return true;
	return false;
}

static void add_subnet(struct reader *reader, struct known_subnet *known, struct uf_routes *routes)
{
	const struct uf_subnet *subnet = routes->subnet;

	*known = (struct known_subnet){ routes, UF_NEW(&reader->arena, uint64_t, N_LIDS) };
	for (size_t i = 0; i < subnet->n_nodes; i++) {
		struct known_switch *device =
			subnet->nodes[i].kind == UF_IB_SWITCH
				? UF_NEW(&reader->arena, struct known_switch, 1)
				: NULL;

		if (!device)
			continue;
		*device = (struct known_switch){ known, .table = &routes->tables[i] };
		uf_guid_index_add(&reader->arena, &reader->switches, subnet->nodes[i].guid, device);
	}
}

int uf_dumps_load(struct uf_strings paths, struct uf_routes_refs subnets, size_t *strangers,
		  struct uf_error *err)
{
	struct reader reader = { 0 };
	struct known_subnet *known = UF_NEW(&reader.arena, struct known_subnet, subnets.n);

	for (size_t i = 0; known && i < subnets.n; i++)
		add_subnet(&reader, &known[i], subnets.items[i]);
	uf_guid_index_sort(&reader.switches);

	int rc = !known || reader.arena.failed ? uf_no_memory(err) : 0;

	UF_EACH (path, paths)
		rc = rc ?: read_file(&reader, *path, err);
	for (size_t i = 0; !rc && i < subnets.n; i++)
		if (uf_routes_have_tables(subnets.items[i]))
			rc = assign_lids(&reader.arena, &known[i], err);
	*strangers = reader.strangers;
	uf_arena_free(&reader.arena);
	return rc;
}

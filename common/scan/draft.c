#include "common/scan/draft.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/scan/tokens.h"

#define GUID(guid) (uf_guid_text(guid).text)
#define SHORTEST_LINE "Ca1\"H-1\""

static int too_many(const char *what, int limit, struct uf_error *err)
{
	return uf_fail(err, -E2BIG, "the scan has more than the limit of %d %s", limit, what);
}

/* Pages that are never touched cost nothing, whereas growing would copy and touch twice as many. */
int uf_draft_open(struct uf_draft *draft, size_t size, struct uf_error *err)
{
	size_t room = MIN(size / strlen(SHORTEST_LINE) + 1, (size_t)UF_SCAN_PORT_LIMIT);

	*draft = (struct uf_draft){
		.records = { .items = malloc(room * sizeof(struct uf_scan_record)), .room = room },
		.ends = { .items = malloc(room * sizeof(struct uf_scan_end)), .room = room },
	};
	return draft->records.items && draft->ends.items ? 0 : uf_no_memory(err);
}

void uf_draft_close(struct uf_draft *draft)
{
	free(draft->records.items);
	free(draft->ends.items);
	uf_arena_free(&draft->descriptions);
}

int uf_draft_add_record(struct uf_draft *draft, struct uf_scan_record record, struct uf_error *err)
{
	if (!record.guid)
		return uf_fail(err, -EINVAL, "a device's GUID is 0");
	if (!draft->record_per_port && draft->records.n == UF_SCAN_NODE_LIMIT)
		return too_many("devices", UF_SCAN_NODE_LIMIT, err);
	if (draft->records.n == draft->records.room)
		return too_many("ports", UF_SCAN_PORT_LIMIT, err);
	record.description =
		uf_strndup(&draft->descriptions, record.description, UF_DESCRIPTION_SIZE);
	if (!record.description)
		return uf_no_memory(err);
	record.line = draft->line;
	record.first_end = draft->ends.n;
	draft->records.items[draft->records.n++] = record;
	return 0;
}

int uf_draft_add_end(struct uf_draft *draft, struct uf_scan_end end, struct uf_error *err)
{
	if (draft->ends.n == draft->ends.room)
		return too_many("ports", UF_SCAN_PORT_LIMIT, err);
	end.line = draft->line;
	draft->records.items[draft->records.n - 1].n_ends++;
	draft->ends.items[draft->ends.n++] = end;
	return 0;
}

void uf_draft_take_rate(char **at, struct uf_scan_end *end)
{
	unsigned lanes;

	if (uf_take_number(at, 12, &lanes) && uf_take(at, "x"))
		end->lanes = lanes;
	else
		uf_take(at, "??");

	char *word = uf_skip_blanks(*at);
	size_t length = 0;

	while (word[length] && !uf_is_blank(word[length]))
		length++;
	end->speed = uf_ib_speed_named(word, length);
	*at = word + length;
}

/* The subnet while it is put together. */
struct assembly {
	struct uf_draft *draft;
	struct uf_arena scratch;
	struct uf_subnet *subnet;
	uint64_t *guids;		 /* Of each node: a compact array is faster to search. */
	const struct uf_scan_end **ends; /* Of each port. */
};

static int compare_records(const void *a, const void *b)
{
	const struct uf_scan_record *x = a, *y = b;

	return x->guid != y->guid ? UF_ORDER(x->guid, y->guid) : UF_ORDER(x->line, y->line);
}

/* Returns NULL if there is none. Unlike bsearch() it has no branch to mispredict, which makes it
 * several times faster. */
static const struct uf_ib_node *find_node(const struct assembly *assembly, uint64_t guid)
{
	size_t at = 0;

	for (size_t n = assembly->subnet->n_nodes; n > 1; n -= n / 2)
		at += assembly->guids[at + n / 2] <= guid ? n / 2 : 0;
	return assembly->guids[at] == guid ? &assembly->subnet->nodes[at] : NULL;
}

static void add_node(struct assembly *assembly, const struct uf_scan_record *record)
{
	struct uf_subnet *subnet = assembly->subnet;
	struct uf_ib_node *node = &subnet->nodes[subnet->n_nodes];

	assembly->guids[subnet->n_nodes++] = record->guid;
	node->guid = record->guid;
	node->system_guid = record->system_guid;
	node->first_port = subnet->n_ports;
	node->device_id = record->device_id;
	node->lid = record->lid;
	node->kind = record->kind;
	node->twin = record->twin;
	memcpy(node->description, record->description, strlen(record->description));
}

/* Puts 'end' in its place among those of the last node. */
static int add_end(struct assembly *assembly, const struct uf_scan_end *end, struct uf_error *err)
{
	struct uf_ib_node *node = &assembly->subnet->nodes[assembly->subnet->n_nodes - 1];
	const struct uf_scan_end **ends = assembly->ends + node->first_port;
	size_t place = node->n_ports;

	for (; place && ends[place - 1]->number > end->number; place--)
		ends[place] = ends[place - 1];
	if (place && ends[place - 1]->number == end->number) {
		assembly->draft->line = end->line;
		return uf_fail(err, -EINVAL, "port %u of %s is listed again, after line %u",
			       end->number, GUID(node->guid), ends[place - 1]->line);
	}
	ends[place] = end;
	node->n_ports++;
	assembly->subnet->n_ports++;
	return 0;
}

static int add_nodes(struct assembly *assembly, struct uf_error *err)
{
	struct uf_draft *draft = assembly->draft;
	const struct uf_scan_record *first = NULL;

	UF_EACH (record, draft->records) {
		draft->line = record->line;
		if (!first || first->guid != record->guid) {
			first = record;
			add_node(assembly, record);
		} else if (!draft->record_per_port || first->kind != record->kind) {
			return uf_fail(err, -EINVAL,
				       "GUID %s is also that of the device on line %u",
				       GUID(record->guid), first->line);
		}
		for (size_t i = 0; i < record->n_ends; i++) {
			int rc = add_end(assembly, &draft->ends.items[record->first_end + i], err);

			if (rc < 0)
				return rc;
		}
	}
	return 0;
}

static void fill_ports(struct assembly *assembly)
{
	struct uf_subnet *subnet = assembly->subnet;

	for (size_t n = 0, p = 0; n < subnet->n_nodes; n++) {
		for (size_t i = 0; i < subnet->nodes[n].n_ports; i++, p++) {
			const struct uf_scan_end *end = assembly->ends[p];

			subnet->ports[p] = (struct uf_ib_port){
				.guid = end->guid,
				.node = n,
				.peer = UF_NO_PEER,
				.lid = end->lid,
				.lmc = end->lmc,
				.number = end->number,
				.lanes = end->lanes,
				.speed = end->speed,
			};
		}
	}
}

/* A scan lists every link from both ends, which is what gives a truncated one away. */
static int join(struct assembly *assembly, size_t index, struct uf_error *err)
{
	struct uf_subnet *subnet = assembly->subnet;
	struct uf_ib_port *port = &subnet->ports[index];
	const struct uf_scan_end *end = assembly->ends[index];
	const struct uf_ib_node *found = find_node(assembly, end->peer_node);

	assembly->draft->line = end->line;
	if (!found)
		return uf_fail(err, -EINVAL,
			       "port %u leads to %s, which has no record: the scan is cut short, "
			       "or that line is damaged",
			       end->number, GUID(end->peer_node));

	struct uf_ib_port *peer = uf_subnet_port(subnet, found, end->peer_number);

	if (!peer)
		return uf_fail(
			err, -EINVAL,
			"port %u leads to port %u of %s, which is not listed: the scan is cut "
			"short or was edited",
			end->number, end->peer_number, GUID(end->peer_node));
	if (peer == port)
		return uf_fail(err, -EINVAL, "port %u leads to itself", end->number);
	if (subnet->n_nodes == 1)
		return uf_fail(err, -EINVAL,
			       "the only device is cabled only to itself: the scan is cut short");

	const struct uf_scan_end *back = assembly->ends[peer - subnet->ports];

	if (back->peer_node != assembly->guids[port->node] || back->peer_number != end->number)
		return uf_fail(
			err, -EINVAL,
			"port %u leads to port %u of %s, but on line %u that port does not lead "
			"back",
			end->number, end->peer_number, GUID(end->peer_node), back->line);
	port->peer = peer - subnet->ports;
	peer->peer = index;
	return 0;
}

static int compare_port_guids(const void *a, const void *b)
{
	const struct uf_ib_port *x = *(struct uf_ib_port *const *)a;
	const struct uf_ib_port *y = *(struct uf_ib_port *const *)b;

	return x->guid != y->guid ? UF_ORDER(x->guid, y->guid) : UF_ORDER(x, y);
}

/* The ports of one adapter may share a GUID, as the planes of an XDR port do. */
static int check_port_guids(struct assembly *assembly, struct uf_error *err)
{
	struct uf_subnet *subnet = assembly->subnet;
	struct UF_LIST(struct uf_ib_port *) ports = { 0 };

	for (size_t i = 0; i < subnet->n_ports; i++)
		if (subnet->ports[i].guid)
			UF_APPEND(&assembly->scratch, &ports, &subnet->ports[i]);
	if (assembly->scratch.failed)
		return uf_no_memory(err);
	UF_SORT(ports, compare_port_guids);
	for (size_t i = 1; i < ports.n; i++) {
		struct uf_ib_port *a = ports.items[i - 1], *b = ports.items[i];

		if (a->guid != b->guid || a->node == b->node)
			continue;
		if (assembly->draft->with_twins) {
			a->shares_guid = b->shares_guid = true;
			continue;
		}
		assembly->draft->line = assembly->ends[b - subnet->ports]->line;
		return uf_fail(err, -EINVAL, "GUID %s is also that of the port on line %u",
			       GUID(b->guid), assembly->ends[a - subnet->ports]->line);
	}
	return 0;
}

static int assemble(struct assembly *assembly, struct uf_error *err)
{
	struct uf_subnet *subnet = assembly->subnet;
	int rc = add_nodes(assembly, err);

	if (rc < 0)
		return rc;
	fill_ports(assembly);
	for (size_t i = 0; i < subnet->n_ports && !rc; i++)
		if (assembly->ends[i]->peer_number && subnet->ports[i].peer == UF_NO_PEER)
			rc = join(assembly, i, err);
	return rc < 0 ? rc : check_port_guids(assembly, err);
}

int uf_draft_finish(struct uf_draft *draft, struct uf_subnet **subnet, struct uf_error *err)
{
	size_t n_nodes = 1;

	UF_SORT(draft->records, compare_records);
	if (draft->with_twins) {
		uf_draft_part_twins(draft);
		UF_SORT(draft->records, compare_records);
	}
	for (size_t i = 1; i < draft->records.n; i++)
		n_nodes += draft->records.items[i].guid != draft->records.items[i - 1].guid;
	if (n_nodes > UF_SCAN_NODE_LIMIT)
		return too_many("devices", UF_SCAN_NODE_LIMIT, err);

	struct assembly assembly = { .draft = draft,
				     .subnet = uf_subnet_new(n_nodes, draft->ends.n) };

	assembly.guids = UF_NEW(&assembly.scratch, uint64_t, n_nodes);
	assembly.ends = UF_NEW(&assembly.scratch, const struct uf_scan_end *, draft->ends.n);

	int rc = assembly.subnet && assembly.guids && assembly.ends ? assemble(&assembly, err)
								    : uf_no_memory(err);

	uf_arena_free(&assembly.scratch);
	if (rc < 0)
		uf_subnet_free(assembly.subnet);
	else
		*subnet = assembly.subnet;
	return rc;
}
